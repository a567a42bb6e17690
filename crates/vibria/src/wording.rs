//! Values, lines and results in words.

use vibria_players::Assessment;
use vibria_rules::{Ending, Game, History, Side};

/// How a side is thought to stand.
pub(crate) fn outlook(assessment: Assessment) -> String {
    match assessment {
        Assessment::Centipawns(points) => format!("{:+.2}", f64::from(points) / 100.0),
        Assessment::WinIn(plies) => format!("wins in {}", plies.div_ceil(2)),
        Assessment::LossIn(plies) => format!("loses in {}", plies / 2),
        Assessment::Chances(chances) => {
            let [win, draw, loss] = chances.probabilities().map(|chance| 100.0 * chance);
            format!("win {win:.0}%, draw {draw:.0}%, loss {loss:.0}%")
        }
        _ => String::new(),
    }
}

/// Moves that follow `history`, numbered, in the notation of the game's records.
pub(crate) fn numbered_line<G: Game>(history: &History<G>, moves: &[G::Move]) -> String {
    let (mut history, mut words) = (history.clone(), Vec::new());
    for &next in moves {
        match history.position().side_to_move() {
            Side::White => words.push(format!("{}.", history.move_number())),
            Side::Black if words.is_empty() => words.push(format!("{}...", history.move_number())),
            Side::Black => {}
        }
        words.push(history.position().recorded_text(next));
        history.play(next);
    }
    words.join(" ")
}

pub(crate) fn announce<G: Game>(Ending { cause, value }: Ending, mover: Side) -> String {
    let winner = G::SIDE_NAMES[if value.0 > 0.0 { mover } else { !mover }];
    match value.0.abs() {
        0.0 => format!("Game over ({cause}): a draw."),
        1.0 => format!("Game over ({cause}): {winner} wins."),
        _ => format!("Game over ({cause}): a partial win for {winner}."),
    }
}
