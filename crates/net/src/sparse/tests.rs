use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_model::{Encode, InputKind, NetSize, NetSpec};
use vibria_rules::{Cescacs, Connect4, Game, TicTacToe};

use super::*;
use crate::convert::values_of;
use crate::testing::{self, assert_close, random_game};
use crate::{Device, Learner, OptimiserSettings, Precision};

/// A position's features and its moves'.
fn encode<G: Encode>(position: &G) -> (Vec<u16>, Vec<u16>) {
    let mut encoded = (Vec::new(), Vec::new());
    position.encode(&position.legal_moves(), &mut encoded.0, &mut encoded.1);
    encoded
}

fn batch<G: Encode>(positions: &[G]) -> Batch {
    testing::batch(InputKind::Features, positions)
}

fn untrained<G: Encode>([position_width, move_width]: [usize; 2]) -> Weights {
    let size = NetSize { position_width, move_width, ..NetSize::default() };
    testing::untrained::<G>(NetSpec::new(&vibria_model::sparse::Sparse, size))
}

/// Weights that `weight` gives for each tensor's name and row.
fn weights<G: Encode>(widths: [usize; 2], mut weight: impl FnMut(&str, usize) -> f32) -> Weights {
    testing::changed(&untrained::<G>(widths), |name, row, _, _| weight(name, row))
}

/// Larger than a new net's, so that outputs are far from uniform.
fn lively_weights<G: Encode>(widths: [usize; 2]) -> Weights {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    weights::<G>(widths, |_, _| random.random_range(-0.25..0.25))
}

fn learner(weights: &Weights) -> Learner {
    testing::learner(weights, Precision::F32)
}

fn check_inline_outputs<G: Encode>(widths: [usize; 2]) {
    let weights = lively_weights::<G>(widths);
    let positions = random_game::<G>();
    let expected = learner(&weights).outputs(&batch(&positions)).unwrap();

    let stored = testing::stored_and_read::<G>(weights);
    let found = testing::evaluate(&stored, Precision::F32, &batch(&positions)).unwrap();
    assert_close(&found.wdl, &expected.wdl);
    assert_close(&found.policy, &expected.policy);
}

#[test]
fn inline_inference_of_a_stored_net_matches_libtorch() {
    for widths in [[16, 16], [64, 16], [144, 48]] {
        check_inline_outputs::<Cescacs>(widths);
        check_inline_outputs::<Connect4>(widths);
        check_inline_outputs::<TicTacToe>(widths);
    }
}

#[test]
fn a_position_evaluates_alike_in_any_batch_and_evaluating_changes_nothing() {
    let weights = lively_weights::<Cescacs>([64, 16]);
    let positions = random_game::<Cescacs>();
    let mut learner = learner(&weights);
    let [alone, together] =
        [&positions[..1], &positions].map(|positions| learner.outputs(&batch(positions)).unwrap());
    assert_close(&alone.wdl, &together.wdl[..3]);
    assert_close(&alone.policy, &together.policy[..alone.policy.len()]);
    assert_eq!(learner.weights(), Ok(weights));
}

