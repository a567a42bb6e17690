//! What earlier versions stored must open and resume for ever. The files in `data/formats-*` never change.

use vibria_rules::TicTacToe;

use crate::sandbox::{Sandbox, number};

#[test]
fn the_runs_and_checkpoints_of_every_format_open_and_resume() {
    let sandbox = Sandbox::with_stored_files();
    for (run, chances, choice) in [
        ("old/sparse", [263, 399, 338], "bestmove a3"),
        ("old/resnet", [290, 378, 332], "bestmove a2"),
        ("old/nnue", [296, 319, 385], "bestmove c1"),
        ("old/quiet", [245, 483, 272], "bestmove c2"),
        ("old/muzero", [376, 315, 309], "bestmove c2"),
    ] {
        for net in [run.into(), format!("{run}.safetensors")] {
            let answer =
                sandbox.converse(&format!("uci tictactoe net:{net}"), "position fen b2a1c3\ngo nodes 1\n");
            let found = answer.split_once(" wdl ").unwrap().1.split(' ');
            let is_close =
                chances.iter().zip(found).all(|(&then, now)| now.parse::<u32>().unwrap().abs_diff(then) <= 2);
            assert!(is_close && answer.contains(choice), "{net}: {answer}");
        }
        let before = sandbox.checkpoint::<TicTacToe>(run, "latest").provenance;
        let log = String::from_utf8(
            sandbox
                .output(
                    &format!("train --run {run} --iterations 1 --threads 1 --set replay.recent_share=1"),
                    "",
                )
                .stderr,
        )
        .unwrap();
        assert!(log.contains("after 2 iterations and 16 games") && !log.contains("set aside"), "{log}");
        assert!(sandbox.checkpoint::<TicTacToe>(run, "latest").provenance.steps > before.steps);
        let lines = sandbox.metrics(run, "iteration");
        assert!(lines.iter().map(|line| number(&line["games"])).eq([8.0, 16.0, 24.0]));
        assert_eq!(lines[2]["window"], lines[2]["positions"]);
        assert!(sandbox.game_ids(run).into_iter().eq(0..24));
    }
}

#[test]
fn a_run_from_another_position_opens_and_resumes() {
    let sandbox = Sandbox::with_stored_files();
    assert_eq!(sandbox.json("stats chess old/odds --json")["games"], 4);
    sandbox.run("train --run old/odds --iterations 1 --threads 1");
    sandbox.run("export-games old/odds odds.pgn");
    let records = std::fs::read_to_string(sandbox.path("odds.pgn")).unwrap();
    assert_eq!(records.matches("[FEN \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\"]").count(), 8, "{records}");
}
