//! Scores, and Elo differences with their errors.

use std::collections::{BTreeMap, HashSet};
use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vibria_rules::{BySide, Side, Value};

use crate::{Pair, fingerprint};

/// A normal variable lies within this many standard deviations 95% of the time.
pub(crate) const Z_95: f64 = 1.959964;

/// An Elo difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elo {
    /// The estimate.
    pub difference: f64,
    /// Half the width of its 95% interval.
    pub error: f64,
}

impl Elo {
    /// The score that a lead of `difference` is expected to bring.
    pub fn expected_score(difference: f64) -> f64 {
        1.0 / (1.0 + 10f64.powf(-difference / 400.0))
    }

    /// The square of the standard error.
    pub fn variance(&self) -> f64 {
        (self.error / Z_95).powi(2)
    }

    /// The lead that is expected to bring `score`.
    pub fn of_score(score: f64) -> f64 {
        let score = score.clamp(0.001, 0.999);
        400.0 * (score / (1.0 - score)).log10()
    }
}

/// The result of a match, for the player that is being measured.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatchScore {
    /// How many games were finished.
    pub games: u64,
    /// Its mean score, from 0 to 1.
    pub score: f64,
}

impl MatchScore {
    /// Whether it played, and won every game.
    pub fn is_perfect(&self) -> bool {
        self.games > 0 && self.score >= 1.0
    }
}

impl Default for MatchScore {
    fn default() -> Self {
        Self { games: 0, score: 0.5 }
    }
}

impl AddAssign for MatchScore {
    fn add_assign(&mut self, more: Self) {
        let points = self.games as f64 * self.score + more.games as f64 * more.score;
        self.games += more.games;
        if self.games > 0 {
            self.score = points / self.games as f64;
        }
    }
}

/// How often each score from 0 to 1 was seen, one sample for each opening.
///
/// Pairs of games mostly score a whole number of quarters, but a stalemate falls in between.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    counts: Vec<(f64, u64)>,
}

impl Scores {
    /// The pairs that scored 0, ½, 1, 1½ and 2 points.
    pub fn pentanomial(counts: [u64; 5]) -> Self {
        Self { counts: (0..5).map(|quarters| (quarters as f64 / 4.0, counts[quarters])).collect() }
    }

    /// Adds a sample.
    pub fn add(&mut self, score: f64) {
        match self.counts.iter_mut().find(|seen| (seen.0 - score).abs() < 1e-6) {
            Some(seen) => seen.1 += 1,
            None => self.counts.push((score, 1)),
        }
    }

    /// The number of samples.
    pub fn count(&self) -> u64 {
        self.counts.iter().map(|seen| seen.1).sum()
    }

    /// The mean score; ½ with no samples.
    pub fn mean(&self) -> f64 {
        let total: f64 = self.counts.iter().map(|&(score, count)| score * count as f64).sum();
        if self.count() == 0 { 0.5 } else { total / self.count() as f64 }
    }

    /// How far the 95% interval of the mean reaches below it and above it, for a match of a fixed length.
    ///
    /// If every sample is the same, their spread says nothing. The interval then allows for the most other
    /// results that could have been missed, by the rule of three.
    fn interval(&self) -> (f64, f64) {
        let weights = self.weights();
        let mean = self.mean();
        let total: f64 = weights.iter().map(|weight| weight.1).sum();
        let variance =
            weights.iter().map(|(score, weight)| weight * (score - mean).powi(2)).sum::<f64>() / total;
        if self.counts.iter().filter(|seen| seen.1 > 0).count() > 1 {
            (Z_95 * (variance / total).sqrt(), Z_95 * (variance / total).sqrt())
        } else {
            let missed = 1.0 - 0.05f64.powf(total.recip());
            (missed * mean, missed * (1.0 - mean))
        }
    }

    /// The further of those two.
    pub fn error(&self) -> f64 {
        let (below, above) = self.interval();
        below.max(above)
    }

    /// The Elo difference, and its error over that interval.
    pub fn elo(&self) -> Elo {
        let mean = self.mean();
        let (below, above) = self.interval();
        Elo {
            difference: Elo::of_score(mean),
            error: (Elo::of_score(mean + above) - Elo::of_score(mean - below)) / 2.0,
        }
    }

