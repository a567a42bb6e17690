//! Games from elsewhere to learn from: other runs' games, or records.

use std::path::{Path, PathBuf};

use rand::seq::SliceRandom;
use vibria_rules::{Record, Rules, Wdl};
use vibria_storage::run::{PROBABILITY_ONE, RunFolder, Shard, StoredGame, StoredTurn};
use vibria_storage::{Faults, FileError, read_records};

use crate::seeds::{self, Purpose};
use crate::settings::Settings;

/// The games of one iteration.
enum Chunk {
    /// A run's shard, which is read when its turn comes.
    File(PathBuf),
    Games(Vec<StoredGame>),
}

#[derive(Default)]
pub(super) struct Data {
    chunks: Vec<Chunk>,
    /// What was left out, for the user.
    pub notices: Vec<String>,
}

impl Data {
    pub fn open(rules: &'static Rules, sources: &[PathBuf], settings: &Settings) -> Result<Self, FileError> {
        let mut data = Self::default();
        for source in sources {
            if source.is_dir() {
                data.add_run(rules, source)?;
            } else {
                data.add_records(rules, source, settings.selfplay.games_per_iteration as usize)?;
            }
        }
        Ok(data)
    }

    fn add_run(&mut self, rules: &Rules, path: &Path) -> Result<(), FileError> {
        let shards = RunFolder::new(path).shards_of(rules)?;
        let mut faults = Faults::default();
        let whole: Vec<_> =
            shards.into_iter().filter(|path| faults.sift(Shard::check(path)).is_some()).collect();
        if whole.is_empty() {
            faults.first()?;
        }
        self.notices.extend(faults.notice());
        self.chunks.extend(whole.into_iter().map(Chunk::File));
        Ok(())
    }

    fn add_records(
        &mut self,
        rules: &'static Rules,
        path: &Path,
        chunk_size: usize,
    ) -> Result<(), FileError> {
        const RULE: &str = "moves and a result";
        let mut games = Vec::new();
        let mut skipped = 0;
        let mut faults = Faults::default();
        for (_, record) in read_records(rules, path)?.filter_map(|record| faults.sift(record)) {
            match game_of(&record) {
                Some(game) => games.push(game),
                None => skipped += 1,
            }
        }
        self.notices.extend(faults.notice());
        if games.is_empty() {
            faults.first()?;
            return Err(FileError::new(path, format!("none of its games has {RULE}")));
        }
        if skipped > 0 {
            self.notices
                .push(format!("{}: left out {skipped} of its games, as each needs {RULE}.", path.display()));
        }
        let mut games = games.into_iter().peekable();
        while games.peek().is_some() {
            self.chunks.push(Chunk::Games(games.by_ref().take(chunk_size).collect()));
        }
        Ok(())
    }

    pub fn iterations_per_epoch(&self) -> u64 {
        self.chunks.len() as u64
    }

    /// The games of the run's iteration with this number, counted from 0. Each epoch has an order of its own.
    pub fn read(&self, number: u64, settings: &Settings) -> Result<Shard, FileError> {
        let mut order: Vec<_> = self.chunks.iter().collect();
        let epoch = number / self.iterations_per_epoch();
        order.shuffle(&mut seeds::random(settings.seed, Purpose::Data, epoch));
        let mut games = match order[(number % self.iterations_per_epoch()) as usize] {
            Chunk::File(path) => Shard::read(path, &settings.game)?.games,
            Chunk::Games(games) => games.clone(),
        };
        // No id may be one of the run's own.
        for (index, game) in games.iter_mut().enumerate() {
            game.id = StoredGame::FIRST_REMOTE_ID | seeds::seed(number, Purpose::Data, index as u64);
        }
        Ok(Shard { game: settings.game.clone(), games, reanalysed: Vec::new() })
    }
}

/// A record has no search, so each position's targets are the move played and the game's result.
fn game_of(record: &Record) -> Option<StoredGame> {
    let history = &record.history;
    if !(1..=StoredGame::MAX_PLIES).contains(&history.plies()) {
        return None;
    }
    let result = record.value()?;
    let mut mover = history.beginning().side_to_move();
    let mut turns = Vec::new();
    for played in history.moves() {
        let estimate = Wdl::exact(result.for_side(mover)).into();
        turns.push(StoredTurn {
            move_code: played.0,
            estimate,
            policy: vec![(played.0, PROBABILITY_ONE as u16)],
        });
        mover = !mover;
    }
    let ending = history.ending();
    Some(StoredGame {
        start: history.first_position_text(),
        turns,
        result: Wdl::exact(result.for_side(mover)).into(),
        cause: ending.map_or("as recorded", |ending| ending.cause).into(),
        ended_by_rule: ending.is_some(),
        ..StoredGame::default()
    })
}
