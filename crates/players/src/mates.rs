//! A plain search for short forced wins. A tree search can miss one whose first move the policy dislikes.

use vibria_alphabeta::Heuristics;
use vibria_rules::{AnyHistory, History, MoveCode, Value};

use crate::{Eval, GameHandle, SearchRequest, SearchResult};

/// The searches that are made, in order: the winner's moves, and whether all but its last must give check.
const PASSES: [(u32, bool); 4] = [(1, false), (2, false), (3, true), (3, false)];
/// The last pass grows as the cube of the number of moves, and with more than this would never finish in time.
const MAX_MOVES_FOR_LAST_PASS: usize = 70;

const NODES_BETWEEN_POLLS: u64 = 1024;
/// No plain search would get further.
const MAX_MOVES: u32 = 50;

/// The wins to look for.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// Those short ones that cost little to find.
    Cheap,
    /// Any in up to this many moves.
    Within(u32),
}

impl Goal {
    fn passes(self, root_moves: usize) -> Vec<(u32, bool)> {
        match self {
            Self::Cheap => PASSES[..PASSES.len() - usize::from(root_moves > MAX_MOVES_FOR_LAST_PASS)].into(),
            Self::Within(moves) => {
                (1..=moves.min(MAX_MOVES)).flat_map(|moves| [(moves, true), (moves, false)]).collect()
            }
        }
    }
}

impl SearchResult {
    /// The same result, but led by a win in up to `moves` if there is one. Pruning may have hidden it from the player.
    pub fn with_mate_in(
        self,
        moves: u32,
        game: GameHandle,
        history: &AnyHistory,
        request: &SearchRequest<'_>,
    ) -> Self {
        if matches!(self.eval, Some(Eval::WinIn(plies)) if plies.div_ceil(2) <= moves) {
            return self;
        }
        let mut search = game.mate_search(history, request.search_moves, Goal::Within(moves));
        match search.resume(request.limits.nodes.unwrap_or(u64::MAX), request.should_stop) {
            Some((first, plies)) => self.with_mate(first, plies),
            None => self,
        }
    }

    /// The same result with a forced win as its best line, and as many lines as before.
    pub(crate) fn with_mate(self, first: MoveCode, plies: u32) -> Self {
        let others = self.lines().filter(|(pv, _)| pv.first() != Some(&first));
        let alternatives = others
            .filter_map(|(pv, eval)| Some((pv.to_vec(), eval?)))
            .take(self.alternatives.len())
            .collect();
        Self { pv: vec![first], eval: Some(Eval::WinIn(plies)), depth: plies, alternatives, ..self }
    }
}

type Stop<'a> = &'a dyn Fn() -> bool;

/// A search that is given a few nodes at a time.
pub trait MateSearch: Send {
    /// Searches up to `nodes` more positions. Gives a winning move and the plies to the end, once it has one.
    fn resume(&mut self, nodes: u64, should_stop: Stop<'_>) -> Option<(MoveCode, u32)>;
}

pub(crate) struct Mates<G: Heuristics> {
    root: G,
    root_moves: Vec<G::Move>,
    passes: Vec<(u32, bool)>,
    /// How far it has come.
    pass: usize,
    next_move: usize,
    checks_only: bool,
    nodes_left: u64,
    keys: Vec<u64>,
    /// For each number of moves left, the defence that last held. It usually holds against the next try too.
    killers: [Option<G::Move>; MAX_MOVES as usize],
    spare_lists: Vec<Vec<G::Move>>,
}

/// The nodes have run out, or it was stopped.
struct Paused;

impl<G: Heuristics> Mates<G> {
    /// It chooses among `search_moves`, or among all if there are none.
    pub fn new(history: &History<G>, search_moves: &[MoveCode], goal: Goal) -> Self {
        let root = history.position().clone();
        let mut root_moves = root.legal_moves();
        root_moves
            .retain(|&legal| search_moves.is_empty() || search_moves.contains(&MoveCode::of::<G>(legal)));
        let mut keys = history.earlier_keys().to_vec();
        keys.push(root.key());
        Self {
            root,
            passes: goal.passes(root_moves.len()),
            root_moves,
            pass: 0,
            next_move: 0,
            checks_only: false,
            nodes_left: 0,
            keys,
            killers: [None; _],
            spare_lists: Vec::new(),
        }
    }

    /// Whether the attacker, who has just moved, wins with `moves_left` more.
    fn is_lost(&mut self, position: &G, moves_left: u32, stop: Stop<'_>) -> Result<bool, Paused> {
        self.nodes_left = self.nodes_left.checked_sub(1).ok_or(Paused)?;
        if self.nodes_left.is_multiple_of(NODES_BETWEEN_POLLS) && stop() {
            return Err(Paused);
        }
        if let Some(ending) = position.ending() {
            return Ok(ending.value == Value::LOSS);
        }
        if moves_left == 0 || self.checks_only && !position.is_in_check() {
            return Ok(false);
        }
        self.any_move(position, moves_left, true, stop).map(|has_defence| !has_defence)
    }

    /// Whether the attacker, who is to move, wins within `moves_left`.
    fn is_won(&mut self, position: &G, moves_left: u32, stop: Stop<'_>) -> Result<bool, Paused> {
        if let Some(ending) = position.ending() {
            return Ok(ending.value == Value::WIN);
        }
        self.any_move(position, moves_left, false, stop)
    }

    /// Whether the side to move has a move that defends, or one that wins. A repetition saves the defender.
    fn any_move(
        &mut self,
        position: &G,
        moves_left: u32,
        is_defending: bool,
        stop: Stop<'_>,
    ) -> Result<bool, Paused> {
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
                self.is_won(&after, moves_left, stop).map(|is_won| !is_won)
            } else {
                self.is_lost(&after, moves_left - 1, stop)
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
    fn resume(&mut self, nodes: u64, should_stop: Stop<'_>) -> Option<(MoveCode, u32)> {
        self.nodes_left = nodes;
        while let Some(&(moves, checks_only)) = self.passes.get(self.pass) {
            self.checks_only = checks_only;
            while let Some(&first) = self.root_moves.get(self.next_move) {
                if self.is_lost(&self.root.after(first), moves - 1, should_stop).ok()? {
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
