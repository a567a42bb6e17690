//! Every checkpoint of some runs against the ladder, with ratings fitted to all those games together.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use vibria_arena::{Entrant, Ladder, MatchScore, Rung};
use vibria_model::Provenance;
use vibria_players::PlayerSpec;
use vibria_storage::run::{Rating, RunFolder};
use vibria_storage::{Faults, FileKind, check_writable, read_checkpoint, write_bytes};

use super::matches::{Competitor, MatchRunner};
use super::report::MatchReport;
use super::{Session, ladder};
use crate::failure::bad_usage;
use crate::rating_plot::{self, Curve, Point};
use crate::strength;
use crate::terminal::{self, printable};
use crate::units::clock;

#[derive(Serialize)]
struct Report {
    game: &'static str,
    player: String,
    baseline_version: u32,
    /// Of one run after another.
    checkpoints: Vec<RatedCheckpoint>,
    /// The Elo of each rung, from 0 up.
    rungs: Vec<f64>,
    matches: Vec<MatchReport>,
}

#[derive(Serialize)]
struct RatedCheckpoint {
    run: String,
    games: u64,
    core_seconds: f64,
    #[serde(flatten)]
    rating: Rating,
}

struct Stored {
    run: String,
    /// The run's player, with this checkpoint as its net.
    spec: PlayerSpec,
    path: PathBuf,
    iteration: u64,
    provenance: Provenance,
}

pub(super) fn rate(session: &Session) -> Result<()> {
    let arguments = &session.arguments;
    let game = session.game.name();
    let mut stored = Vec::new();
    for spec in [&arguments.player].into_iter().chain(&arguments.opponents) {
        stored.extend(checkpoints_of(session, spec)?);
    }
    if let Some(path) = &arguments.svg {
        check_writable(path, FileKind::Picture)?;
    }

    let mut runner = MatchRunner::new(session, ladder::GAMES)?;
    let mut ladder = Ladder::default();
    let mut matches = Vec::new();
    let mut last_rated = None;
    for (place, checkpoint) in stored.iter().enumerate().take_while(|_| !session.is_interrupted()) {
        let net = place as u64;
        // A run that is training may have pruned it by now.
        if !checkpoint.path.exists() {
            continue;
        }
        let mut player = session.competitor(&checkpoint.spec, ladder::LIMIT)?;
        if let Some(earlier) = last_rated.replace(place)
            && stored[earlier].run == checkpoint.run
        {
            // It starts from the level of the one before.
            ladder.set_duel(net, earlier as u64, MatchScore::default());
        }
        player.name = format!("iteration {}", checkpoint.iteration);
        if !arguments.opponents.is_empty() {
            player.name = format!("{}, {}", printable(&checkpoint.run), player.name);
        }
        matches.extend(find_level(session, &mut runner, &mut ladder, net, &player)?);
    }

    let ratings = ladder.ratings(game);
    let mut checkpoints = Vec::new();
    for (place, Stored { run, iteration, provenance, .. }) in stored.into_iter().enumerate() {
        if let Some(rating) = ratings.of(place as u64) {
            let rating = Rating { iteration, ..rating };
            let Provenance { games, core_seconds, .. } = provenance;
            checkpoints.push(RatedCheckpoint { run, games, core_seconds, rating });
        }
    }
    let report = Report {
        game,
        player: session.limited(&arguments.player, ladder::LIMIT)?.to_string(),
        baseline_version: Rung::VERSION,
        checkpoints,
        rungs: ratings.of_rungs(),
        matches,
    };
    // Neither a reader that has gone nor a full disk may cost the other copy of the results.
    let printed = session.print_last(&report);
    if let Some(path) = &arguments.svg {
        write_bytes(path, FileKind::Picture, report.plot().as_bytes())?;
    }
    printed
}

fn checkpoints_of(session: &Session, spec: &PlayerSpec) -> Result<Vec<Stored>> {
    let Some(run) = spec.clone().net_mut().and_then(Option::take) else {
        return Err(bad_usage("--checkpoints needs a player with a run, such as net:runs/a"));
    };
    let with_net = |path: PathBuf| {
        let mut spec = spec.clone();
        if let Some(net) = spec.net_mut() {
            *net = Some(path.to_string_lossy().into());
        }
        spec
    };
    let mut stored = Vec::new();
    let mut faults = Faults::default();
    for (iteration, path) in RunFolder::new(Path::new(&run)).candidates()? {
        let Some(checkpoint) = faults.sift(read_checkpoint(&path, &session.game.encodings())) else {
            continue;
        };
        let provenance = checkpoint.provenance;
        stored.push(Stored { run: run.clone(), spec: with_net(path.clone()), path, iteration, provenance });
    }
    if stored.is_empty() {
        faults.first()?;
    }
    if let Some(notice) = faults.notice() {
        writeln!(terminal::stderr(), "{notice}")?;
    }
    ensure!(!stored.is_empty(), "{run}: it is not a run folder with checkpoints");
    Ok(stored)
}

/// Plays the matches that the ladder asks for, until it asks for one a second time.
fn find_level(
    session: &Session,
    runner: &mut MatchRunner<'_>,
    ladder: &mut Ladder,
    net: u64,
    player: &Competitor,
) -> Result<Vec<MatchReport>> {
    let game = session.game;
    let mut reports = Vec::new();
    loop {
        let (entrant, rung) = ladder.next_match(game.name(), net, f64::INFINITY, 1);
        if ladder.played(entrant, rung).games > 0 {
            return Ok(reports);
        }
        let entering = match entrant {
            Entrant::Net(_) => player,
            Entrant::Rung(above) => &Competitor::rung(game, above),
        };
        let played = runner.play_match(entering, &Competitor::rung(game, rung))?;
        if played.games == 0 {
            return Ok(reports);
        }
        session.print_part(format!(
            "{:<23} against rung {:<4}{}",
            entering.name,
            rung.number(),
            played.record()
        ))?;
        ladder.add(entrant, rung, MatchScore { games: played.counted_games, score: played.score });
        reports.push(played);
    }
}

impl Report {
    fn runs(&self) -> impl Iterator<Item = &[RatedCheckpoint]> {
        self.checkpoints.chunk_by(|a, b| a.run == b.run && a.rating.iteration < b.rating.iteration)
    }

    fn plot(&self) -> String {
        let point = |rated: &RatedCheckpoint| Point {
            core_seconds: rated.core_seconds,
            elo: rated.rating.elo,
            error: rated.rating.elo_error,
        };
        let curve = |run: &[RatedCheckpoint]| Curve {
            name: run[0].run.clone(),
            points: run.iter().map(point).collect(),
        };
        let curves: Vec<_> = self.runs().map(curve).collect();
        let subject = if curves.len() > 1 { "checkpoints" } else { &self.player };
        rating_plot::svg(
            &format!("{}: {subject} against the alpha-beta ladder", self.game),
            &curves,
            &self.rungs,
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for run in self.runs() {
            write!(formatter, "\n{}", printable(&run[0].run))?;
            writeln!(formatter, "\niteration      games  core time       rating (95%)  nearest rung")?;
            for RatedCheckpoint { games, core_seconds, rating, .. } in run {
                let Rating { iteration, nearest_rung, .. } = rating;
                let time = clock(*core_seconds);
                let elo = strength::elo(rating);
                writeln!(formatter, "{iteration:>9}  {games:>9}  {time:>9}  {elo:>17}  {nearest_rung:>12}")?;
            }
        }
        Ok(())
    }
}
