//! A small game tree as text, for teaching.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use vibria_alphabeta::{Bound, GameTree};
use vibria_players::{Assessment, Playable, PlayerKind, PlayerSpec};

use crate::failure::bad_usage;

const DEFAULT_DEPTH: u32 = 2;
const MAX_POSITIONS: usize = 10_000;
const CUT_MOVES_SHOWN: usize = 8;

pub(super) fn draw<G: Playable>(root: &G, spec: &PlayerSpec) -> Result<()> {
    let cuts_off = match spec.kind {
        PlayerKind::AlphaBeta => true,
        PlayerKind::Minimax => false,
        _ => {
            return Err(bad_usage(format!("--tree draws the search of alphabeta or minimax, not of {spec}")));
        }
    };
    let depth = spec.limits.depth.unwrap_or(DEFAULT_DEPTH);
    let tree = GameTree::grow(root, depth, cuts_off, MAX_POSITIONS).ok_or_else(|| {
        bad_usage(format!(
            "at depth {depth} the tree has more than {MAX_POSITIONS} positions; give a smaller depth="
        ))
    })?;
    let mut output = BufWriter::new(io::stdout());
    let side = root.side_to_move();
    let [first, second] = [side, !side].map(|side| G::SIDE_NAMES[side]);
    writeln!(
        output,
        "Values are for {first}, who picks the highest; {second} picks the lowest. * marks each pick."
    )?;
    writeln!(output, "{}", value(&tree))?;
    write_branches(&mut output, root, &tree, "")?;
    writeln!(output, "{} positions searched to depth {depth}.", tree.position_count())?;
    Ok(output.flush()?)
}

fn value<G: Playable>(tree: &GameTree<G>) -> String {
    let relation = match tree.bound {
        Bound::AtLeast => "≥ ",
        Bound::Exactly => "",
        Bound::AtMost => "≤ ",
    };
    format!("{relation}{}", Assessment::from(tree.score))
}

fn write_branches<G: Playable>(
    output: &mut impl Write,
    position: &G,
    tree: &GameTree<G>,
    indent: &str,
) -> io::Result<()> {
    let mover = G::SIDE_NAMES[position.side_to_move()];
    for (index, (played, below)) in tree.branches.iter().enumerate() {
        let is_last = index + 1 == tree.branches.len() && tree.cut_off.is_empty();
        let (fork, trunk) = if is_last { ("└─", "   ") } else { ("├─", "│  ") };
        let mark = if tree.chosen == Some(index) { " *" } else { "" };
        writeln!(
            output,
            "{indent}{fork} {mover} {}: {}{mark}",
            position.recorded_text(*played),
            value(below)
        )?;
        write_branches(output, &position.after(*played), below, &format!("{indent}{trunk}"))?;
    }
    if !tree.cut_off.is_empty() {
        let mut texts: Vec<_> =
            tree.cut_off.iter().take(CUT_MOVES_SHOWN).map(|&cut| position.recorded_text(cut)).collect();
        if tree.cut_off.len() > texts.len() {
            texts.push(format!("and {} more", tree.cut_off.len() - texts.len()));
        }
        writeln!(output, "{indent}└─ cut-off, not searched: {}", texts.join(" "))?;
    }
    Ok(())
}
