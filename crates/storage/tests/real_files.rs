//! Other people's files, which are not in this repository. They are read from `../shared/conformance`.
//!
//! The standard harness cannot skip a test once it runs, so this one does: without the files they are ignored.

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};
use vibria_rules::{Cescacs, Chess, Record, Rules};
use vibria_storage::read_records;

/// A test that gives `check` each file's records and the fields of its line in `expected.txt`.
fn trial(name: &str, rules: &'static Rules, check: fn(&[Record], &[&str])) -> Trial {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/conformance").join(name);
    let is_absent = !folder.exists();
    let test = move || {
        let table = fs::read_to_string(folder.join("expected.txt"))?;
        let rows: Vec<_> = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        assert!(!rows.is_empty());
        for row in rows {
            let fields: Vec<_> = row.split(" ; ").collect();
            let path = folder.join(fields[0]);
            let records: Vec<_> = read_records(rules, &path)?.map(|record| record.unwrap().1).collect();
            assert_eq!(records.last().unwrap().history.to_string(), fields[2], "{}", fields[0]);
            check(&records, &fields);
        }
        Ok(())
    };
    Trial::test(name, test).with_ignored_flag(is_absent)
}

fn main() {
    let trials = vec![
        trial("cescacs-games", Rules::of::<Cescacs>(), |records, fields| {
            assert_eq!((records.len(), records[0].history.plies()), (1, fields[1].parse().unwrap()));
            assert_eq!(records[0].result(), fields[3]);
        }),
        trial("chess-files", Rules::of::<Chess>(), |records, fields| {
            assert_eq!(records.len().to_string(), fields[1]);
        }),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