    /// The counts, with a sliver for each quarter never seen, so that no score is impossible.
    pub(crate) fn weights(&self) -> Vec<(f64, f64)> {
        let seen = self.counts.iter().filter(|seen| seen.1 > 0).map(|&(score, count)| (score, count as f64));
        let quarters = (0..5).map(|quarters| f64::from(quarters) / 4.0);
        let unseen =
            quarters.filter(|quarter| seen.clone().all(|(score, _)| (score - quarter).abs() >= 1e-6));
        seen.clone().chain(unseen.map(|quarter| (quarter, 0.001))).collect()
    }
}

/// A mean score whose error rests only on the samples that are new evidence.
#[derive(Clone, Debug, Default)]
pub struct ScoreWithError {
    all: Scores,
    distinct: Scores,
}

impl ScoreWithError {
    fn add(&mut self, score: f64, is_new: bool) {
        self.all.add(score);
        if is_new {
            self.distinct.add(score);
        }
    }

    /// From 0 to 1.
    pub fn mean(&self) -> f64 {
        self.all.mean()
    }

    /// Half the width of its 95% interval.
    pub fn error(&self) -> f64 {
        self.distinct.error()
    }
}

/// A match so far, for the player being measured.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Games won outright.
    pub wins: u64,
    /// Games that nobody won outright. A stalemate is one, though it scores what the rules say.
    pub draws: u64,
    /// Games lost outright.
    pub losses: u64,
    /// The score of each opening.
    pub scores: Scores,
    /// The same without the pairs that repeat an earlier one move for move, which are no new evidence.
    pub distinct_scores: Scores,
    /// White's score in each opening, whoever had White.
    pub white_score: ScoreWithError,
    /// The player's score with each colour.
    pub by_colour: BySide<ScoreWithError>,
    /// How many games each rule ended.
    pub endings: BTreeMap<&'static str, u64>,
    /// For the player, and then its opponent: how many games it forfeited for each cause, and the first reason.
    pub forfeits: [BTreeMap<&'static str, (u64, String)>; 2],
    fingerprints: HashSet<u64>,
    pair_fingerprints: HashSet<[u64; 2]>,
    thinking: [Duration; 2],
    moves: [u64; 2],
}

impl Tally {
    /// Counts an opening's two games.
    pub fn add(&mut self, pair: &Pair) {
        self.scores.add(pair.score());
        let fingerprints = pair.0.each_ref().map(|game| fingerprint(&game.history));
        let is_new = self.pair_fingerprints.insert(fingerprints);
        if is_new {
            self.distinct_scores.add(pair.score());
        }
        self.fingerprints.extend(fingerprints);
        let [as_white, as_black] = pair.0.each_ref().map(|game| (1.0 + f64::from(game.value.0)) / 2.0);
        self.white_score.add((as_white + 1.0 - as_black) / 2.0, is_new);
        self.by_colour[Side::White].add(as_white, is_new);
        self.by_colour[Side::Black].add(as_black, is_new);
        for game in &pair.0 {
            match game.value {
                Value::WIN => self.wins += 1,
                Value::LOSS => self.losses += 1,
                _ => self.draws += 1,
            }
            *self.endings.entry(game.cause).or_default() += 1;
            if let Some((seat, reason)) = &game.forfeit {
                self.forfeits[*seat].entry(game.cause).or_insert_with(|| (0, reason.clone())).0 += 1;
            }
            for seat in 0..2 {
                self.thinking[seat] += game.thinking[seat];
                self.moves[seat] += u64::from(game.moves[seat]);
            }
        }
    }

    /// The Elo difference, with the error of the pairs that differ.
    pub fn elo(&self) -> Elo {
        Elo { difference: self.scores.elo().difference, error: self.distinct_scores.elo().error }
    }

    /// The games played.
    pub fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// The games that differ in their moves.
    pub fn distinct_games(&self) -> usize {
        self.fingerprints.len()
    }

    /// The mean time that the player, and then its opponent, took for a move.
    pub fn time_per_move(&self) -> [Duration; 2] {
        [0, 1].map(|seat| self.thinking[seat].div_f64(self.moves[seat].max(1) as f64))
    }
}
