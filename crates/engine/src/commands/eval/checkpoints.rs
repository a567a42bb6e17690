//! Every checkpoint of a run against the ladder, with ratings fitted to all those games together.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;
use vibria_arena::{Climb, Entrant, Ladder, Ratings, Rung, Until};
use vibria_model::Provenance;
use vibria_storage::run::RunFolder;
use vibria_storage::{FileKind, check_writable, read_checkpoint, write_bytes};

use super::matches::{Competitor, MatchRunner};
use super::report::MatchReport;
use super::{Session, climb_ladder, curve, ladder};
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

pub(super) fn rate(session: &Session) -> Result<()> {
    let game = session.game;
    let mut spec = session.arguments.player.clone();
    let Some(folder) = spec.net_mut().and_then(|path| path.clone()) else {
        return Err(bad_usage("--checkpoints needs a player with a run, such as net:runs/a"));
    };
    let mut stored = Vec::new();
    for (iteration, path) in RunFolder::new(Path::new(&folder)).candidates()? {
        stored.push((iteration, read_checkpoint(&path, &game.encodings())?.provenance, path));
    }
    ensure!(!stored.is_empty(), "{folder}: it is not a run folder with checkpoints");
    if let Some(path) = &session.arguments.svg {
        check_writable(path, FileKind::Picture)?;
    }

    let mut runner = MatchRunner::new(session, ladder::GAMES)?;
    let mut ladder = Ladder::default();
    let mut matches = Vec::new();
    let mut rung = Rung::BOTTOM;
    let mut player = spec.to_string();
    for (iteration, _, path) in &stored {
        if session.is_interrupted() {
            break;
        }
        if let Some(net) = spec.net_mut() {
            *net = Some(path.to_string_lossy().into());
        }
        let mut net = session.competitor(&spec, ladder::LIMIT)?;
        player = net.name;
        net.name = format!("iteration {iteration}");
        let climb = Climb::new(*iteration, rung, Until::Level);
        rung = climb_ladder(&mut ladder, climb, &mut matches, &mut |entrant, rung| match entrant {
            Entrant::Net(_) => play_rung(session, &mut runner, &net, rung),
            Entrant::Rung(above) => play_rung(session, &mut runner, &Competitor::rung(game, above), rung),
        })?;
    }

    let ratings = ladder.ratings();
    let checkpoints = stored.iter().filter_map(|(iteration, origin, _)| rated(&ratings, *iteration, origin));
    let report = RunReport {
        game: game.name(),
        player,
        baseline_version: Rung::VERSION,
        checkpoints: checkpoints.collect(),
        rungs: ratings.of_rungs(),
        matches,
    };
    // Neither a reader that has gone nor a full disk may cost the other copy of the results.
    let printed = session.print_last(&report);
    if let Some(path) = &session.arguments.svg {
        write_bytes(path, FileKind::Picture, curve::svg(&report).as_bytes())?;
    }
    printed
}

fn play_rung(
    session: &Session,
    runner: &mut MatchRunner<'_>,
    player: &Competitor,
    rung: Rung,
) -> Result<MatchReport> {
    let played = runner.play_match(player, &Competitor::rung(session.game, rung))?;
    if played.games > 0 {
        session.print_part(format!(
            "{:<24}against rung {:<4}{}",
            player.name,
            rung.number(),
            played.record()
        ))?;
    }
    Ok(played)
}

fn rated(ratings: &Ratings, iteration: u64, provenance: &Provenance) -> Option<RatedCheckpoint> {
    let net = Entrant::Net(iteration);
    let rating = ratings.of(net)?;
    Some(RatedCheckpoint {
        iteration,
        games: provenance.games,
        core_seconds: provenance.core_seconds,
        elo: rating.elo,
        elo_error: rating.error,
        elo_error_from_random: rating.error_from_random,
        nearest_rung: ratings.nearest_rung(net)?.number(),
    })
}

impl fmt::Display for RunReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\niteration      games  core time     Elo (95%)  nearest rung")?;
        for rated in &self.checkpoints {
            let RatedCheckpoint { iteration, games, elo, elo_error, nearest_rung, .. } = rated;
            let time = clock(rated.core_seconds);
            write!(
                formatter,
                "\n{iteration:>9}  {games:>9}  {time:>9}  {elo:>6.0} ± {elo_error:>3.0}  {nearest_rung:>12}"
            )?;
        }
        Ok(())
    }
}
