//! A file that is wrong inside, but has the right checksum, is refused or gives only legal answers.

use std::fs;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_rules::{MiniHexchess, Rules};
use vibria_tables::{BuildOptions, build_table};

const HEADER: usize = 16;

/// Writes one forgery of a stored file after another, and counts those that `accepts` takes.
fn count_accepted(stored: &str, path: &Path, tries: usize, accepts: impl Fn() -> bool) -> usize {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/formats-1");
    let original = fs::read(folder.join(stored)).unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let forge = |_: &usize| {
        let mut bytes = original.clone();
        // The lengths are near the start.
        let end = if random.random() { 60 } else { bytes.len() };
        bytes[random.random_range(HEADER..end)] = random.random();
        let checksum = crc32fast::hash(&bytes[HEADER..]);
        bytes[HEADER - 4..HEADER].copy_from_slice(&checksum.to_le_bytes());
        fs::write(path, bytes).unwrap();
        accepts()
    };
    (0..tries).filter(forge).count()
}

#[test]
fn a_forged_table_can_be_read_to_its_end() {
    let folder = tempfile::tempdir().unwrap();
    let name = "mini-hexchess-KRvK.table";
    let options = BuildOptions::new(folder.path());
    let accepted = count_accepted(&format!("tables/{name}"), &folder.path().join(name), 200, || {
        let statistics = build_table(Rules::of::<MiniHexchess>(), "KRvK", &options, &|_, _| {});
        statistics.inspect(|found| assert!(found.white_to_move.positions <= 37 * 37 * 37)).is_ok()
    });
    assert!((1..200).contains(&accepted));
}
