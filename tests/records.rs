//! Files of games, openings and settings.

use std::fs;

use crate::sandbox::{Sandbox, number};

fn refusal(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.output(arguments, "");
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_match_starts_from_the_given_openings_and_is_added_to_its_file() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("openings.pgn"), "1. e4 e5\n[FEN \"7k/8/8/8/8/8/8/KQ6 b - - 0 9\"]\n*").unwrap();
    fs::write(sandbox.path("games.pgn"), "1. d4 *").unwrap();
    let report =
        sandbox.json("eval chess alphabeta,depth=3 random --openings openings.pgn --record games.pgn --json");
    assert_eq!(number(&report["games"]), 4.0);
    let games = fs::read_to_string(sandbox.path("games.pgn")).unwrap();
    assert_eq!(
        ["1. d4 *\n", "\n1. e4 e5 2. ", "\n9... K"].map(|start| games.matches(start).count()),
        [1, 2, 2]
    );
    assert!(
        games.contains("[Round \"2\"]\n[White \"random\"]\n[Black \"alphabeta,depth=3\"]\n[Result \"0-1\"]"),
        "{games}"
    );
    assert_eq!(sandbox.run("replay chess games.pgn").lines().count(), 5);
    assert!(
        refusal(&sandbox, "eval chess random random --openings games.pgn")
            .contains("finished game (checkmate)")
    );
}

#[test]
fn a_person_saves_a_game_and_goes_on_with_it() {
    let sandbox = Sandbox::new();
    let play = |options: &str, input: &str| {
        sandbox.converse(&format!("play chess alphabeta,depth=1 {options}"), input)
    };
    let first = play("", "Nf3\nsave My Game.pgn\nb2b3\nposition\nsave My Game.pgn\n");
    let saved = sandbox.run("replay chess My~Game.pgn");
    let saved: Vec<_> = saved.lines().collect();
    assert!(saved.len() == 2 && first.contains(saved[1]), "{first}");
    assert!(play("--load My~Game.pgn", "position\n").contains(saved[1]));
    let second =
        play("", "load missing.pgn\nload My Game.pgn 3\nload My Game.pgn 1\nposition\nundo\nposition\n");
    for expected in ["missing.pgn: No such file", "it holds no game 3", saved[0], "RNBQKBNR w KQkq - 0 1"] {
        assert!(second.contains(expected), "{second}");
    }
}

#[test]
fn a_bad_file_is_named_with_the_place_and_nothing_is_overwritten() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("bad.pgn"), "[Event \"?\"]\n\n1. e4 e5\n2. Ke3").unwrap();
    fs::write(sandbox.path("wide.pgn"), b"\xff\xfe*\0").unwrap();
    fs::write(sandbox.path("empty.pgn"), "").unwrap();
    sandbox.run("train tictactoe --run run --iterations 1");
    let before = sandbox.contents();
    for (arguments, expected) in [
        (
            "replay chess bad.pgn",
            "bad.pgn, line 4: move 2 of White: 'Ke3' is not a legal move; the nearest are Ke2",
        ),
        ("replay chess empty.pgn", "empty.pgn: it holds no game or position"),
        ("eval chess random random --openings bad.pgn --record new.pgn", "bad.pgn, line 4"),
        ("eval chess random random --record wide.pgn", "wide.pgn: it is UTF-16"),
        ("export-games run bad.pgn", "bad.pgn: it already exists"),
        ("export-games missing new.pgn", "missing: it is not a run folder"),
    ] {
        assert!(refusal(&sandbox, arguments).contains(expected), "{}", refusal(&sandbox, arguments));
    }
    assert!(sandbox.contents() == before);
}

#[test]
fn settings_mean_the_same_however_they_were_saved() {
    let clean = "game = \"mini-hexchess\"  # café\n[net]\narchitecture = \"sparse\"\n\
                 [optimiser]\nepsilon = 3e-5\n[gate]\nstrict = true\n";
    let resolved = |bytes: &[u8]| {
        let sandbox = Sandbox::new();
        fs::write(sandbox.path("saved.toml"), bytes).unwrap();
        sandbox.run("train --config saved.toml --run run --iterations 0");
        fs::read_to_string(sandbox.path("run/config.toml")).unwrap()
    };
    let expected = resolved(clean.as_bytes());
    assert!(expected.contains("epsilon = 0.00003") && expected.contains("strict = true"), "{expected}");
    let retyped = [
        format!("\u{feff}My settings\n======\n\n{}", clean.replace('\n', " \r\n\r\n")),
        clean.replace('-', "–").replace(" \"", "\u{a0}“").replace('"', "”"),
        clean.to_uppercase(),
        format!(
            "Training settings\n{}",
            clean.replace("true", "True").replace("3e-5", ".00003").replace('"', "")
        ),
        clean.replace("mini-hexchess", "Mini Hexchess"),
        format!("```toml\n{clean}```\n"),
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in retyped
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, clean.chars().map(|symbol| symbol as u8).collect()])
    {
        assert_eq!(resolved(&bytes), expected);
    }

    let sandbox = Sandbox::new();
    for slip in ["seed 5", "seed: 5", "sed 5", "Seed: 5", "Seed 5", "Selfplay:", "Learning rate 0.1"] {
        fs::write(sandbox.path("slip.toml"), format!("{slip}\n{clean}")).unwrap();
        assert!(refusal(&sandbox, "train --config slip.toml").contains("slip.toml: line 1:"));
    }
}

#[test]
fn a_bad_game_is_left_out_of_a_book_and_counted() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("games.pgn"), "1. e4 e5 1-0\n\n1. d4 -- 2. c4 0-1\n\n1. c4 c5 1-0\n").unwrap();
    let log =
        String::from_utf8(sandbox.output("book build chess games.pgn --output book", "").stderr).unwrap();
    assert!(
        log.contains("Skipped 1 game") && log.contains("line 3") && log.contains("from 2 games"),
        "{log}"
    );
}
