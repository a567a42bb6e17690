use std::collections::HashSet;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_alphabeta::{HandMade, Heuristics, Score, SearchSettings, Searcher, Terms};
use vibria_rules::History;
use vibria_tables::{Book, BookMove};

/// An opening is kept if a short search sees no lead that makes the odds of winning longer than e to this power.
const MAX_LEAD: f32 = 0.75;
/// The same for a set that is written down, and can afford a longer search.
const MAX_WRITTEN_LEAD: f32 = 0.3;
/// Enough to solve tic-tac-toe.
const JUDGING_NODES: u64 = 1200;
/// Openings of one length cannot run into the same game, as a short one and its continuation can.
const PLIES: usize = 3;
/// After this many rejected tries an opening may be a ply longer.
const TRIES_PER_PLY: usize = 20;
const MAX_EXTRA_PLIES: usize = 6;

/// Openings of about `plies` plies that a search of `nodes` positions finds level, for as long as new ones turn up.
///
/// They follow `book` as far as it goes, and are random beyond. No two end in the same position or in mirror images.
pub fn level_openings<G: Heuristics>(
    book: Option<&Book<G>>,
    plies: usize,
    nodes: u64,
    seed: u64,
) -> impl Iterator<Item = History<G>> {
    let mut openings =
        Openings { book, plies, largest_lead: MAX_WRITTEN_LEAD, ..Openings::judged_by(nodes, seed) };
    std::iter::from_fn(move || {
        let opening = openings.unseen()?;
        let position = opening.position();
        openings.seen.extend((1..position.symmetry_count()).map(|image| position.transformed(image).key()));
        Some(opening)
    })
}

/// An endless supply of short, random, roughly level openings. None repeats until a small game runs out.
pub(crate) struct Openings<'a, G: Heuristics> {
    book: Option<&'a Book<G>>,
    plies: usize,
    random: Xoshiro256PlusPlus,
    seen: HashSet<u64>,
    judge: Searcher<G>,
    nodes: u64,
    largest_lead: f32,
}

impl<G: Heuristics> Openings<'_, G> {
    pub fn new(seed: u64) -> Self {
        Self::judged_by(JUDGING_NODES, seed)
    }

    fn judged_by(nodes: u64, seed: u64) -> Self {
        let judge = Searcher::new(SearchSettings::of::<G>().sized_for(nodes), || HandMade);
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let seen = HashSet::new();
        Self { book: None, plies: PLIES, random, seen, judge, nodes, largest_lead: MAX_LEAD }
    }

    pub fn draw(&mut self) -> History<G> {
        let again = |openings: &mut Self| {
            openings.seen.clear();
            openings.unseen()
        };
        self.unseen().or_else(|| again(self)).unwrap_or_else(|| self.random_moves(2))
    }

    fn unseen(&mut self) -> Option<History<G>> {
        for attempt in 0..TRIES_PER_PLY * MAX_EXTRA_PLIES {
            let opening = self.random_moves(self.plies + attempt / TRIES_PER_PLY);
            if !self.seen.contains(&opening.position().key()) && self.is_level(&opening) {
                self.seen.insert(opening.position().key());
                return Some(opening);
            }
        }
        None
    }

    fn random_moves(&mut self, plies: usize) -> History<G> {
        let mut history = History::<G>::default();
        for ply in 0..plies {
            let known = self.book.filter(|_| ply < self.plies).map(|book| book.moves(history.position()));
            // The root of the count gives rarer lines their turn.
            let weight = |known: &BookMove<G>| f64::from(known.games()).sqrt();
            let known =
                known.and_then(|moves| Some(moves.choose_weighted(&mut self.random, weight).ok()?.game_move));
            let random = || history.position().legal_moves().choose(&mut self.random).copied();
            let Some(next) = known.or_else(random) else { break };
            history.play(next);
        }
        history
    }

    fn is_level(&mut self, opening: &History<G>) -> bool {
        let score = self.judge.search(opening, &Terms::nodes(self.nodes)).lines[0].score;
        let most = (self.largest_lead * G::POINTS_PER_LOGIT as f32) as i32;
        opening.ending().is_none() && matches!(score, Score::Estimate(lead) if lead.abs() <= most)
    }
}
