//! Every command that writes a file keeps to one rule.

use std::fs;
use std::process::Stdio;

use crate::sandbox::Sandbox;

const CURVE: &str = "eval tictactoe net:old/sparse --checkpoints --games 2 --nodes 1 --svg";
/// Each lacks only the file's name.
const WRITERS: [&str; 6] = [
    "board chess --svg",
    CURVE,
    "book build tictactoe old/sparse --output",
    "book openings chess --count 20 --nodes 10 --output",
    "export-games old/sparse",
    "export-net old/sparse",
];

#[test]
fn no_command_replaces_a_file_of_another_kind() {
    let sandbox = Sandbox::with_stored_files();
    fs::write(sandbox.path("notes.svg"), r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#).unwrap();
    let before = sandbox.contents();
    for writer in WRITERS {
        for file in ["old/sparse.safetensors", "old/sparse/config.toml", "old/chess.book", "notes.svg"] {
            let output = sandbox.output(&format!("{writer} {file}"), "");
            let message = String::from_utf8(output.stderr).unwrap();
            assert_eq!(output.status.code(), Some(1), "{writer} {file}");
            assert!(message.contains(&format!("{file}: it already exists")), "{message}");
        }
    }
    assert!(sandbox.contents() == before);
}

#[test]
fn a_picture_or_a_book_replaces_another() {
    let sandbox = Sandbox::with_stored_files();
    sandbox.run("board chess --svg picture");
    sandbox.run(&format!("{CURVE} picture"));
    assert!(fs::read_to_string(sandbox.path("picture")).unwrap().contains("alpha-beta ladder"));

    sandbox.run("book build tictactoe old/sparse --output book");
    let long_book = fs::read(sandbox.path("book")).unwrap();
    sandbox.run("book build tictactoe old/sparse --plies 1 --output book");
    assert!(fs::read(sandbox.path("book")).unwrap().len() < long_book.len());
}

#[test]
fn a_failed_write_leaves_nothing_and_can_be_done_again() {
    let sandbox = Sandbox::with_stored_files();
    for (number, writer) in WRITERS.into_iter().enumerate() {
        let before = sandbox.contents();
        let arguments = format!("{writer} folder-{number}/file");
        let message = sandbox.failure_with_file_limit(&arguments, 0);
        assert!(message.contains("/file: File too large"), "{message}");
        assert!(sandbox.contents() == before, "{writer}");
        sandbox.run(&arguments);
        assert!(sandbox.path(&format!("folder-{number}/file")).metadata().unwrap().len() > 0);
    }
}

#[test]
fn a_failed_write_leaves_no_half_of_a_game_in_a_file_of_records() {
    let sandbox = Sandbox::new();
    let arguments = "eval connect4 random random --games 40 --record games.pgn";
    assert!(sandbox.failure_with_file_limit(arguments, 2048).contains("games.pgn: File too large"));
    let kept = sandbox.run("replay connect4 games.pgn").lines().count();
    sandbox.run(arguments);
    assert!(kept > 0 && sandbox.run("replay connect4 games.pgn").lines().count() == kept + 40);
}

#[test]
fn a_reader_that_has_gone_does_not_cost_the_picture() {
    let sandbox = Sandbox::with_stored_files();
    let mut process = sandbox.command(&format!("{CURVE} curve.svg")).stderr(Stdio::null()).spawn().unwrap();
    drop(process.stdout.take());
    assert!(process.wait().unwrap().success());
    assert!(fs::read_to_string(sandbox.path("curve.svg")).unwrap().ends_with("</svg>\n"));
}
