use std::fmt;

use crate::error::excerpt;
use crate::text::plain;
use crate::{Ending, Game, RulesError, Side};

const MAX_POSITION_BYTES: usize = 1 << 16;

/// A game so far: where it began, the moves played and the position reached.
///
/// It displays as the position text of the position reached.
///
/// ```
/// use vibria_rules::{Chess, History};
///
/// let mut game = History::<Chess>::default();
/// for text in ["g1f3", "g8f6", "f3g1", "f6g8"].repeat(2) {
///     game.play_text(text)?;
/// }
/// assert_eq!(game.ending().map(|ending| ending.cause), Some("repetition"));
/// # Ok::<(), vibria_rules::RulesError>(())
/// ```
#[derive(Clone, Debug)]
pub struct History<G: Game> {
    first: G,
    position: G,
    moves: Vec<G::Move>,
    earlier_keys: Vec<u64>,
}

impl<G: Game> History<G> {
    /// A game that begins at `position`.
    pub fn new(position: G) -> Self {
        Self { first: position.clone(), position, moves: Vec::new(), earlier_keys: Vec::new() }
    }

    /// Reads `startpos` or the game's position text, and any moves after the word `moves`.
    pub fn parse(text: &str) -> Result<Self, RulesError> {
        let refuse =
            |text: &str, cause| RulesError::IllegalPosition { game: G::NAME, text: excerpt(text), cause };
        if text.len() > MAX_POSITION_BYTES {
            return Err(refuse(text, "it is longer than the limit of 64 KiB".into()));
        }
        let text: String = text.chars().map(plain).collect();
        let text = text.trim();
        let (position, moves) = split_moves(text);
        let mut history = Self::default();
        if !position.eq_ignore_ascii_case("startpos") {
            history = G::read_position(position).map_err(|cause| refuse(text, cause))?;
        }
        for word in moves.split_whitespace() {
            history.play(history.position.read_move(word).map_err(|error| refuse(text, error.to_string()))?);
        }
        Ok(history)
    }

    /// Where several moves fit, the longest is meant.
    pub(crate) fn from_joined_moves(text: &str) -> Result<Self, String> {
        let mut history = Self::default();
        let text = text.to_lowercase();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let legal = history.position.legal_moves();
            let fitting =
                legal.iter().filter_map(|&next| Some((next, rest.strip_prefix(&G::move_text(next))?)));
            let Some((next, after)) = fitting.min_by_key(|(_, after)| after.len()) else {
                let fault = if legal.is_empty() { "comes after the end of the game" } else { "is not legal" };
                return Err(format!("move {}, at '{}', {fault}", history.moves.len() + 1, excerpt(rest)));
            };
            history.play(next);
            rest = after.trim_start();
        }
        Ok(history)
    }

    /// Where the game began.
    pub fn first_position(&self) -> &G {
        &self.first
    }

    /// The position reached.
    pub fn position(&self) -> &G {
        &self.position
    }

    /// The moves played.
    pub fn moves(&self) -> &[G::Move] {
        &self.moves
    }

    /// The number of the next move, which grows after each of Black's.
    pub fn move_number(&self) -> usize {
        self.first.move_number()
            + (self.moves.len() + usize::from(self.first.side_to_move() == Side::Black)) / 2
    }

    /// The key of each position before the one reached, oldest first.
    pub fn earlier_keys(&self) -> &[u64] {
        &self.earlier_keys
    }

    /// Makes a move, which the caller knows to be legal.
    pub fn play(&mut self, legal_move: G::Move) {
        self.earlier_keys.push(self.position.key());
        self.moves.push(legal_move);
        self.position.play(legal_move);
    }

    /// Makes the move that `text` spells, if it is legal.
    pub fn play_text(&mut self, text: &str) -> Result<(), RulesError> {
        self.play(self.position.parse_move(text)?);
        Ok(())
    }

    /// Takes back every move after the first `plies`.
    pub fn truncate(&mut self, plies: usize) {
        self.moves.truncate(plies);
        self.earlier_keys.truncate(plies);
        self.position = self.first.clone();
        for &played in &self.moves {
            self.position.play(played);
        }
    }

    /// How the game has ended, if it has. A position that stands for the third time is a draw.
    pub fn ending(&self) -> Option<Ending> {
        let ending = self.position.ending();
        if ending.is_none() && Self::repeats(&self.position, &self.earlier_keys) >= 2 {
            return Some(Ending::draw("repetition"));
        }
        ending
    }

    /// How often `position` stood before, given the keys of all that led to it, oldest first.
    #[inline]
    pub fn repeats(position: &G, earlier_keys: &[u64]) -> usize {
        let recent = &earlier_keys[earlier_keys.len().saturating_sub(position.reversible_plies())..];
        let key = position.key();
        recent.iter().filter(|&&earlier| earlier == key).count()
    }
}

/// A position and the moves after it, as UCI writes them. In an EPD's operations the word is only text.
fn split_moves(text: &str) -> (&str, &str) {
    let without_moves = text.strip_suffix(" moves").map(|position| (position, ""));
    match text.split_once(" moves ").or(without_moves) {
        Some((position, moves)) if !position.contains([';', '"']) => (position.trim_end(), moves),
        _ => (text, ""),
    }
}

impl<G: Game> Default for History<G> {
    fn default() -> Self {
        Self::new(G::start())
    }
}

impl<G: Game> fmt::Display for History<G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&G::write_position(self))
    }
}
