//! The results of one match, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use vibria_arena::{Hypothesis, Sprt, Tally};
use vibria_rules::{Rules, Side};

use crate::units::shares;

/// A match, for the player named first.
#[derive(Serialize)]
pub(super) struct MatchReport {
    game: &'static str,
    player: String,
    pub opponent: String,
    pub games: u64,
    distinct_games: usize,
    /// The games of the pairs that differ, which are all the evidence that there is.
    #[serde(skip)]
    pub counted_games: u64,
    wins: u64,
    draws: u64,
    losses: u64,
    pub score: f64,
    elo: f64,
    elo_error: f64,
    /// Whoever had White.
    white_score: f64,
    white_score_error: f64,
    score_as_white: f64,
    score_as_white_error: f64,
    score_as_black: f64,
    score_as_black_error: f64,
    #[serde(skip)]
    sides: [&'static str; 2],
    endings: BTreeMap<&'static str, u64>,
    forfeits: Vec<ForfeitReport>,
    ms_per_move: [f64; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtReport>,
}

#[derive(Serialize)]
struct ForfeitReport {
    player: String,
    cause: &'static str,
    games: u64,
    /// That of the first such game.
    reason: String,
}

#[derive(Serialize)]
struct SprtReport {
    llr: f64,
    threshold: f64,
    accepted: Option<&'static str>,
}

impl MatchReport {
    pub fn new(rules: &Rules, player: &str, opponent: &str, tally: &Tally, test: Option<Sprt>) -> Self {
        let elo = tally.elo();
        let forfeits = [player, opponent].into_iter().zip(&tally.forfeits).flat_map(|(player, by_cause)| {
            by_cause.iter().map(|(&cause, (games, reason))| ForfeitReport {
                player: player.into(),
                cause,
                games: *games,
                reason: reason.clone(),
            })
        });
        Self {
            game: rules.name,
            player: player.into(),
            opponent: opponent.into(),
            games: tally.games(),
            distinct_games: tally.distinct_games(),
            counted_games: 2 * tally.distinct_scores.count(),
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            score: tally.scores.mean(),
            elo: elo.difference,
            elo_error: elo.error,
            white_score: tally.white_score.mean(),
            white_score_error: tally.white_score.error(),
            score_as_white: tally.by_colour[Side::White].mean(),
            score_as_white_error: tally.by_colour[Side::White].error(),
            score_as_black: tally.by_colour[Side::Black].mean(),
            score_as_black_error: tally.by_colour[Side::Black].error(),
            sides: rules.side_names.0,
            endings: tally.endings.clone(),
            forfeits: forfeits.collect(),
            ms_per_move: tally.time_per_move().map(|time| 1e3 * time.as_secs_f64()),
            sprt: test.map(|test| SprtReport {
                llr: test.log_likelihood_ratio(&tally.distinct_scores),
                threshold: Sprt::threshold(),
                accepted: test
                    .accepted(&tally.distinct_scores)
                    .map(|claim| if claim == Hypothesis::Null { "elo0" } else { "elo1" }),
            }),
        }
    }

    pub fn record(&self) -> String {
        format!("+{} ={} -{}", self.wins, self.draws, self.losses)
    }

    /// Each begins with a line break.
    pub fn forfeit_lines(&self) -> String {
        let line = |ForfeitReport { player, cause, games, reason }: &ForfeitReport| {
            format!("\n  forfeits {games} by {player} ({cause}): {reason}")
        };
        self.forfeits.iter().map(line).collect()
    }

    /// A perfect score has no finite Elo, so only the near end of its interval is shown.
    pub fn elo_text(&self) -> String {
        match self.score {
            1.0 => format!("at least {:+.0}", self.elo - 2.0 * self.elo_error),
            0.0 => format!("at most {:+.0}", self.elo + 2.0 * self.elo_error),
            _ => format!("{:+.0} ± {:.0}", self.elo, self.elo_error),
        }
    }
}

impl fmt::Display for MatchReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{} against {}", self.player, self.opponent)?;
        writeln!(
            formatter,
            "  games    {} ({} distinct): {}",
            self.games,
            self.distinct_games,
            self.record()
        )?;
        writeln!(formatter, "  score    {:.3}", self.score)?;
        writeln!(formatter, "  Elo      {} (95%)", self.elo_text())?;
        let [white, black] = self.sides;
        writeln!(
            formatter,
            "  colours  {:.3} ± {:.3} as {white}, {:.3} ± {:.3} as {black}",
            self.score_as_white, self.score_as_white_error, self.score_as_black, self.score_as_black_error
        )?;
        writeln!(
            formatter,
            "  {white:<8} scores {:.3} ± {:.3}, whoever has it",
            self.white_score, self.white_score_error
        )?;
        if let Some(SprtReport { llr, threshold, accepted }) = self.sprt {
            writeln!(
                formatter,
                "  SPRT     LLR {llr:.2} of ±{threshold:.2}: {} accepted",
                accepted.unwrap_or("neither")
            )?;
        }
        writeln!(formatter, "  endings  {}{}", shares(&self.endings), self.forfeit_lines())?;
        write!(
            formatter,
            "  time     {:.2} against {:.2} ms a move",
            self.ms_per_move[0], self.ms_per_move[1]
        )
    }
}
