//! Counts games as they go by. Nothing here grows with their number.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use vibria_arena::{DistinctCount, MaterialFit, Scores, fingerprint};
use vibria_players::GameHandle;
use vibria_rules::{AnyHistory, Record};

use super::report::{FirstMove, Lengths, Piece, Report, Variety};

/// The plies after which the different positions are counted.
const VARIETY_PLIES: [usize; 4] = [2, 4, 8, 16];
/// Records can name any number of causes, and begin anywhere.
const MAX_ENDINGS: usize = 50;
const MAX_FIRST_MOVES: usize = 1000;
const FIRST_MOVES_SHOWN: usize = 10;

pub(super) struct Census {
    game: GameHandle,
    games: u64,
    distinct_games: DistinctCount,
    /// Of the games that have a result.
    white_scores: Scores,
    white_wins: u64,
    black_wins: u64,
    lengths: BTreeMap<usize, u64>,
    endings: BTreeMap<String, u64>,
    positions: [DistinctCount; VARIETY_PLIES.len()],
    first_moves: BTreeMap<String, Scores>,
    material: Option<MaterialFit>,
}

impl Census {
    pub fn new(game: GameHandle) -> Self {
        Self {
            game,
            games: 0,
            distinct_games: DistinctCount::default(),
            white_scores: Scores::default(),
            white_wins: 0,
            black_wins: 0,
            lengths: BTreeMap::new(),
            endings: BTreeMap::new(),
            positions: Default::default(),
            first_moves: BTreeMap::new(),
            material: MaterialFit::new(game),
        }
    }

    pub fn add(&mut self, record: &Record) {
        let history = &record.history;
        self.games += 1;
        self.distinct_games.add(fingerprint(history));
        *self.lengths.entry(history.plies()).or_default() += 1;
        self.add_ending(record);
        self.add_positions(history);

        let Some(result) = record.value() else { return };
        let score = (1.0 + f64::from(result.0)) / 2.0;
        self.white_scores.add(score);
        self.white_wins += u64::from(score == 1.0);
        self.black_wins += u64::from(score == 0.0);
        if let Some(&first) = history.moves().first() {
            let text = history.beginning().recorded_text(first);
            if self.first_moves.len() < MAX_FIRST_MOVES || self.first_moves.contains_key(&text) {
                self.first_moves.entry(text).or_default().add(score);
            }
        }
        if let Some(material) = &mut self.material {
            material.add(history, result);
        }
    }

    fn add_ending(&mut self, record: &Record) {
        let by_rule = record.history.ending().map(|ending| ending.cause);
        let stated = record.tag("TerminationDetails").or(record.tag("Termination"));
        let mut cause = by_rule.or(stated).unwrap_or("not given").to_lowercase();
        if self.endings.len() >= MAX_ENDINGS && !self.endings.contains_key(&cause) {
            cause = "other".into();
        }
        *self.endings.entry(cause).or_default() += 1;
    }

    fn add_positions(&mut self, history: &AnyHistory) {
        let mut opening = history.clone();
        for (&plies, positions) in VARIETY_PLIES.iter().zip(&mut self.positions).rev() {
            if opening.plies() >= plies {
                opening.truncate(plies);
                positions.add(opening.key());
            }
        }
    }

    pub fn report(mut self) -> Report {
        let rules = self.game.rules();
        let finished = self.white_scores.count();
        let distinct_games = self.distinct_games.count();
        // A game that repeats another is no new evidence.
        let widening = (self.games as f64 / distinct_games as f64).sqrt();
        let if_finished = |figure: f64| if finished > 0 { Some(figure) } else { None };
        let draws = finished - self.white_wins - self.black_wins;

        let mut first_moves = Vec::new();
        for (text, scores) in &self.first_moves {
            first_moves.push(FirstMove {
                text: text.clone(),
                games: scores.count(),
                white_score: scores.mean(),
                white_score_error: (widening * scores.error()).min(1.0),
            });
        }
        first_moves.sort_by_key(|first| Reverse(first.games));
        first_moves.truncate(FIRST_MOVES_SHOWN);

        let mut variety = Vec::new();
        for (plies, positions) in VARIETY_PLIES.into_iter().zip(&self.positions) {
            variety.push(Variety { plies, positions: positions.count(), is_exact: positions.is_exact() });
        }
        let mut pieces = Vec::new();
        for piece in self.material.as_mut().map(MaterialFit::values).unwrap_or_default() {
            let (value, error) = piece.pawns.unzip();
            pieces.push(Piece {
                letter: piece.letter,
                name: piece.name,
                value,
                error: error.map(|error| widening * error),
            });
        }
        Report {
            game: rules.name,
            sides: rules.side_names.0,
            games: self.games,
            distinct_games,
            is_distinct_exact: self.distinct_games.is_exact(),
            unfinished: self.games - finished,
            white_wins: self.white_wins,
            draws,
            black_wins: self.black_wins,
            white_score: if_finished(self.white_scores.mean()),
            white_score_error: if_finished((widening * self.white_scores.error()).min(1.0)),
            draw_share: if_finished(draws as f64 / finished as f64),
            plies: Lengths::new(self.lengths),
            endings: self.endings,
            variety,
            first_moves,
            pieces,
        }
    }
}
