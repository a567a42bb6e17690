use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_export::picture;
use vibria_rules::Side;
use vibria_storage::{FileKind, write_bytes};

use crate::failure::bad_usage;
use crate::{Program, board};

#[derive(Args)]
pub struct Board {
    /// The game
    game: String,
    /// startpos, or the game's position text [default: an empty board]
    #[arg(long, value_name = "TEXT")]
    position: Option<String>,
    /// Write a picture that fits A4 and US Letter, in place of drawing in the terminal
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Board {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let rules = program.game(&self.game)?.rules();
        let history = rules.parse(self.position.as_deref().unwrap_or("startpos")).map_err(bad_usage)?;
        let mut diagram = history.diagram();
        let mut title = rules.title.to_owned();
        if self.position.is_none() {
            for cell in &mut diagram.cells {
                cell.piece = None;
            }
            diagram.legend.clear();
            diagram.note.clear();
        } else if let Some(ending) = history.ending() {
            title += &format!(": {}", ending.cause);
        } else {
            title += &format!(": {} to move", rules.side_names[history.side_to_move()]);
        }

        if let Some(path) = &self.svg {
            return Ok(write_bytes(
                path,
                FileKind::Picture,
                picture::svg(&diagram, &title, &[], &[]).as_bytes(),
            )?);
        }
        let text = board::text(&diagram, &diagram, Side::White, console::colors_enabled());
        Ok(write!(io::stdout(), "{text}")?)
    }
}
