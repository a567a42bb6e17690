//! A small search with every position kept, for teaching.

use crate::score::{self, WIN};
use crate::{Bound, Heuristics, Score};

/// A position as textbook alpha-beta, or minimax, saw it. Moves are tried in the order the rules list them.
#[derive(Clone, Debug)]
pub struct GameTree<G: Heuristics> {
    /// The value backed up to here, for the side to move at the root.
    pub score: Score,
    /// How that relates to the true value, for the same side.
    pub bound: Bound,
    /// The moves that were searched. A leaf has none.
    pub branches: Vec<(G::Move, GameTree<G>)>,
    /// The place of the branch that gave the value.
    pub chosen: Option<usize>,
    /// The moves that a cut-off left unsearched.
    pub cut_off: Vec<G::Move>,
}

impl<G: Heuristics> GameTree<G> {
    /// Searches `depth` plies, with cut-offs or without. Gives none if that takes more than `most_positions`.
    pub fn grow(root: &G, depth: u32, cuts_off: bool, most_positions: usize) -> Option<Self> {
        Grower { depth: depth as usize, cuts_off, room: most_positions }
            .grow(root, 0, -WIN, WIN)
            .map(|grown| grown.0)
    }

    /// The positions in the tree.
    pub fn position_count(&self) -> usize {
        1 + self.branches.iter().map(|(_, tree)| tree.position_count()).sum::<usize>()
    }
}

struct Grower {
    depth: usize,
    cuts_off: bool,
    room: usize,
}

impl Grower {
    /// The tree below a position, and its points for the side to move there.
    fn grow<G: Heuristics>(
        &mut self,
        position: &G,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> Option<(GameTree<G>, i32)> {
        self.room = self.room.checked_sub(1)?;
        let is_leaf = ply == self.depth || position.ending().is_some();
        let mut moves = if is_leaf { Vec::new() } else { position.legal_moves() }.into_iter();
        let mut best = if is_leaf { score::as_it_stands(position, ply) } else { -WIN };
        let mut chosen = None;
        let mut branches = Vec::new();
        for legal in moves.by_ref() {
            let floor = if self.cuts_off { alpha.max(best) } else { alpha };
            let (tree, points) = self.grow(&position.after(legal), ply + 1, -beta, -floor)?;
            if -points > best {
                best = -points;
                chosen = Some(branches.len());
            }
            branches.push((legal, tree));
            if best >= beta {
                break;
            }
        }
        let (points, low, high) =
            if ply.is_multiple_of(2) { (best, alpha, beta) } else { (-best, -beta, -alpha) };
        let bound = if is_leaf { Bound::Exactly } else { Bound::of(points, low, high) };
        Some((
            GameTree { score: Score::from_points(points), bound, branches, chosen, cut_off: moves.collect() },
            best,
        ))
    }
}
