//! Every checkpoint of a run against the ladder, with ratings fitted to all those games together.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, fs};

use anyhow::{Result, anyhow};
use serde::Serialize;
use vibria_arena::{Entrant, Matchup, Ratings, Rung};
use vibria_players::Playable;
use vibria_selfplay::{StoredCheckpoint, stored_checkpoints};

use super::ladder::{self, OUTCLASSED};
use super::report::MatchReport;
use super::venue::Venue;
use super::{Entry, Eval, curve};
use crate::failure::bad_usage;
use crate::units::clock;

#[derive(Serialize)]
pub(super) struct RunReport {
    pub game: &'static str,
    pub player: String,
    baseline_version: u32,
    pub checkpoints: Vec<RatedCheckpoint>,
    /// The Elo of each rung, from 0 up.
    pub rungs: Vec<f64>,
    matches: Vec<MatchReport>,
}

#[derive(Serialize)]
pub(super) struct RatedCheckpoint {
    iteration: u64,
    games: u64,
    pub core_seconds: f64,
    pub elo: f64,
    pub elo_error: f64,
    elo_error_from_random: f64,
    nearest_rung: u32,
}

struct Survey<'a, G: Playable> {
    eval: &'a Eval,
    venue: Venue<'a, G>,
    matchups: Vec<Matchup>,
    matches: Vec<MatchReport>,
}

pub(super) fn rate<G: Playable>(eval: &Eval, interrupt: &AtomicBool) -> Result<()> {
    let mut spec = eval.player.clone();
    let folder = spec.net_mut().and_then(|path| path.clone());
    let folder =
        folder.ok_or_else(|| bad_usage("--checkpoints needs a player with a run, such as net:runs/a"))?;
    let stored = stored_checkpoints::<G>(Path::new(&folder))?;
    let at_svg = |path: &Path, error| anyhow!("{}: {error}", path.display());
    // A path that cannot be written should fail before the games, not after them.
    eval.svg.iter().try_for_each(|path| {
        fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .map(drop)
            .map_err(|error| at_svg(path, error))
    })?;

    let mut survey = Survey {
        eval,
        venue: Venue::new(eval, ladder::GAMES, interrupt)?,
        matchups: Vec::new(),
        matches: Vec::new(),
    };
    let mut rung = Rung::BOTTOM;
    let mut player = spec.to_string();
    for checkpoint in stored.iter().take_while(|_| !interrupt.load(Relaxed)) {
        for path in spec.net_mut() {
            *path = Some(checkpoint.path.to_string_lossy().into());
        }
        let entry = eval.enter::<G>(&spec, ladder::LIMIT)?;
        player = entry.name;
        let entry = Entry { name: format!("iteration {}", checkpoint.iteration), ..entry };
        rung = survey.place(Entrant::Net(checkpoint.iteration), &entry, rung)?;
    }
    let report = survey.report(player, &stored);
    eval.print_last(&report)?;
    eval.svg
        .iter()
        .try_for_each(|path| fs::write(path, curve::svg(&report)).map_err(|error| at_svg(path, error)))
}

impl<G: Playable> Survey<'_, G> {
    /// Goes up or down from `rung` until the net is about level, and gives the rung where that is.
    fn place(&mut self, net: Entrant, entry: &Entry<G>, mut rung: Rung) -> Result<Rung> {
        let mut previous = None;
        loop {
            let next = match self.play(net, entry, rung)? {
                score if score > 1.0 - OUTCLASSED => rung.above(),
                score if score < OUTCLASSED => rung.number().checked_sub(1).and_then(Rung::new),
                _ => None,
            };
            let Some(next) = next.filter(|&next| Some(next) != previous) else { return Ok(rung) };
            if next > rung && self.matchups.iter().all(|played| played.entrant != Entrant::Rung(next)) {
                self.play(Entrant::Rung(next), &ladder::entry(next), rung)?;
            }
            previous = Some(rung);
            rung = next;
        }
    }

    /// Gives the score, which is ½ if the match was interrupted before its first games.
    fn play(&mut self, entrant: Entrant, entry: &Entry<G>, rung: Rung) -> Result<f64> {
        let played = self.venue.play_match([entry, &ladder::entry(rung)])?;
        let games = played.games;
        let score = played.score;
        if games > 0 {
            self.eval.print_part(format!(
                "{:<24}against rung {:<4}{}",
                entry.name,
                rung.number(),
                played.record()
            ))?;
            self.matchups.push(Matchup { entrant, rung, games, score });
            self.matches.push(played);
        }
        Ok(score)
    }

    fn report(self, player: String, stored: &[StoredCheckpoint]) -> RunReport {
        let ratings = Ratings::fit(&self.matchups);
        let rated = |checkpoint: &StoredCheckpoint| {
            let net = Entrant::Net(checkpoint.iteration);
            let rating = ratings.of(net)?;
            Some(RatedCheckpoint {
                iteration: checkpoint.iteration,
                games: checkpoint.provenance.games,
                core_seconds: checkpoint.provenance.core_seconds,
                elo: rating.elo,
                elo_error: rating.error,
                elo_error_from_random: rating.error_from_random,
                nearest_rung: ratings.nearest_rung(net)?.number(),
            })
        };
        RunReport {
            game: G::NAME,
            player,
            baseline_version: Rung::VERSION,
            checkpoints: stored.iter().filter_map(rated).collect(),
            rungs: ratings.of_rungs(),
            matches: self.matches,
        }
    }
}

impl fmt::Display for RunReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\niteration      games  core time     Elo (95%)  nearest rung")?;
        self.checkpoints.iter().try_for_each(|rated| {
            let RatedCheckpoint { iteration, games, elo, elo_error, nearest_rung, .. } = rated;
            let time = clock(rated.core_seconds);
            write!(
                formatter,
                "\n{iteration:>9}  {games:>9}  {time:>9}  {elo:>6.0} ± {elo_error:>3.0}  {nearest_rung:>12}"
            )
        })
    }
}
