//! The tables come from their own description of the moves, so the real rules are an independent check.

use std::fs;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use vibria_rules::chessmen::{Man, Placement};
use vibria_rules::{Cescacs, Chess, Game, Glinski, GrandCescacs, History, McCooey, MiniHexchess};
use vibria_rules::{Oracle, Outcome, Rules, Side, Value};
use vibria_tables::{BuildOptions, Statistics, TableError, Tablebase, build_table};

fn build<G: Game>(name: &str, folder: &Path) -> Statistics {
    let mut options = BuildOptions::new(folder);
    options.threads = 2;
    build_table(Rules::of::<G>(), name, &options, &|_, _| {}).unwrap()
}

fn probe<G: Game>(tables: &Tablebase, position: &G) -> Option<Outcome> {
    tables.outcome(&position.placement()?, position.reversible_plies())
}

/// Random legal positions with the men of this table, on either side.
fn samples<G: Game>(name: &str) -> impl Iterator<Item = G> {
    let chessmen = G::chessmen().unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (white, black) = name[1..].split_once("vK").unwrap();
    let role = |letter| chessmen.roles.iter().position(|role| role.letter == letter).unwrap() as u8;
    let armies = [(Side::White, white), (Side::Black, black)].into_iter();
    let men: Vec<_> =
        armies.flat_map(|(side, army)| army.chars().map(move |letter| (side, role(letter)))).collect();
    let placements = std::iter::repeat_with(move || {
        let mut cell = |role: usize| *chessmen.roles[role].cells.choose(&mut random).unwrap();
        let kings = [(); 2].map(|()| cell(chessmen.roles.len() - 1));
        let others =
            [0, 1].map(|man| men.get(man).map(|&(side, role)| Man { side, role, cell: cell(role.into()) }));
        let placement = Placement { kings, others, mover: Side::BOTH[random.random_range(0..2)] };
        if random.random() { placement.reflected(&chessmen) } else { placement }
    });
    placements.filter_map(|placement| G::with_placement(&placement))
}

fn by_rule<G: Game>(position: &G) -> Option<Outcome> {
    position.ending().map(|ending| Outcome::new(ending.value, 0))
}

/// The best outcome of any move, given that of the position after it.
fn best_move<G: Game>(position: &G, outcome: impl Fn(&G) -> Outcome) -> Outcome {
    let outcomes =
        position.legal_moves().into_iter().map(|next| outcome(&position.after(next)).for_previous_mover());
    outcomes.max_by(|a, b| a.merit().total_cmp(&b.merit())).unwrap()
}

/// Plain minimax, to which a game that lasts longer is a draw.
fn search<G: Game>(position: &G, plies: u32) -> Outcome {
    by_rule(position).unwrap_or_else(|| match plies {
        0 => Outcome::new(Value::DRAW, 0),
        _ => best_move(position, |after| search(after, plies - 1)),
    })
}

/// Each sampled entry must be the best that a legal move leads to, and so must those along its best line.
/// Plain minimax must find the mates that are near, and no others.
fn check<G: Game>(names: &str, sample_count: usize) {
    const SEARCHED_PLIES: u32 = 3;
    let folder = tempfile::tempdir().unwrap();
    for name in names.split(' ') {
        drop(build::<G>(name, folder.path()));
    }
    let tables = Tablebase::open(Rules::of::<G>(), folder.path()).unwrap();
    let entry =
        |position: &G| probe(&tables, position).map(|found| Outcome::new(found.value, found.plies)).unwrap();
    let known = |position: &G| by_rule(position).unwrap_or_else(|| entry(position));
    for name in names.split(' ') {
        for (number, mut position) in samples::<G>(name).take(sample_count).enumerate() {
            for ply in 0.. {
                // The tables know nothing of the fifty-move clock.
                position = G::with_placement(&position.placement().unwrap()).unwrap();
                let found = entry(&position);
                let text = || History::new(position.clone()).to_string();
                assert_eq!(
                    found,
                    by_rule(&position).unwrap_or_else(|| best_move(&position, known)),
                    "{}",
                    text()
                );
                if number % 50 == 0 && (ply == 0 || found.plies <= SEARCHED_PLIES + 2) {
                    let mate = |outcome: Outcome| {
                        if outcome.value.0.abs() == 1.0 && outcome.plies <= SEARCHED_PLIES {
                            Some(outcome)
                        } else {
                            None
                        }
                    };
                    assert_eq!(mate(found), mate(search(&position, SEARCHED_PLIES)), "{}", text());
                }
                if number % 10 > 0 || found.plies == 0 {
                    break;
                }
                let mut after = position.legal_moves().into_iter().map(|next| position.after(next));
                position = after.find(|after| known(after).for_previous_mover() == found).unwrap();
            }
        }
    }
}

#[test]
fn sampled_entries_agree_with_the_rules_and_with_a_plain_search() {
    check::<Chess>("KPvK KRvKN", 1000);
    check::<MiniHexchess>("KPvK KRvKR KRvKB KRvKN KBvKN KBNvK KBBvK KNNvK", 1000);
    check::<Glinski>("KvK KBvK KNvK KQvK KPvK", 1000);
    check::<McCooey>("KPvK", 1000);
    check::<Cescacs>("KEvK KNvK KGvK KVvK", 300);
    check::<GrandCescacs>("KMvK KPvK", 300);
}

