//! A match, or a round robin with its cross-table.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use vibria_arena::CrossTable;

use super::Session;
use super::matches::MatchRunner;
use super::report::MatchReport;

/// For a player with no limit.
const LIMIT: (&str, &str) = ("ms", "20");
const GAMES: u32 = 100;
const MAX_SPRT_GAMES: u32 = 100_000;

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

pub(super) fn play(session: &Session) -> Result<()> {
    let arguments = &session.arguments;
    let mut players = vec![session.competitor(&arguments.player, LIMIT)?];
    for spec in &arguments.opponents {
        players.push(session.competitor(spec, LIMIT)?);
    }
    let mut runner =
        MatchRunner::new(session, if arguments.sprt.is_some() { MAX_SPRT_GAMES } else { GAMES })?;
    if let [player, opponent] = &players[..] {
        let played = runner.play_match(player, opponent)?;
        return if played.games == 0 { Ok(()) } else { session.print_last(&played) };
    }

    let mut matches = Vec::new();
    let mut table = CrossTable::new(players.len());
    // The ratings are fitted to this one, which counts a repeated pair of games once.
    let mut evidence = CrossTable::new(players.len());
    let measured = if arguments.gauntlet { 1 } else { players.len() };
    for player in 0..measured {
        for opponent in player + 1..players.len() {
            if session.is_interrupted() {
                break;
            }
            let played = runner.play_match(&players[player], &players[opponent])?;
            if played.games == 0 {
                break;
            }
            table.add([player, opponent], played.games, played.score);
            evidence.add([player, opponent], played.counted_games, played.score);
            session.print_part(format!("{played}\n"))?;
            matches.push(played);
        }
    }
    let names: Vec<_> = players.into_iter().map(|player| player.name).collect();
    let players = standings(&table, &evidence, &names);
    session.print_last(&TournamentReport { game: session.game.name(), players, matches })
}

fn standings(table: &CrossTable, evidence: &CrossTable, names: &[String]) -> Vec<Standing> {
    let rated = evidence.ratings().into_iter().enumerate();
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
