//! No command destroys a user's work, or changes a run with no word.

use std::fs;
use std::process::{Command, Stdio};

use vibria_rules::TicTacToe;

use crate::bad_input::check_refused;
use crate::sandbox::{Running, Sandbox, wait_until};

const TINY: &str = "--threads 1 --set selfplay.games_per_iteration=16 --set replay.least_positions=50 \
                    --set training.batch_size=32 --set gate.most_openings=2 --set gate.simulations=8";

fn trained(run: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train tictactoe --run {run} --iterations 3 {TINY} {more}"));
    sandbox
}

fn log_of(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.output(arguments, "");
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{arguments}: {log}");
    log
}

#[test]
fn a_slimmed_run_resumes_from_what_it_has_or_is_left_alone() {
    let sandbox = trained("run", "");
    for file in ["checkpoints/latest.safetensors", "metrics.jsonl"] {
        fs::remove_file(sandbox.path("run").join(file)).unwrap();
    }
    assert!(log_of(&sandbox, "train --run run --iterations 0").contains("The run goes on from"));

    fs::create_dir_all(sandbox.path("slim/checkpoints")).unwrap();
    for file in ["config.toml", "checkpoints/best.safetensors"] {
        fs::copy(sandbox.path("run").join(file), sandbox.path("slim").join(file)).unwrap();
    }
    fs::write(sandbox.path("slim/lock"), "").unwrap();
    check_refused(&sandbox, "train --run slim", 1, "give it as --init net:PATH");
}

#[test]
fn a_users_own_settings_and_nets_outlive_a_run() {
    let sandbox = trained("run", "--set gate.kept_checkpoints=3");
    fs::create_dir(sandbox.path("mine")).unwrap();
    fs::write(sandbox.path("mine/config.toml"), "# My notes\ngame = \"connect4\"\n").unwrap();
    check_refused(&sandbox, "train --config mine/config.toml --run mine", 1, "would replace its config.toml");

    let config = fs::read_to_string(sandbox.path("run/config.toml")).unwrap() + "# My notes\n";
    fs::write(sandbox.path("run/config.toml"), &config).unwrap();
    sandbox.run("train tictactoe --run other --iterations 0 --seed 2");
    let own_net = fs::read(sandbox.path("other/checkpoints/best.safetensors")).unwrap();
    let names = ["best", "7", "000001", "20261230"].map(|name| format!("run/checkpoints/{name}.safetensors"));
    for name in &names {
        fs::write(sandbox.path(name), &own_net).unwrap();
    }
    for _ in 0..3 {
        sandbox.run("train --run run --iterations 1 --threads 1");
    }
    assert_eq!(fs::read_to_string(sandbox.path("run/replaced/config.toml.1")).unwrap(), config);
    for name in &names[1..] {
        assert!(fs::read(sandbox.path(name)).unwrap() == own_net, "{name}");
    }

    sandbox.run("train tictactoe --run third --iterations 0 --seed 3");
    fs::copy(sandbox.path("third/checkpoints/best.safetensors"), sandbox.path(&names[0])).unwrap();
    assert!(
        log_of(&sandbox, "train --run run --iterations 0").contains("kept as run/replaced/best.safetensors")
    );
}

#[test]
fn a_run_that_is_moved_while_it_trains_stays_one_run() {
    let sandbox = Sandbox::new();
    let mut trainer = sandbox.start(&format!("train tictactoe --run a --time 1h {TINY}"));
    sandbox.wait_for_iteration("a", 3);
    fs::rename(sandbox.path("a"), sandbox.path("b")).unwrap();
    assert_eq!(trainer.0.wait().unwrap().code(), Some(1));
    assert!(!sandbox.path("a").exists());
    sandbox.run("train --run b --iterations 5 --threads 1");
    assert!(sandbox.game_ids("b").len() >= 5 * 16);
}

#[test]
fn a_hangup_saves_unless_it_is_ignored() {
    let sandbox = Sandbox::new();
    let start = |run: &str, disposition: &str| {
        let mut command = Command::new("env");
        command.args([
            disposition,
            env!("CARGO_BIN_EXE_vibria"),
            "train",
            "tictactoe",
            "--run",
            run,
            "--time",
            "1h",
        ]);
        command.args(TINY.split_whitespace()).current_dir(sandbox.path(""));
        let trainer = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        sandbox.wait_for_iteration(run, 3);
        trainer.signal("HUP");
        trainer
    };
    assert!(start("hung-up", "--default-signal=HUP").0.wait().unwrap().success());
    let games = 16 * sandbox.metrics("hung-up", "iteration").len() as u64;
    assert_eq!(sandbox.checkpoint::<TicTacToe>("hung-up", "latest").provenance.games, games);

    let _trainer = start("nohup", "--ignore-signal=HUP");
    sandbox.wait_for_iteration("nohup", sandbox.metrics("nohup", "iteration").len() + 50);
}

