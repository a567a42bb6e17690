//! A match, or a round robin with its cross-table.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use serde::Serialize;
use vibria_arena::CrossTable;
use vibria_players::Playable;

use super::Eval;
use super::report::MatchReport;
use super::venue::Venue;

/// For a player with no limit.
const LIMIT: (&str, &str) = ("ms", "20");

#[derive(Serialize)]
struct TournamentReport {
    game: &'static str,
    /// Those who have played, the strongest first.
    players: Vec<Standing>,
    matches: Vec<MatchReport>,
}

#[derive(Serialize)]
struct Standing {
    player: String,
    games: u64,
    score: f64,
    /// Above the mean of the field.
    elo: f64,
    elo_error: f64,
    /// Against each of `players`.
    scores: Vec<Option<f64>>,
}

pub(super) fn play<G: Playable>(eval: &Eval, interrupt: &AtomicBool) -> Result<()> {
    let specs = [&eval.player].into_iter().chain(&eval.opponents);
    let entries = specs.map(|spec| eval.enter::<G>(spec, LIMIT)).collect::<Result<Vec<_>>>()?;
    let mut venue = Venue::new(eval, if eval.sprt.is_some() { 100_000 } else { 100 }, interrupt)?;
    if let [first, second] = &entries[..] {
        return eval.print_last(&venue.play_match([first, second])?);
    }
    let count = entries.len();
    let mut matches = Vec::new();
    let mut table = CrossTable::new(count);
    let pairings =
        (0..if eval.gauntlet { 1 } else { count }).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
    for players in pairings.take_while(|_| !interrupt.load(Relaxed)) {
        let played = venue.play_match(players.map(|player| &entries[player]))?;
        table.add(players, played.games, played.score);
        eval.print_part(format!("{played}\n"))?;
        matches.push(played);
    }
    let names: Vec<_> = entries.into_iter().map(|entry| entry.name).collect();
    eval.print_last(&TournamentReport { game: G::NAME, players: standings(&table, &names), matches })
}

fn standings(table: &CrossTable, names: &[String]) -> Vec<Standing> {
    let rated = table.ratings().into_iter().enumerate();
    let mut ranked: Vec<_> =
        rated.filter_map(|(player, elo)| Some((player, elo?, table.record(player, None)?))).collect();
    ranked.sort_by(|a, b| b.1.difference.total_cmp(&a.1.difference));
    let standings = ranked.iter().map(|&(player, elo, (games, score))| Standing {
        player: names[player].clone(),
        games,
        score,
        elo: elo.difference,
        elo_error: elo.error,
        scores: ranked
            .iter()
            .map(|other| table.record(player, Some(other.0)).map(|record| record.1))
            .collect(),
    });
    standings.collect()
}

/// The matches have been printed by now, so this is only the cross-table.
impl fmt::Display for TournamentReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.players.iter().map(|standing| standing.player.chars().count()).fold(6, usize::max);
        write!(formatter, "    {:<width$}     Elo (95%)  games  score", "player")?;
        for place in 1..=self.players.len() {
            write!(formatter, "{place:>6}")?;
        }
        for (Standing { player, games, score, elo, elo_error, scores }, place) in self.players.iter().zip(1..)
        {
            write!(
                formatter,
                "\n{place:>2}  {player:<width$}  {elo:>+6.0} ± {elo_error:>3.0}  {games:>5}  {score:.3}"
            )?;
            for score in scores {
                write!(formatter, "{:>6}", score.map_or("-".into(), |score| format!("{score:.2}")))?;
            }
        }
        Ok(())
    }
}
