use std::collections::HashSet;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_players::{Eval, GameHandle, Limits, Player, PlayerFactory, SearchRequest};
use vibria_rules::{AnyHistory, MoveCode, Side};
use vibria_tables::{Book, BookMove};

/// An opening is kept if a short search sees no lead that makes the odds of winning longer than e to this power.
const MAX_LEAD: f32 = 0.75;
/// The same for a set that is written down, and can afford a longer search.
const MAX_WRITTEN_LEAD: f32 = 0.3;
/// Enough to solve tic-tac-toe.
const CHECK_NODES: u64 = 1200;
/// Openings of one length cannot run into the same game, as a short one and its continuation can.
pub const OPENING_PLIES: usize = 3;
/// After this many rejected tries an opening may be a ply longer.
const TRIES_PER_PLY: usize = 20;
const MAX_EXTRA_PLIES: usize = 6;

/// Openings of about `plies` plies that a search of `nodes` positions finds level, for as long as new ones turn up.
///
/// From a `start` that favours one side, level means as level as that start.
/// They follow `book` as far as it goes, and are random beyond. No two end in the same position or in mirror images.
pub fn level_openings<'a>(
    game: GameHandle,
    start: &AnyHistory,
    book: Option<&'a Book>,
    plies: usize,
    nodes: u64,
    seed: u64,
) -> impl Iterator<Item = AnyHistory> + use<'a> {
    let mut openings = RandomOpenings {
        book,
        plies,
        max_lead: MAX_WRITTEN_LEAD,
        ..RandomOpenings::checked_by(game, start.clone(), nodes, seed)
    };
    std::iter::from_fn(move || {
        let opening = openings.unseen()?;
        openings.seen.extend(opening.symmetric_keys());
        Some(opening)
    })
}

/// An endless supply of short, random, roughly level openings. None repeats until a small game runs out.
pub(crate) struct RandomOpenings<'a> {
    game: GameHandle,
    start: AnyHistory,
    /// White's lead there in centipawns, or none if the search sees the result.
    start_lead: Option<i32>,
    book: Option<&'a Book>,
    plies: usize,
    random: Xoshiro256PlusPlus,
    seen: HashSet<u64>,
    engine: Box<dyn Player>,
    limits: Limits,
    max_lead: f32,
}

impl RandomOpenings<'_> {
    pub fn new(game: GameHandle, start: Option<&AnyHistory>, plies: usize, seed: u64) -> Self {
        let start = start.cloned().unwrap_or_else(|| game.rules().start());
        Self { plies, ..Self::checked_by(game, start, CHECK_NODES, seed) }
    }

    fn checked_by(game: GameHandle, start: AnyHistory, nodes: u64, seed: u64) -> Self {
        let limits = Limits::nodes(nodes);
        let mut openings = Self {
            game,
            start: start.clone(),
            start_lead: Some(0),
            book: None,
            plies: OPENING_PLIES,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            seen: HashSet::new(),
            engine: PlayerFactory::alphabeta(game, limits).player(0),
            limits,
            max_lead: MAX_LEAD,
        };
        if start.key() != game.rules().start().key() {
            openings.start_lead = openings.whites_lead(&start);
        }
        openings
    }

    pub fn draw(&mut self) -> AnyHistory {
        if self.plies == 0 {
            return self.start.clone();
        }
        if let Some(opening) = self.unseen() {
            return opening;
        }
        self.seen.clear();
        self.unseen().unwrap_or_else(|| self.start.clone())
    }

    fn unseen(&mut self) -> Option<AnyHistory> {
        for attempt in 0..TRIES_PER_PLY * MAX_EXTRA_PLIES {
            let opening = self.random_moves(self.plies + attempt / TRIES_PER_PLY);
            if !self.seen.contains(&opening.key()) && self.is_level(&opening) {
                self.seen.insert(opening.key());
                return Some(opening);
            }
        }
        None
    }

    fn random_moves(&mut self, plies: usize) -> AnyHistory {
        let mut history = self.start.clone();
        for _ in 0..plies {
            let next =
                self.book_move(&history).or_else(|| history.legal_moves().choose(&mut self.random).copied());
            let Some(next) = next else { break };
            history.play(next);
        }
        history
    }

    fn book_move(&mut self, history: &AnyHistory) -> Option<MoveCode> {
        if history.plies() >= self.start.plies() + self.plies {
            return None;
        }
        // The root of the count gives rarer lines their turn.
        let weight = |known: &BookMove| f64::from(known.games()).sqrt();
        Some(self.book?.moves(history).choose_weighted(&mut self.random, weight).ok()?.game_move)
    }

    fn is_level(&mut self, opening: &AnyHistory) -> bool {
        let lead = self.whites_lead(opening);
        let max_lead = (self.max_lead * self.game.points_per_logit() as f32) as i32;
        let is_near = |start_lead: i32| lead.is_some_and(|lead| (lead - start_lead).abs() <= max_lead);
        opening.ending().is_none() && self.start_lead.is_none_or(is_near)
    }

    fn whites_lead(&mut self, position: &AnyHistory) -> Option<i32> {
        let Eval::Centipawns(lead) = self.engine.search(position, &SearchRequest::new(self.limits)).eval?
        else {
            return None;
        };
        Some(if position.side_to_move() == Side::White { lead } else { -lead })
    }
}
