//! Other people's files, which are not in this repository. They are read from `../shared/conformance`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use vibria_rules::{Cescacs, Chess, Game, Record, Records};

/// Gives `check` each file's records and the other fields of its line in `expected.txt`.
fn check_folder<G: Game>(name: &str, check: impl Fn(&[Record<G>], &[&str])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/conformance").join(name);
    let Ok(table) = fs::read_to_string(folder.join("expected.txt")) else {
        // Unlike eprintln, this is not captured.
        return drop(writeln!(io::stderr(), "skipped: the files of {name} are absent"));
    };
    let rows: Vec<_> = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let fields: Vec<_> = row.split(" ; ").collect();
        let records = Records::new(File::open(folder.join(fields[0])).unwrap()).unwrap();
        let records: Vec<_> = records.map(Result::unwrap).collect();
        assert_eq!(records.last().unwrap().history.to_string(), fields[2], "{}", fields[0]);
        check(&records, &fields);
    }
}

#[test]
fn the_games_of_the_author_of_cescacs() {
    check_folder::<Cescacs>("cescacs-games", |records, fields| {
        assert_eq!((records.len(), records[0].history.moves().len()), (1, fields[1].parse().unwrap()));
        assert_eq!(records[0].result(), fields[3]);
    });
}

#[test]
fn chess_files() {
    check_folder::<Chess>("chess-files", |records, fields| assert_eq!(records.len().to_string(), fields[1]));
}
