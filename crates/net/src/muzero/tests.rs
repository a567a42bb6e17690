use vibria_model::muzero::MuZero;
use vibria_model::{InputKind, Net, NetSize, NetSpec, Steps, Weights};
use vibria_rules::{Cescacs, Connect4};

use crate::testing::{assert_close, batch, evaluate, learner, random_game, stored_and_read, untrained};
use crate::{Batch, Device, Precision, UnrolledStep, to_device};

const PLIES: usize = 6;

fn spec() -> NetSpec {
    NetSpec::new(&MuZero, NetSize { blocks: 1, channels: 16, ..NetSize::default() })
}

/// Two samples of three positions. The moves need not be the ones that were played.
fn unrolled_batch() -> Batch {
    let mut batch = batch(InputKind::Planes, &random_game::<Connect4>()[..PLIES]);
    for (from, played) in [(0, 2), (1, 5), (3, 1), (4, 0)] {
        batch.targets.steps.push(UnrolledStep { from, played, ends_game: from == 4 });
    }
    batch
}

fn trained(steps: u64) -> Weights {
    let mut learner = learner(&untrained::<Connect4>(spec()), Precision::F32);
    for step in 1..=steps {
        learner.train(&unrolled_batch(), step, 1.0).unwrap();
    }
    learner.weights().unwrap()
}

#[test]
fn a_stored_net_plays_as_it_learned() {
    let batch = batch(InputKind::Planes, &random_game::<Cescacs>()[..PLIES]);
    let mut learner = learner(&untrained::<Cescacs>(spec()), Precision::F32);
    learner.train(&batch, 1, 1.0).unwrap();
    let expected = learner.outputs(&batch).unwrap();
    let weights = stored_and_read::<Cescacs>(learner.weights().unwrap());
    let found = evaluate(&weights, Precision::F32, &batch).unwrap();
    assert_close(&found.wdl, &expected.wdl);
    assert_close(&found.policy, &expected.policy);
}

#[test]
fn steps_in_play_are_those_of_learning_and_it_learns_the_moves_and_the_end() {
    let batch = unrolled_batch();
    let positions = batch.inputs.planes();
    let first_move = |row: usize| positions.move_counts()[..row].iter().sum::<usize>();
    for training_steps in [3, 300] {
        let weights = trained(training_steps);
        let expected = learner(&weights, Precision::F32).outputs(&batch).unwrap();
        let Ok(Net::Batched(net)) = to_device(&weights, Device::CPU, Precision::F32) else { panic!() };
        let real = net.submit(positions).unwrap()().unwrap();
        let mut state = Vec::new();
        for step in &batch.targets.steps {
            if step.from % 3 == 0 {
                state = real.state(step.from).to_vec();
            }
            let mut steps = Steps::default();
            steps.push(&state, positions.moves()[first_move(step.from) + step.played]);
            let imagined = net.dynamics().unwrap().imagine(&steps).unwrap().remove(0);
            assert_close(&imagined.wdl.probabilities(), &expected.wdl[3 * (step.from + 1)..][..3]);
            if training_steps == 300 {
                assert_eq!(imagined.moves.is_empty(), step.ends_game);
                assert!(
                    step.ends_game || imagined.moves.contains(&positions.moves()[first_move(step.from + 1)])
                );
            }
            state = imagined.state;
        }
    }
}
