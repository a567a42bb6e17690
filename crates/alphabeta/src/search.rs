use vibria_rules::{Game, History};

use crate::Heuristics;
use crate::ordering::{Ordering, pick};
use crate::score::{self, MAX_PLY, Score, WIN};
use crate::table::{Bound, Entry, Table};

const MAX_DEPTH: usize = 64;
const NODES_BETWEEN_POLLS: u64 = 128;
/// The most that a capture is assumed to bring beyond its material.
const DELTA_MARGIN: i32 = 200;

/// When a search ends by itself. With neither limit it runs until it is stopped or proves a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The last iteration's depth, in plies.
    pub depth: Option<u32>,
    /// The positions to visit. It can cut even the first iteration short.
    pub nodes: Option<u64>,
}

impl Limits {
    /// A search to this depth.
    pub fn depth(plies: u32) -> Self {
        Self { depth: Some(plies), nodes: None }
    }
}

/// What a search has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report<G: Game> {
    /// The best move and the expected replies. Empty only if there is no legal move.
    pub line: Vec<G::Move>,
    /// The value of that line.
    pub score: Score,
    /// The depth of the last finished iteration.
    pub depth: u32,
    /// The positions visited.
    pub nodes: u64,
}

/// A search, and what it remembers from move to move.
pub struct Searcher<G: Heuristics> {
    table: Table<G::Move>,
    ordering: Ordering<G>,
}

impl<G: Heuristics> Default for Searcher<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Heuristics> Searcher<G> {
    /// A searcher that remembers nothing yet.
    pub fn new() -> Self {
        Self { table: Table::new(), ordering: Ordering::new() }
    }

    /// Forgets everything, as before a new game.
    pub fn clear(&mut self) {
        self.table.clear();
        self.ordering = Ordering::new();
    }

    /// Searches the position reached, deeper and deeper, until a limit is met or `should_stop` says so.
    pub fn search(
        &mut self,
        history: &History<G>,
        limits: Limits,
        should_stop: &dyn Fn() -> bool,
        on_iteration: &mut dyn FnMut(&Report<G>),
    ) -> Report<G> {
        let root = history.position();
        let mut walk = Walk {
            memory: self,
            should_stop,
            node_limit: limits.nodes.unwrap_or(u64::MAX),
            nodes: 0,
            stopped: false,
            keys: history.earlier_keys().to_vec(),
            generated: Vec::new(),
            spare_lists: Vec::new(),
            best: None,
        };
        let mut finished = 0;
        for depth in 1..=limits.depth.map_or(MAX_DEPTH, |depth| (depth as usize).clamp(1, MAX_DEPTH)) {
            let points = walk.search_moves(root, depth, -WIN, WIN, 0);
            if walk.stopped {
                break;
            }
            finished = depth;
            on_iteration(&walk.report(root, finished));
            if points.abs() >= WIN - depth as i32 {
                break;
            }
        }
        walk.report(root, finished)
    }
}

/// The state of one search.
struct Walk<'a, G: Heuristics> {
    memory: &'a mut Searcher<G>,
    should_stop: &'a dyn Fn() -> bool,
    node_limit: u64,
    nodes: u64,
    stopped: bool,
    /// The keys of the positions that led to the current one.
    keys: Vec<u64>,
    generated: Vec<G::Move>,
    spare_lists: Vec<Vec<(i32, G::Move)>>,
    /// The best root move so far, and its score.
    best: Option<(G::Move, i32)>,
}

