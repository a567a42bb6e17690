//! From a stored game to the samples that a net learns from.

use std::ops::Range;

use vibria_model::{GamePositions, Inputs};
use vibria_net::{Targets, UnrolledStep};
use vibria_players::GameHandle;
use vibria_rules::{MoveCode, Wdl};
use vibria_storage::run::{StoredGame, spread_policy};

use super::calibration::{Calibration, Evidence, Surplus};

/// A stored game whose moves have proved legal, with its targets.
pub struct ReplayGame {
    pub(super) id: u64,
    /// Its length, unless it was cut short.
    plies: Option<u32>,
    /// For the side to move at its end.
    result: Wdl,
    positions: Box<dyn GamePositions>,
    /// The last position first.
    pub(super) samples: Vec<Sample>,
    /// The policies of all the samples, one after another.
    policies: Vec<(u32, u16)>,
    /// If `hybrid` played it.
    pub(super) evidence: Option<Box<Evidence>>,
}

pub(super) struct Sample {
    pub ply: u32,
    played: MoveCode,
    policy: Range<u32>,
    pub value_target: Wdl,
    is_quiet: bool,
    surplus: Surplus,
}

impl ReplayGame {
    /// With `td_lambda` 1 a position's value target is the game's result, and with 0 it is the search's own value.
    pub fn new(game: GameHandle, stored: &StoredGame, td_lambda: f32) -> Result<Self, String> {
        Self::with_samples(game, stored, td_lambda, false)
    }

    /// The same for a game from elsewhere. If its policies have been dropped, every position teaches its value.
    pub(crate) fn of_data(game: GameHandle, stored: &StoredGame, td_lambda: f32) -> Result<Self, String> {
        Self::with_samples(game, stored, td_lambda, stored.sample_count() == 0)
    }

    fn with_samples(
        game: GameHandle,
        stored: &StoredGame,
        td_lambda: f32,
        takes_all: bool,
    ) -> Result<Self, String> {
        let history = stored.history(game.rules())?;
        let quiet_moves = game.quiet_moves(&history);
        let mut surpluses = Vec::new();
        let mut evidence = None;
        if stored.is_by_hybrid() {
            surpluses = Surplus::of_game(&history, &quiet_moves);
            evidence = Some(Box::<Evidence>::default());
        }
        let mut final_value = Wdl::from(stored.result).value;
        let mut samples = Vec::new();
        let mut policies = Vec::new();
        // TD(λ): each target blends the position's own search with the target of the next position.
        let mut value_target = Wdl::from(stored.result);
        for (index, turn) in stored.turns.iter().enumerate().rev() {
            value_target = Wdl::from(turn.estimate).towards(value_target.for_opponent(), td_lambda);
            final_value = final_value.for_opponent();
            if takes_all || !turn.policy.is_empty() {
                let start = policies.len() as u32;
                policies.extend(&turn.policy);
                let ply = (stored.opening.len() + index) as u32;
                let is_quiet = quiet_moves[ply as usize];
                let surplus = surpluses.get(ply as usize).copied().unwrap_or_default();
                if is_quiet && let Some(evidence) = &mut evidence {
                    evidence.add(surplus, value_target.value, final_value);
                }
                let policy = start..policies.len() as u32;
                samples.push(Sample {
                    ply,
                    played: MoveCode(turn.move_code),
                    policy,
                    value_target,
                    is_quiet,
                    surplus,
                });
            }
        }
        policies.shrink_to_fit();
        let plies = if stored.ended_by_rule { Some(history.plies() as u32) } else { None };
        let result = stored.result.into();
        Ok(Self {
            id: stored.id,
            plies,
            result,
            positions: game.positions(&history),
            samples,
            policies,
            evidence,
        })
    }

    pub(super) fn leave_out_quiet_value(&mut self) {
        for sample in &mut self.samples {
            sample.is_quiet = false;
        }
    }

    /// The value target of a sample as the results correct it, if `hybrid` played the game.
    pub(super) fn calibrated_target(&self, index: usize, calibration: &Calibration) -> Option<Wdl> {
        self.evidence.as_ref()?;
        let sample = &self.samples[index];
        Some(calibration.apply(sample.surplus, sample.value_target))
    }

    /// How many of its positions had a full search.
    pub fn sample_count(&self) -> usize {
        self.samples.len()
    }

    /// Adds a sample to a batch, under the symmetry that `choose_symmetry` picks from the number there are.
    /// Unless `wants_policy`, a sparse net is spared its moves, which are most of its cost. It gives those that it added.
    pub fn add_sample(
        &self,
        index: usize,
        wants_policy: bool,
        choose_symmetry: &mut dyn FnMut(usize) -> usize,
        inputs: &mut Inputs,
        targets: &mut Targets,
    ) -> Vec<MoveCode> {
        let sample = &self.samples[index];
        let stored_policy = &self.policies[sample.policy.start as usize..sample.policy.end as usize];
        let wants_moves = wants_policy && !stored_policy.is_empty();
        let moves = self.positions.encode(sample.ply as usize, wants_moves, choose_symmetry, inputs);
        spread_policy(stored_policy, &moves, &mut targets.policy);
        targets.wdl.push(sample.value_target.probabilities());
        targets.is_quiet.push(sample.is_quiet);
        targets.plies_left.push(self.plies.map(|plies| plies - sample.ply));
        moves
    }

    /// Adds a sample and up to `steps` positions after it, all under one symmetry.
    pub fn add_unrolled(
        &self,
        mut index: usize,
        steps: usize,
        choose_symmetry: &mut dyn FnMut(usize) -> usize,
        inputs: &mut Inputs,
        targets: &mut Targets,
    ) {
        let mut chosen = None;
        let same_symmetry =
            &mut |count: usize| chosen.get_or_insert_with(|| choose_symmetry(count)).to_owned() % count;
        let mut moves = self.add_sample(index, true, same_symmetry, inputs, targets);
        for _ in 0..steps {
            let sample = &self.samples[index];
            let next_ply = sample.ply + 1;
            let ends_game = self.plies == Some(next_ply);
            // After a fast search, or where the game was cut short, there is nothing to learn.
            if !ends_game && (index == 0 || self.samples[index - 1].ply != next_ply) {
                return;
            }
            let played = moves.iter().position(|&legal| legal == sample.played).expect("the move was legal");
            targets.steps.push(UnrolledStep { from: targets.wdl.len() - 1, played, ends_game });
            if ends_game {
                let moves = self.positions.encode(next_ply as usize, false, same_symmetry, inputs);
                spread_policy(&[], &moves, &mut targets.policy);
                targets.wdl.push(self.result.probabilities());
                targets.is_quiet.push(false);
                targets.plies_left.push(Some(0));
                return;
            }
            index -= 1;
            moves = self.add_sample(index, true, same_symmetry, inputs, targets);
        }
    }
}
