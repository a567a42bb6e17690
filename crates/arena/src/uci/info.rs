//! `info` lines, written and read.

use std::time::Duration;

use vibria_alphabeta::{Heuristics, points_of_value};
use vibria_players::{Assessment, Thought};
use vibria_rules::Game;

use super::options::Options;

/// The `info` lines for a search so far, one for each of its best moves.
pub(super) fn lines<G: Heuristics>(thought: &Thought<G>, elapsed: Duration, options: Options) -> String {
    let depth = thought.depth;
    let nodes = thought.nodes;
    let time = elapsed.as_millis();
    let speed = nodes as f64 / elapsed.as_secs_f64().max(1e-6);
    let line = |(place, (moves, assessment)): (usize, (&[G::Move], Option<Assessment>))| {
        let number = if options.lines > 1 { format!(" multipv {}", place + 1) } else { String::new() };
        let score = assessment.map_or(String::new(), |assessment| score::<G>(assessment, options.shows_wdl));
        let moves: Vec<String> = moves.iter().map(|&next| G::move_text(next)).collect();
        let variation = if moves.is_empty() { String::new() } else { format!(" pv {}", moves.join(" ")) };
        format!("info depth {depth}{number}{score} nodes {nodes} nps {speed:.0} time {time}{variation}")
    };
    thought.lines().enumerate().map(line).collect::<Vec<_>>().join("\n")
}

fn score<G: Heuristics>(assessment: Assessment, shows_wdl: bool) -> String {
    match assessment {
        Assessment::Centipawns(points) => format!(" score cp {points}"),
        Assessment::WinIn(plies) => format!(" score mate {}", plies.div_ceil(2)),
        Assessment::LossIn(plies) => format!(" score mate {}", -i64::from(plies / 2)),
        Assessment::Chances(chances) if shows_wdl => {
            let [win, _, loss] = chances.probabilities().map(|chance| (1000.0 * chance) as i32);
            format!(
                " score cp {} wdl {win} {} {loss}",
                points_of_value::<G>(chances.value),
                1000 - win - loss
            )
        }
        other => format!(" score cp {}", points_of_value::<G>(other.expected_result::<G>())),
    }
}

/// Takes what an outside engine says of its best line into `thought`. What cannot be read is left out.
pub(super) fn read<G: Game>(words: &[&str], position: &G, thought: &mut Thought<G>) {
    let after = |name: &str| words.split(|&word| word == name).nth(1);
    let number = |name: &str| after(name)?.first()?.parse::<i64>().ok();
    if words.first() == Some(&"string") || number("multipv").is_some_and(|place| place > 1) {
        return;
    }
    let mate = number("mate").map(|moves| match moves.clamp(-999, 999) {
        moves @ 1.. => Assessment::WinIn(2 * moves as u32 - 1),
        moves => Assessment::LossIn(2 * moves.unsigned_abs() as u32),
    });
    let points = number("cp").map(|points| Assessment::Centipawns(points.clamp(-99_999, 99_999) as i32));
    thought.assessment = mate.or(points).or(thought.assessment);
    thought.depth = number("depth").map_or(thought.depth, |depth| depth as u32);
    thought.nodes = number("nodes").map_or(thought.nodes, |nodes| nodes as u64);
    if let Some(texts) = after("pv") {
        let mut position = position.clone();
        let play = |text: &&str| position.parse_move(text).ok().inspect(|&legal| position.play(legal));
        thought.line = texts.iter().map_while(play).collect();
    }
}
