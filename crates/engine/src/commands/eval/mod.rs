mod checkpoints;
mod ladder;
mod matches;
mod report;
mod suite;
mod tournament;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use vibria_arena::{OPENING_PLIES, Sprt};
use vibria_players::{GameHandle, Limits, PlayerKind, PlayerSpec};

use self::matches::Competitor;
use crate::arguments::whole_number;
use crate::arguments::{PLAYER_HELP, PositionArgument, ThreadsArgument};
use crate::failure::bad_usage;
use crate::terminal;
use crate::{Program, interrupt};

/// The arguments that are about games.
const NOT_FOR_SUITES: [&str; 11] = [
    "opponents",
    "games",
    "sprt",
    "adjudicate",
    "tables",
    "gauntlet",
    "checkpoints",
    "position",
    "plies",
    "openings",
    "record",
];

#[derive(Args)]
pub struct Eval {
    /// The game
    game: String,
    #[arg(help = format!("The player to measure: {PLAYER_HELP}"))]
    player: PlayerSpec,
    /// Its opponents. With none it climbs the ladder, and with several all play all
    #[arg(value_name = "PLAYER")]
    opponents: Vec<PlayerSpec>,
    /// Games a match, rounded up to whole pairs [default: 100; 20 a rung; up to 100000 with --sprt]
    #[arg(long, value_name = "N", value_parser = whole_number::<u32>(1..=u32::MAX))]
    games: Option<u32>,
    /// Stop a match once its first player is shown to lead by ELO0 or by ELO1, with 5% errors
    #[arg(long, value_name = "ELO0,ELO1", value_parser = parse_sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// End a game once both players have given one side under 3% for six plies
    #[arg(long)]
    adjudicate: bool,
    /// End a game once the endgame tables in this folder are sure of its result
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Play only the first player's matches
    #[arg(long, requires = "opponents")]
    gauntlet: bool,
    /// Rate every checkpoint of each player's run against the ladder
    #[arg(long, conflicts_with_all = ["sprt", "gauntlet"])]
    checkpoints: bool,
    /// Draw those ratings against training time in this file
    #[arg(long, value_name = "FILE", requires = "checkpoints")]
    svg: Option<PathBuf>,
    /// Score the player on the test positions in this file: EPD, or solved Connect Four
    #[arg(long, value_name = "FILE", conflicts_with_all = NOT_FOR_SUITES)]
    suite: Option<PathBuf>,
    #[command(flatten)]
    limits: SharedLimits,
    #[command(flatten, next_help_heading = None)]
    position: PositionArgument,
    /// The random plies that follow --position in each opening
    #[arg(long, value_name = "N", default_value_t = OPENING_PLIES, value_parser = whole_number::<usize>(0..=200))]
    plies: usize,
    /// Start from the games or positions in this file, in order, each with both colours
    #[arg(long, value_name = "FILE", conflicts_with_all = ["position", "plies"])]
    openings: Option<PathBuf>,
    /// Add every game to this file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Decides the random openings, and any chance in the players
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    threads: ThreadsArgument,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Limits for each player whose text has none")]
struct SharedLimits {
    /// Plies a move
    #[arg(long, value_name = "N")]
    depth: Option<String>,
    /// Positions or simulations a move
    #[arg(long, value_name = "N")]
    nodes: Option<String>,
    /// Milliseconds a move
    #[arg(long, value_name = "N")]
    ms: Option<String>,
    /// Seconds for the game, and for each move, as in 10+0.1
    #[arg(long, value_name = "BASE+INCREMENT")]
    clock: Option<String>,
}

fn parse_sprt(text: &str) -> Result<Sprt, &'static str> {
    let bound = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1000.0);
    let bounds = text
        .split_once(',')
        .and_then(|(low, high)| bound(low).zip(bound(high)))
        .filter(|(low, high)| low < high);
    let (low, high) =
        bounds.ok_or("expected two Elo differences within ±1000, the lower first, such as 0,20")?;
    Ok(Sprt::between_elos(low, high))
}

impl Eval {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let session = Session { arguments: self, program, game, interrupt: interrupt::flag()? };
        if let Some(path) = &session.arguments.suite {
            suite::score(&session, path)?;
        } else if session.arguments.checkpoints {
            checkpoints::rate(&session)?;
        } else if !session.arguments.opponents.is_empty() {
            tournament::play(&session)?;
        } else if session.arguments.sprt.is_some() {
            return Err(bad_usage("--sprt compares two players; name an opponent"));
        } else {
            ladder::climb(&session)?;
        }
        ensure!(
            !session.is_interrupted(),
            "it was interrupted, so any results are of fewer games than were asked for"
        );
        Ok(())
    }
}

/// A report in JSON, which says if it is of less than was asked for.
#[derive(Serialize)]
struct Marked<'a, Report> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
}

/// One use of the command.
struct Session {
    arguments: Eval,
    program: Program,
    game: GameHandle,
    interrupt: Arc<AtomicBool>,
}

impl Session {
    fn competitor(&self, spec: &PlayerSpec, default: (&str, &str)) -> Result<Competitor> {
        let spec = self.limited(spec, default)?;
        let factory = self.program.player(self.game, &spec)?;
        Ok(Competitor { name: spec.to_string(), factory, table_megabytes: spec.table_megabytes.unwrap_or(0) })
    }

    /// `default` is the setting for a player that gets no limit from its text or from a flag.
    fn limited(&self, spec: &PlayerSpec, default: (&str, &str)) -> Result<PlayerSpec> {
        let mut spec = spec.clone();
        if spec.limits == Limits::default() && spec.kind != PlayerKind::Random {
            let SharedLimits { depth, nodes, ms, clock } = &self.arguments.limits;
            for (key, flag) in [("depth", depth), ("nodes", nodes), ("ms", ms), ("clock", clock)] {
                if let Some(value) = flag {
                    spec.set(key, value).map_err(bad_usage)?;
                }
            }
            if spec.limits == Limits::default() {
                spec.set(default.0, default.1).map_err(bad_usage)?;
            }
        }
        Ok(spec)
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.load(Relaxed)
    }

    /// Prints a part of the results that JSON leaves to the end.
    fn print_part(&self, text: impl Display) -> io::Result<()> {
        if self.arguments.json {
            return Ok(());
        }
        let writes_files = self.arguments.svg.is_some() || self.arguments.record.is_some();
        match writeln!(terminal::stdout(), "{text}") {
            // The reader has seen enough, but the files are still wanted.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && writes_files => Ok(()),
            outcome => outcome,
        }
    }

    fn print_last(&self, report: &(impl Display + Serialize)) -> Result<()> {
        let marked = Marked { report, interrupted: self.is_interrupted() };
        let text = if self.arguments.json { serde_json::to_string(&marked)? } else { report.to_string() };
        Ok(writeln!(terminal::stdout(), "{text}")?)
    }
}
