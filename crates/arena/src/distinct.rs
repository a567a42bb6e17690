//! Counting how many things differ, in a fixed amount of memory.

use std::collections::BTreeSet;

use vibria_rules::mix;

/// Up to this many the count is exact. Beyond, its 95% error is 2%.
const KEPT_HASHES: usize = 8192;

/// It keeps the lowest hashes. How tightly they lie tells how many there are in all.
#[derive(Clone, Debug, Default)]
pub struct DistinctCount {
    lowest: BTreeSet<u64>,
    added: u64,
}

impl DistinctCount {
    /// Adds a thing, by a key that only equal things share.
    pub fn add(&mut self, key: u64) {
        self.added += 1;
        self.lowest.insert(mix(key));
        if self.lowest.len() > KEPT_HASHES {
            self.lowest.pop_last();
        }
    }

    /// Whether [`count`](Self::count) is no estimate.
    pub fn is_exact(&self) -> bool {
        self.lowest.len() < KEPT_HASHES
    }

    /// How many different things have been added.
    pub fn count(&self) -> u64 {
        match self.lowest.last() {
            Some(&highest) if !self.is_exact() => {
                let share = highest as f64 / u64::MAX as f64;
                (((KEPT_HASHES - 1) as f64 / share) as u64).min(self.added)
            }
            _ => self.lowest.len() as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_things_are_counted_exactly_and_many_nearly() {
        let count = |different: u64| {
            let mut distinct = DistinctCount::default();
            for number in 0..3 * different {
                distinct.add(number % different);
            }
            distinct.count()
        };
        assert_eq!(count(5000), 5000);
        assert!(count(200_000).abs_diff(200_000) < 6000);
    }
}
