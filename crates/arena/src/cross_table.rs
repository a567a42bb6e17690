//! The results of a tournament, and ratings fitted to all of them together.

use crate::Elo;
use crate::fit::{Fit, Outcome, Prior};

/// The prior's standard deviation, in Elo, for a player's lead over the field. It is wide enough to say little.
const SPREAD: f64 = 600.0;

/// Matches among players who go by their numbers.
pub struct CrossTable {
    players: usize,
    outcomes: Vec<Outcome>,
}

impl CrossTable {
    /// A table with no results yet.
    pub fn new(players: usize) -> Self {
        Self { players, outcomes: Vec::new() }
    }

    /// Adds the match between two players, with the first one's mean score.
    pub fn add(&mut self, players: [usize; 2], games: u64, score: f64) {
        if games > 0 {
            self.outcomes.push(Outcome { players, games, score });
        }
    }

    /// A player's games and mean score against one opponent, or against all.
    pub fn record(&self, player: usize, opponent: Option<usize>) -> Option<(u64, f64)> {
        let own = self.outcomes.iter().filter_map(|&Outcome { players, games, score }| {
            let seat = players.iter().position(|&seated| seated == player)?;
            let is_wanted = opponent.is_none_or(|opponent| players[1 - seat] == opponent);
            if is_wanted { Some((games, games as f64 * [score, 1.0 - score][seat])) } else { None }
        });
        own.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(games, points)| (games, points / games as f64))
    }

    /// Each player's lead over the mean of those who have played; none for one who has not.
    pub fn ratings(&self) -> Vec<Option<Elo>> {
        let field = self.players;
        let priors: Vec<_> =
            (0..field).map(|player| Prior { players: [player, field], lead: (0.0, SPREAD) }).collect();
        let fit = Fit::new(field + 1, &priors, &self.outcomes);
        let active: Vec<_> = (0..field).filter(|&player| self.record(player, None).is_some()).collect();
        let rating = |player| {
            let (difference, error) = fit.lead(player, &active);
            if active.contains(&player) { Some(Elo { difference, error }) } else { None }
        };
        (0..field).map(rating).collect()
    }
}