#[test]
#[ignore = "takes minutes and gigabytes"]
fn sampled_entries_of_four_men_on_169_hexes_agree_too() {
    check::<Cescacs>("KNNvK KGvKN", 20_000);
    check::<GrandCescacs>("KRvKM KGvKE KJvKN", 20_000);
}

#[test]
fn the_longest_mates_of_chess_are_the_known_ones() {
    let folder = tempfile::tempdir().unwrap();
    for (name, moves) in [("KQvK", 10), ("KRvK", 16), ("KPvK", 28), ("KBNvK", 33), ("KQvKR", 35)] {
        assert_eq!(build::<Chess>(name, folder.path()).white_to_move.longest_mate, moves, "{name}");
    }
    let pawn = build::<Chess>("KPvK", folder.path());
    let reversed = build::<Chess>("kvkp", folder.path());
    assert_eq!([pawn.white_to_move.positions, pawn.black_to_move.positions], [163_328, 168_024]);
    assert_eq!((pawn.white_to_move.win_share * 163_328.0).round(), 124_960.0);
    assert_eq!(
        (reversed.table.as_str(), reversed.black_to_move.win_share),
        ("KvKP", pawn.white_to_move.win_share)
    );
    let longest = History::<Chess>::parse(&reversed.black_to_move.longest_mate_position.unwrap()).unwrap();
    assert_eq!(
        probe(&Tablebase::open(Rules::of::<Chess>(), folder.path()).unwrap(), longest.position()),
        Some(Outcome::new(Value::WIN, 55))
    );
}

#[test]
fn the_fifty_move_clock_makes_a_mate_unsure_and_a_right_to_castle_is_in_no_table() {
    let folder = tempfile::tempdir().unwrap();
    build::<Chess>("KRvK", folder.path());
    let tables = Tablebase::open(Rules::of::<Chess>(), folder.path()).unwrap();
    let is_sure = |text: &str| {
        probe(&tables, History::<Chess>::parse(text).unwrap().position()).map(|found| found.is_sure)
    };
    assert_eq!(is_sure("8/6R1/5k2/8/8/8/8/1K6 w - - 69 1"), Some(true));
    assert_eq!(is_sure("8/6R1/5k2/8/8/8/8/1K6 w - - 70 1"), Some(false));
    assert_eq!(is_sure("8/6R1/5k2/8/8/8/8/1K6 b - - 99 1"), Some(true));
    assert_eq!(is_sure("4k3/8/8/8/8/8/8/4K2R w K - 0 1"), None);
    assert_eq!(is_sure("4k3/8/8/8/8/8/8/4K2Q w - - 0 1"), None);
}

#[test]
fn a_table_that_is_too_big_damaged_or_misnamed_is_refused_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = BuildOptions::new(folder.path());
    options.memory = 100_000_000;
    let no_work = |name: &str, _| panic!("it began on {name}");
    assert!(matches!(
        build_table(Rules::of::<Cescacs>(), "KQvKR", &options, &no_work),
        Err(TableError::TooBig { .. })
    ));
    for name in ["", "K", "QvK", "KXvK", "KQRvKR", "KPvKP", "KQvKP", "KvKvK", "K×vK"] {
        assert!(
            matches!(
                build_table(Rules::of::<Chess>(), name, &options, &no_work),
                Err(TableError::NoSuchTable(_))
            ),
            "{name}"
        );
    }
    build::<Chess>("KRvK", folder.path());
    let [rook, kings] = ["chess-KRvK.table", "chess-KvK.table"].map(|name| folder.path().join(name));
    let whole = fs::read(&rook).unwrap();
    let flipped = [&whole[..5000], &[!whole[5000]], &whole[5001..]].concat();
    for bytes in [&flipped, &whole[..whole.len() - 1], &[], &fs::read(kings).unwrap()] {
        fs::write(&rook, bytes).unwrap();
        for error in [
            Tablebase::open(Rules::of::<Chess>(), folder.path()).err(),
            build_table(Rules::of::<Chess>(), "KRvKN", &options, &no_work).err(),
        ] {
            assert!(error.unwrap().to_string().contains("chess-KRvK.table"));
        }
    }
}

#[test]
fn a_table_of_format_1_holds_what_is_built_today() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/formats-1/tables");
    let folder = tempfile::tempdir().unwrap();
    fn compare<G: Game>(name: &str, folders: [&Path; 2]) {
        build::<G>(name, folders[1]);
        let [stored, fresh] = folders.map(|folder| Tablebase::open(Rules::of::<G>(), folder).unwrap());
        assert!(
            samples::<G>(name)
                .take(5000)
                .all(|position| probe(&stored, &position).unwrap() == probe(&fresh, &position).unwrap())
        );
    }
    compare::<Chess>("KRvK", [&stored, folder.path()]);
    compare::<Glinski>("KNvK", [&stored, folder.path()]);
    compare::<MiniHexchess>("KRvKN", [&stored, folder.path()]);
}
