use std::mem;

use foldhash::HashMap;
use vibria_rules::Wdl;

/// Evaluations by a hash of the net's whole input, so that an answer can never depend on anything left out of
/// its key. When the young half is full the old half is dropped.
pub struct EvaluationCache {
    young: Half,
    old: Half,
    half_bytes: usize,
}

#[derive(Default)]
struct Half {
    /// The value, and where the logits start.
    entries: HashMap<u64, (Wdl, usize)>,
    logits: Vec<f32>,
}

impl Half {
    /// An entry with its share of the table's spare room.
    const ENTRY_BYTES: usize = 48;

    fn clear(&mut self) {
        self.entries.clear();
        self.logits.clear();
    }
}

impl EvaluationCache {
    /// An empty cache that may grow to about this size. At 0 it keeps nothing.
    pub fn new(megabytes: usize) -> Self {
        Self { young: Half::default(), old: Half::default(), half_bytes: megabytes * 500_000 }
    }

    /// Forgets everything, as it must when the net changes.
    pub fn clear(&mut self) {
        self.young.clear();
        self.old.clear();
    }

    pub(crate) fn get(&self, key: u64, move_count: usize) -> Option<(Wdl, &[f32])> {
        [&self.young, &self.old].into_iter().find_map(|half| {
            let &(wdl, start) = half.entries.get(&key)?;
            Some((wdl, half.logits.get(start..start + move_count)?))
        })
    }

    pub(crate) fn insert(&mut self, key: u64, wdl: Wdl, logits: &[f32]) {
        if self.half_bytes == 0 {
            return;
        }
        if self.young.entries.len() * Half::ENTRY_BYTES + size_of_val(&self.young.logits[..])
            >= self.half_bytes
        {
            mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.entries.insert(key, (wdl, self.young.logits.len()));
        self.young.logits.extend_from_slice(logits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_newest_entries_within_its_size() {
        let mut cache = EvaluationCache::new(1);
        for key in 0..10_000 {
            cache.insert(key, Wdl::default(), &[key as f32; 100]);
        }
        assert!((9000..10_000).all(|key| cache.get(key, 100).unwrap().1 == [key as f32; 100]));
        assert!(cache.get(0, 100).is_none());
        assert!(4 * (cache.young.logits.len() + cache.old.logits.len()) <= 1_000_000);
    }
}
