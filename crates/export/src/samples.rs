//! A run's games as arrays: a row for each position that was searched, with its targets.

use std::path::Path;

use vibria_model::{Encoding, InputKind, Inputs};
use vibria_players::GameHandle;
use vibria_rules::Wdl;
use vibria_storage::run::{RunFolder, Shard, StoredGame, spread_policy};
use vibria_storage::{Faults, FileError};

use crate::arrays::{PADDING, most_moves, padded};
use crate::{Array, Arrays, Numbers, arrays_of_inputs};

/// The arrays are made, and read, whole in memory.
const MAX_BYTES: usize = 4 << 30;
/// The newest few games tell how large a row is.
const MEASURED_GAMES: usize = 16;

/// What could be read of a run.
pub struct Samples {
    /// The inputs, and then the targets.
    pub arrays: Arrays,
    /// The games that they are from.
    pub games: usize,
    /// Their rows.
    pub positions: usize,
    /// The files and games that were left out.
    pub faults: Faults,
}

/// The positions of a run's games, or of its `last` few, oldest first.
pub fn samples_of_run(
    game: GameHandle,
    run: &Path,
    encoding: Encoding,
    last: Option<usize>,
) -> Result<Samples, FileError> {
    let mut faults = Faults::default();
    let mut newest_first = Vec::new();
    let mut max_positions = None;
    let mut positions = 0;
    let wanted = last.unwrap_or(usize::MAX);
    for path in RunFolder::new(run).shards_of(game.rules())?.iter().rev() {
        if newest_first.len() == wanted {
            break;
        }
        let Some(shard) = faults.sift(Shard::read(path, game.name())) else { continue };
        let limit = *max_positions.get_or_insert_with(|| positions_that_fit(game, encoding, &shard.games));
        for stored in shard.games.into_iter().rev().take(wanted - newest_first.len()) {
            positions += stored.turns.len();
            if positions > limit {
                let fit = newest_first.len();
                let cause =
                    format!("as arrays its games pass the limit of 4 GiB; ask for the last {fit}, or fewer");
                return Err(FileError::new(run, cause));
            }
            newest_first.push(stored);
        }
    }

    let mut rows = Rows::new(encoding);
    let mut games = 0;
    for stored in newest_first.into_iter().rev() {
        let added = rows.add(game, &stored).map_err(|cause| FileError::new(run, cause));
        games += usize::from(faults.sift(added).is_some());
    }
    if games == 0 {
        faults.first()?;
    }
    Ok(Samples { games, positions: rows.plies.len(), arrays: rows.arrays(), faults })
}

fn positions_that_fit(game: GameHandle, encoding: Encoding, games: &[StoredGame]) -> usize {
    const NUMBER_BYTES: usize = 4;
    const TARGETS: usize = 6;
    let mut rows = Rows::new(encoding);
    for stored in games.iter().take(MEASURED_GAMES) {
        // A bad game is reported when it is added in earnest.
        let _ = rows.add(game, stored);
    }
    let moves = most_moves(rows.inputs.move_counts());
    let (own_bytes, inputs_per_move) = match encoding.kind() {
        InputKind::Planes => (8 * encoding.grid().position_bytes(), 3),
        InputKind::Features => {
            let features = rows.inputs.features().positions().map(|(own, _)| own.len()).max();
            (NUMBER_BYTES * features.unwrap_or(0), encoding.input_shape().features_per_move)
        }
    };
    // A move also has its code and its probability.
    MAX_BYTES / (own_bytes + NUMBER_BYTES * (TARGETS + moves * (inputs_per_move + 2)))
}

struct Rows {
    inputs: Inputs,
    /// These two have an entry for each legal move.
    move_codes: Vec<i32>,
    policies: Vec<f32>,
    played: Vec<i32>,
    values: Vec<f32>,
    search_values: Vec<f32>,
    game_ids: Vec<u64>,
    plies: Vec<i32>,
}

impl Rows {
    fn new(encoding: Encoding) -> Self {
        Self {
            inputs: Inputs::new(encoding),
            move_codes: Vec::new(),
            policies: Vec::new(),
            played: Vec::new(),
            values: Vec::new(),
            search_values: Vec::new(),
            game_ids: Vec::new(),
            plies: Vec::new(),
        }
    }

    fn add(&mut self, game: GameHandle, stored: &StoredGame) -> Result<(), String> {
        let history = stored.history(game.rules())?;
        let positions = game.positions(&history);
        let first_mover = history.beginning().side_to_move();
        let estimate = Wdl::from(stored.result).value.for_white(history.side_to_move());
        let result = stored.outcome(first_mover).unwrap_or(estimate);
        for (index, turn) in stored.turns.iter().enumerate() {
            let ply = stored.opening.len() + index;
            let mover = if ply.is_multiple_of(2) { first_mover } else { !first_mover };
            let moves = positions.encode(ply, true, &mut |_| 0, &mut self.inputs);
            spread_policy(&turn.policy, &moves, &mut self.policies);
            self.move_codes.extend(moves.iter().map(|legal| legal.0 as i32));
            self.played.push(moves.iter().take_while(|legal| legal.0 != turn.move_code).count() as i32);
            self.values.push(result.for_side(mover).0);
            self.search_values.push(Wdl::from(turn.estimate).value.0);
            self.game_ids.push(stored.id);
            self.plies.push(ply as i32);
        }
        Ok(())
    }

    fn arrays(self) -> Arrays {
        let counts = self.inputs.move_counts();
        let column = |numbers| Array::new(&[counts.len()], numbers);
        let width = most_moves(counts);
        let table = |numbers| Array::new(&[counts.len(), width], numbers);
        let codes = padded(self.move_codes.into_iter(), counts.iter().copied(), width, PADDING);
        let policies = padded(self.policies.into_iter(), counts.iter().copied(), width, 0.0);
        let mut arrays = arrays_of_inputs(&self.inputs);
        arrays.extend([
            ("move_codes", table(Numbers::I32(codes))),
            ("policies", table(Numbers::F32(policies))),
            ("played", column(Numbers::I32(self.played))),
            ("values", column(Numbers::F32(self.values))),
            ("search_values", column(Numbers::F32(self.search_values))),
            ("games", column(Numbers::U64(self.game_ids))),
            ("plies", column(Numbers::I32(self.plies))),
        ]);
        arrays
    }
}
