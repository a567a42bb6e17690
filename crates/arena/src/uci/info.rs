use std::time::Duration;

use vibria_players::{Assessment, Thought};
use vibria_rules::Game;

/// An expected result of ½ is shown as a lead of about this many hundredths of a pawn.
const CENTIPAWNS_AT_ONE_HALF: f32 = 200.0;

/// The `info` line for a search so far.
pub(super) fn line<G: Game>(thought: &Thought<G>, elapsed: Duration) -> String {
    let score = match thought.assessment {
        Some(Assessment::Centipawns(points)) => format!(" score cp {points}"),
        Some(Assessment::WinIn(plies)) => format!(" score mate {}", plies.div_ceil(2)),
        Some(Assessment::LossIn(plies)) => format!(" score mate {}", -i64::from(plies / 2)),
        Some(Assessment::Chances(chances)) => {
            let points =
                CENTIPAWNS_AT_ONE_HALF * chances.value.0.clamp(-0.999, 0.999).atanh() / 0.5f32.atanh();
            let [win, _, loss] = chances.probabilities().map(|chance| (1000.0 * chance) as i32);
            format!(" score cp {} wdl {win} {} {loss}", points as i32, 1000 - win - loss)
        }
        _ => String::new(),
    };
    let (depth, nodes, time) = (thought.depth, thought.nodes, elapsed.as_millis());
    let speed = nodes as f64 / elapsed.as_secs_f64().max(1e-6);
    let moves: Vec<String> = thought.line.iter().map(|&next| G::move_text(next)).collect();
    let variation = if moves.is_empty() { String::new() } else { format!(" pv {}", moves.join(" ")) };
    format!("info depth {depth}{score} nodes {nodes} nps {speed:.0} time {time}{variation}")
}
