//! A small search with every position kept, for teaching.

use crate::score::{self, MATE};
use crate::{Bound, Heuristics, Score};

/// A position as textbook alpha-beta, or minimax, saw it. Moves are tried in the order the rules list them.
#[derive(Clone, Debug)]
pub struct GameTree {
    /// The value backed up to here, for the side to move at the root.
    pub score: Score,
    /// How that relates to the true value, for the same side.
    pub bound: Bound,
    /// The moves that were searched, as records spell them. A leaf has none.
    pub branches: Vec<(String, GameTree)>,
    /// The index of the branch that gave the value.
    pub chosen: Option<usize>,
    /// The moves that a cut-off left unsearched.
    pub cut_off: Vec<String>,
}

impl GameTree {
    /// Searches `depth` plies, with cut-offs or without. Gives none if that takes more than `max_positions`.
    pub fn search<G: Heuristics>(root: &G, depth: u32, cuts_off: bool, max_positions: usize) -> Option<Self> {
        let mut recorder = Recorder { depth: depth as usize, cuts_off, positions_left: max_positions };
        let (tree, _) = recorder.search(root, 0, -MATE, MATE)?;
        Some(tree)
    }

    /// The positions in the tree.
    pub fn position_count(&self) -> usize {
        1 + self.branches.iter().map(|(_, tree)| tree.position_count()).sum::<usize>()
    }
}

struct Recorder {
    depth: usize,
    cuts_off: bool,
    positions_left: usize,
}

impl Recorder {
    /// The tree below a position, and its score for the side to move there.
    fn search<G: Heuristics>(
        &mut self,
        position: &G,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> Option<(GameTree, i32)> {
        self.positions_left = self.positions_left.checked_sub(1)?;
        let is_leaf = ply == self.depth || position.ending().is_some();
        let moves = if is_leaf { Vec::new() } else { position.legal_moves() };
        let mut best = if is_leaf { score::of_leaf(position, ply) } else { -MATE };
        let mut chosen = None;
        let mut branches = Vec::new();
        let mut cut_off = Vec::new();
        for legal in moves {
            let text = position.recorded_text(legal);
            if best >= beta {
                cut_off.push(text);
                continue;
            }
            let raised_alpha = if self.cuts_off { alpha.max(best) } else { alpha };
            let (tree, score) = self.search(&position.after(legal), ply + 1, -beta, -raised_alpha)?;
            if -score > best {
                best = -score;
                chosen = Some(branches.len());
            }
            branches.push((text, tree));
        }
        let is_roots_turn = ply.is_multiple_of(2);
        let for_root = if is_roots_turn { best } else { -best };
        let bound = if is_leaf {
            Bound::Exact
        } else if is_roots_turn {
            Bound::of(for_root, alpha, beta)
        } else {
            Bound::of(for_root, -beta, -alpha)
        };
        Some((GameTree { score: Score::from_raw(for_root), bound, branches, chosen, cut_off }, best))
    }
}
