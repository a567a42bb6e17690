use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use vibria_rules::AnyHistory;
use vibria_tables::{Book, BookMove};

use crate::Program;
use crate::arguments::PositionArgument;
use crate::arguments::whole_number;
use crate::failure::bad_usage;
use crate::terminal;

#[derive(Args)]
pub struct Show {
    /// The game
    game: String,
    /// The book
    file: PathBuf,
    /// Moves to play first, in either notation
    #[arg(value_name = "MOVE")]
    moves: Vec<String>,
    #[command(flatten)]
    position: PositionArgument,
    /// How many plies of replies to show
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = whole_number::<u8>(1..=6))]
    depth: u8,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Branch {
    /// In coordinate notation.
    #[serde(rename = "move")]
    coordinates: String,
    /// As records spell it.
    text: String,
    games: u32,
    share: f64,
    score: Option<f64>,
    replies: Vec<Branch>,
}

impl Show {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let mut history = self.position.history(game)?;
        let is_number = |word: &str| word.ends_with('.') && word.trim_end_matches('.').parse::<u32>().is_ok();
        let words = self.moves.iter().flat_map(|text| text.split([' ', ',']));
        for word in words.filter(|word| !word.is_empty() && !is_number(word)) {
            let legal_move = history.read_move(word).map_err(bad_usage)?;
            history.play(legal_move);
        }
        let branches = branches(&Book::open(game.rules(), &self.file)?, &history, self.depth);
        let text = if self.json {
            serde_json::json!({"position": history.to_string(), "moves": branches}).to_string()
        } else {
            table(&branches)
        };
        Ok(writeln!(terminal::stdout(), "{text}")?)
    }
}

fn branches(book: &Book, history: &AnyHistory, depth: u8) -> Vec<Branch> {
    if depth == 0 {
        return Vec::new();
    }
    let moves = book.moves(history);
    let total: f64 = moves.iter().map(|known| f64::from(known.games())).sum();
    let branch = |known: &BookMove| Branch {
        coordinates: history.move_text(known.game_move),
        text: history.recorded_text(known.game_move),
        games: known.games(),
        share: f64::from(known.games()) / total,
        score: known.score(),
        replies: branches(book, &history.position_after(known.game_move), depth - 1),
    };
    moves.iter().map(branch).collect()
}

fn table(branches: &[Branch]) -> String {
    fn add_rows<'a>(branches: &'a [Branch], indent: usize, rows: &mut Vec<(String, &'a Branch)>) {
        for branch in branches {
            rows.push((" ".repeat(indent) + &branch.text, branch));
            add_rows(&branch.replies, indent + 2, rows);
        }
    }
    let mut rows = Vec::new();
    add_rows(branches, 0, &mut rows);
    let Some(width) = rows.iter().map(|row| row.0.chars().count().max(4)).max() else {
        return "The book has no move here.".into();
    };
    let lines = rows.iter().map(|(text, Branch { games, share, score, .. })| {
        let score = score.map_or("-".into(), |score| format!("{:.0}%", 100.0 * score));
        format!("\n{text:width$}  {games:>7}  {:>4.0}%  {score:>5}", 100.0 * share)
    });
    format!("{:width$}    Games  Share  Score{}", "Move", lines.collect::<String>())
}
