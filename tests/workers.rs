//! Runs on several processes, through a real `nats-server` on loopback.
#![cfg(feature = "nats")]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use crate::learning::connect4_accuracy;
use crate::sandbox::{Running, Sandbox, number, wait_until};

/// Starts a server on `port`, or on any free one if that is -1, and gives its port.
fn server(sandbox: &Sandbox, port: i32, arguments: &str) -> (Running, i32) {
    let log = File::create(sandbox.path("server.log")).unwrap();
    let mut command = Command::new("nats-server");
    command.args(format!("-js -a 127.0.0.1 -p {port} -sd store {arguments}").split_whitespace());
    let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default());
    let process = command.env("PATH", path).current_dir(sandbox.path("")).stderr(log).spawn();
    let process = Running(process.expect("nats-server, which scripts/test installs"));
    let log = || fs::read_to_string(sandbox.path("server.log")).unwrap();
    wait_until(|| log().contains("Server is ready"));
    let port =
        log().split("client connections on 127.0.0.1:").nth(1).unwrap().lines().next().unwrap().parse();
    (process, port.unwrap())
}

/// How many games the server has ever acknowledged, by its own count.
fn acknowledged(port: i32) -> u64 {
    let mut socket = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    let request = "CONNECT {}\r\nSUB answer 1\r\nPUB $JS.API.STREAM.INFO.vibria-games-run answer 0\r\n\r\n";
    socket.write_all(request.as_bytes()).unwrap();
    let answer =
        BufReader::new(socket).lines().map(Result::unwrap).find(|line| line.starts_with('{')).unwrap();
    serde_json::from_str::<serde_json::Value>(&answer).unwrap()["state"]["last_seq"].as_u64().unwrap()
}

fn stop(mut process: Running) {
    process.signal("TERM");
    wait_until(|| process.0.try_wait().unwrap().is_some());
    assert!(process.0.wait().unwrap().success());
}

#[test]
fn two_workers_teach_connect4_and_no_kill_loses_a_game_or_counts_one_twice() {
    let sandbox = Sandbox::new();
    let (first_server, port) = server(&sandbox, -1, "");
    let remote = format!("--nats 127.0.0.1:{port} --run run --threads 1");
    let train = format!(
        "train connect4 {remote} --no-selfplay --set training.horizon=40 --set remote.publish_interval=200ms \
         --set remote.queued_games=1 --set gate.work_share=0"
    );
    let start_trainer = || sandbox.start(&format!("{train} --iterations 1000"));
    let start_worker = || sandbox.start(&format!("worker {remote}"));
    let wait_for =
        |iteration: u32| wait_until(|| sandbox.path(&format!("run/games/{iteration:06}.games")).exists());
    let first_worker = start_worker();
    let worker = start_worker();
    let first_trainer = start_trainer();
    wait_for(6);
    drop(first_worker);
    let other_worker = start_worker();
    wait_for(12);
    drop(first_trainer);
    let trainer = start_trainer();
    wait_for(24);
    drop(first_server);
    let _server = server(&sandbox, port, "");
    wait_for(40);
    [worker, other_worker, trainer].into_iter().for_each(stop);

    // One last iteration of just the games that the server still holds.
    let left = acknowledged(port) - sandbox.game_ids("run").len() as u64;
    if left > 0 {
        sandbox.run(&format!("{train} --iterations 1 --set selfplay.games_per_iteration={left}"));
    }
    let ids = sandbox.game_ids("run");
    assert_eq!([ids.len(), BTreeSet::from_iter(&ids).len()], [acknowledged(port) as usize; 2]);
    assert_eq!(
        BTreeSet::from_iter(ids.iter().map(|id| id >> 32)).len(),
        3,
        "one range of ids for each worker"
    );
    let lines = sandbox.metrics("run", "iteration");
    assert_eq!(lines.iter().map(|line| number(&line["remote_games"])).sum::<f64>(), ids.len() as f64);
    assert_eq!(lines.last().unwrap()["games"], ids.len());
    assert!(connect4_accuracy(&sandbox, "run/checkpoints/latest.safetensors", 1) >= 0.75);
}

#[test]
fn a_worker_plays_gate_games_and_resnets_and_an_earlier_runs_games_are_dropped() {
    let sandbox = Sandbox::new();
    let (_server, port) = server(&sandbox, -1, "");
    let remote = format!("--nats nats://127.0.0.1:{port} --run run --threads 1");
    let train = format!(
        "train connect4 {remote} --no-selfplay --set selfplay.games_per_iteration=8 --set remote.queued_games=1"
    );
    let worker = sandbox.start(&format!("worker {remote}"));
    let gate = "--set gate.simulations=2000 --set gate.work_share=0.9 --set gate.most_openings=16 --set training.reuse=0";
    let trainer = sandbox.start(&format!("{train} --iterations 100000 {gate} --set selfplay.simulations=2"));
    wait_until(|| sandbox.metrics("run", "iteration").len() > 1);
    stop(trainer);
    wait_until(|| {
        sandbox.run(&format!("{train} --iterations 1"));
        sandbox.metrics("run", "gate").iter().any(|gate| number(&gate["remote_games"]) > 0.0)
    });

    fs::remove_dir_all(sandbox.path("run")).unwrap();
    sandbox.run(&format!("{train} --iterations 2 --set gate.most_openings=1 {}", crate::resnet::TINY_RESNET));
    let first = &sandbox.metrics("run", "iteration")[0];
    assert!(number(&first["dropped_games"]["another run"]) > 0.0 && first["remote_games"] == 8, "{first}");
    stop(worker);
}

