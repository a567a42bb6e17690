use std::collections::VecDeque;
use std::sync::mpsc;

use vibria_model::{Encode, EvaluationError, InputKind, NetSize, NetSpec};
use vibria_rules::{Cescacs, Connect4, TicTacToe};

use super::*;
use crate::testing::{
    self, assert_close, batch, changed, largest_difference, learner, random_game, stored_and_read,
};
use crate::{Device, Learner, Outputs, Precision};

fn untrained<G: Encode>() -> Weights {
    let size = NetSize { blocks: 2, channels: 16, position_width: 32, move_width: 16 };
    testing::untrained::<G>(NetSpec::new(&vibria_model::resnet::Resnet, size))
}

/// After some steps, so that no batch norm is the identity and outputs are far from uniform.
fn trained<G: Encode>(steps: u64, precision: Precision) -> Learner {
    let mut learner = learner(&untrained::<G>(), precision);
    let batch = batch(InputKind::Planes, &random_game::<G>());
    for step in 1..=steps {
        assert!(learner.train(&batch, step, 2.0).is_ok());
    }
    learner
}

fn evaluate<G: Encode>(
    weights: &Weights,
    precision: Precision,
    positions: &[G],
) -> Result<Outputs, EvaluationError> {
    testing::evaluate(weights, precision, &batch(InputKind::Planes, positions))
}

fn check_folding<G: Encode>() {
    let mut learner = trained::<G>(10, Precision::F32);
    let positions = random_game::<G>();
    let weights = learner.weights().unwrap();
    let expected = learner.outputs(&batch(InputKind::Planes, &positions)).unwrap();
    assert_eq!(learner.weights().as_ref(), Ok(&weights), "evaluating changed a statistic");

    let weights = stored_and_read::<G>(weights);
    // Some of these sizes are padded.
    for count in [1, 3, 11, 37, 60].map(|count| positions.len().min(count)) {
        for (precision, tolerance) in
            [(Precision::F32, 2e-5), (Precision::Bf16, 0.05), (Precision::F16, 0.01)]
        {
            let found = evaluate(&weights, precision, &positions[..count]).unwrap();
            assert!(largest_difference(&found.wdl, &expected.wdl[..3 * count]) < tolerance);
            assert!(largest_difference(&found.policy, &expected.policy[..found.policy.len()]) < tolerance);
        }
    }
}

#[test]
fn a_position_evaluates_alike_alone_in_any_batch_folded_and_after_being_stored() {
    check_folding::<Cescacs>();
    check_folding::<Connect4>();
    check_folding::<TicTacToe>();
}

#[test]
fn batches_that_share_a_pass_each_get_their_own_logits() {
    let weights = trained::<Cescacs>(5, Precision::F32).weights().unwrap();
    let net = ResnetEvaluator::new(&weights, Device::CPU, Precision::F32).unwrap().net();
    let positions = random_game::<Cescacs>();
    let parts = [&positions[..3], &positions[3..4], &positions[4..11]];
    let logits_together = |parts: &[&[Cescacs]]| {
        let mut waiting = VecDeque::new();
        let mut answers = Vec::new();
        for part in parts {
            let (answer, logits) = mpsc::sync_channel(1);
            let batch = PackedBatch::new(batch(InputKind::Planes, part).inputs.planes(), net.board.grid);
            waiting.push_back(evaluator::Request { batch, answer });
            answers.push(logits);
        }
        evaluator::evaluate(&net, Device::CPU, evaluator::take_a_pass(&mut waiting));
        answers.iter().map(|logits| logits.try_recv().unwrap().unwrap()).collect::<Vec<_>>()
    };
    for (part, shared) in parts.iter().zip(logits_together(&parts)) {
        assert!(largest_difference(&shared, &logits_together(&[part])[0]) < 1e-4);
    }
}

#[test]
fn every_head_fits_a_batch_in_either_precision() {
    let batch = batch(InputKind::Planes, &random_game::<Connect4>());
    for precision in [Precision::F32, Precision::Bf16] {
        let [before, after] =
            [0, 100].map(|steps| trained::<Connect4>(steps, precision).losses(&batch).unwrap());
        assert!(after.value < before.value / 10.0 && after.policy < before.policy / 10.0, "{after:?}");
        assert!(after.moves_left.unwrap() < before.moves_left.unwrap() / 10.0, "{after:?}");
    }
}

#[test]
fn a_saved_learner_takes_the_same_next_step() {
    let mut first = trained::<Connect4>(3, Precision::F32);
    let batch = batch(InputKind::Planes, &random_game::<Connect4>());
    let weights = first.weights().unwrap();
    let optimiser = first.optimiser().unwrap();
    let mut second =
        Learner::new(&weights, &optimiser, testing::settings(), Device::CPU, Precision::F32).unwrap();
    assert_eq!(first.train(&batch, 4, 1.0), second.train(&batch, 4, 1.0));
    assert!(first.weights() == second.weights() && first.weights() != Ok(weights));
}

#[test]
fn cells_off_the_hexagon_reach_no_output() {
    let weights = trained::<Cescacs>(3, Precision::F32).weights().unwrap();
    let positions = random_game::<Cescacs>();
    let grid = weights.encoding().grid();
    let outputs = |on_board: bool| {
        let is_chosen =
            |name: &str, place: usize| name == "place" && grid.is_on_board(place / 16) == on_board;
        let weights =
            changed(&weights, |name, _, place, value| if is_chosen(name, place) { 50.0 } else { value });
        evaluate(&weights, Precision::F32, &positions).unwrap()
    };
    let plain = evaluate(&weights, Precision::F32, &positions).unwrap();
    assert_close(&outputs(false).wdl, &plain.wdl);
    assert_close(&outputs(false).policy, &plain.policy);
    assert!(largest_difference(&outputs(true).wdl, &plain.wdl) > 0.01);
}

#[test]
fn outputs_that_overflow_are_an_error() {
    let huge =
        changed(
            &untrained::<Connect4>(),
            |name, _, _, _| if vibria_model::resnet::is_statistic(name) { 0.0 } else { 1e4 },
        );
    assert_eq!(evaluate(&huge, Precision::F32, &random_game::<Connect4>()), Err(EvaluationError::NotFinite));
}