impl<G: Heuristics> Walk<'_, G> {
    fn search_position(&mut self, position: &G, depth: usize, alpha: i32, beta: i32, ply: usize) -> i32 {
        if self.count_node_and_poll() {
            return 0;
        }
        if let Some(ending) = position.ending() {
            return score::of_ending(ending.value, ply);
        }
        // If repeating once is best, so is repeating until the draw.
        if History::repeats(position, &self.keys) > 0 {
            return 0;
        }
        if ply >= MAX_PLY - 1 {
            return position.evaluate();
        }
        if depth == 0 && !position.is_threatened() {
            return self.quiesce(position, alpha, beta, ply);
        }
        let is_scout = beta - alpha == 1;
        let known = self.memory.table.get(position.key(), ply).filter(|_| is_scout);
        known
            .and_then(|entry| entry.settles(depth, alpha, beta))
            .unwrap_or_else(|| self.search_moves(position, depth, alpha, beta, ply))
    }

    fn search_moves(&mut self, position: &G, depth: usize, alpha: i32, beta: i32, ply: usize) -> i32 {
        let key = position.key();
        let root_choice = self.best.filter(|_| ply == 0).map(|best| best.0);
        let first = root_choice.or_else(|| self.memory.table.get(key, ply).map(|entry| entry.best));
        let mut ranked = self.ranked_moves(position, G::add_legal_moves, first, ply);
        let (mut best_points, mut best_move) = (-WIN, None);
        self.keys.push(key);
        for index in 0..ranked.len() {
            let candidate = pick(&mut ranked, index);
            if ply == 0 && self.best.is_none() {
                self.best = Some((candidate, position.evaluate()));
            }
            let floor = alpha.max(best_points);
            let points = self.search_child(&position.after(candidate), index == 0, depth, floor, beta, ply);
            if self.stopped {
                break;
            }
            if points > best_points {
                (best_points, best_move) = (points, Some(candidate));
                if ply == 0 {
                    self.best = Some((candidate, points));
                }
            }
            if points >= beta {
                if depth > 0 && position.gain(candidate) == 0 {
                    let mover = position.side_to_move();
                    self.memory.ordering.record_cutoff(mover, candidate, &ranked[..=index], depth, ply);
                }
                break;
            }
        }
        self.keys.pop();
        self.spare_lists.push(ranked);
        if let Some(best) = best_move.filter(|_| !self.stopped) {
            let bound = match best_points {
                points if points >= beta => Bound::AtLeast,
                points if points > alpha => Bound::Exactly,
                _ => Bound::AtMost,
            };
            self.memory.table.put(
                key,
                ply,
                Entry { best, points: best_points as i16, depth: depth as u8, bound },
            );
        }
        best_points
    }

    /// Scores a move for the parent. After the first, a null window only asks whether it is better.
    fn search_child(
        &mut self,
        child: &G,
        is_first: bool,
        depth: usize,
        alpha: i32,
        beta: i32,
        ply: usize,
    ) -> i32 {
        let depth = depth.saturating_sub(1);
        if !is_first {
            let points = -self.search_position(child, depth, -alpha - 1, -alpha, ply + 1);
            if points <= alpha || points >= beta {
                return points;
            }
        }
        -self.search_position(child, depth, -beta, -alpha, ply + 1)
    }

    /// Plays out the captures, so that no position is judged in the middle of an exchange.
    fn quiesce(&mut self, position: &G, alpha: i32, beta: i32, ply: usize) -> i32 {
        let standing = position.evaluate();
        if standing >= beta {
            return standing;
        }
        let mut ranked = self.ranked_moves(position, G::add_captures, None, ply);
        let mut best_points = standing;
        self.keys.push(position.key());
        for index in 0..ranked.len() {
            let (candidate, floor) = (pick(&mut ranked, index), alpha.max(best_points));
            let gain = position.gain(candidate);
            if gain == 0 || standing + gain + DELTA_MARGIN <= floor || position.risk(candidate) > gain {
                continue;
            }
            let points = -self.search_position(&position.after(candidate), 0, -beta, -floor, ply + 1);
            best_points = best_points.max(points);
            if self.stopped || points >= beta {
                break;
            }
        }
        self.keys.pop();
        self.spare_lists.push(ranked);
        best_points
    }

    fn ranked_moves(
        &mut self,
        position: &G,
        generate: impl Fn(&G, &mut Vec<G::Move>),
        first: Option<G::Move>,
        ply: usize,
    ) -> Vec<(i32, G::Move)> {
        let mut ranked = self.spare_lists.pop().unwrap_or_default();
        ranked.clear();
        generate(position, &mut self.generated);
        let ordering = &self.memory.ordering;
        ranked.extend(self.generated.drain(..).map(|next| (ordering.rank(position, next, first, ply), next)));
        ranked
    }

    fn count_node_and_poll(&mut self) -> bool {
        let polling = self.nodes % NODES_BETWEEN_POLLS == NODES_BETWEEN_POLLS - 1;
        self.stopped |= self.nodes >= self.node_limit || polling && (self.should_stop)();
        self.nodes += u64::from(!self.stopped);
        self.stopped
    }

    /// The best root move, continued by the table's moves.
    fn report(&self, root: &G, depth: usize) -> Report<G> {
        let (mut line, mut position) = (Vec::new(), root.clone());
        let mut next = self.best.map(|best| best.0);
        while let Some(played) = next.take() {
            line.push(played);
            position.play(played);
            if line.len() < depth && position.ending().is_none() {
                let stored = self.memory.table.get(position.key(), 0).map(|entry| entry.best);
                next = stored.filter(|reply| position.legal_moves().contains(reply));
            }
        }
        let ended = || root.ending().map_or(0, |ending| score::of_ending(ending.value, 0));
        let score = Score::from_points(self.best.map_or_else(ended, |best| best.1));
        Report { line, score, depth: depth as u32, nodes: self.nodes }
    }
}
