//! A hexagonal piece's rank: its kind's place in [`Variant::KINDS`]. Stored nets of both architectures depend on it.

use vibria_rules::hex::Variant;

/// Each kind's rank, by its discriminant.
pub(crate) const fn rank_table<V: Variant>() -> [usize; 16] {
    let mut ranks = [0; 16];
    let mut rank = 0;
    while rank < V::KINDS.len() {
        ranks[V::KINDS[rank] as usize] = rank;
        rank += 1;
    }
    ranks
}
