//! The window of recent games. Positions are rebuilt and encoded when they are sampled.

use std::collections::{HashMap, VecDeque};

use rand::{Rng, RngExt};
use vibria_model::{Architecture, Encode};
use vibria_net::{Batch, BatchBuilder, Target};
use vibria_rules::Wdl;

use crate::shard::{CERTAIN, StoredGame};

/// A position is kept this often, and those between are replayed from it.
const PLIES_PER_SNAPSHOT: usize = 8;

/// A stored game whose moves have proved legal, with its targets.
pub(crate) struct ReplayGame<G: Encode> {
    id: u64,
    ended_by_rule: bool,
    snapshots: Vec<G>,
    moves: Vec<G::Move>,
    samples: Vec<Sample>,
    /// The policies of all the samples, one after another.
    policies: Vec<(u32, u16)>,
}

struct Sample {
    ply: u32,
    policy: std::ops::Range<u32>,
    target: Wdl,
}

/// One position as the net learns from it.
pub(crate) struct Example<G: Encode> {
    pub position: G,
    pub moves: Vec<G::Move>,
    pub target: Target,
}

impl<G: Encode> Example<G> {
    pub fn new() -> Self {
        Self { position: G::start(), moves: Vec::new(), target: Target::default() }
    }
}

impl<G: Encode> ReplayGame<G> {
    pub fn new(stored: &StoredGame, td_lambda: f32) -> Result<Self, String> {
        let mut game = Self {
            id: stored.id,
            ended_by_rule: stored.ended_by_rule,
            snapshots: Vec::new(),
            moves: stored.history::<G>()?.moves().into(),
            samples: Vec::new(),
            policies: Vec::new(),
        };
        let mut position = G::start();
        for moves in game.moves.chunks(PLIES_PER_SNAPSHOT) {
            game.snapshots.push(position.clone());
            for &played in moves.iter() {
                position.play(played);
            }
        }

        // TD(λ): each target blends the position's own search with the target of the next position.
        let mut target = Wdl::from(stored.result);
        for (index, turn) in stored.turns.iter().enumerate().rev() {
            target = Wdl::from(turn.estimate).towards(target.for_opponent(), td_lambda);
            if !turn.policy.is_empty() {
                let start = game.policies.len() as u32;
                game.policies.extend(&turn.policy);
                let ply = (stored.opening.len() + index) as u32;
                game.samples.push(Sample { ply, policy: start..game.policies.len() as u32, target });
            }
        }
        game.snapshots.shrink_to_fit();
        game.policies.shrink_to_fit();
        Ok(game)
    }

    /// Rebuilds a sample under the symmetry that `choose_symmetry` picks from the number there are.
    pub fn rebuild(
        &self,
        sample: usize,
        choose_symmetry: impl FnOnce(usize) -> usize,
        example: &mut Example<G>,
    ) {
        let Sample { ply, ref policy, target: chances } = self.samples[sample];
        let Example { position, moves, target } = example;
        let snapshot = ply as usize / PLIES_PER_SNAPSHOT;
        let ply = ply as usize;
        position.clone_from(&self.snapshots[snapshot]);
        for &played in self.moves[snapshot * PLIES_PER_SNAPSHOT..ply].iter() {
            position.play(played);
        }
        moves.clear();
        position.add_legal_moves(moves);
        spread::<G>(&self.policies[policy.start as usize..policy.end as usize], moves, &mut target.policy);
        target.wdl = chances.probabilities();
        target.plies_left = self.ended_by_rule.then_some((self.moves.len() - ply) as u32);

        let symmetry = choose_symmetry(position.symmetry_count());
        for legal in moves.iter_mut() {
            *legal = G::transformed_move(*legal, symmetry);
        }
        *position = position.transformed(symmetry);
    }
}

/// Gives each legal move its stored probability, or an equal share of what the stored ones leave.
fn spread<G: Encode>(stored: &[(u32, u16)], moves: &[G::Move], policy: &mut Vec<f32>) {
    let listed = stored.iter().map(|entry| f32::from(entry.1)).sum::<f32>();
    let others = moves.len().saturating_sub(stored.len());
    let total = if others == 0 { listed } else { listed.max(CERTAIN) };
    policy.clear();
    policy.resize(moves.len(), (1.0 - listed / total) / others.max(1) as f32);
    let codes: Vec<u32> = moves.iter().map(|&legal| G::move_code(legal)).collect();
    for &(code, chance) in stored {
        if let Some(place) = codes.iter().position(|&legal| legal == code) {
            policy[place] = f32::from(chance) / total;
        }
    }
}

pub(crate) struct Replay<G: Encode> {
    /// Each game, after the number of samples that came before it.
    games: VecDeque<(u64, ReplayGame<G>)>,
    end: u64,
    /// For each game's id, the number of samples that came before it.
    starts: HashMap<u64, u64>,
}

impl<G: Encode> Replay<G> {
    pub fn new() -> Self {
        Self { games: VecDeque::new(), end: 0, starts: HashMap::new() }
    }

    /// The number of samples in the window.
    pub fn len(&self) -> u64 {
        self.games.front().map_or(0, |oldest| self.end - oldest.0)
    }

    pub fn push(&mut self, game: ReplayGame<G>) {
        let start = self.end;
        self.end += game.samples.len() as u64;
        // A game with no sample has no place of its own.
        if self.end > start {
            self.starts.insert(game.id, start);
            self.games.push_back((start, game));
        }
    }

    pub fn has_game(&self, id: u64) -> bool {
        self.starts.contains_key(&id)
    }

    /// Puts a reanalysed game in the place of its older self, if that is still in the window.
    pub fn replace(&mut self, game: ReplayGame<G>) {
        let Some(&start) = self.starts.get(&game.id) else { return };
        let place = self.games.partition_point(|game| game.0 < start);
        if self.games[place].1.samples.len() == game.samples.len() {
            self.games[place].1 = game;
        }
    }

    /// Keeps the fewest recent games that hold `capacity` samples.
    pub fn trim(&mut self, capacity: u64) {
        while self.games.get(1).is_some_and(|next| self.end - next.0 >= capacity) {
            self.starts.remove(&self.games[0].1.id);
            self.games.pop_front();
        }
    }

    /// A batch drawn from the newest `count` samples, each under a random symmetry.
    pub fn batch(&self, architecture: Architecture, size: usize, count: u64, random: &mut impl Rng) -> Batch {
        let mut builder = BatchBuilder::new(architecture);
        let mut example = Example::new();
        for _ in 0..size {
            let sample = self.end - 1 - random.random_range(0..count.min(self.len()));
            let (start, game) = &self.games[self.games.partition_point(|game| game.0 <= sample) - 1];
            game.rebuild((sample - start) as usize, |count| random.random_range(0..count), &mut example);
            builder.push(&example.position, &example.moves, &example.target);
        }
        builder.build()
    }
}

#[cfg(test)]
mod tests;
