//! Logistic regression by Adam. Neighbouring weights pull on each other, which stands in for missing data.

use rand::Rng;
use rand::seq::IndexedRandom;
use vibria_rules::Side;

use crate::evaluation::chessmen::Weighted;
use crate::evaluation::chessmen::board::Set;
use crate::evaluation::chessmen::geometry::Geometry;
use crate::evaluation::chessmen::weights::*;

const BATCH_SIZE: usize = 1024;
/// In logits.
const LEARNING_RATE: f32 = 0.003;
/// How hard neighbours pull, and how hard every weight but those of material is pulled to 0. Both are divided
/// by the number of positions, so that more data speaks for itself.
const SMOOTHING: f32 = 40.0;
const DECAY: f32 = 5.0;
const SMOOTH_TERMS: [Term; 10] =
    [MOBILITY, APPROACH, BESIEGERS, WEAK_ZONE, KING_ROOM, SHIELD, PASSED, UNBLOCKED, ESCORT, PURSUIT];

pub(super) struct Sample {
    /// The place of each weight, and how often it counts for White.
    pub terms: Box<[(u16, i16)]>,
    pub middlegame_share: f32,
    /// White's score, from 0 to 1.
    pub target: f32,
}

pub(super) fn expected_score(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

type Pairs = Vec<[f32; 2]>;

pub(super) struct Fit {
    scale: f32,
    positions: f32,
    logits: Pairs,
    moments: [Pairs; 2],
    neighbours: Vec<(usize, usize)>,
}

impl Fit {
    pub fn new<G: Weighted>(weights: &Weights, positions: usize) -> Self {
        let geometry = Geometry::<G>::new();
        let mut neighbours = Vec::new();
        let pairs = G::CELLS.cells().flat_map(|a| G::CELLS.cells().map(move |b| [a, b]));
        let adjacent = pairs.filter(|&[a, b]| G::distance(a, b) == 1);
        let places: Vec<_> =
            adjacent.map(|cells| cells.map(|cell| geometry.view(Side::White, cell).place)).collect();
        for kind in 0..=G::KING {
            neighbours.extend(places.iter().map(|&[a, b]| (PLACEMENT.at(kind, a), PLACEMENT.at(kind, b))));
            for term in SMOOTH_TERMS.into_iter().filter(|term| term.is_by_kind || kind == 0) {
                neighbours
                    .extend((1..term.width).map(|column| (term.at(kind, column - 1), term.at(kind, column))));
            }
        }
        neighbours.retain(|(a, b)| a < b);
        neighbours.sort_unstable();
        neighbours.dedup();
        let scale = G::SCALE as f32;
        Self {
            scale,
            positions: positions as f32,
            logits: weights.0.iter().map(|pair| pair.map(|points| f32::from(points) / scale)).collect(),
            moments: [vec![[0.0; 2]; WEIGHT_COUNT], vec![[1e-5; 2]; WEIGHT_COUNT]],
            neighbours,
        }
    }

    pub fn weights(&self) -> Weights {
        Weights(Box::new(std::array::from_fn(|place| {
            self.logits[place].map(|logit| (logit * self.scale).round() as i16)
        })))
    }

    /// The root of the mean squared error in score.
    pub fn error(&self, samples: &[Sample]) -> f32 {
        (samples.iter().map(|sample| self.miss(sample).powi(2)).sum::<f32>() / samples.len() as f32).sqrt()
    }

    /// Learns from `count` random samples, at a share of the full rate.
    pub fn learn(&mut self, samples: &[Sample], count: usize, rate_share: f32, random: &mut impl Rng) {
        for _ in 0..count.div_ceil(BATCH_SIZE) {
            let mut gradient = self.penalty_gradient();
            for sample in (0..BATCH_SIZE).filter_map(|_| samples.choose(random)) {
                let miss = self.miss(sample) / BATCH_SIZE as f32;
                for &(place, times) in &sample.terms {
                    let [middlegame, endgame] = &mut gradient[usize::from(place)];
                    *middlegame += miss * f32::from(times) * sample.middlegame_share;
                    *endgame += miss * f32::from(times) * (1.0 - sample.middlegame_share);
                }
            }
            self.step(gradient.as_flattened(), LEARNING_RATE * rate_share);
        }
    }

    fn miss(&self, sample: &Sample) -> f32 {
        let logit = |&(place, times): &(u16, i16)| {
            let [middlegame, endgame] = self.logits[usize::from(place)];
            f32::from(times) * (endgame + sample.middlegame_share * (middlegame - endgame))
        };
        expected_score(sample.terms.iter().map(logit).sum()) - sample.target
    }

    fn penalty_gradient(&self) -> Pairs {
        let mut gradient: Pairs =
            self.logits.iter().map(|pair| pair.map(|logit| DECAY / self.positions * logit)).collect();
        gradient[MATERIAL.start..PLACEMENT.start].fill([0.0; 2]);
        for (&(a, b), phase) in self.neighbours.iter().flat_map(|pair| [(pair, 0), (pair, 1)]) {
            let pull = SMOOTHING / self.positions * (self.logits[a][phase] - self.logits[b][phase]);
            gradient[a][phase] += pull;
            gradient[b][phase] -= pull;
        }
        gradient
    }

    fn step(&mut self, gradient: &[f32], rate: f32) {
        let [means, squares] = self.moments.each_mut().map(|moment| moment.as_flattened_mut());
        for (place, logit) in self.logits.as_flattened_mut().iter_mut().enumerate() {
            means[place] += 0.1 * (gradient[place] - means[place]);
            squares[place] += 0.005 * (gradient[place].powi(2) - squares[place]);
            *logit -= rate * means[place] / (squares[place].sqrt() + 1e-5);
        }
    }
}
