use serde::Serialize;
use vibria_rules::chessmen::Placement;
use vibria_rules::{Side, Value};

use super::FIFTY_MOVES;
use super::entry::Entry;
use super::table::Table;

/// What a table holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Statistics {
    /// Its name, with the sides as they were asked for.
    pub table: String,
    /// Its positions with White to move.
    pub white_to_move: SideStatistics,
    /// Those with Black to move.
    pub black_to_move: SideStatistics,
}

/// Every legal placement counts once, mirror images too. Shares run from 0 to 1, and are for the side to move.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SideStatistics {
    /// How many there are.
    pub positions: u64,
    /// It can force mate.
    pub win_share: f64,
    /// Neither side can.
    pub draw_share: f64,
    /// Its opponent can.
    pub loss_share: f64,
    /// The part of `draw_share` in which it can force a stalemate that scores.
    pub stalemate_win_share: f64,
    /// The part in which its opponent can.
    pub stalemate_loss_share: f64,
    /// The wins and losses whose mate takes more than fifty moves.
    pub over_fifty_moves_share: f64,
    /// The longest mate that it can force, in its own moves; 0 if there is none.
    pub longest_win: u32,
    /// The longest that its opponent can.
    pub longest_loss: u32,
    /// The longer of those two.
    pub longest_mate: u32,
    /// A position with that mate.
    pub longest_mate_position: Option<String>,
}

/// The statistics for one side to move, and the position with the longest mate.
pub(super) fn count(table: &Table, mover: Side) -> (SideStatistics, Option<Placement>) {
    let layout = &table.layout;
    let mut by_code = vec![(0, (0, 0)); 1 << 16];
    for (pair, kings) in layout.pairs.iter().enumerate() {
        let start = layout.block_start(mover, pair);
        for place in 0..layout.block_length {
            let (count, example) = &mut by_code[usize::from(table.entry(start + place).code())];
            *count += kings.images;
            *example = (pair, place);
        }
    }
    let found = (0..=u16::MAX).map(Entry::of_code).zip(by_code).filter(|found| found.1.0 > 0);
    let found: Vec<_> =
        found.filter_map(|(entry, tally)| Some((entry.outcome(Value(-0.5))?, tally))).collect();
    let total: u64 = found.iter().map(|found| found.1.0).sum();
    let share = |holds: &dyn Fn(f32, u32) -> bool| {
        let chosen = found.iter().filter(|found| holds(found.0.value.0, found.0.plies));
        chosen.map(|found| found.1.0).sum::<u64>() as f64 / total.max(1) as f64
    };
    let longest = |holds: fn(f32) -> bool| {
        found.iter().filter(|found| holds(found.0.value.0)).max_by_key(|found| found.0.plies)
    };
    let moves = |holds| longest(holds).map_or(0, |found| found.0.plies.div_ceil(2));
    let men: Vec<_> = table.material.men().collect();
    let statistics = SideStatistics {
        // Two men that are alike have an entry for either order.
        positions: if matches!(men[..], [first, second] if first == second) { total / 2 } else { total },
        win_share: share(&|value, _| value == 1.0),
        draw_share: share(&|value, _| value.abs() < 1.0),
        loss_share: share(&|value, _| value == -1.0),
        stalemate_win_share: share(&|value, _| 0.0 < value && value < 1.0),
        stalemate_loss_share: share(&|value, _| -1.0 < value && value < 0.0),
        over_fifty_moves_share: share(&|value, plies| value.abs() == 1.0 && plies > FIFTY_MOVES),
        longest_win: moves(|value| value == 1.0),
        longest_loss: moves(|value| value == -1.0),
        longest_mate: moves(|value| value.abs() == 1.0),
        longest_mate_position: None,
    };
    let example = longest(|value| value.abs() == 1.0).map(|&(_, (_, (pair, place)))| {
        let kings = layout.pairs[pair].cells;
        let others = layout.others_at(place);
        table.material.placed([kings[0], kings[1], others[0], others[1]], mover)
    });
    (statistics, example)
}
