use vibria_model::{InputKind, Inputs};

use crate::bags::FeatureBags;

/// What a net should make of some positions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// For each position, the chances of a win, a draw and a loss.
    pub wdl: Vec<[f32; 3]>,
    /// A probability for each legal move, one position after another.
    pub policy: Vec<f32>,
    /// For each position, how much longer the game went on, unless it was cut short.
    pub plies_left: Vec<Option<u32>>,
}

/// Positions to learn from, with their targets. Making one does not touch libtorch, so any thread can.
pub struct Batch {
    pub(crate) inputs: Inputs,
    pub(crate) targets: Targets,
    /// Empty unless the inputs are features.
    pub(crate) bags: FeatureBags,
    /// Each move's place in a table with one row for each position and `max_moves` columns.
    pub(crate) move_places: Vec<i64>,
    pub(crate) max_moves: usize,
}

impl Batch {
    /// # Panics
    /// If a position has no move, or the targets do not fit the inputs.
    pub fn new(inputs: Inputs, targets: Targets) -> Self {
        let move_counts = inputs.move_counts();
        assert!(!move_counts.contains(&0));
        assert_eq!(move_counts.len(), targets.wdl.len());
        assert_eq!(move_counts.iter().sum::<usize>(), targets.policy.len());

        let max_moves = move_counts.iter().copied().max().unwrap_or(0);
        let mut move_places = Vec::with_capacity(targets.policy.len());
        for (position, &count) in move_counts.iter().enumerate() {
            let first = (position * max_moves) as i64;
            move_places.extend(first..first + count as i64);
        }
        let bags = match inputs.encoding().kind() {
            InputKind::Features => FeatureBags::new(&inputs),
            InputKind::Planes => FeatureBags::default(),
        };
        Self { inputs, targets, bags, move_places, max_moves }
    }

    /// The positions.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    pub(crate) fn len(&self) -> usize {
        self.targets.wdl.len()
    }
}
