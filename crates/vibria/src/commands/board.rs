use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use vibria_players::{GameTask, Playable};
use vibria_rules::{History, Side};

use crate::board;
use crate::failure::bad_usage;

#[derive(Args)]
pub(crate) struct Board {
    /// The game
    pub game: String,
    /// startpos, or the game's position text [default: an empty board]
    #[arg(long, value_name = "TEXT")]
    position: Option<String>,
    /// Write a picture that fits A4 and US Letter, in place of drawing in the terminal
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl GameTask for Board {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let history =
            History::<G>::parse(self.position.as_deref().unwrap_or("startpos")).map_err(bad_usage)?;
        let mut diagram = history.position().diagram();
        let mut title = G::TITLE.to_owned();
        if self.position.is_none() {
            for cell in diagram.cells.iter_mut() {
                cell.piece = None;
            }
            diagram.legend.clear();
            diagram.note.clear();
        } else {
            let to_move = || format!("{} to move", G::SIDE_NAMES[history.position().side_to_move()]);
            title += &format!(": {}", history.ending().map_or_else(to_move, |ending| ending.cause.into()));
        }
        match &self.svg {
            Some(path) => fs::write(path, board::svg(&diagram, &title))
                .map_err(|error| anyhow!("{}: {error}", path.display())),
            None => Ok(write!(
                io::stdout(),
                "{}",
                board::text(&diagram, &diagram, Side::White, console::colors_enabled())
            )?),
        }
    }
}
