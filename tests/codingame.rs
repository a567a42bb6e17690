//! The CodinGame bots, against a referee that plays the first legal move.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use vibria_players::{Loader, NetPlacement, Opinion, built_in_game};
use vibria_rules::{Game, History, Side, TicTacToe, UltimateTicTacToe};

use crate::sandbox::{Running, Sandbox};

/// The bot's result. It moves second if the referee has an opening.
fn referee<G: Game>(sandbox: &Sandbox, player: &str, rows: u8, opening: Option<&str>) -> f32 {
    play_against::<G>(sandbox.start(&format!("codingame {player}")), rows, opening)
}

fn play_against<G: Game>(mut process: Running, rows: u8, opening: Option<&str>) -> f32 {
    let mut input = process.0.stdin.take().unwrap();
    let mut output = BufReader::new(process.0.stdout.take().unwrap()).lines();
    let place = |played: G::Move| {
        let name = G::move_text(played).into_bytes();
        format!("{} {}", rows - (name[1] - b'0'), name[0] - b'a')
    };
    let mut history = History::<G>::parse(opening.unwrap_or("startpos")).unwrap();
    let bot: Side = history.position().side_to_move();
    while history.ending().is_none() {
        let legal = history.position().legal_moves();
        if history.position().side_to_move() != bot {
            history.play(legal[0]);
            continue;
        }
        let offered: Vec<_> = legal.iter().rev().map(|&legal| place(legal)).collect();
        let last = history.moves().last().map_or("-1 -1".into(), |&played| place(played));
        writeln!(input, "{last}\n{}\n{}", legal.len(), offered.join("\n")).unwrap();
        let answer = output.next().unwrap().unwrap();
        history.play(legal.into_iter().find(|&legal| place(legal) == answer).unwrap());
    }
    drop(input);
    assert!(process.0.wait().unwrap().success());
    history.ending().unwrap().value.for_white(history.position().side_to_move()).for_side(bot).0
}

#[test]
fn it_finds_out_which_game_it_is_playing_even_after_an_opening_that_fits_both() {
    let sandbox = Sandbox::new();
    for opening in [None, Some("a3"), Some("b2")] {
        assert!(referee::<TicTacToe>(&sandbox, "", 3, opening) >= 0.0);
    }
    for opening in [None, Some("a9"), Some("b8")] {
        assert_eq!(referee::<UltimateTicTacToe>(&sandbox, "alphabeta,depth=4", 9, opening), 1.0);
    }
}

#[test]
fn a_net_for_one_game_does_not_fail_in_the_other() {
    let sandbox = Sandbox::new();
    sandbox.run("train ultimate-tictactoe --run run --iterations 0");
    assert!(referee::<TicTacToe>(&sandbox, "net:run", 3, Some("a3")) >= 0.0);
}

#[test]
fn a_turn_that_fits_no_game_is_an_error() {
    for (input, expected) in
        [("x\n", "turn 1: 'x' is not"), ("-1 -1\n1\n4 4\n", "fit neither game"), ("-1 -1\n9\n", "input ends")]
    {
        let output = Sandbox::new().output("codingame", input);
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(expected)
        );
    }
}

/// As CodinGame does it.
fn compiled(sandbox: &Sandbox, name: &str) -> Command {
    let source = format!("{name}.rs");
    let output = Command::new("rustc")
        .args(["-O", "--edition", "2021", &source])
        .current_dir(sandbox.path(""))
        .output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut program = Command::new(sandbox.path(name));
    program.stdin(Stdio::piped()).stdout(Stdio::piped());
    program
}

#[test]
fn an_exported_bot_is_within_the_limit_compiles_alone_and_plays_both_games() {
    let sandbox = Sandbox::new();
    sandbox.run("export-bot ultimate-tictactoe net bot.rs");
    let source = fs::read_to_string(sandbox.path("bot.rs")).unwrap();
    assert!(source.is_ascii() && source.replace('\n', "\r\n").len() <= 100_000);
    let mut bot = compiled(&sandbox, "bot");
    for opening in [None, Some("a3"), Some("b2")] {
        assert!(play_against::<TicTacToe>(Running(bot.spawn().unwrap()), 3, opening) >= 0.0);
    }
    for opening in [None, Some("a9")] {
        assert_eq!(play_against::<UltimateTicTacToe>(Running(bot.spawn().unwrap()), 9, opening), 1.0);
    }
}

/// Takes the place of the bot's `main`. It plays a game of the moves given, and prints each policy and value.
const PROBE: &str = r#"fn main() {
    let net = Net::new();
    let mut position = Position::START;
    for played in std::env::args().skip(1) {
        let mut numbers = net.policy(&position, 1.0);
        numbers.push(net.value(&position));
        println!("{numbers:?}");
        position.play(played.parse().unwrap());
    }
}
fn unused() {"#;

#[test]
fn an_exported_bot_has_the_values_and_policies_of_its_net() {
    let sandbox = Sandbox::new();
    let game = built_in_game("ultimate-tictactoe").unwrap();
    let net = Loader::of_files(None).net(game, None, &NetPlacement::default()).unwrap();
    sandbox.run("export-bot ultimate-tictactoe net bot.rs");
    let source = fs::read_to_string(sandbox.path("bot.rs")).unwrap();
    fs::write(sandbox.path("probe.rs"), source.replace("fn main() {", PROBE)).unwrap();
    compiled(&sandbox, "probe");

    let mut errors = Vec::new();
    for stride in 1..10 {
        let mut history = game.rules().start();
        let mut opinions = Vec::new();
        while history.ending().is_none() {
            opinions.push(Opinion::of(&net, game, &history).unwrap());
            let legal = history.legal_moves();
            let next = legal[stride * history.plies() % legal.len()];
            history.play(next);
        }
        let moves = history.moves().into_iter().map(|played| played.0.to_string());
        let output = Command::new(sandbox.path("probe")).args(moves).output().unwrap().stdout;
        let lines: Vec<_> = str::from_utf8(&output).unwrap().lines().collect();
        assert_eq!(lines.len(), opinions.len());
        for (line, opinion) in lines.into_iter().zip(opinions) {
            let found: Vec<f32> = serde_json::from_str(line).unwrap();
            assert_eq!(found.len(), opinion.policy.len() + 1);
            let expected = opinion.policy.iter().map(|entry| entry.1).chain([opinion.chances.value.0]);
            errors.push(
                expected.zip(found).map(|(expected, found)| (expected - found).abs()).fold(0.0, f32::max),
            );
        }
    }
    let mean = errors.iter().sum::<f32>() / errors.len() as f32;
    assert!(mean < 0.03, "{mean}");
}

#[test]
fn a_bot_is_made_only_of_a_sparse_net_for_ultimate() {
    let sandbox = Sandbox::new();
    sandbox.run("train ultimate-tictactoe --run resnet --preset resnet --iterations 0");
    for (arguments, status, expected) in [
        ("chess net", 1, "ultimate-tictactoe"),
        ("ultimate-tictactoe net:resnet", 1, "sparse net"),
        ("ultimate-tictactoe alphabeta", 2, "net:PATH"),
        ("ultimate-tictactoe net,nodes=9", 2, "no settings"),
    ] {
        crate::bad_input::check_refused(
            &sandbox,
            &format!("export-bot {arguments} bot.rs"),
            status,
            expected,
        );
    }
}
