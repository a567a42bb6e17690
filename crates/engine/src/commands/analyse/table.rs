//! What a player makes of each move of a position, as a table, as JSON and as arrows on the board.

use std::fmt;

use serde::Serialize;
use vibria_export::picture::{self, Arrow};
use vibria_players::{Eval, GameHandle, SearchResult};
use vibria_rules::{AnyHistory, MoveCode, Wdl};

/// The board would be hidden under more.
const MAX_ARROWS: usize = 8;

#[derive(Serialize)]
pub(super) struct MoveTable {
    game: &'static str,
    player: String,
    position: String,
    /// Every value is for this side.
    side_to_move: &'static str,
    depth: u32,
    nodes: u64,
    seconds: f64,
    /// What the player's net says with no search.
    #[serde(skip_serializing_if = "Option::is_none")]
    net: Option<Estimate>,
    moves: Vec<Row>,
    #[serde(skip)]
    history: AnyHistory,
    #[serde(skip)]
    games: Option<u64>,
}

#[derive(Serialize)]
struct Row {
    #[serde(rename = "move")]
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    prior: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    visits: Option<u32>,
    #[serde(flatten)]
    estimate: Estimate,
    line: Vec<String>,
    #[serde(skip)]
    pv: Vec<MoveCode>,
}

#[derive(Serialize)]
struct Estimate {
    /// The expected result, from −1 to 1. A player that gives no values has none.
    value: Option<f32>,
    /// Of a win, a draw and a loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    chances: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    centipawns: Option<i32>,
    /// Moves to the end, negated for a loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    mate: Option<i64>,
    #[serde(skip)]
    words: String,
}

impl Estimate {
    fn new(game: GameHandle, eval: Option<Eval>) -> Self {
        let mut estimate = Self {
            value: eval.map(|eval| eval.expected_result(game).0),
            chances: None,
            centipawns: None,
            mate: None,
            words: eval.map_or(String::new(), |eval| eval.to_string()),
        };
        match eval {
            Some(Eval::Wdl(wdl)) => estimate.chances = Some(wdl.probabilities()),
            Some(Eval::Centipawns(centipawns)) => estimate.centipawns = Some(centipawns),
            Some(Eval::WinIn(plies)) => estimate.mate = Some(plies.div_ceil(2).into()),
            Some(Eval::LossIn(plies)) => estimate.mate = Some(-i64::from(plies / 2)),
            None => {}
        }
        estimate
    }

    fn value_text(&self) -> String {
        self.value.map_or(String::new(), |value| format!("{value:+.2}"))
    }
}

impl MoveTable {
    pub fn new(
        game: GameHandle,
        player: String,
        history: &AnyHistory,
        result: &SearchResult,
        net_chances: Option<Wdl>,
        seconds: f64,
    ) -> Self {
        let root_moves = result.root.as_ref().map_or(&[][..], |root| &root.moves);
        let mut moves = Vec::new();
        for (pv, eval) in result.lines() {
            let Some(&first) = pv.first() else { continue };
            let counts = root_moves.iter().find(|root_move| root_move.game_move == first);
            moves.push(Row {
                text: history.move_text(first),
                prior: counts.map(|counts| counts.prior),
                visits: counts.map(|counts| counts.visits),
                estimate: Estimate::new(game, eval),
                line: history.line_in_coordinates(pv),
                pv: pv.to_vec(),
            });
        }
        Self {
            game: game.name(),
            player,
            position: history.to_string(),
            side_to_move: game.rules().side_names[history.side_to_move()],
            depth: result.depth,
            nodes: result.nodes,
            seconds,
            net: net_chances.map(|chances| Estimate::new(game, Some(Eval::Wdl(chances)))),
            moves,
            history: history.clone(),
            games: result.games,
        }
    }

    fn is_of_tree(&self) -> bool {
        self.moves.first().is_some_and(|row| row.visits.is_some())
    }

    /// The board with an arrow for each of the best moves, which has its value.
    pub fn svg(&self) -> String {
        let diagram = self.history.diagram();
        let most_visits = self.moves.iter().filter_map(|row| row.visits).max().unwrap_or(0).max(1);
        let mut arrows = Vec::new();
        for (rank, row) in self.moves.iter().take(MAX_ARROWS).enumerate() {
            let (from, to) = diagram.ends_of_move(&self.history.position_after(row.pv[0]).diagram());
            let by_visits = row.visits.map(|visits| f64::from(visits) / f64::from(most_visits));
            let weight = by_visits.unwrap_or(1.0 / (rank + 1) as f64);
            arrows.push(Arrow { from, to, weight, is_best: rank == 0, label: row.estimate.value_text() });
        }
        let mover = self.side_to_move;
        let mut notes =
            vec![format!("Values are {mover}'s expected result, from −1 to +1. Bolder moves are preferred.")];
        if let Some(net) = &self.net {
            notes.push(format!("The net alone says {}: {}.", net.value_text(), net.words));
        }
        picture::svg(&diagram, &format!("{}: {mover} to move", self.history.rules().title), &arrows, &notes)
    }

    fn cells_of(&self, row: &Row) -> Vec<String> {
        let mut cells = vec![self.history.recorded_text(row.pv[0])];
        if let Some((prior, visits)) = row.prior.zip(row.visits) {
            cells.extend([format!("{:.1}%", 100.0 * prior), visits.to_string()]);
        }
        cells.extend([
            row.estimate.value_text(),
            row.estimate.words.clone(),
            self.history.line_text(&row.pv),
        ]);
        cells
    }
}

impl fmt::Display for MoveTable {
    fn fmt(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { player, depth, nodes, seconds, side_to_move, .. } = self;
        let unit = if self.is_of_tree() { "simulations" } else { "nodes" };
        writeln!(
            output,
            "{player}: depth {depth}, {nodes} {unit}, {seconds:.2} s. Values are for {side_to_move}."
        )?;
        writeln!(output, "A value is the expected result, from -1 for a loss to +1 for a win.")?;
        if let Some(net) = &self.net {
            writeln!(output, "The net alone says {}: {}.", net.value_text(), net.words)?;
        }

        let score_unit = if self.history.diagram().has_armies { "Pawns" } else { "Score" };
        let headings: &[&str] = if self.is_of_tree() {
            &["Move", "Prior", "Visits", "Value", "Chances", "Line"]
        } else {
            &["Move", "Value", score_unit, "Line"]
        };
        let mut rows = vec![headings.iter().map(|&heading| heading.into()).collect()];
        rows.extend(self.moves.iter().map(|row| self.cells_of(row)));
        let width =
            |column: usize| rows.iter().map(|cells: &Vec<String>| cells[column].chars().count()).max();
        let widths: Vec<_> = (0..headings.len() - 1).filter_map(width).collect();
        writeln!(output)?;
        for cells in &rows {
            for (cell, width) in cells.iter().zip(&widths) {
                write!(output, "  {cell:>width$}")?;
            }
            writeln!(output, "  {}", cells[widths.len()])?;
        }

        let others = self.history.legal_moves().len() - self.moves.len();
        if self.is_of_tree() && others > 0 {
            let prior: f32 = self.moves.iter().filter_map(|row| row.prior).sum();
            let visits: u64 = self.moves.iter().filter_map(|row| row.visits).map(u64::from).sum();
            let left = format!(
                "{:.1}% of the prior and {} visits",
                100.0 * (1.0 - prior),
                nodes.saturating_sub(visits)
            );
            writeln!(output, "The other {others} moves have {left}.")?;
        }
        match self.games {
            Some(games) => writeln!(output, "It played out all {games} games."),
            None => Ok(()),
        }
    }
}
