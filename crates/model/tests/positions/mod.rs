//! Positions to encode.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_rules::{Cescacs, Chess, Game, History};

/// An array of what `$check::<G>(games)` gives for each built-in game.
macro_rules! for_every_game {
    ($check:ident) => {{
        use crate::positions::call_for_each;
        use $check as called;
        vibria_rules::built_in_games!(call_for_each)
    }};
}

macro_rules! call_for_each {
    ($($game:ident $name:literal),*) => {
        [$(called::<vibria_rules::$game>(crate::positions::game_count($name))),*]
    };
}

pub(crate) use {call_for_each, for_every_game};

/// Fewer where games are long. The pinned digests depend on these.
pub fn game_count(game: &str) -> u64 {
    match game {
        "grand-cescacs" => 2,
        "chess" | "ultimate-tictactoe" => 10,
        "mini-hexchess" => 20,
        "connect4" | "tictactoe" => 50,
        _ => 4,
    }
}

fn swap_case(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_uppercase() { c.to_ascii_lowercase() } else { c.to_ascii_uppercase() })
        .collect()
}

/// Chess positions, each with its image when the board is reflected and the colours exchanged.
pub fn reflected_chess_pairs() -> Vec<(Chess, Chess)> {
    let pair = |position: Chess| {
        let text = History::new(position.clone()).to_string();
        let fields: Vec<_> = text.split(' ').collect();
        let pieces = swap_case(&fields[0].rsplit('/').collect::<Vec<_>>().join("/"));
        let (mover, target) = if fields[1] == "w" {
            ("b", fields[3].replace('6', "3"))
        } else {
            ("w", fields[3].replace('3', "6"))
        };
        let image = format!("{pieces} {mover} {} {target} {} 1", swap_case(fields[2]), fields[4]);
        (position, History::<Chess>::parse(&image).unwrap().position().clone())
    };
    random_positions(10).into_iter().map(pair).collect()
}

pub fn random_positions<G: Game>(games: u64) -> Vec<G> {
    let mut positions = Vec::new();
    for seed in 0..games {
        let mut history = History::<G>::default();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        while history.ending().is_none() {
            positions.push(history.position().clone());
            // Sorted, so that the games do not change with the order of move generation.
            let mut moves = history.position().legal_moves();
            moves.sort_by_key(|&legal| G::move_code(legal));
            history.play(*moves.choose(&mut random).unwrap());
        }
    }
    positions
}

pub fn conformance_positions() -> impl Iterator<Item = &'static str> {
    let lines = include_str!("../../../../tests/data/cescacs.moves").lines();
    lines.filter(|line| line.starts_with('/')).map(|line| line.split(" ;").next().unwrap())
}

pub fn cescacs(text: &str) -> Cescacs {
    *History::parse(text).unwrap().position()
}

/// Conformance positions, each with its image when the board is reflected and the colours exchanged.
pub fn reflected_pairs() -> Vec<(Cescacs, Cescacs)> {
    let mut pairs = Vec::new();
    for text in conformance_positions() {
        let [pieces, mover, rights, "-", clock, _] = text.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let lines = pieces.split('/').filter_map(|line| line.split_once(':'));
        let pieces: String = lines
            .map(|(line, row)| format!("/{}:{}", 28 - line.parse::<u8>().unwrap(), swap_case(row)))
            .collect();
        let (white, black) = rights.split_at(rights.find(char::is_lowercase).unwrap_or(rights.len()));
        let mover = if mover == "w" { "b" } else { "w" };
        let reflected = format!("{pieces}/ {mover} {}{} - {clock} 1", swap_case(black), swap_case(white));
        pairs.push((cescacs(text), cescacs(&reflected)));
    }
    assert!(pairs.len() > 100);
    pairs
}
