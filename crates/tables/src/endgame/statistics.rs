use serde::Serialize;
use vibria_rules::Side;
use vibria_rules::chessmen::Placement;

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

/// The positions of one side to move that share a result.
#[derive(Clone, Copy, Default)]
struct Group {
    count: u64,
    /// The king pair of one of them, and its place in that pair's block.
    example: (usize, usize),
}

/// The statistics for one side to move, and the position with the longest mate.
pub(super) fn count(table: &Table, mover: Side) -> (SideStatistics, Option<Placement>) {
    let groups = group_by_result(table, mover);
    let total: u64 = groups.iter().map(|(_, group)| group.count).sum();
    let share = |includes: fn(Entry) -> bool| {
        let included = groups.iter().filter(|(entry, _)| includes(*entry));
        included.map(|(_, group)| group.count).sum::<u64>() as f64 / total.max(1) as f64
    };
    let longest = |includes: fn(Entry) -> bool| {
        groups.iter().filter(|(entry, _)| includes(*entry)).max_by_key(|(entry, _)| entry.plies())
    };
    let longest_in_moves = |includes| longest(includes).map_or(0, |(entry, _)| entry.plies().div_ceil(2));
    let is_win: fn(Entry) -> bool = |entry| entry.is_mate() && entry > Entry::DRAW;
    let is_loss: fn(Entry) -> bool = |entry| entry.is_mate() && entry < Entry::DRAW;

    // Two pieces that are alike have an entry for either order.
    let pieces: Vec<_> = table.material.men().collect();
    let has_identical_pieces = pieces.len() == 2 && pieces[0] == pieces[1];
    let statistics = SideStatistics {
        positions: if has_identical_pieces { total / 2 } else { total },
        win_share: share(is_win),
        draw_share: share(|entry| !entry.is_mate()),
        loss_share: share(is_loss),
        stalemate_win_share: share(|entry| !entry.is_mate() && entry > Entry::DRAW),
        stalemate_loss_share: share(|entry| !entry.is_mate() && entry < Entry::DRAW),
        over_fifty_moves_share: share(|entry| entry.is_mate() && entry.plies() > FIFTY_MOVES),
        longest_win: longest_in_moves(is_win),
        longest_loss: longest_in_moves(is_loss),
        longest_mate: longest_in_moves(Entry::is_mate),
        longest_mate_position: None,
    };
    let example = longest(Entry::is_mate).map(|(_, group)| {
        let (pair, place) = group.example;
        let [white_king, black_king] = table.layout.pairs[pair].cells;
        let [first, second] = table.layout.others_at(place);
        table.material.placed([white_king, black_king, first, second], mover)
    });
    (statistics, example)
}

/// Each result that some legal position has.
fn group_by_result(table: &Table, mover: Side) -> Vec<(Entry, Group)> {
    let layout = &table.layout;
    let mut by_code = vec![Group::default(); 1 << u16::BITS];
    for (pair, kings) in layout.pairs.iter().enumerate() {
        let start = layout.block_start(mover, pair);
        for place in 0..layout.block_length {
            let group = &mut by_code[usize::from(table.entry(start + place).code())];
            group.count += kings.images;
            group.example = (pair, place);
        }
    }
    let groups = (0..=u16::MAX).map(Entry::of_code).zip(by_code);
    groups.filter(|(entry, group)| group.count > 0 && *entry < Entry::ILLEGAL).collect()
}
