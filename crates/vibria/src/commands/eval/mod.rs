mod report;
mod venue;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use vibria_arena::{Rung, Sprt};
use vibria_players::{Contender, GameTask, Limits, Playable, PlayerSpec};

use self::report::{LadderReport, MatchReport};
use self::venue::Venue;
use crate::arguments::{PLAYER_HELP, ThreadsArgument, load_player};
use crate::failure::bad_usage;
use crate::interrupt;

/// For a player whose text sets no limit: in a match, and on the ladder, where results should not need a clock.
const MATCH_TIME: Duration = Duration::from_millis(20);
const LADDER_NODES: u64 = 400;
/// The climb ends at a score this low, or after this many rungs in a row that were not beaten.
const OUTCLASSED: f64 = 0.35;
const MOST_UNBEATEN_RUNGS: usize = 3;

#[derive(Args)]
pub(crate) struct Eval {
    /// The game
    pub game: String,
    #[arg(help = format!("The player to measure: {PLAYER_HELP}"))]
    player: PlayerSpec,
    /// Its opponents, one match each. With none, it climbs the ladder
    #[arg(value_name = "PLAYER")]
    opponents: Vec<PlayerSpec>,
    /// Games a match, rounded up to whole pairs [default: 100; 20 a rung; up to 100000 with --sprt]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    games: Option<u32>,
    /// Stop once the player is shown to lead by ELO0 or by ELO1, with 5% errors
    #[arg(long, value_name = "ELO0,ELO1", value_parser = parse_sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// Start from the games or positions in this file, in order, each with both colours
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Add every game to this file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Decides the random openings
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    threads: ThreadsArgument,
    /// Print one JSON object for each match, or for the whole ladder
    #[arg(long)]
    json: bool,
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

impl GameTask for Eval {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let interrupt = interrupt::flag()?;
        if self.opponents.is_empty() {
            self.climb::<G>(&interrupt)
        } else {
            self.play_matches::<G>(&interrupt)
        }
    }
}

impl Eval {
    fn play_matches<G: Playable>(&self, interrupt: &AtomicBool) -> Result<()> {
        let load = |spec| {
            load_with_limit::<G>(spec, Limits::time(MATCH_TIME), &format!("ms={}", MATCH_TIME.as_millis()))
        };
        let (name, player) = load(&self.player)?;
        let games = if self.sprt.is_some() { 100_000 } else { 100 };
        let opponents = self.opponents.iter().map(load).collect::<Result<Vec<_>>>()?;
        let mut venue = Venue::new(self, games, interrupt)?;
        for (opponent_name, opponent) in opponents {
            let tally = venue.play_match([(&name, &player), (&opponent_name, &opponent)])?;
            let report = MatchReport::new(G::NAME, &name, &opponent_name, &tally, self.sprt);
            writeln!(
                io::stdout(),
                "{}",
                if self.json { serde_json::to_string(&report)? } else { report.to_string() }
            )?;
            if interrupt.load(Relaxed) {
                break;
            }
        }
        Ok(())
    }

    fn climb<G: Playable>(&self, interrupt: &AtomicBool) -> Result<()> {
        if self.sprt.is_some() {
            return Err(bad_usage("--sprt compares two players; name an opponent"));
        }
        let (name, player) = load_with_limit::<G>(
            &self.player,
            Limits::nodes(LADDER_NODES),
            &format!("nodes={LADDER_NODES}"),
        )?;
        let mut venue = Venue::new(self, 20, interrupt)?;
        let mut ladder = LadderReport::new(G::NAME, &name);
        let print = |line: String| if self.json { Ok(()) } else { writeln!(io::stdout(), "{line}") };
        print(ladder.heading())?;
        for rung in std::iter::successors(Some(Rung::BOTTOM), |rung| rung.above()) {
            let tally = venue.play_match([(&name, &player), (&rung.to_string(), &rung.contender())])?;
            if tally.games() > 0 {
                print(ladder.add(rung, &tally))?;
            }
            let unbeaten =
                (rung.number() + 1 - ladder.highest_rung_beaten.map_or(0, |beaten| beaten + 1)) as usize;
            if tally.scores.mean() < OUTCLASSED || unbeaten >= MOST_UNBEATEN_RUNGS || interrupt.load(Relaxed)
            {
                break;
            }
        }
        Ok(writeln!(
            io::stdout(),
            "{}",
            if self.json { serde_json::to_string(&ladder)? } else { ladder.conclusion() }
        )?)
    }
}

/// A player that is sure to have a limit, and a name that says what the limit is.
fn load_with_limit<G: Playable>(
    spec: &PlayerSpec,
    default: Limits,
    default_text: &str,
) -> Result<(String, Contender<G>)> {
    let mut contender = load_player::<G>(spec)?;
    let is_settled = spec.limits != Limits::default() || spec.kind == vibria_players::PlayerKind::Random;
    contender.limits = contender.limits.or(default);
    Ok((if is_settled { spec.to_string() } else { format!("{spec},{default_text}") }, contender))
}
