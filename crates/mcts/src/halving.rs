//! The schedule of sequential halving.

/// Lists, for each simulation, how many visits the root move that gets it must already have.
///
/// The simulations are split evenly over ⌈log₂ moves⌉ phases, each with half the moves of the last.
pub(crate) fn schedule(moves: usize, simulations: usize) -> impl Iterator<Item = u32> {
    let phases = moves.next_power_of_two().ilog2().max(1) as usize;
    let widths = std::iter::successors(Some(moves), move |&width| Some((width / 2).max(2).min(moves)));
    let rounds =
        widths.flat_map(move |width| std::iter::repeat_n(width, (simulations / (phases * width)).max(1)));
    rounds.zip(0..).flat_map(|(width, round)| std::iter::repeat_n(round, width)).take(simulations)
}
