//! Kills, full disks and damaged files.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_model::Encodings;
use vibria_rules::{Connect4, Rules};
use vibria_storage::read_checkpoint;
use vibria_storage::run::Shard;

use crate::runs::{SMALL, assert_same_net};
use crate::sandbox::{Sandbox, number, wait_until};

/// The weights do not depend on how the run is cut up, and gates, each followed by a save, come often.
fn steady(run: &str, iterations: u64) -> String {
    format!(
        "train connect4 --run {run} --iterations {iterations} --set training.decay_share=0 --set gate.work_share=0.9 \
         --set net.position_width=16 --set gate.kept_checkpoints=5 --set replay.most_positions=3000 {SMALL}"
    )
}

fn files(sandbox: &Sandbox, folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = sandbox.path(folder).read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// Every checkpoint opens, every game in the metrics is on disk, and no shard seen before has changed.
fn check_intact(sandbox: &Sandbox, shards: &mut BTreeMap<PathBuf, Vec<u8>>) {
    for path in files(sandbox, "run/checkpoints", "safetensors") {
        assert!(read_checkpoint(&path, &Encodings::of::<Connect4>()).is_ok(), "{path:?}");
    }
    assert!(shards.iter().all(|(path, bytes)| fs::read(path).unwrap() == *bytes));
    for path in files(sandbox, "run/games", "games") {
        shards.entry(path).or_insert_with_key(|path| {
            let bytes = fs::read(path).unwrap();
            let games = Shard::from_bytes(&bytes).unwrap().games;
            assert!(games.iter().all(|game| game.history(Rules::of::<Connect4>()).is_ok()), "{path:?}");
            bytes
        });
    }
    assert!(sandbox.metrics("run", "iteration").len() <= shards.len());
}

/// Resumes the run to just past its stored games, and compares it with one that nothing happened to.
fn check_ends_as_if_undisturbed(sandbox: &Sandbox) {
    let end = files(sandbox, "run/games", "games").len() as u64 + 2;
    let saved = sandbox.checkpoint::<Connect4>("run", "latest").provenance.games / 32;
    sandbox.run(&(steady("run", end - saved) + " --set gate.work_share=0"));
    sandbox.run(&(steady("whole", end) + " --set gate.work_share=0"));
    assert_same_net(sandbox, ["run", "whole"]);
    assert!(
        sandbox.metrics("run", "iteration").iter().map(|line| number(&line["iteration"]) as u64).eq(1..=end)
    );
    assert!(!sandbox.path("run/damaged").exists() && files(sandbox, "run/checkpoints", "partial").is_empty());
}

#[test]
fn a_run_killed_at_30_random_moments_loses_no_game_or_checkpoint() {
    check_kills(30, &["KILL"]);
}

#[test]
#[ignore = "it takes some minutes"]
fn a_run_stopped_by_200_signals_loses_no_game_or_checkpoint() {
    check_kills(200, &["KILL", "TERM", "HUP"]);
}

fn check_kills(rounds: usize, signals: &[&str]) {
    let sandbox = Sandbox::new();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut shards = BTreeMap::new();
    let mut kills_in_a_write = 0;
    let mut saved_games = 0;
    for round in 0..rounds {
        let mut process = sandbox.start(&steady("run", 200));
        let has_shard =
            |ahead: usize| sandbox.path(&format!("run/games/{:06}.games", shards.len() + ahead)).exists();
        let pause = Duration::from_micros(random.random_range(0..30_000));
        if round % 6 == 0 {
            thread::sleep(20 * pause);
        } else {
            wait_until(|| has_shard(1));
            match round % 6 {
                1 | 2 => thread::sleep(pause),
                kind => {
                    let name = if kind == 3 { "/best." } else { "/latest." };
                    let is_draft = |path: &PathBuf| path.to_string_lossy().contains(name);
                    wait_until(|| {
                        files(&sandbox, "run/checkpoints", "partial").iter().any(is_draft) || has_shard(30)
                    });
                }
            }
        }
        assert!(process.0.try_wait().unwrap().is_none_or(|status| status.success()), "round {round}");
        let signal = signals[random.random_range(0..signals.len())];
        // Sending a signal by name takes longer than a write does.
        if signal != "KILL" && process.0.try_wait().unwrap().is_none() {
            process.signal(signal);
            let status = process.0.wait().unwrap();
            // With no code, the signal came before the run was opened.
            assert!(status.code().is_none_or(|code| code == 0), "round {round}");
            if status.success() {
                let games = sandbox.checkpoint::<Connect4>("run", "latest").provenance.games;
                assert_eq!(games, 32 * sandbox.metrics("run", "iteration").len() as u64, "round {round}");
            }
        }
        drop(process);
        if sandbox.path("run/checkpoints/latest.safetensors").exists() {
            let games = sandbox.checkpoint::<Connect4>("run", "latest").provenance.games;
            assert!(games >= saved_games, "round {round}");
            saved_games = games;
        }
        kills_in_a_write += files(&sandbox, "run/checkpoints", "partial").len();
        check_intact(&sandbox, &mut shards);
    }
    assert!(kills_in_a_write > 0);
    check_ends_as_if_undisturbed(&sandbox);
    assert_eq!(
        files(&sandbox, "run/checkpoints", "safetensors").len(),
        5 + ["best", "latest", "previous"].len()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_whose_writes_fail_says_where_and_resumes_once_they_work() {
    let sandbox = Sandbox::new();
    let mut shards = BTreeMap::new();
    let log = sandbox.failure_with_file_limit(&steady("run", 5), 4096);
    assert!(log.contains("latest.safetensors: File too large"), "{log}");

    // With the optimiser's state, this is the largest of the files.
    sandbox.run(&steady("run", 1));
    let latest_bytes = sandbox.path("run/checkpoints/latest.safetensors").metadata().unwrap().len();
    let log = sandbox.failure_with_file_limit(&steady("run", 5), latest_bytes - 1024);
    assert!(log.contains("error: run/checkpoints/latest.safetensors: File too large"), "{log}");
    check_intact(&sandbox, &mut shards);

    let mut process = sandbox.command(&steady("run", 400)).stderr(Stdio::piped()).spawn().unwrap();
    let shard = |ahead: usize| format!("run/games/{:06}.games", shards.len() + ahead);
    wait_until(|| sandbox.path(&shard(1)).exists());
    // Every write to this device finds the disk full.
    let name = shard(40);
    let linked = symlink("/dev/full", sandbox.path(&name));
    if linked.is_err() {
        process.kill().unwrap();
    }
    let output = process.wait_with_output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{log}");
    assert!(log.contains(&format!("error: {name}: No space left")), "{log}");
    fs::remove_file(sandbox.path(&name)).unwrap();
    check_intact(&sandbox, &mut shards);
    check_ends_as_if_undisturbed(&sandbox);
}

#[test]
fn a_run_goes_on_without_tensorboard() {
    let sandbox = Sandbox::new();
    sandbox.run(&steady("run", 0));
    fs::remove_dir_all(sandbox.path("run/tensorboard")).unwrap();
    fs::write(sandbox.path("run/tensorboard"), "").unwrap();
    let output = sandbox.output(&steady("run", 2), "");
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("without TensorBoard")
    );
    assert_eq!(sandbox.metrics("run", "iteration").len(), 2);
}

#[test]
fn damaged_files_are_set_aside_by_name_and_the_run_goes_on_from_the_last_good_ones() {
    let sandbox = Sandbox::new();
    let resume = |iterations, damaged: &[&str]| {
        for file in damaged {
            let mut bytes = fs::read(sandbox.path(file)).unwrap();
            *bytes.last_mut().unwrap() ^= 1;
            fs::write(sandbox.path(file), bytes).unwrap();
        }
        let output = sandbox.output(&(steady("run", iterations) + " --set gate.work_share=0"), "");
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success()
                && damaged.iter().all(|file| log.contains(&format!("{file}: it is damaged"))),
            "{log}"
        );
        log
    };
    let [latest, previous] = ["run/checkpoints/latest.safetensors", "run/checkpoints/previous.safetensors"];
    resume(3, &[]);
    resume(3, &[]);
    assert!(resume(2, &[latest]).contains(&format!("goes on from {previous}")));
    assert!(sandbox.path("run/damaged/latest.safetensors.1").exists());
    let saved = sandbox.checkpoint::<Connect4>("run", "latest").provenance.games / 32;
    resume(10 - saved, &[]);
    sandbox.run(&(steady("whole", 10) + " --set gate.work_share=0"));
    assert_same_net(&sandbox, ["run", "whole"]);

    let log = resume(1, &[latest, previous, "run/checkpoints/000010.safetensors", "run/games/000009.games"]);
    assert!(
        log.contains("goes on from run/checkpoints/00000")
            && sandbox.path("run/damaged/latest.safetensors.2").exists()
    );
    resume(6, &["run/games/000009.games"]);
    let ids = sandbox.game_ids("run");
    let lines = sandbox.metrics("run", "iteration");
    assert!(ids.is_sorted_by(|a, b| a < b) && ids.len() == 32 * (lines.len() - 1));
    assert!(lines.iter().zip(1..).all(|(line, iteration)| line["iteration"] == iteration));
}
