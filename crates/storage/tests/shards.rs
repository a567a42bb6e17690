//! What a shard keeps of its games.

use vibria_rules::{Value, Wdl};
use vibria_storage::run::{PROBABILITY_ONE, Shard, StoredGame, StoredTurn};

const FORMAT_1: &[u8] = include_bytes!("../../../tests/data/formats-1/sparse/games/000002.games");

fn check_nearly_the_same(before: &[StoredGame], after: &[StoredGame]) {
    assert_eq!(before.len(), after.len());
    for (before, after) in before.iter().zip(after) {
        assert_eq!(StoredGame { turns: after.turns.clone(), ..before.clone() }, *after);
        assert_eq!(before.turns.len(), after.turns.len());
        for (before, after) in before.turns.iter().zip(&after.turns) {
            let [then, now] = [before, after].map(|turn| Wdl::from(turn.estimate));
            assert_eq!(before.move_code, after.move_code);
            assert!((then.value.0 - now.value.0).abs() < 0.001 && (then.draw - now.draw).abs() < 0.003);
            let [mut then, mut now] = [before, after].map(|turn| turn.policy.clone());
            then.sort_unstable();
            now.sort_unstable();
            assert_eq!(then.len(), now.len());
            for (then, now) in then.iter().zip(&now) {
                assert!(then.0 == now.0 && f32::from(then.1.abs_diff(now.1)) / PROBABILITY_ONE < 0.005);
            }
        }
    }
}

#[test]
fn games_of_format_1_lose_only_the_third_digit_when_stored_again() {
    let old = Shard::from_bytes(FORMAT_1).unwrap();
    assert_eq!(old.games.len(), 8);
    let new = Shard::from_bytes(&old.to_bytes()).unwrap();
    check_nearly_the_same(&old.games, &new.games);
}

#[test]
fn fast_searches_extreme_figures_and_reanalysed_games_survive() {
    let turn = |move_code, value, policy: &[(u32, u16)]| StoredTurn {
        move_code,
        estimate: Wdl { value: Value(value), draw: 0.0 }.into(),
        policy: policy.to_vec(),
    };
    let turns = vec![
        turn(u32::MAX, 1.0, &[(u32::MAX, 65_000), (0, 1)]),
        turn(3, 1.0, &[]),
        turn(0, -1.0, &[(7, 30_000), (0, 30_000)]),
        turn(9, -0.25, &[(9, u16::MAX)]),
        turn(7, 0.0, &[(7, 0), (u32::MAX, 2000)]),
    ];
    let game =
        StoredGame { id: 5, opening: vec![1, 2], turns, cause: "line".into(), ..StoredGame::default() };
    let shard = Shard {
        game: "any".into(),
        games: vec![game.clone(), StoredGame::default()],
        reanalysed: vec![game],
    };
    let again = Shard::from_bytes(&shard.to_bytes()).unwrap();
    check_nearly_the_same(&shard.games, &again.games);
    check_nearly_the_same(&shard.reanalysed, &again.reanalysed);
}

/// A resumed run stores again the games that it has still to learn from.
#[test]
fn a_shard_that_is_read_and_stored_again_does_not_change() {
    let mut turns = Vec::new();
    for step in -1000..=1000 {
        let value = step as f32 / 1000.0;
        // The most that the value leaves room for, which rounding can take past the limit.
        let draw = 1.0 - value.abs();
        let estimate = Wdl { value: Value(value), draw }.into();
        turns.push(StoredTurn { move_code: 0, estimate, policy: vec![(0, (draw * PROBABILITY_ONE) as u16)] });
    }
    let games = vec![StoredGame { turns, ..StoredGame::default() }];
    let bytes = Shard { game: "any".into(), games, reanalysed: Vec::new() }.to_bytes();
    assert!(Shard::from_bytes(&bytes).unwrap().to_bytes() == bytes);
}
