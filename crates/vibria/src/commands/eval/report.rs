//! The results of `eval`, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use vibria_arena::{Hypothesis, Rung, Sprt, Tally};

use crate::units::shares;

/// A match, for the player named first.
#[derive(Serialize)]
pub(super) struct MatchReport {
    game: &'static str,
    player: String,
    opponent: String,
    games: u64,
    distinct_games: usize,
    wins: u64,
    draws: u64,
    losses: u64,
    score: f64,
    elo: f64,
    elo_error: f64,
    endings: BTreeMap<&'static str, u64>,
    ms_per_move: [f64; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtReport>,
}

#[derive(Serialize)]
struct SprtReport {
    llr: f64,
    threshold: f64,
    accepted: Option<&'static str>,
}

impl MatchReport {
    pub fn new(game: &'static str, player: &str, opponent: &str, tally: &Tally, test: Option<Sprt>) -> Self {
        let elo = tally.scores.elo();
        Self {
            game,
            player: player.into(),
            opponent: opponent.into(),
            games: tally.games(),
            distinct_games: tally.distinct_games(),
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            score: tally.scores.mean(),
            elo: elo.difference,
            elo_error: elo.error,
            endings: tally.endings.clone(),
            ms_per_move: tally.time_per_move().map(|time| 1e3 * time.as_secs_f64()),
            sprt: test.map(|test| SprtReport {
                llr: test.log_likelihood_ratio(&tally.scores),
                threshold: Sprt::threshold(),
                accepted: test
                    .accepted(&tally.scores)
                    .map(|claim| if claim == Hypothesis::Null { "elo0" } else { "elo1" }),
            }),
        }
    }

    fn record(&self) -> String {
        format!("+{} ={} -{}", self.wins, self.draws, self.losses)
    }

    /// A perfect score has no finite Elo, so only the near end of its interval is shown.
    fn elo_text(&self) -> String {
        match self.score {
            1.0 => format!("above {:+.0}", self.elo - 2.0 * self.elo_error),
            0.0 => format!("below {:+.0}", self.elo + 2.0 * self.elo_error),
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
        if let Some(SprtReport { llr, threshold, accepted }) = self.sprt {
            writeln!(
                formatter,
                "  SPRT     LLR {llr:.2} of ±{threshold:.2}: {} accepted",
                accepted.unwrap_or("neither")
            )?;
        }
        writeln!(formatter, "  endings  {}", shares(&self.endings))?;
        write!(
            formatter,
            "  time     {:.2} against {:.2} ms a move",
            self.ms_per_move[0], self.ms_per_move[1]
        )
    }
}

/// A climb up the ladder.
#[derive(Serialize)]
pub(super) struct LadderReport {
    game: &'static str,
    player: String,
    baseline_version: u32,
    pub highest_rung_beaten: Option<u32>,
    /// From rung 0 upwards.
    rungs: Vec<MatchReport>,
}

impl LadderReport {
    pub fn new(game: &'static str, player: &str) -> Self {
        Self {
            game,
            player: player.into(),
            baseline_version: Rung::VERSION,
            highest_rung_beaten: None,
            rungs: Vec::new(),
        }
    }

    pub fn heading(&self) -> String {
        format!("{} on the ladder\nrung  {:<24}{:<16}score  Elo (95%)", self.player, "opponent", "games")
    }

    /// Counts the next rung, and gives its row of the table.
    pub fn add(&mut self, rung: Rung, tally: &Tally) -> String {
        let report = MatchReport::new(self.game, &self.player, &rung.to_string(), tally, None);
        let row = format!(
            "{:>4}  {:<24}{:<16}{:.3}  {}",
            rung.number(),
            report.opponent,
            report.record(),
            report.score,
            report.elo_text()
        );
        if report.score > 0.5 {
            self.highest_rung_beaten = Some(rung.number());
        }
        self.rungs.push(report);
        row
    }

    pub fn conclusion(&self) -> String {
        match self.highest_rung_beaten.and_then(Rung::new) {
            Some(rung) => format!("The highest rung it outscored is {} ({rung}).", rung.number()),
            None => "It outscored no rung.".into(),
        }
    }
}