#[test]
fn credentials_and_tls_work_and_no_secret_is_printed_or_stored() {
    let sandbox = Sandbox::new();
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
                       -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let mut openssl = Command::new("openssl");
    assert!(
        openssl
            .args(certificate.split_whitespace())
            .current_dir(sandbox.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    let tls = "--tlsverify --tlscert cert.pem --tlskey key.pem --tlscacert cert.pem";
    let (_server, port) = server(&sandbox, -1, &format!("--user ann --pass hush/word {tls}"));
    let certificates = [("NATS_CA", "cert.pem"), ("NATS_CERT", "cert.pem"), ("NATS_KEY", "key.pem")];
    let command = |arguments: String, variables: &[(&str, &str)]| {
        let mut command = sandbox.command(&format!("{arguments}127.0.0.1:{port} --run run --threads 1"));
        command.envs(variables.iter().copied()).stderr(Stdio::piped());
        command
    };
    let log = |mut command: Command| {
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!text.contains("hush"), "{text}");
        (output.status.success(), text)
    };
    let train = "train tictactoe --iterations 1 --no-selfplay --nats tls://";
    for (arguments, variables, expected) in [
        (format!("{train}ann:hush@"), &certificates[..], "wants other credentials"),
        ("worker --nats tls://".into(), &certificates, "wants other credentials"),
        (format!("{train}ann:hush%2Fword@"), &certificates[1..], "TLS with the NATS server"),
        (format!("{train}ann:hush/word@"), &certificates, "percent-encoded"),
    ] {
        let (succeeded, text) = log(command(arguments, variables));
        assert!(!succeeded && text.contains(expected) && !sandbox.path("run").exists(), "{text}");
    }

    let variables = [&certificates[..], &[("NATS_USER", "ann"), ("NATS_PASSWORD", "hush/word")]].concat();
    let _worker = Running(command("worker --nats tls://".into(), &variables).spawn().unwrap());
    let (succeeded, text) = log(command(format!("{train}ann:hush%2Fword@"), &certificates));
    assert!(succeeded && text.contains("100% by workers"), "{text}");
    let mut stored = sandbox.contents().into_iter().filter(|file| file.0.starts_with(sandbox.path("run")));
    assert!(stored.all(|file| !String::from_utf8_lossy(&file.1).contains("hush")));
}

#[test]
fn a_run_has_one_trainer_and_outlives_a_server_that_comes_back_empty_and_strict() {
    let sandbox = Sandbox::new();
    let (first_server, port) = server(&sandbox, -1, "");
    let remote = format!("--nats nats://127.0.0.1:{port},nats://localhost:{port} --threads 1");
    let train =
        format!("train tictactoe {remote} --no-selfplay --time 1h --set selfplay.games_per_iteration=32");
    let trainer = sandbox.start(&format!("{train} --run run"));
    wait_until(|| sandbox.path("run/checkpoints/previous.safetensors").exists());
    let second = sandbox.output(&format!("{train} --run elsewhere/run"), "");
    let message = String::from_utf8(second.stderr).unwrap();
    assert!(
        message.contains("another trainer has the run 'run'") && !sandbox.path("elsewhere").exists(),
        "{message}"
    );

    drop(first_server);
    fs::remove_dir_all(sandbox.path("store")).unwrap();
    fs::write(sandbox.path("strict.conf"), "jetstream { limits { max_request_batch: 25 } }").unwrap();
    let _server = server(&sandbox, port, "-c strict.conf");
    let worker = sandbox.start(&format!("worker {remote} --run run"));
    sandbox.wait_for_iteration("run", 2);
    [worker, trainer].into_iter().for_each(stop);
}

#[test]
fn bench_counts_the_games_of_simulated_workers() {
    let sandbox = Sandbox::new();
    let (_server, port) = server(&sandbox, -1, "");
    let settings = "--set selfplay.games_per_iteration=16 --set training.reuse=0";
    let report = sandbox
        .json(&format!("bench tictactoe --nats 127.0.0.1:{port} --workers 3 --time 4s --json {settings}"));
    assert!(number(&report["positions_per_s"]) > number(&report["games_per_s"]), "{report}");
}
