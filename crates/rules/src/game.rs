use std::fmt::Debug;

use crate::chessmen::{Chessmen, Placement};
use crate::error::excerpt;
use crate::{BySide, Diagram, History, RecordStyle, RulesError, Side, Value, nearest, spelling};

/// A position of a two-player game with alternating moves and nothing hidden.
///
/// Positions are cheap to copy and know nothing of the past, which a [`History`] keeps beside them.
///
/// ```
/// use vibria_rules::{Game, TicTacToe, perft};
///
/// let start = TicTacToe::start();
/// let position = start.after(start.parse_move("b2")?);
/// assert_eq!(position.legal_moves().len(), 8);
/// assert_eq!(perft(&position, 2), 8 * 7);
/// # Ok::<(), vibria_rules::RulesError>(())
/// ```
pub trait Game: Clone + Debug + PartialEq + Send + Sync + 'static {
    /// A move. It means something only in a position where it is legal.
    type Move: Copy + Debug + Eq + Send + Sync;

    /// The game's name on the command line and in files.
    const NAME: &'static str;
    /// Its name in prose.
    const TITLE: &'static str = Self::NAME;
    /// How its records are written.
    const RECORD_STYLE: RecordStyle = RecordStyle::Pgn;
    /// What the game calls its players.
    const SIDE_NAMES: BySide<&'static str> = BySide(["X", "O"]);

    /// The initial position.
    fn start() -> Self;

    /// Whose turn it is.
    fn side_to_move(&self) -> Side;

    /// Appends the legal moves. Draws by rule, such as the fifty-move rule, do not remove them.
    fn add_legal_moves(&self, moves: &mut Vec<Self::Move>);

    /// Makes a move, which the caller knows to be legal.
    fn play(&mut self, legal_move: Self::Move);

    /// How the game has ended, as far as the position alone shows. [`History::ending`] adds repetition.
    fn ending(&self) -> Option<Ending>;

    /// The Zobrist key: a hash that is equal for positions that count as the same for repetition.
    fn key(&self) -> u64;

    /// A number that tells the move from the position's others. Stored games use it, so it never changes.
    fn move_code(game_move: Self::Move) -> u32;

    /// The move in lower-case coordinate notation.
    fn move_text(game_move: Self::Move) -> String;

    /// The position, ready to draw.
    fn diagram(&self) -> Diagram;

    /// How many plies ago this position could last have stood; 0 in games that cannot repeat.
    fn reversible_plies(&self) -> usize {
        0
    }

    /// Whether `side` could still win by any sequence of moves. If not, its opponent's loss on time is a draw.
    fn has_mating_material(&self, _side: Side) -> bool {
        true
    }

    /// How many symmetries preserve the rules here, counting the identity, which is number 0.
    fn symmetry_count(&self) -> usize {
        1
    }

    /// The image of this position under one of its symmetries.
    fn transformed(&self, _symmetry: usize) -> Self {
        self.clone()
    }

    /// The image of a move under a symmetry of its position.
    fn transformed_move(game_move: Self::Move, _symmetry: usize) -> Self::Move {
        game_move
    }

    /// Reads position text, or says what is wrong with it. By default it is the moves so far.
    fn read_position(text: &str) -> Result<History<Self>, String> {
        History::from_joined_moves(text)
    }

    /// Writes the last position of `history` as [`Game::read_position`] reads it.
    fn write_position(history: &History<Self>) -> String {
        if history.moves().is_empty() {
            return "startpos".into();
        }
        let texts: Vec<_> = history.moves().iter().map(|&played| Self::move_text(played)).collect();
        // Where one move's text begins another's, as 1 does 12, they may need spaces between them.
        let joined = texts.concat();
        let reads_back =
            History::<Self>::from_joined_moves(&joined).is_ok_and(|read| read.moves() == history.moves());
        if reads_back { joined } else { texts.join(" ") }
    }

    /// The number of the next move, if position text holds one. [`History::move_number`] counts on from it.
    fn move_number(&self) -> usize {
        1
    }

    /// A legal move as records spell it. By default they use coordinate notation.
    fn recorded_text(&self, legal_move: Self::Move) -> String {
        Self::move_text(legal_move)
    }

    /// The legal moves that `text` can mean in the notation of records. Check marks and ratings are already removed.
    fn moves_recorded_as(&self, _text: &str) -> Vec<Self::Move> {
        Vec::new()
    }

    /// How the pieces move, in a game that has endgame tables.
    #[doc(hidden)]
    fn chessmen() -> Option<Chessmen> {
        None
    }

    /// The position as such a table would know it.
    #[doc(hidden)]
    fn placement(&self) -> Option<Placement> {
        None
    }

    /// The position with these pieces, if it is legal.
    #[doc(hidden)]
    fn with_placement(_placement: &Placement) -> Option<Self> {
        None
    }

    /// The number of legal moves. `scratch` is working space.
    fn count_legal_moves(&self, scratch: &mut Vec<Self::Move>) -> usize {
        scratch.clear();
        self.add_legal_moves(scratch);
        scratch.len()
    }

    /// The legal moves in a new list. Searches reuse one with [`Game::add_legal_moves`].
    fn legal_moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::new();
        self.add_legal_moves(&mut moves);
        moves
    }

    /// The position after a move, which the caller knows to be legal.
    #[inline]
    fn after(&self, legal_move: Self::Move) -> Self {
        let mut next = self.clone();
        next.play(legal_move);
        next
    }

    /// The legal move that `text` spells in coordinate notation, in either case.
    fn parse_move(&self, text: &str) -> Result<Self::Move, RulesError> {
        let moves = self.legal_moves();
        let found = moves.iter().find(|&&legal| Self::move_text(legal).eq_ignore_ascii_case(text));
        found.copied().ok_or_else(|| RulesError::IllegalMove {
            text: excerpt(text),
            nearest: nearest(text, moves.iter().map(|&legal| Self::move_text(legal)), 4),
        })
    }

    /// The one legal move that a person means by `text`, in either notation and any case.
    fn read_move(&self, text: &str) -> Result<Self::Move, RulesError> {
        spelling::read_move(self, text)
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// The rule that ended it, in a few lower-case words.
    pub cause: &'static str,
    /// The result for the side that would move next.
    pub value: Value,
}

impl Ending {
    /// A draw by the rule named.
    pub const fn draw(cause: &'static str) -> Self {
        Self { cause, value: Value::DRAW }
    }

    /// A loss for the side that would move next.
    pub const fn loss(cause: &'static str) -> Self {
        Self { cause, value: Value::LOSS }
    }
}

/// Counts the sequences of exactly `depth` legal moves.
pub fn perft<G: Game>(position: &G, depth: usize) -> u64 {
    fn count<G: Game>(position: &G, lists: &mut [Vec<G::Move>]) -> u64 {
        match lists {
            [] => 1,
            [scratch] => position.count_legal_moves(scratch) as u64,
            [moves, deeper @ ..] => {
                moves.clear();
                position.add_legal_moves(moves);
                moves.iter().map(|&next| count(&position.after(next), deeper)).sum()
            }
        }
    }
    count(position, &mut vec![Vec::new(); depth])
}
