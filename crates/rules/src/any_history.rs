//! A game in progress, without its type.

use std::any::Any;
use std::fmt;

use crate::chessmen::Placement;
use crate::{Diagram, Ending, Game, History, MoveCode, Rules, RulesError, Side, perft};

/// A [`History`] of any game. It displays as the position text of the position reached.
///
/// ```
/// use vibria_rules::{Chess, Rules};
///
/// let mut game = Rules::of::<Chess>().start();
/// for text in ["f3", "e5", "g4", "Qh4"] {
///     let legal_move = game.read_move(text)?;
///     game.play(legal_move);
/// }
/// assert_eq!(game.announcement().as_deref(), Some("Game over (checkmate): Black wins."));
/// # Ok::<(), vibria_rules::RulesError>(())
/// ```
#[derive(Debug)]
pub struct AnyHistory(Box<dyn HistoryMethods>);

/// What an [`AnyHistory`] can do. Unless it says otherwise, each method is about the position reached, and means
/// what its namesake in [`Game`] or [`History`] does. Those that take a move panic if it is not legal.
#[allow(missing_docs)]
pub trait HistoryMethods: Any + fmt::Debug + fmt::Display + Send + Sync {
    fn rules(&self) -> &'static Rules;
    fn side_to_move(&self) -> Side;
    fn legal_moves(&self) -> Vec<MoveCode>;
    fn ending(&self) -> Option<Ending>;
    fn key(&self) -> u64;
    /// The keys of the position's images under its symmetries, but for the identity.
    fn symmetric_keys(&self) -> Vec<u64>;
    fn reversible_plies(&self) -> usize;
    fn has_mating_material(&self, side: Side) -> bool;
    fn placement(&self) -> Option<Placement>;
    fn diagram(&self) -> Diagram;
    fn perft(&self, depth: usize) -> u64;

    fn move_text(&self, legal_move: MoveCode) -> String;
    fn recorded_text(&self, legal_move: MoveCode) -> String;
    fn parse_move(&self, text: &str) -> Result<MoveCode, RulesError>;
    fn read_move(&self, text: &str) -> Result<MoveCode, RulesError>;

    /// The moves played.
    fn moves(&self) -> Vec<MoveCode>;
    /// Those moves in coordinate notation.
    fn move_texts(&self) -> Vec<String>;
    /// How many there are.
    fn plies(&self) -> usize;
    fn move_number(&self) -> usize;
    /// Whether the game began at the initial position.
    fn is_from_start(&self) -> bool;
    /// The game before its first move.
    fn beginning(&self) -> AnyHistory;
    /// The position after a move, as a game that begins there. Its cost does not grow with this game's length.
    fn position_after(&self, legal_move: MoveCode) -> AnyHistory;
    fn play(&mut self, legal_move: MoveCode);
    /// Plays a move if it is legal, and says whether it was.
    fn try_play(&mut self, candidate: MoveCode) -> bool;
    fn truncate(&mut self, plies: usize);
    fn copy(&self) -> AnyHistory;
}

impl AnyHistory {
    /// The history with its type again, for a search.
    ///
    /// # Panics
    /// If it is of another game.
    pub fn typed<G: Game>(&self) -> &History<G> {
        let any: &dyn Any = &*self.0;
        any.downcast_ref().expect("the history is of this game")
    }

    /// The game with one more move.
    pub fn after(&self, legal_move: MoveCode) -> Self {
        let mut next = self.clone();
        next.play(legal_move);
        next
    }

    /// The text of the first position, unless it is the initial one.
    pub fn first_position_text(&self) -> Option<String> {
        if self.is_from_start() { None } else { Some(self.beginning().to_string()) }
    }

    /// Moves that could follow, in coordinate notation.
    pub fn line_in_coordinates(&self, moves: &[MoveCode]) -> Vec<String> {
        let mut game = self.clone();
        let mut texts = Vec::new();
        for &next in moves {
            texts.push(game.move_text(next));
            game.play(next);
        }
        texts
    }

