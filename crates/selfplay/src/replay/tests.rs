//! From a game being played to the samples that the net learns from.

use vibria_model::{Encode, InputKind};
use vibria_players::built_in_game;
use vibria_rules::{Cescacs, Connect4, MoveCode, TicTacToe, Value, Wdl};
use vibria_storage::run::{PROBABILITY_ONE, Shard, StoredGame, StoredTurn};

use super::*;
use crate::actor::tests::{played, settings};

/// Self-play games that have been through a shard's bytes.
fn stored_games(game: &str, count: u64, assignments: &[&str]) -> Vec<StoredGame> {
    let games = played(&settings(game, assignments), count).games;
    let shard = Shard { game: game.into(), reanalysed: games[..1].to_vec(), games };
    Shard::from_bytes(&shard.to_bytes()).unwrap().games
}

fn replayed(stored: &StoredGame, td_lambda: f32) -> Result<ReplayGame, String> {
    ReplayGame::new(built_in_game("connect4").unwrap(), stored, td_lambda)
}

fn check_samples_match_live_positions<G: Encode>(games: u64) -> usize {
    let handle = built_in_game(G::NAME).unwrap();
    let encoding = handle.encodings().newest(InputKind::Features);
    let mut mirrored = 0;
    for stored in stored_games(G::NAME, games, &["selfplay.random_plies=5"]) {
        let game = ReplayGame::new(handle, &stored, 0.8).unwrap();
        let mut history = stored.history(handle.rules()).unwrap();
        history.truncate(stored.opening.len());
        for (index, turn) in stored.turns.iter().enumerate() {
            let live = history.typed::<G>().position();
            let moves = live.legal_moves();
            for symmetry in 0..live.symmetry_count() {
                let mut inputs = Inputs::new(encoding);
                let mut targets = Targets::default();
                game.add_sample(
                    game.sample_count() - 1 - index,
                    true,
                    &mut |_| symmetry,
                    &mut inputs,
                    &mut targets,
                );

                let images: Vec<_> =
                    moves.iter().map(|&legal| G::transformed_move(legal, symmetry)).collect();
                let mut expected = Inputs::new(encoding);
                expected.push(&live.transformed(symmetry), &images);
                assert!(inputs.features().positions().eq(expected.features().positions()));

                // A move keeps its probability, as its image.
                let (code, probability) = turn.policy[0];
                let place = moves.iter().position(|&legal| G::move_code(legal) == code).unwrap();
                assert!((targets.policy[place] - f32::from(probability) / PROBABILITY_ONE).abs() < 0.01);
                assert!((targets.policy.iter().sum::<f32>() - 1.0).abs() < 1e-4);
                let plies_left = (stored.turns.len() - index) as u32;
                assert_eq!(targets.plies_left, [(stored.cause != "move limit").then_some(plies_left)]);
                mirrored += usize::from(symmetry > 0);
            }
            history.play(MoveCode(turn.move_code));
        }
    }
    mirrored
}

#[test]
fn a_stored_sample_is_its_live_position_under_every_symmetry() {
    assert!(check_samples_match_live_positions::<Cescacs>(3) > 0);
    assert!(check_samples_match_live_positions::<Connect4>(10) > 0);
    assert!(check_samples_match_live_positions::<TicTacToe>(10) > 0);
}

#[test]
fn with_lambda_1_the_winners_positions_have_target_plus_1() {
    let games = stored_games("connect4", 20, &[]);
    let won: Vec<_> = games.iter().filter(|game| game.cause == "four in a line").collect();
    assert!(won.len() > 10);
    for stored in won {
        let game = replayed(stored, 1.0).unwrap();
        for sample in &game.samples {
            let mover_won = (stored.opening.len() + stored.turns.len() - sample.ply as usize) % 2 == 1;
            assert_eq!(
                sample.value_target.probabilities(),
                if mover_won { [1.0, 0.0, 0.0] } else { [0.0, 0.0, 1.0] }
            );
        }
    }
}

#[test]
fn td_lambda_blends_each_search_with_the_next_target() {
    let chances = |value| Wdl { value: Value(value), draw: 0.0 }.into();
    let turn = |value| StoredTurn { move_code: 3, estimate: chances(value), policy: vec![(3, u16::MAX)] };
    let stored = StoredGame {
        opening: Vec::new(),
        turns: vec![turn(0.5), turn(-0.25)],
        result: chances(1.0),
        ..stored_games("connect4", 1, &[]).remove(0)
    };
    let targets: Vec<_> =
        replayed(&stored, 0.5).unwrap().samples.iter().map(|sample| sample.value_target.value.0).collect();
    assert_eq!(targets, [-0.625, 0.5625]);
}

