//! Between a variation's text and its moves.

use std::collections::VecDeque;

use super::draft::Draft;
use super::tokens::{Token, Tokeniser};
use super::{Note, Record};
use crate::AnyHistory;

impl Record {
    /// Plays out the text of a [`Note::Variation`] after `history`. Gives none unless it is a line of legal moves.
    pub fn of_variation(history: AnyHistory, text: &str) -> Option<Self> {
        let plies_before = history.plies();
        let mut tokeniser = Tokeniser::default();
        let mut tokens = VecDeque::new();
        for (number, line) in text.lines().enumerate() {
            tokeniser.cut(line, number, &mut tokens);
        }
        let mut draft = Draft::after(history);
        for token in tokens {
            match token {
                Token::Tag(..) => return None,
                // Only a game has a result.
                Token::Result(result) => draft.take(Token::Note(Note::Comment(result.into()))).ok()?,
                token => draft.take(token).ok()?,
            }
        }
        draft.finish().filter(|record| record.history.plies() > plies_before && !tokeniser.is_open())
    }

    /// Its moves and notes after the first `skipped` plies, as a variation for another record.
    pub fn to_variation(&self, skipped: usize) -> Note {
        if self.is_ctl() {
            Note::Variation(self.ctl_lines(skipped, false).join("\n"))
        } else {
            Note::Variation(self.pgn_phrases(skipped).join(" "))
        }
    }
}
