//! A player that looks its moves up where it can: in an opening book, or in endgame tables.

use std::cmp::Ordering;
use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::{Game, History, Oracle, Outcome};
use vibria_tables::Book;

use crate::{Player, Thought, Turn};

/// What a player may look up.
pub struct Guides<G: Game> {
    /// Its moves are played without a search.
    pub book: Option<Arc<Book<G>>>,
    /// So are those that this knows to be best, and a search asks it about the positions that it reaches.
    pub oracle: Option<Arc<dyn Oracle<G>>>,
}

impl<G: Game> Default for Guides<G> {
    fn default() -> Self {
        Self { book: None, oracle: None }
    }
}

pub(crate) struct Guided<G: Game> {
    player: Box<dyn Player<G>>,
    guides: Arc<Guides<G>>,
    random: Xoshiro256PlusPlus,
}

impl<G: Game> Guided<G> {
    pub fn new(mut player: Box<dyn Player<G>>, guides: Arc<Guides<G>>, seed: u64) -> Self {
        for oracle in guides.oracle.iter() {
            player.consult(Arc::clone(oracle));
        }
        Self { player, guides, random: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }
}

impl<G: Game> Player<G> for Guided<G> {
    fn new_game(&mut self, seed: u64) {
        self.random = Xoshiro256PlusPlus::seed_from_u64(seed);
        self.player.new_game(seed);
    }

    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G> {
        let from_book =
            self.guides.book.as_ref().and_then(|book| book.choose(history.position(), &mut self.random));
        if from_book.is_some_and(|known| turn.only.is_empty() || turn.only.contains(&known)) {
            return Thought::of_move(from_book);
        }
        let from_oracle =
            self.guides.oracle.as_deref().and_then(|oracle| perfect_play(oracle, history, &turn));
        from_oracle.unwrap_or_else(|| self.player.think(history, turn))
    }

    fn keeps_time(&self) -> bool {
        self.player.keeps_time()
    }
}

/// None unless the oracle knows the position and where each move leads.
fn perfect_play<G: Game>(
    oracle: &dyn Oracle<G>,
    history: &History<G>,
    turn: &Turn<'_, G>,
) -> Option<Thought<G>> {
    oracle.outcome(history.position())?;
    let ranked = ranked_moves(oracle, history, turn.only)?;
    let mut lines = ranked.into_iter().take(turn.lines.max(1)).map(|(first, outcome)| {
        let mut game = history.clone();
        let start = history.moves().len();
        game.play(first);
        // Each ply may have to unpack a part of a table, and the line is not worth a loss on time.
        while game.moves().len() - start < outcome.plies as usize
            && !(turn.should_stop)()
            && (turn.time_used)() < 1.0
        {
            let best = ranked_moves(oracle, &game, &[]).and_then(|replies| replies.first().copied());
            let Some((reply, _)) = best.filter(|_| game.ending().is_none()) else { break };
            game.play(reply);
        }
        (game.moves()[start..].to_vec(), outcome.into())
    });
    let (line, assessment) = lines.next()?;
    Some(Thought {
        depth: line.len() as u32,
        line,
        assessment: Some(assessment),
        alternatives: lines.collect(),
        ..Thought::of_move(None)
    })
}

/// The moves of `only`, or all, each with its outcome for the mover; the best first.
fn ranked_moves<G: Game>(
    oracle: &dyn Oracle<G>,
    history: &History<G>,
    only: &[G::Move],
) -> Option<Vec<(G::Move, Outcome)>> {
    let judge = |&candidate: &G::Move| {
        let mut game = history.clone();
        game.play(candidate);
        let by_rule = game.ending().map(|ending| Outcome::new(ending.value, 0));
        Some((candidate, by_rule.or_else(|| oracle.outcome(game.position()))?.for_previous_mover()))
    };
    let moves = if only.is_empty() { history.position().legal_moves() } else { only.into() };
    let mut ranked = moves.iter().map(judge).collect::<Option<Vec<_>>>()?;
    // A capture restarts the count of fifty moves, so a slower win can be the sure one.
    let rank =
        |outcome: Outcome| (outcome.value.0, outcome.is_sure == (outcome.value.0 >= 0.0), outcome.merit());
    ranked.sort_by(|a, b| rank(b.1).partial_cmp(&rank(a.1)).unwrap_or(Ordering::Equal));
    Some(ranked)
}
