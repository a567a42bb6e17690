//! `info` lines.

use std::time::Duration;

use vibria_players::{Eval, GameHandle, SearchResult};
use vibria_rules::AnyHistory;

use super::options::Options;

/// The `info` lines for a search so far, one for each of its best moves.
pub(super) fn lines(
    game: GameHandle,
    history: &AnyHistory,
    result: &SearchResult,
    elapsed: Duration,
    options: Options,
) -> String {
    let nps = result.nodes as f64 / elapsed.as_secs_f64().max(1e-6);
    let mut lines = Vec::new();
    for (index, (pv, eval)) in result.lines().enumerate() {
        let mut line = format!("info depth {}", result.depth);
        if options.multipv > 1 {
            line += &format!(" multipv {}", index + 1);
        }
        if let Some(eval) = eval {
            line += &format!(" score {}", score(game, eval, options.shows_wdl));
        }
        line += &format!(" nodes {} nps {nps:.0} time {}", result.nodes, elapsed.as_millis());
        if !pv.is_empty() {
            line += &format!(" pv {}", history.line_in_coordinates(pv).join(" "));
        }
        lines.push(line);
    }
    lines.join("\n")
}

/// A tree search's visits, prior and value for each move, the most visited last, and then the position's own.
pub(super) fn move_statistics(history: &AnyHistory, result: &SearchResult) -> Vec<String> {
    let Some(root) = &result.root else { return Vec::new() };
    let mut moves = root.moves.clone();
    moves.sort_by(|a, b| a.visits.cmp(&b.visits).then(a.prior.total_cmp(&b.prior)));
    let mut lines = Vec::new();
    for counts in &moves {
        let text = history.move_text(counts.game_move);
        let value = counts.value.map_or("-.-----".into(), |value| format!("{:.5}", value.0));
        let prior = 100.0 * counts.prior;
        lines
            .push(format!("info string {text:<8} N: {:>8} (P: {prior:6.2}%) (Q: {value:>8})", counts.visits));
    }
    let visits: u32 = moves.iter().map(|counts| counts.visits).sum();
    lines.push(format!("info string node     N: {visits:>8} (V: {:8.5})", root.own_value.0));
    lines
}

fn score(game: GameHandle, eval: Eval, shows_wdl: bool) -> String {
    match eval {
        Eval::WinIn(plies) => format!("mate {}", plies.div_ceil(2)),
        Eval::LossIn(plies) => format!("mate {}", -i64::from(plies / 2)),
        Eval::Wdl(wdl) if shows_wdl => {
            let [win, _, loss] = wdl.probabilities().map(|chance| (1000.0 * chance) as i32);
            format!("cp {} wdl {win} {} {loss}", eval.centipawns(game), 1000 - win - loss)
        }
        _ => format!("cp {}", eval.centipawns(game)),
    }
}
