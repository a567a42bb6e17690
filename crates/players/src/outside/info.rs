//! An outside engine's `info` lines.

use vibria_rules::AnyHistory;

use crate::{Eval, SearchResult};

const MAX_MATE_MOVES: i64 = 999;
const MAX_CENTIPAWNS: i64 = 99_999;

/// Takes what the engine says of its best line into `result`. What cannot be read is left out.
pub(super) fn read(words: &[&str], history: &AnyHistory, result: &mut SearchResult) {
    let after = |name: &str| words.split(|&word| word == name).nth(1);
    let number = |name: &str| after(name)?.first()?.parse::<i64>().ok();
    if words.first() == Some(&"string") || number("multipv").is_some_and(|line| line > 1) {
        return;
    }
    if let Some(moves) = number("mate") {
        let plies = 2 * moves.clamp(-MAX_MATE_MOVES, MAX_MATE_MOVES).unsigned_abs() as u32;
        result.eval = Some(if moves > 0 { Eval::WinIn(plies - 1) } else { Eval::LossIn(plies) });
    } else if let Some(centipawns) = number("cp") {
        result.eval = Some(Eval::Centipawns(centipawns.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS) as i32));
    }
    if let Some(depth) = number("depth") {
        result.depth = depth as u32;
    }
    if let Some(nodes) = number("nodes") {
        result.nodes = nodes as u64;
    }
    if let Some(texts) = after("pv") {
        let mut game = history.clone();
        result.pv.clear();
        for text in texts {
            let Ok(legal) = game.parse_move(text) else { break };
            game.play(legal);
            result.pv.push(legal);
        }
    }
}
