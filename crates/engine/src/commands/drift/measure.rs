//! Follows a game's moves in a net's model from each of its positions, and compares what is foreseen with what came.

use vibria_mcts::softmax;
use vibria_model::{BatchedNet, EvaluationError, Imagined, Inputs, MoveAddress, Steps};
use vibria_players::GameHandle;
use vibria_rules::{AnyHistory, Value};

/// The findings at one depth.
#[derive(Clone, Default)]
pub(super) struct Depth {
    pub value_error: Mean,
    same_move: Mean,
    illegal_share: Mean,
    ends_seen: Mean,
    false_ends: Mean,
}

#[derive(Clone, Default)]
pub(super) struct Mean {
    pub count: u32,
    sum: f64,
}

impl Mean {
    fn add(&mut self, sample: f64) {
        self.count += 1;
        self.sum += sample;
    }

    fn value(&self) -> Option<f64> {
        if self.count > 0 { Some(self.sum / f64::from(self.count)) } else { None }
    }
}

/// What the net makes of a real position. Once the game is over, the value is the rules' and there is no move.
struct Real<'a> {
    value: Value,
    legal: &'a [MoveAddress],
    favourite: Option<MoveAddress>,
}

impl Depth {
    /// In the order of the fields.
    pub fn means(&self) -> [Option<f64>; 5] {
        [&self.value_error, &self.same_move, &self.illegal_share, &self.ends_seen, &self.false_ends]
            .map(Mean::value)
    }

    fn add(&mut self, imagined: &Imagined, real: &Real<'_>) {
        self.value_error.add((imagined.wdl.value.0 - real.value.0).abs().into());
        let seems_over = imagined.moves.is_empty();
        if real.favourite.is_none() {
            self.ends_seen.add(seems_over.into());
            return;
        }
        self.false_ends.add(seems_over.into());
        self.same_move.add((favourite(&imagined.moves, &imagined.logits) == real.favourite).into());
        if !seems_over {
            let mut policy = imagined.logits.clone();
            softmax(&mut policy, 1.0);
            let illegal =
                imagined.moves.iter().zip(policy).filter(|(address, _)| !real.legal.contains(address));
            self.illegal_share.add(illegal.fold(0.0, |sum, (_, probability)| sum + f64::from(probability)));
        }
    }
}

fn favourite(moves: &[MoveAddress], logits: &[f32]) -> Option<MoveAddress> {
    moves.iter().zip(logits).max_by(|a, b| a.1.total_cmp(b.1)).map(|(&address, _)| address)
}

pub(super) fn add_game(
    game: GameHandle,
    net: &dyn BatchedNet,
    history: &AnyHistory,
    depths: &mut [Depth],
) -> Result<(), EvaluationError> {
    let dynamics = net.dynamics().expect("the net has dynamics");
    let positions = game.positions(history);
    let moves = history.moves();
    let mut inputs = Inputs::new(net.encoding());
    let mut played = Vec::new();
    for ply in 0..=moves.len() {
        let codes = positions.encode(ply, true, &mut |_| 0, &mut inputs);
        let (_, addresses) = inputs.planes().last();
        played
            .extend(codes.iter().position(|code| Some(code) == moves.get(ply)).map(|place| addresses[place]));
    }

    let evaluations = net.submit(inputs.planes())?()?;
    let mut reals = Vec::new();
    let mut first = 0;
    for (wdl, &count) in evaluations.wdls().zip(inputs.move_counts()) {
        let legal = &inputs.planes().moves()[first..first + count];
        reals.push(Real {
            value: wdl.value,
            legal,
            favourite: favourite(legal, &evaluations.logits()[first..]),
        });
        first += count;
    }
    if let Some(ending) = history.ending() {
        reals[moves.len()] = Real { value: ending.value, legal: &[], favourite: None };
    }

    // Each state begins at the ply of its place, and moves on by one in each round.
    let mut states: Vec<_> = (0..moves.len()).map(|ply| evaluations.state(ply).to_vec()).collect();
    for (steps_taken, depth) in depths.iter_mut().enumerate().take(moves.len()) {
        let mut steps = Steps::default();
        for (state, &address) in states.iter().zip(&played[steps_taken..]) {
            steps.push(state, address);
        }
        states.clear();
        for (imagined, real) in dynamics.imagine(&steps)?.into_iter().zip(&reals[steps_taken + 1..]) {
            depth.add(&imagined, real);
            states.push(imagined.state);
        }
    }
    Ok(())
}
