//! Every parser, on seeded changes to inputs that it accepts, and on inputs beyond its limit.

#[path = "../fuzz/src/parsers.rs"]
mod parsers;

use std::fs::File;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use vibria_rules::{Chess, Game, History};

use self::parsers::*;
use crate::sandbox::Sandbox;

#[derive(Clone, Debug)]
enum Change {
    Overwrite(u8),
    Insert(u8),
    Remove,
    /// Inserts some of the input's own bytes, which are likelier to mean something.
    Repeat(Index, usize),
    Cut,
}

fn changes() -> impl Strategy<Value = Vec<(Index, Change)>> {
    let change = prop_oneof![
        3 => any::<u8>().prop_map(Change::Overwrite),
        2 => any::<u8>().prop_map(Change::Insert),
        2 => Just(Change::Remove),
        4 => (any::<Index>(), 1..12usize).prop_map(|(from, length)| Change::Repeat(from, length)),
        1 => Just(Change::Cut),
    ];
    vec((any::<Index>(), change), 1..4)
}

fn changed(mut bytes: Vec<u8>, (place, change): (Index, Change)) -> Vec<u8> {
    if bytes.is_empty() {
        return bytes;
    }
    let place = place.index(bytes.len());
    match change {
        Change::Overwrite(byte) => bytes[place] = byte,
        Change::Insert(byte) => bytes.insert(place, byte),
        Change::Remove => drop(bytes.remove(place)),
        Change::Repeat(from, length) => {
            let piece: Vec<_> = bytes.iter().skip(from.index(bytes.len())).take(length).copied().collect();
            bytes.splice(place..place, piece);
        }
        Change::Cut => bytes.truncate(place),
    }
    bytes
}

fn check(Parser { accepts, seeds }: Parser, cases: u32) {
    let seeds = seeds();
    assert!(seeds.iter().all(|seed| accepts(seed)));
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let refused = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&(select(seeds), changes()), |(seed, changes)| {
        refused.set(refused.get() + u32::from(!accepts(&changes.into_iter().fold(seed, changed))));
        Ok(())
    });
    outcome.unwrap();
    assert!(refused.get() > cases / 4);
}

#[test]
fn changed_positions_moves_and_records_are_refused_or_sound() {
    check(POSITIONS, 2000);
    check(MOVES, 500);
    check(RECORDS, 500);
}

#[test]
fn changed_settings_and_uci_commands_are_refused_or_sound() {
    check(SETTINGS, 200);
    check(UCI, 500);
}

#[test]
fn changed_checkpoints_shards_and_messages_are_refused_or_sound() {
    check(CHECKPOINTS, 300);
    check(SHARDS, 2000);
    check(MESSAGES, 2000);
}

#[test]
fn changed_books_and_tables_are_refused_or_sound() {
    check(BOOKS, 1000);
    check(TABLES, 300);
}

#[test]
fn each_limit_on_size_holds() {
    let padded = |text: &str, length: usize| text.to_owned() + &" ".repeat(length - text.len());
    assert!(History::<Chess>::parse(&padded("startpos", 65_536)).is_ok());
    assert!(History::<Chess>::parse(&padded("startpos", 65_537)).unwrap_err().to_string().contains("64 KiB"));
    assert!(Chess::start().read_move(&padded("e4", 256)).is_ok());
    assert!(Chess::start().read_move(&padded("e4", 257)).is_err());
    assert!(!(SETTINGS.accepts)(("seed = 1\n".to_owned() + &"# A comment.\n".repeat(90_000)).as_bytes()));

    let sandbox = Sandbox::new();
    let answers =
        sandbox.converse("uci tictactoe random", &(padded("position startpos", 2 << 20) + "\ngo\nisready\n"));
    assert!(
        ["limit of 1 MB", "bestmove 0000", "readyok"].iter().all(|text| answers.contains(text)),
        "{answers}"
    );
    // The file is all one hole, so it takes no room.
    File::create(sandbox.path("huge")).unwrap().set_len(17 << 30).unwrap();
    let message = String::from_utf8(sandbox.output("uci tictactoe net:huge", "").stderr).unwrap();
    assert!(message.contains("limit of 16 GiB"), "{message}");
}