    /// Moves that could follow, numbered, in the notation of the game's records.
    pub fn line_text(&self, moves: &[MoveCode]) -> String {
        let mut game = self.clone();
        let mut words = Vec::new();
        for &next in moves {
            if game.side_to_move() == Side::White {
                words.push(format!("{}.", game.move_number()));
            } else if words.is_empty() {
                words.push(format!("{}...", game.move_number()));
            }
            words.push(game.recorded_text(next));
            game.play(next);
        }
        words.join(" ")
    }

    /// How the game has ended, in a sentence.
    pub fn announcement(&self) -> Option<String> {
        let Ending { cause, value } = self.ending()?;
        let winner = if value.0 > 0.0 { self.side_to_move() } else { !self.side_to_move() };
        let winner = self.rules().side_names[winner];
        Some(match value.0.abs() {
            0.0 => format!("Game over ({cause}): a draw."),
            1.0 => format!("Game over ({cause}): {winner} wins."),
            _ => format!("Game over ({cause}): a partial win for {winner}."),
        })
    }
}

impl std::ops::Deref for AnyHistory {
    type Target = dyn HistoryMethods;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl std::ops::DerefMut for AnyHistory {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Clone for AnyHistory {
    fn clone(&self) -> Self {
        self.copy()
    }
}

impl fmt::Display for AnyHistory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl<G: Game> From<History<G>> for AnyHistory {
    fn from(history: History<G>) -> Self {
        Self(Box::new(history))
    }
}

impl<G: Game> HistoryMethods for History<G> {
    fn rules(&self) -> &'static Rules {
        Rules::of::<G>()
    }

    fn side_to_move(&self) -> Side {
        self.position().side_to_move()
    }

    fn legal_moves(&self) -> Vec<MoveCode> {
        MoveCode::of_all::<G>(&self.position().legal_moves())
    }

    fn ending(&self) -> Option<Ending> {
        History::ending(self)
    }

    fn key(&self) -> u64 {
        self.position().key()
    }

    fn symmetric_keys(&self) -> Vec<u64> {
        let position = self.position();
        (1..position.symmetry_count()).map(|symmetry| position.transformed(symmetry).key()).collect()
    }

    fn reversible_plies(&self) -> usize {
        self.position().reversible_plies()
    }

    fn has_mating_material(&self, side: Side) -> bool {
        self.position().has_mating_material(side)
    }

    fn placement(&self) -> Option<Placement> {
        self.position().placement()
    }

    fn diagram(&self) -> Diagram {
        self.position().diagram()
    }

    fn perft(&self, depth: usize) -> u64 {
        perft(self.position(), depth)
    }

    fn move_text(&self, legal_move: MoveCode) -> String {
        G::move_text(legal_move.in_position(self.position()))
    }

    fn recorded_text(&self, legal_move: MoveCode) -> String {
        self.position().recorded_text(legal_move.in_position(self.position()))
    }

    fn parse_move(&self, text: &str) -> Result<MoveCode, RulesError> {
        self.position().parse_move(text).map(MoveCode::of::<G>)
    }

    fn read_move(&self, text: &str) -> Result<MoveCode, RulesError> {
        self.position().read_move(text).map(MoveCode::of::<G>)
    }

    fn moves(&self) -> Vec<MoveCode> {
        MoveCode::of_all::<G>(History::moves(self))
    }

    fn move_texts(&self) -> Vec<String> {
        History::moves(self).iter().map(|&played| G::move_text(played)).collect()
    }

    fn plies(&self) -> usize {
        History::moves(self).len()
    }

    fn move_number(&self) -> usize {
        History::move_number(self)
    }

    fn is_from_start(&self) -> bool {
        *self.first_position() == G::start()
    }

    fn beginning(&self) -> AnyHistory {
        History::new(self.first_position().clone()).into()
    }

    fn position_after(&self, legal_move: MoveCode) -> AnyHistory {
        History::new(self.position().after(legal_move.in_position(self.position()))).into()
    }

    fn play(&mut self, legal_move: MoveCode) {
        History::play(self, legal_move.in_position(self.position()));
    }

    fn try_play(&mut self, candidate: MoveCode) -> bool {
        let Some(legal_move) = candidate.find_in(self.position()) else { return false };
        History::play(self, legal_move);
        true
    }

    fn truncate(&mut self, plies: usize) {
        History::truncate(self, plies);
    }

    fn copy(&self) -> AnyHistory {
        self.clone().into()
    }
}
