//! Lines of play that are fit to show: none goes past the end of the game, and one that claims a mate reaches it.

use vibria_rules::{AnyHistory, MoveCode, Value};

use crate::mates::Goal;
use crate::{Eval, GameHandle, SearchResult};

/// A line that lacks more plies of its mate than this is left as it is.
const MAX_MISSING_PLIES: u32 = 7;
/// Each search for a missing move gets four times the nodes of the search that saw the mate, within these bounds.
const NODES_PER_SEARCH: (u64, u64) = (20_000, 1_000_000);

impl SearchResult {
    /// The same result with lines that are fit to show.
    pub fn with_whole_lines(mut self, game: GameHandle, history: &AnyHistory) -> Self {
        let nodes = self.nodes.saturating_mul(4).clamp(NODES_PER_SEARCH.0, NODES_PER_SEARCH.1);
        let finder = LineFinder { game, nodes };
        finder.mend(history, &mut self.pv, self.eval);
        for (line, eval) in &mut self.alternatives {
            finder.mend(history, line, Some(*eval));
        }
        self
    }
}

struct LineFinder {
    game: GameHandle,
    nodes: u64,
}

impl LineFinder {
    fn mend(&self, history: &AnyHistory, line: &mut Vec<MoveCode>, eval: Option<Eval>) {
        let mut end = history.clone();
        for &next in line.iter() {
            end.play(next);
            if end.ending().is_some() {
                break;
            }
        }
        line.truncate(end.plies() - history.plies());
        let Some(Eval::WinIn(plies) | Eval::LossIn(plies)) = eval else { return };
        let missing = plies.saturating_sub(line.len() as u32);
        if (1..=MAX_MISSING_PLIES).contains(&missing) && !line.is_empty() {
            line.extend(self.to_mate(end, missing));
        }
    }

    /// The winner's quickest moves and the loser's slowest, as far as they can be found.
    fn to_mate(&self, mut history: AnyHistory, plies: u32) -> Vec<MoveCode> {
        let mut line = Vec::new();
        for plies_left in (1..=plies).rev() {
            if history.ending().is_some() {
                break;
            }
            let next = if plies_left % 2 == 1 {
                self.quickest_win(&history, plies_left).map(|(first, _)| first)
            } else {
                self.slowest_loss(&history, plies_left)
            };
            let Some(next) = next else { break };
            history.play(next);
            line.push(next);
        }
        line
    }

    fn quickest_win(&self, history: &AnyHistory, max_plies: u32) -> Option<(MoveCode, u32)> {
        self.game.mate_search(history, &[], Goal::Within(max_plies.div_ceil(2))).resume(self.nodes, &|| false)
    }

    fn slowest_loss(&self, history: &AnyHistory, plies: u32) -> Option<MoveCode> {
        let mut replies = history.legal_moves();
        replies
            .retain(|&reply| history.after(reply).ending().is_none_or(|ending| ending.value == Value::WIN));
        // All lose, so it is enough that one holds out against every quicker mate.
        let holds_out =
            |&reply: &MoveCode| plies < 4 || self.quickest_win(&history.after(reply), plies - 3).is_none();
        replies.iter().copied().find(holds_out).or(replies.first().copied())
    }
}
