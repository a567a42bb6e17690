//! A player that looks its moves up where it can: in an opening book, or in endgame tables.

use std::cmp::Ordering;
use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::{AnyHistory, MoveCode, Oracle, Outcome};
use vibria_tables::Book;

use crate::{Player, SearchRequest, SearchResult};

pub(crate) struct LookupPlayer {
    searcher: Box<dyn Player>,
    book: Option<Arc<Book>>,
    oracle: Option<Arc<dyn Oracle>>,
    random: Xoshiro256PlusPlus,
}

impl LookupPlayer {
    /// The searcher probes the oracle too, for the positions that it reaches.
    pub fn new(
        mut searcher: Box<dyn Player>,
        book: Option<Arc<Book>>,
        oracle: Option<Arc<dyn Oracle>>,
        seed: u64,
    ) -> Self {
        if let Some(oracle) = &oracle {
            searcher.set_oracle(Arc::clone(oracle));
        }
        Self { searcher, book, oracle, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }
}

impl Player for LookupPlayer {
    fn new_game(&mut self, seed: u64) {
        self.random = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.searcher.new_game(seed);
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        if let Some(book) = &self.book
            && !request.is_analysis
            && let Some(book_move) = book.choose(history, &mut self.random)
            && (request.search_moves.is_empty() || request.search_moves.contains(&book_move))
        {
            return SearchResult::of_move(book_move);
        }
        if let Some(oracle) = &self.oracle
            && let Some(result) = perfect_play(&**oracle, history, request)
        {
            return result;
        }
        self.searcher.search(history, request)
    }

    fn keeps_time(&self) -> bool {
        self.searcher.keeps_time()
    }
}

/// None unless the oracle knows the position and where each move leads.
fn perfect_play(
    oracle: &dyn Oracle,
    history: &AnyHistory,
    request: &SearchRequest<'_>,
) -> Option<SearchResult> {
    oracle.outcome_after(history)?;
    let ranked = ranked_moves(oracle, history, request.search_moves)?;
    let mut lines = ranked
        .into_iter()
        .take(request.multipv.max(1))
        .map(|(first, outcome)| (best_line(oracle, history, first, outcome.plies, request), outcome.into()));
    let (pv, eval) = lines.next()?;
    Some(SearchResult {
        depth: pv.len() as u32,
        pv,
        eval: Some(eval),
        alternatives: lines.collect(),
        ..SearchResult::default()
    })
}

fn best_line(
    oracle: &dyn Oracle,
    history: &AnyHistory,
    first: MoveCode,
    plies: u32,
    request: &SearchRequest<'_>,
) -> Vec<MoveCode> {
    let mut game = history.after(first);
    let mut line = vec![first];
    while line.len() < plies as usize && game.ending().is_none() {
        // Each ply may have to unpack a part of a table, and the line is not worth a loss on time.
        if (request.should_stop)() || (request.time_used)() >= 1.0 {
            break;
        }
        let replies = ranked_moves(oracle, &game, &[]).unwrap_or_default();
        let Some(&(reply, _)) = replies.first() else { break };
        game.play(reply);
        line.push(reply);
    }
    line
}

/// The moves of `search_moves`, or all, each with its outcome for the mover; the best first.
fn ranked_moves(
    oracle: &dyn Oracle,
    history: &AnyHistory,
    search_moves: &[MoveCode],
) -> Option<Vec<(MoveCode, Outcome)>> {
    let moves = if search_moves.is_empty() { history.legal_moves() } else { search_moves.into() };
    let mut ranked = Vec::new();
    for candidate in moves {
        let game = history.after(candidate);
        let outcome = match game.ending() {
            Some(ending) => Outcome::new(ending.value, 0),
            None => oracle.outcome_after(&game)?,
        };
        ranked.push((candidate, outcome.for_previous_mover()));
    }
    // A capture restarts the count of fifty moves, so a slower win can be the sure one.
    let rank =
        |outcome: Outcome| (outcome.value.0, outcome.is_sure == (outcome.value.0 >= 0.0), outcome.merit());
    ranked.sort_by(|a, b| rank(b.1).partial_cmp(&rank(a.1)).unwrap_or(Ordering::Equal));
    Some(ranked)
}
