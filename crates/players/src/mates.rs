//! A plain search for short forced wins. A tree search can miss one whose first move the policy dislikes.

use vibria_alphabeta::Heuristics;
use vibria_rules::{History, MoveCode, Value};

/// The searches that are made, in order: the winner's moves, and whether all but its last must give check.
const PASSES: [(u32, bool); 4] = [(1, false), (2, false), (3, true), (3, false)];
/// The last pass grows as the cube of the number of moves, and with more than this would never finish in time.
const MAX_MOVES_FOR_LAST_PASS: usize = 70;

/// A search that is given a few nodes at a time.
pub trait MateSearch: Send {
    /// Searches up to `nodes` more positions. Gives a winning move and the plies to the end, once it has one.
    fn resume(&mut self, nodes: u64) -> Option<(MoveCode, u32)>;
}

pub(crate) struct Mates<G: Heuristics> {
    root: G,
    root_moves: Vec<G::Move>,
    /// How far it has come.
    pass: usize,
    next_move: usize,
    checks_only: bool,
    nodes_left: u64,
    keys: Vec<u64>,
    /// For each number of moves left, the defence that last held. It usually holds against the next try too.
    killers: [Option<G::Move>; 3],
    spare_lists: Vec<Vec<G::Move>>,
}

/// The nodes have run out.
struct Paused;

impl<G: Heuristics> Mates<G> {
    /// It chooses among `search_moves`, or among all if there are none.
    pub fn new(history: &History<G>, search_moves: &[MoveCode]) -> Self {
        let root = history.position().clone();
        let mut root_moves = root.legal_moves();
        root_moves
            .retain(|&legal| search_moves.is_empty() || search_moves.contains(&MoveCode::of::<G>(legal)));
        let mut keys = history.earlier_keys().to_vec();
        keys.push(root.key());
        Self {
            root,
            root_moves,
            pass: 0,
            next_move: 0,
            checks_only: false,
            nodes_left: 0,
            keys,
            killers: [None; 3],
            spare_lists: Vec::new(),
        }
    }

    /// Whether the attacker, who has just moved, wins with `moves_left` more.
    fn is_lost(&mut self, position: &G, moves_left: u32) -> Result<bool, Paused> {
        self.nodes_left = self.nodes_left.checked_sub(1).ok_or(Paused)?;
        if let Some(ending) = position.ending() {
            return Ok(ending.value == Value::LOSS);
        }
        if moves_left == 0 || self.checks_only && !position.is_in_check() {
            return Ok(false);
        }
        self.any_move(position, moves_left, true).map(|has_defence| !has_defence)
    }

    /// Whether the attacker, who is to move, wins within `moves_left`.
    fn is_won(&mut self, position: &G, moves_left: u32) -> Result<bool, Paused> {
        if let Some(ending) = position.ending() {
            return Ok(ending.value == Value::WIN);
        }
        self.any_move(position, moves_left, false)
    }

    /// Whether the side to move has a move that defends, or one that wins. A repetition saves the defender.
    fn any_move(&mut self, position: &G, moves_left: u32, is_defending: bool) -> Result<bool, Paused> {
        if History::repeats(position, &self.keys) > 0 {
            return Ok(is_defending);
        }
        let mut moves = self.spare_lists.pop().unwrap_or_default();
        moves.clear();
        position.add_legal_moves(&mut moves);
        let depth = moves_left as usize;
        if is_defending
            && let Some(index) = moves.iter().position(|&legal| Some(legal) == self.killers[depth])
        {
            moves.swap(0, index);
        }
        self.keys.push(position.key());
        let mut found = Ok(false);
        for &next in &moves {
            let after = position.after(next);
            found = if is_defending {
                self.killers[depth] = Some(next);
                self.is_won(&after, moves_left).map(|is_won| !is_won)
            } else {
                self.is_lost(&after, moves_left - 1)
            };
            if !matches!(found, Ok(false)) {
                break;
            }
        }
        self.keys.pop();
        self.spare_lists.push(moves);
        found
    }
}

impl<G: Heuristics> MateSearch for Mates<G> {
    fn resume(&mut self, nodes: u64) -> Option<(MoveCode, u32)> {
        self.nodes_left = nodes;
        let passes = PASSES.len() - usize::from(self.root_moves.len() > MAX_MOVES_FOR_LAST_PASS);
        while self.pass < passes {
            let (moves, checks_only) = PASSES[self.pass];
            self.checks_only = checks_only;
            while let Some(&first) = self.root_moves.get(self.next_move) {
                if self.is_lost(&self.root.after(first), moves - 1).ok()? {
                    return Some((MoveCode::of::<G>(first), 2 * moves - 1));
                }
                self.next_move += 1;
            }
            self.pass += 1;
            self.next_move = 0;
        }
        None
    }
}