#[test]
fn only_full_searches_become_samples() {
    for algorithm in ["search.algorithm=puct", "search.algorithm=gumbel"] {
        let games = stored_games(
            "connect4",
            100,
            &[algorithm, "selfplay.full_search_share=0.25", "selfplay.simulations=64"],
        );
        let turns = games.iter().map(|game| game.turns.len()).sum::<usize>() as f64;
        let samples = games.iter().map(|game| replayed(game, 0.8).unwrap().samples.len()).sum::<usize>();
        assert!((samples as f64 / turns - 0.25).abs() < 0.05);
        let mean_search = games.iter().map(|game| game.simulations).sum::<u64>() as f64 / turns;
        assert!((15.0..25.0).contains(&mean_search), "{mean_search}");
    }
}

#[test]
fn games_that_may_not_resign_show_whether_resigning_would_have_been_right() {
    let games = stored_games(
        "connect4",
        200,
        &["selfplay.resign_share=0.5", "selfplay.resign_threshold=0.1", "selfplay.resign_plies=1"],
    );
    let count = |outcome| games.iter().filter(|game| game.resignation_was_right == Some(outcome)).count();
    let resigned = games.iter().filter(|game| game.cause == "resignation");
    assert!((70..130).contains(&resigned.clone().count()));
    assert!(resigned.into_iter().all(|game| game.resignation_was_right.is_none()));
    assert!(count(true) > count(false) && count(false) > 0);
}

#[test]
fn the_buffer_keeps_the_fewest_recent_games_that_fill_it() {
    let games = stored_games("connect4", 10, &[]);
    let mut replay = ReplayBuffer::default();
    for game in games.iter() {
        replay.push(replayed(game, 0.8).unwrap());
    }
    let last_two = games[8].sample_count() + games[9].sample_count();
    replay.trim(last_two + 1);
    assert_eq!(replay.games.len(), 3);
    replay.trim(last_two);
    assert_eq!(replay.len(), last_two);
}

#[test]
fn a_damaged_shard_or_an_illegal_game_is_refused() {
    let mut shard = Shard {
        game: "connect4".into(),
        reanalysed: Vec::new(),
        games: stored_games("connect4", 1, &["selfplay.random_plies=0"]),
    };
    let bytes = shard.to_bytes();
    for place in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[place] ^= 4;
        assert!(Shard::from_bytes(&altered).is_err() && Shard::from_bytes(&bytes[..place]).is_err());
    }
    shard.games[0].turns[2].move_code = 7;
    assert_eq!(replayed(&shard.games[0], 0.8).err().unwrap(), "move 3 of game 0 is not legal");
}

#[test]
fn a_reanalysed_game_replaces_its_older_self_and_no_other() {
    let games = stored_games("connect4", 4, &[]);
    let mut replay = ReplayBuffer::default();
    for game in games.iter() {
        replay.push(replayed(game, 0.0).unwrap());
    }
    replay.trim(replay.len() - games[0].sample_count());
    for mut game in [games[0].clone(), games[2].clone()] {
        for turn in game.turns.iter_mut() {
            turn.estimate = Wdl::exact(Value::DRAW).into();
        }
        replay.replace(replayed(&game, 0.0).unwrap());
    }
    let is_redone = |game: &ReplayGame| game.samples.iter().all(|sample| sample.value_target.draw == 1.0);
    let found: Vec<_> = replay.games.iter().map(|(_, game)| (game.id, is_redone(game))).collect();
    assert_eq!(found, [(1, false), (2, true), (3, false)]);
}

#[test]
fn where_hybrid_has_played_only_its_games_teach_the_quiet_value() {
    let teaches_quiet_value = |games: &[StoredGame]| -> Vec<bool> {
        let shard = Shard { games: games.to_vec(), ..Shard::default() };
        let mut teaches = Vec::new();
        for game in replay_games(&shard, |stored| replayed(stored, 0.8)).unwrap() {
            let encoding = built_in_game("connect4").unwrap().encodings().newest(InputKind::Features);
            let mut targets = Targets::default();
            for index in 0..game.sample_count() {
                game.add_sample(index, false, &mut |_| 0, &mut Inputs::new(encoding), &mut targets);
            }
            teaches.push(targets.is_quiet.contains(&true));
        }
        teaches
    };
    let games = stored_games("connect4", 4, &["selfplay.hybrid_share=1", "selfplay.hybrid_after_games=2"]);
    assert_eq!(teaches_quiet_value(&games[..2]), [true, true]);
    assert_eq!(teaches_quiet_value(&games), [false, false, true, true]);
}
