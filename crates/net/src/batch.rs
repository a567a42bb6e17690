use vibria_model::Inputs;

/// What a net should make of some positions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// For each position, the chances of a win, a draw and a loss.
    pub wdl: Vec<[f32; 3]>,
    /// For each position, whether the move played there was a quiet one, out of check.
    pub is_quiet: Vec<bool>,
    /// A probability for each legal move, one position after another. A position may have no moves, or
    /// only zeros, and then teaches only its value.
    pub policy: Vec<f32>,
    /// For each position, how much longer the game went on, unless it was cut short.
    pub plies_left: Vec<Option<u32>>,
    /// For a net with dynamics, the moves that lead from one position to the next, in order.
    pub steps: Vec<UnrolledStep>,
}

/// A move that was played between two neighbours in a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnrolledStep {
    /// The place of the earlier position.
    pub from: usize,
    /// The move's place among that position's.
    pub played: usize,
    /// Whether the game is over in the later one.
    pub ends_game: bool,
}

/// Positions to learn from, with their targets. Making one does not touch libtorch, so any thread can.
pub struct Batch {
    pub(crate) inputs: Inputs,
    pub(crate) targets: Targets,
    /// The positions that have a policy to learn.
    pub(crate) policy_count: usize,
    /// Each move's place in a table with one row for each position and `max_moves` columns.
    pub(crate) move_places: Vec<i64>,
    pub(crate) max_moves: usize,
}

impl Batch {
    /// # Panics
    /// If the targets do not fit the inputs.
    pub fn new(inputs: Inputs, targets: Targets) -> Self {
        let move_counts = inputs.move_counts();
        assert_eq!(move_counts.len(), targets.wdl.len());
        assert_eq!(move_counts.len(), targets.is_quiet.len());
        assert_eq!(move_counts.iter().sum::<usize>(), targets.policy.len());

        let max_moves = move_counts.iter().copied().fold(1, usize::max);
        let mut move_places = Vec::with_capacity(targets.policy.len());
        let mut policy_count = 0;
        for (position, &count) in move_counts.iter().enumerate() {
            let policy = &targets.policy[move_places.len()..][..count];
            policy_count += usize::from(policy.iter().any(|&probability| probability > 0.0));
            let first = (position * max_moves) as i64;
            move_places.extend(first..first + count as i64);
        }
        Self { inputs, targets, policy_count, move_places, max_moves }
    }

    /// The positions.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub(crate) fn len(&self) -> usize {
        self.targets.wdl.len()
    }
}