#[test]
fn a_run_resumes_as_it_was_from_any_folder_and_says_what_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.run("book openings tictactoe --output openings.pgn --count 3");
    sandbox.run(&format!("train tictactoe --run run --iterations 2 {TINY} --set gate.openings=openings.pgn"));
    let whole = fs::read_to_string(sandbox.path("run/config.toml")).unwrap();
    fs::write(sandbox.path("run/config.toml"), whole.split_once("[replay]").unwrap().0).unwrap();
    fs::create_dir(sandbox.path("job")).unwrap();
    let output =
        sandbox.command("train --run ../run --iterations 0").current_dir(sandbox.path("job")).output();
    assert!(output.unwrap().status.success());
    assert_eq!(fs::read_to_string(sandbox.path("run/config.toml")).unwrap(), whole);

    let log = log_of(&sandbox, "train --run run --iterations 1 --set training.reuse=1.5");
    assert!(
        log.contains("training.horizon was 2, and is now 3.") && log.contains("and is now 1.5."),
        "{log}"
    );
}

#[test]
fn a_run_starts_on_a_volume_with_no_locks_and_some_litter() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("run/lost+found")).unwrap();
    fs::write(sandbox.path("run/slurm-7.out"), "").unwrap();
    let source = "#include <errno.h>\nextern \"C\" int flock(int, int) { errno = ENOSYS; return -1; }\n";
    fs::write(sandbox.path("flock.cc"), source).unwrap();
    let mut compiler = Command::new("c++");
    compiler.args(["-shared", "-fPIC", "flock.cc", "-o", "flock.so"]).current_dir(sandbox.path(""));
    assert!(compiler.status().unwrap().success());
    let mut trainer = sandbox.command(&format!("train tictactoe --run run --iterations 1 {TINY}"));
    let output = trainer.env("LD_PRELOAD", sandbox.path("flock.so")).stderr(Stdio::piped()).output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("cannot be locked"),
        "{output:?}"
    );
}

#[test]
fn a_reader_of_the_progress_that_stalls_does_not_hold_up_a_run() {
    let sandbox = Sandbox::new();
    let (_unread, pipe) = std::io::pipe().unwrap();
    let _filler = Running(Command::new("yes").stdout(pipe.try_clone().unwrap()).spawn().unwrap());
    let mut command = sandbox.command(&format!("train tictactoe --run run --time 1h {TINY}"));
    let _trainer = Running(command.stderr(pipe).spawn().unwrap());
    wait_until(|| sandbox.metrics("run", "iteration").len() >= 3);
}

#[test]
fn a_net_that_is_shared_names_no_folder() {
    let sandbox = trained("private/big", "");
    sandbox.run("book openings tictactoe --output private/openings.pgn --count 3");
    let sources = "--teacher net:private/big --data private/big --init net:private/big";
    sandbox.run(&format!(
        "train --run run --iterations 4 {TINY} {sources} --set gate.openings=private/openings.pgn"
    ));
    sandbox.run("export-net run shared.safetensors");
    for file in ["shared.safetensors", "run/checkpoints/best.safetensors"] {
        let text = String::from_utf8_lossy(&fs::read(sandbox.path(file)).unwrap()).into_owned();
        assert!(
            text.contains("net:big") && text.contains("openings.pgn") && !text.contains("private"),
            "{file}"
        );
    }
}

#[test]
fn the_commands_that_a_run_suggests_work_whatever_its_name() {
    for name in ["-d", "x,y=1", "it's", "bell\u{7}"] {
        let sandbox = Sandbox::new();
        let summary = sandbox.run(&format!("train tictactoe --run={name} --iterations 0"));
        assert!(!summary.contains('\u{7}'));
        for (label, more) in [("Train on:", "--iterations 0"), ("Measure it:", "--games 2")] {
            let command = summary.split_once(label).unwrap().1.lines().next().unwrap();
            let mut shell = Command::new("bash");
            let output = shell
                .args(["-c", &format!("{command} {more}")])
                .current_dir(sandbox.path(""))
                .output()
                .unwrap();
            assert!(output.status.success(), "{command}: {output:?}");
        }
        assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn one_damaged_file_stops_no_export_book_lesson_or_status() {
    let sandbox = trained("run", "");
    for file in ["run/games/000002.games", "run/metrics.jsonl"] {
        let mut bytes = fs::read(sandbox.path(file)).unwrap();
        bytes[20] = 0xf4;
        fs::write(sandbox.path(file), bytes).unwrap();
    }
    for arguments in [
        "export-games run games.pgn",
        "book build tictactoe run --output book",
        "train --run student --data run --no-selfplay --epochs 1 --set gate.most_openings=1",
    ] {
        let log = log_of(&sandbox, arguments);
        assert!(
            log.contains("Skipped 1 game or file") && log.contains("000002.games: it is damaged"),
            "{log}"
        );
    }
    assert_eq!(sandbox.run("replay tictactoe games.pgn").lines().count(), 32);
    assert!(sandbox.json("status run --json")["runs"][0]["elo"].is_number());
}
