//! One player's climb up the ladder.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use vibria_arena::Rung;

use super::Session;
use super::matches::{Competitor, MatchRunner};
use super::report::MatchReport;

/// For a player with no limit. Results on the ladder should not need a clock.
pub(super) const LIMIT: (&str, &str) = ("nodes", "400");
pub(super) const GAMES: u32 = 20;
/// The climb ends at a lower score than this, or after failing to outscore this many rungs in a row.
const OUTCLASSED: f64 = 0.35;
const MAX_UNBEATEN_RUNGS: u32 = 3;

#[derive(Serialize)]
struct LadderReport {
    game: &'static str,
    player: String,
    baseline_version: u32,
    highest_rung_beaten: Option<u32>,
    /// From rung 0 upwards.
    rungs: Vec<MatchReport>,
}

pub(super) fn climb(session: &Session) -> Result<()> {
    let player = session.competitor(&session.arguments.player, LIMIT)?;
    let mut runner = MatchRunner::new(session, GAMES)?;
    session.print_part(format!(
        "{} on the ladder\nrung  {:<24}{:<16}score  Elo (95%)",
        player.name, "opponent", "games"
    ))?;
    let mut rungs = Vec::new();
    let mut highest_rung_beaten = None;
    let mut unbeaten_rungs = 0;
    for rung in Rung::all() {
        let played = runner.play_match(&player, &Competitor::rung(session.game, rung))?;
        if played.games == 0 {
            break;
        }
        session.print_part(row(rung, &played))?;
        let score = played.score;
        rungs.push(played);
        if score > 0.5 {
            highest_rung_beaten = Some(rung.number());
            unbeaten_rungs = 0;
        } else {
            unbeaten_rungs += 1;
        }
        if score < OUTCLASSED || unbeaten_rungs == MAX_UNBEATEN_RUNGS {
            break;
        }
    }
    session.print_last(&LadderReport {
        game: session.game.name(),
        player: player.name,
        baseline_version: Rung::VERSION,
        highest_rung_beaten,
        rungs,
    })
}

fn row(rung: Rung, played: &MatchReport) -> String {
    format!(
        "{:>4}  {:<24}{:<16}{:.3}  {}{}",
        rung.number(),
        played.opponent,
        played.record(),
        played.score,
        played.elo_text(),
        played.forfeit_lines()
    )
}

/// The rows have been printed by now, so this is only the conclusion.
impl fmt::Display for LadderReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.highest_rung_beaten.and_then(Rung::new) {
            Some(rung) => write!(formatter, "The highest rung it outscored is {} ({rung}).", rung.number()),
            None => formatter.write_str("It outscored no rung."),
        }
    }
}