#[test]
fn the_gradients_are_those_of_plain_autograd() {
    const POLICY_SHARE: f64 = 0.25;
    let weights = lively_weights::<Connect4>([32, 16]);
    let positions = random_game::<Connect4>();
    let net = Sparse::new(&weights, &Tensors::new(), tch::Device::Cpu).unwrap();
    let batch = batch::<Connect4>(&positions);
    let pass = net.forward(&batch);
    let value_loss = -pass.prediction.log_wdl.select(1, 0).sum(Kind::Float);
    let policy_loss = -pass.prediction.log_policy.dot(&Tensor::from_slice(&batch.targets.policy));
    let found = net.gradients(&pass, [&value_loss, &policy_loss], POLICY_SHARE);

    let [position_embedding, value_head, value_bias, context, move_embedding, policy_head] = &net.parameters;
    let rows = |table: &Tensor, features: &[u16]| {
        let indices: Vec<i64> = features.iter().map(|&feature| feature.into()).collect();
        table.index_select(0, &Tensor::from_slice(&indices)).sum_dim_intlist(0, false, Kind::Float)
    };
    let activate = |sums: Tensor| Tensor::cat(&[sums.narrow(0, 0, 1), sums.slice(0, 1, None, 1).relu()], 0);
    let losses = positions.iter().map(encode).map(|(position, moves)| {
        let hidden = activate(rows(position_embedding, &position));
        let shared = (&hidden * POLICY_SHARE + hidden.detach() * (1.0 - POLICY_SHARE)).matmul(context);
        let logit = |features| activate(rows(move_embedding, features) + &shared).dot(policy_head);
        let logits =
            Tensor::stack(&moves.chunks(Connect4::INPUT.features_per_move).map(logit).collect::<Vec<_>>(), 0);
        let first_log_chance = |logits: Tensor| logits.log_softmax(0, Kind::Float).get(0);
        -first_log_chance(value_head.mv(&hidden) + value_bias) - first_log_chance(logits)
    });
    let expected = Tensor::run_backward(&[losses.sum::<Tensor>()], &net.parameters, false, false);
    for (found, expected) in found.iter().zip(expected) {
        assert_close(&values_of(found), &values_of(&expected));
    }
}

#[test]
fn training_fits_a_batch_on_the_one_thread_it_was_given() {
    let mut learner = learner(&untrained::<Cescacs>([64, 16]));
    let batch = batch::<Cescacs>(&random_game::<Cescacs>());
    let before = learner.losses(&batch).unwrap();
    for step in 1..=40 {
        assert!(learner.train(&batch, step, 1.0).is_ok());
    }
    let after = learner.losses(&batch).unwrap();
    assert!(
        after.value < before.value / 10.0 && after.policy < before.policy / 10.0,
        "{before:?} to {after:?}"
    );
    assert_eq!(tch::get_num_threads(), 1);

    let weights = learner.weights().unwrap();
    for twins in weights.tensors()["position_embedding"].values().chunks(128) {
        assert_eq!((&twins[..32], &twins[32..64]), (&twins[96..], &twins[64..96]));
    }
}

#[test]
fn a_huge_logit_on_an_illegal_move_changes_nothing() {
    let of_centre = encode(&TicTacToe::start()).1[4 * TicTacToe::INPUT.features_per_move];
    let weights = weights::<TicTacToe>([16, 16], |name, row| match name {
        "move_embedding" if row == usize::from(of_centre) => 1000.0,
        "policy_head" => 1.0,
        _ => 0.0,
    });
    let mut learner = learner(&weights);
    let centre_taken = TicTacToe::start().after(4);
    let batch = batch::<TicTacToe>(&[TicTacToe::start(), centre_taken]);
    let policy = learner.outputs(&batch).unwrap().policy;
    assert_close(&policy[4..5], &[1.0]);
    assert_close(&policy[9..], &[0.125; 8]);
    assert!(learner.train(&batch, 1, 1.0).is_ok() && learner.weights().is_ok());
}

#[test]
fn divergence_and_a_foreign_optimiser_are_errors() {
    let weights = lively_weights::<TicTacToe>([16, 16]);
    let mut diverging = learner(&weights);
    let batch = batch::<TicTacToe>(&random_game::<TicTacToe>());
    for step in 1..20 {
        diverging.train(&batch, step, 1e12).unwrap();
    }
    assert!(matches!(diverging.take_losses(), Err(NetError::Diverged(_))));
    assert!(matches!(diverging.weights(), Err(NetError::Diverged(_))));

    let foreign = learner(&lively_weights::<TicTacToe>([32, 16])).optimiser().unwrap();
    let error =
        Learner::new(&weights, &foreign, OptimiserSettings::default(), Device::CPU, Precision::F32).err();
    assert_eq!(error, Some(NetError::MismatchedOptimiser("position_embedding.mean".into())));
}
