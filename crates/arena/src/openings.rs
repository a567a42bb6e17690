use std::collections::HashSet;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_alphabeta::{HandMade, Heuristics, Score, SearchSettings, Searcher, Terms};
use vibria_rules::History;

/// An opening is kept if a short search sees no lead that makes the odds of winning longer than e to this power.
const LARGEST_LEAD: f32 = 0.75;
/// Enough to solve tic-tac-toe.
const JUDGING_NODES: u64 = 1200;
/// Openings of one length cannot run into the same game, as a short one and its continuation can.
const PLIES: usize = 3;
/// After this many rejected tries an opening may be a ply longer.
const TRIES_PER_PLY: usize = 20;
const MOST_EXTRA_PLIES: usize = 6;

/// An endless supply of short, random, roughly level openings. None repeats until a small game runs out.
pub(crate) struct Openings<G: Heuristics> {
    random: Xoshiro256PlusPlus,
    seen: HashSet<u64>,
    judge: Searcher<G>,
}

impl<G: Heuristics> Openings<G> {
    pub fn new(seed: u64) -> Self {
        let judge = Searcher::new(SearchSettings::of::<G>().sized_for(JUDGING_NODES), || HandMade);
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), seen: HashSet::new(), judge }
    }

    pub fn draw(&mut self) -> History<G> {
        let again = |openings: &mut Self| {
            openings.seen.clear();
            openings.unseen()
        };
        self.unseen().or_else(|| again(self)).unwrap_or_else(|| self.random_moves(2))
    }

    fn unseen(&mut self) -> Option<History<G>> {
        for attempt in 0..TRIES_PER_PLY * MOST_EXTRA_PLIES {
            let opening = self.random_moves(PLIES + attempt / TRIES_PER_PLY);
            if !self.seen.contains(&opening.position().key()) && self.is_level(&opening) {
                self.seen.insert(opening.position().key());
                return Some(opening);
            }
        }
        None
    }

    fn random_moves(&mut self, plies: usize) -> History<G> {
        let mut history = History::<G>::default();
        for _ in 0..plies {
            let Some(&next) = history.position().legal_moves().choose(&mut self.random) else { break };
            history.play(next);
        }
        history
    }

    fn is_level(&mut self, opening: &History<G>) -> bool {
        let score = self.judge.search(opening, &Terms::nodes(JUDGING_NODES)).lines[0].score;
        let most = (LARGEST_LEAD * G::POINTS_PER_LOGIT as f32) as i32;
        opening.ending().is_none() && matches!(score, Score::Estimate(lead) if lead.abs() <= most)
    }
}
