/// A stable sort for short lists that are seldom sorted. The library's adds 4 kB of code for each game and key.
pub(crate) fn sort_few<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for next in 1..items.len() {
        let place = items[..next].partition_point(|earlier| key(earlier) <= key(&items[next]));
        items[place..=next].rotate_right(1);
    }
}
