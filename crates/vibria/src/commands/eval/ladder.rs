//! One player's climb up the ladder.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use serde::Serialize;
use vibria_arena::Rung;
use vibria_players::Playable;

use super::report::MatchReport;
use super::venue::Venue;
use super::{Entry, Eval};

/// For a player with no limit. Results on the ladder should not need a clock.
pub(super) const LIMIT: (&str, &str) = ("nodes", "400");
pub(super) const GAMES: u32 = 20;
/// The climb ends at a score this low, or after this many rungs in a row that were not beaten.
pub(super) const OUTCLASSED: f64 = 0.35;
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

pub(super) fn entry<G: Playable>(rung: Rung) -> Entry<G> {
    Entry { name: rung.to_string(), contender: rung.contender() }
}

pub(super) fn climb<G: Playable>(eval: &Eval, interrupt: &AtomicBool) -> Result<()> {
    let player = eval.enter::<G>(&eval.player, LIMIT)?;
    let mut venue = Venue::new(eval, GAMES, interrupt)?;
    let mut rungs = Vec::new();
    let mut highest_rung_beaten = None;
    eval.print_part(format!(
        "{} on the ladder\nrung  {:<24}{:<16}score  Elo (95%)",
        player.name, "opponent", "games"
    ))?;
    for rung in std::iter::successors(Some(Rung::BOTTOM), |rung| rung.above()) {
        let played = venue.play_match([&player, &entry(rung)])?;
        let number = rung.number();
        let score = played.score;
        if played.games > 0 {
            eval.print_part(format!(
                "{number:>4}  {:<24}{:<16}{score:.3}  {}{}",
                played.opponent,
                played.record(),
                played.elo_text(),
                played.forfeit_lines()
            ))?;
            rungs.push(played);
        }
        highest_rung_beaten = (score > 0.5).then_some(number).or(highest_rung_beaten);
        let unbeaten = number + 1 - highest_rung_beaten.map_or(0, |beaten| beaten + 1);
        if score < OUTCLASSED || unbeaten >= MAX_UNBEATEN_RUNGS || interrupt.load(Relaxed) {
            break;
        }
    }
    eval.print_last(&LadderReport {
        game: G::NAME,
        player: player.name,
        baseline_version: Rung::VERSION,
        highest_rung_beaten,
        rungs,
    })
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
