//! A small game tree as text, for teaching.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use vibria_alphabeta::{Bound, GameTree};
use vibria_players::{Eval, GameHandle, PlayerKind, PlayerSpec};
use vibria_rules::AnyHistory;

use crate::failure::bad_usage;
use crate::terminal;

const DEFAULT_DEPTH: u32 = 2;
const MAX_POSITIONS: usize = 10_000;
const CUT_MOVES_SHOWN: usize = 8;

pub(super) fn draw(game: GameHandle, history: &AnyHistory, spec: &PlayerSpec) -> Result<()> {
    let cuts_off = match spec.kind {
        PlayerKind::AlphaBeta => true,
        PlayerKind::Minimax => false,
        _ => {
            return Err(bad_usage(format!("--tree draws the search of alphabeta or minimax, not of {spec}")));
        }
    };
    let depth = spec.limits.depth.unwrap_or(DEFAULT_DEPTH);
    let Some(tree) = game.game_tree(history, depth, cuts_off, MAX_POSITIONS) else {
        return Err(bad_usage(format!(
            "at depth {depth} the tree has more than {MAX_POSITIONS} positions; give a smaller depth="
        )));
    };
    let mut output = BufWriter::new(terminal::stdout());
    let first = game.rules().side_names[history.side_to_move()];
    let second = game.rules().side_names[!history.side_to_move()];
    writeln!(
        output,
        "Values are for {first}, who picks the highest; {second} picks the lowest. * marks each pick."
    )?;
    writeln!(output, "{}", value(&tree))?;
    write_branches(&mut output, [first, second], &tree, "")?;
    writeln!(output, "{} positions searched to depth {depth}.", tree.position_count())?;
    Ok(output.flush()?)
}

fn value(tree: &GameTree) -> String {
    let relation = match tree.bound {
        Bound::Lower => "≥ ",
        Bound::Exact => "",
        Bound::Upper => "≤ ",
    };
    format!("{relation}{}", Eval::from(tree.score))
}

fn write_branches(
    output: &mut dyn Write,
    [mover, opponent]: [&str; 2],
    tree: &GameTree,
    indent: &str,
) -> io::Result<()> {
    for (index, (played, below)) in tree.branches.iter().enumerate() {
        let is_last = index + 1 == tree.branches.len() && tree.cut_off.is_empty();
        let fork = if is_last { "└─" } else { "├─" };
        let trunk = if is_last { "   " } else { "│  " };
        let mark = if tree.chosen == Some(index) { " *" } else { "" };
        writeln!(output, "{indent}{fork} {mover} {played}: {}{mark}", value(below))?;
        write_branches(output, [opponent, mover], below, &format!("{indent}{trunk}"))?;
    }
    if !tree.cut_off.is_empty() {
        let mut texts: Vec<_> = tree.cut_off.iter().take(CUT_MOVES_SHOWN).cloned().collect();
        if tree.cut_off.len() > texts.len() {
            texts.push(format!("and {} more", tree.cut_off.len() - texts.len()));
        }
        writeln!(output, "{indent}└─ cut-off, not searched: {}", texts.join(" "))?;
    }
    Ok(())
}
