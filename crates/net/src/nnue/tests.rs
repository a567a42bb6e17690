use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_model::{Encode, InputKind, NetSize, NetSpec};
use vibria_rules::{Cescacs, Connect4, Game, TicTacToe};

use super::*;
use crate::convert::values_of;
use crate::testing::{self, assert_close, batch, largest_difference, learner, random_game};
use crate::{Learner, Precision};

const WIDTHS: [[usize; 2]; 4] = [[16, 16], [64, 16], [128, 32], [208, 48]];

fn untrained<G: Encode>([position_width, move_width]: [usize; 2]) -> Weights {
    let size = NetSize { position_width, move_width, ..NetSize::default() };
    testing::untrained::<G>(NetSpec::new(&vibria_model::nnue::Nnue, size))
}

/// Larger than a new net's, so that outputs are far from uniform and units are clipped at both ends.
fn lively<G: Encode>(widths: [usize; 2]) -> Weights {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    testing::changed(&untrained::<G>(widths), |_, _, _, _| random.random_range(-0.2..0.2))
}

fn check_inline_outputs<G: Encode>(widths: [usize; 2]) {
    let weights = lively::<G>(widths);
    let batch = batch(InputKind::Features, &random_game::<G>());
    let expected = learner(&weights, Precision::F32).outputs(&batch).unwrap();
    let found = testing::evaluate(&testing::stored_and_read::<G>(weights), Precision::F32, &batch).unwrap();
    assert!(largest_difference(&found.wdl, &expected.wdl) < 0.005);
    assert!(largest_difference(&found.policy, &expected.policy) < 0.002);
}

#[test]
fn inference_in_integers_matches_libtorch() {
    for widths in WIDTHS {
        check_inline_outputs::<Cescacs>(widths);
        check_inline_outputs::<Connect4>(widths);
        check_inline_outputs::<TicTacToe>(widths);
    }
}

fn check_gradients<G: Encode>(widths: [usize; 2]) {
    let settings =
        OptimiserSettings { policy_gradient_share: 0.25, revival_weight: 0.02, ..testing::settings() };
    let mut net = Nnue::new(&lively::<G>(widths), &Tensors::new(), Device::Cpu).unwrap();
    let batch = testing::batch_with_some_policies(&random_game::<G>());
    let step = Step { number: 1, rate: 0.0, speed: 1.0, decay_share: 1.0, settings: &settings };
    let losses = on_three_threads(|| cpu_step::find_gradients(&mut net, &batch, step));
    let (expected, gradients) = net.differentiate(&batch, &settings);
    assert!(largest_difference(&[losses.value as f32, losses.policy as f32], &values_of(&expected)) < 1e-4);
    for (tensor, expected) in gradients.iter().map(values_of).enumerate() {
        let sum = |index| net.gradient_shares.iter().map(|share| share[tensor][index]).sum();
        assert!(expected.iter().any(|gradient| gradient.abs() > 1e-3));
        assert_close(&(0..expected.len()).map(sum).collect::<Vec<f32>>(), &expected);
    }
}

fn on_three_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(work)
}

#[test]
fn steps_spread_over_threads_are_libtorch_s() {
    let settings = OptimiserSettings { epsilon: 1e-2, weight_decay: 0.5, ..testing::settings() };
    let new_net = || Nnue::new(&lively::<Cescacs>([64, 16]), &Tensors::new(), Device::Cpu).unwrap();
    let mut by_hand = new_net();
    let mut in_libtorch = new_net();
    let batch = testing::batch_with_some_policies(&random_game::<Cescacs>());
    for number in 20..23 {
        let step = Step { number, rate: 0.01, speed: 1.0, decay_share: 1.0, settings: &settings };
        on_three_threads(|| cpu_step::take(&mut by_hand, &batch, step));
        let _ = in_libtorch.step_in_libtorch(&batch, step);
    }
    for (found, expected) in by_hand.average.iter().zip(&in_libtorch.average) {
        assert_close(&values_of(found), &values_of(expected));
    }
}

#[test]
fn the_hand_written_gradient_is_autograd_s() {
    for widths in WIDTHS {
        check_gradients::<Cescacs>(widths);
        check_gradients::<Connect4>(widths);
    }
}

#[test]
fn the_net_that_plays_is_an_average_and_a_saved_learner_takes_the_same_next_step() {
    let batch = batch(InputKind::Features, &random_game::<Connect4>());
    let mut first = learner(&untrained::<Connect4>([32, 16]), Precision::F32);
    let before = first.losses(&batch).unwrap();
    for step in 1..=300 {
        first.train(&batch, step, 1.0).unwrap();
    }
    let after = first.losses(&batch).unwrap();
    assert!(after.value < before.value / 10.0 && after.policy < before.policy / 10.0, "{after:?}");

    let weights = first.weights().unwrap();
    let optimiser = first.optimiser().unwrap();
    assert_ne!(weights.tensors()["value_head"], optimiser["value_head.current"]);
    let mut second =
        Learner::new(&weights, &optimiser, testing::settings(), crate::Device::CPU, Precision::F32).unwrap();
    assert_eq!(first.train(&batch, 301, 1.0), second.train(&batch, 301, 1.0));
    assert!(first.weights() == second.weights() && first.weights() != Ok(weights));
}

#[test]
fn the_quiet_value_learns_only_from_positions_whose_move_was_quiet() {
    // The same position twice: won when its move was quiet, and lost when not.
    let mut batch = batch(InputKind::Features, &[Connect4::start(), Connect4::start()]);
    batch.targets.is_quiet[1] = false;
    batch.targets.wdl[1] = [0.0, 0.0, 1.0];
    let mut learner = learner(&untrained::<Connect4>([32, 16]), Precision::F32);
    for step in 1..=300 {
        learner.train(&batch, step, 1.0).unwrap();
    }
    let mut evaluator = learner.weights().unwrap().inline_net().unwrap().evaluator();
    evaluator.read_position(batch.inputs().features().positions().next().unwrap().0);
    let values = [evaluator.wdl().value.0, evaluator.quiet_wdl().value.0];
    assert!(values[0].abs() < 0.1 && values[1] > 0.9, "{values:?}");
}

#[test]
fn units_that_never_vary_are_not_counted_as_live() {
    let batch = batch(InputKind::Features, &random_game::<Cescacs>());
    let weights = testing::changed(&untrained::<Cescacs>([64, 16]), |name, row, _, value| match name {
        // The linear lanes start at zero.
        "position_embedding" if value == 0.0 => 0.01 * (row % 3) as f32,
        "position_bias" => 1.0,
        "context" => 0.0,
        _ => value,
    });
    let stuck = testing::changed(&weights, |name, row, _, value| match (name, row) {
        ("position_bias", 1..=16) => -10.0,
        _ => value,
    });
    let live = |weights| learner(weights, Precision::F32).losses(&batch).unwrap().live_units;
    assert_eq!([live(&weights), live(&stuck)], [Some(1.0), Some(0.75)]);
}
