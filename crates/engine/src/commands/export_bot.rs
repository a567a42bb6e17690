use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_export::Bot;
use vibria_players::{PlayerKind, PlayerSpec};
use vibria_storage::{FileKind, check_writable, write_bytes};

use crate::failure::bad_usage;
use crate::{Program, terminal};

#[derive(Args)]
pub struct ExportBot {
    /// Only ultimate-tictactoe has a bot
    #[arg(value_name = "GAME")]
    bot_game: String,
    /// net, or net:PATH for a run folder or a checkpoint
    player: PlayerSpec,
    /// A new file, whose name ends in .rs
    file: PathBuf,
}

impl ExportBot {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.bot_game)?;
        let (PlayerKind::Net(path), false) = (&self.player.kind, self.player.has_settings()) else {
            return Err(bad_usage(
                "a bot's player is net or net:PATH, with no settings; its times are at the top of the file",
            ));
        };
        check_writable(&self.file, FileKind::Bot)?;
        let bot = Bot::new(&program.loader.checkpoint(game, path.as_deref())?.weights)?;
        write_bytes(&self.file, FileKind::Bot, bot.source.as_bytes())?;
        Ok(writeln!(
            terminal::stderr(),
            "Wrote {}, in {} of the {} characters allowed. Rounding changed the net's tables by {:.1}%.",
            self.file.display(),
            bot.source.len(),
            Bot::MAX_CHARACTERS,
            100.0 * bot.error
        )?)
    }
}
