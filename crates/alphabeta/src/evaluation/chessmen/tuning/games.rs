//! Quick games of the engine against itself, as quiet positions with the results that they led to.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use vibria_rules::{BySide, History, Side};

use super::fit::{Sample, expected_score};
use crate::evaluation::chessmen::evaluate::{self, FULL_PHASE, Officers};
use crate::evaluation::chessmen::features::{Ledger, describe};
use crate::evaluation::chessmen::{Knowledge, Weighted, hints};
use crate::{Evaluator, Heuristics, Score, SearchLimits, SearchSettings, Searcher};

const NODES_PER_MOVE: u64 = 400;
const MAX_PLIES: usize = 400;
/// Random moves show what the engine would never try.
const RANDOM_OPENING_PLIES: usize = 6;
const RANDOM_SHARE: f64 = 0.03;
/// How much of a position's target comes from the next one's, rather than from its own search.
const LAMBDA: f32 = 0.9;
/// A game is given up at this expected score.
const HOPELESS: f32 = 0.004;

impl<G: Weighted> Evaluator<G> for Arc<Knowledge<G>> {
    fn evaluate(&mut self, position: &G) -> i32 {
        evaluate::evaluate(position, self)
    }

    fn hint_moves(&mut self, position: &G, moves: &[G::Move], hints: &mut [i32]) {
        hints::hint_moves(position, self, moves, hints);
    }
}

impl Ledger for Vec<(usize, usize)> {
    fn add(&mut self, place: usize, times: usize) {
        self.push((place, times));
    }
}

/// A position, White's expected score by its search, and whether the search's move was then played.
struct Ply {
    sample: Option<Sample>,
    searched: f32,
    was_followed: bool,
}

pub(super) fn play<G: Weighted>(
    knowledge: &Arc<Knowledge<G>>,
    positions: usize,
    random: &mut impl Rng,
) -> Vec<Sample> {
    let settings = SearchSettings::new(G::TECHNIQUES).sized_for(NODES_PER_MOVE);
    let mut searcher = Searcher::new(settings, &|| Box::new(Arc::clone(knowledge)));
    let mut samples = Vec::new();
    while samples.len() < positions {
        let (plies, mut target) = play_game(&mut searcher, knowledge, random);
        for Ply { sample, searched, was_followed } in plies.into_iter().rev() {
            target = if was_followed { searched + LAMBDA * (target - searched) } else { searched };
            samples.extend(sample.map(|sample| Sample { target, ..sample }));
        }
    }
    samples
}

/// The plies, and White's score.
fn play_game<G: Weighted>(
    searcher: &mut Searcher<G>,
    knowledge: &Knowledge<G>,
    random: &mut impl Rng,
) -> (Vec<Ply>, f32) {
    let mut history = History::<G>::default();
    let mut plies = Vec::new();
    searcher.clear();
    loop {
        let position = history.position();
        let for_white = |score: f32| if position.side_to_move() == Side::White { score } else { 1.0 - score };
        if let Some(ending) = history.ending() {
            return (plies, for_white((1.0 + ending.value.0) / 2.0));
        }
        let line = searcher.search(&history, &SearchLimits::nodes(NODES_PER_MOVE)).lines.swap_remove(0);
        let searched = for_white(match line.score {
            Score::Estimate(points) => expected_score(points as f32 / G::SCALE as f32),
            Score::WinIn(_) => 1.0,
            Score::LossIn(_) => 0.0,
        });
        if plies.len() >= MAX_PLIES || searched.min(1.0 - searched) < HOPELESS {
            return (plies, searched);
        }
        let strays = plies.len() < RANDOM_OPENING_PLIES || random.random_bool(RANDOM_SHARE);
        let stray = if strays { position.legal_moves().choose(random).copied() } else { None };
        let is_quiet = !position.is_in_check() && position.gain(line.moves[0]) == 0;
        plies.push(Ply {
            sample: if is_quiet { sample(position, knowledge) } else { None },
            searched,
            was_followed: !strays,
        });
        history.play(stray.unwrap_or(line.moves[0]));
    }
}

/// None for a position whose evaluation is not the plain sum of its weights.
fn sample<G: Weighted>(position: &G, knowledge: &Knowledge<G>) -> Option<Sample> {
    let officers = Officers::of(position);
    if officers.hunter(position).is_some()
        || Side::BOTH.iter().any(|&side| officers.is_drawish(position, side))
    {
        return None;
    }
    let mut ledgers = BySide([Vec::new(), Vec::new()]);
    describe(position, &knowledge.geometry, &mut ledgers);
    let signed = |side: Side, sign: i16| {
        ledgers[side].iter().map(move |&(place, times)| (place as u16, sign * times as i16))
    };
    let terms = signed(Side::White, 1).chain(signed(Side::Black, -1)).filter(|term| term.1 != 0).collect();
    Some(Sample {
        terms,
        middlegame_share: officers.phase(knowledge) as f32 / FULL_PHASE as f32,
        target: 0.0,
    })
}
