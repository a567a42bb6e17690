use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use vibria_model::Checkpoint;
use vibria_players::{GameHandle, built_in_game};
use vibria_storage::{FileKind, check_writable, for_sharing, write_bytes};

use crate::Program;
use crate::site::{self, DESCRIPTION_FILE, Description};
use crate::terminal;
use crate::terminal::shell_path;

#[derive(Args)]
pub struct ExportWeb {
    /// A new folder, or one that holds an earlier export
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A sparse net's checkpoint or run, to play in place of its game's shipped net. May be repeated
    #[arg(long = "net", value_name = "PATH")]
    nets: Vec<String>,
    /// Make a site of this game alone, as for embedding in another page
    #[arg(long, value_name = "GAME")]
    game: Option<String>,
}

impl ExportWeb {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let games = match &self.game {
            Some(name) => vec![program.game(name)?],
            None => program.games.to_vec(),
        };
        let files = self.files(program, &games)?;
        let description = self.folder.join(DESCRIPTION_FILE);
        let kind = FileKind::Site { description: &description };
        for name in files.keys() {
            check_writable(&self.folder.join(name), kind)?;
        }
        // The description goes first, so that an export that is cut short can be done again.
        write_bytes(&description, kind, &serde_json::to_vec(&Description::new(&games, false))?)?;
        for (name, bytes) in &files {
            write_bytes(&self.folder.join(name), kind, bytes)?;
        }

        let name = self.folder.to_string_lossy();
        let server =
            format!("python3 -m http.server --bind 127.0.0.1 --directory {}", shell_path(&self.folder));
        Ok(writeln!(terminal::stderr(), "Wrote the site to {name}. To try it: {server}")?)
    }

    /// Every file of the site but its description, by name.
    fn files(&self, program: Program, games: &[GameHandle]) -> Result<BTreeMap<String, Cow<'static, [u8]>>> {
        let mut files = BTreeMap::new();
        for &game in games {
            let name = game.name();
            ensure!(
                built_in_game(name).is_ok(),
                "the WebAssembly has only the built-in games; 'serve' plays {name}"
            );
            if let Some(bytes) = game.shipped_net() {
                files.insert(net_file(game), bytes.into());
            }
        }
        for path in &self.nets {
            let (game, bytes) = compact_net(program, path)
                .map_err(|cause| anyhow!("cannot export the net '{path}': {cause}"))?;
            ensure!(
                games.iter().any(|offered| offered.name() == game.name()),
                "cannot export the net '{path}': it plays {}, which --game leaves out",
                game.name()
            );
            files.insert(net_file(game), bytes.into());
        }
        for asset in site::PAGE.iter().chain(&site::ENGINE) {
            files.insert(asset.name.into(), asset.read()?);
        }
        Ok(files)
    }
}

fn net_file(game: GameHandle) -> String {
    format!("nets/{}.safetensors", game.name())
}

/// A net's game, and its file in 16 bits.
fn compact_net(program: Program, path: &str) -> Result<(GameHandle, Vec<u8>)> {
    let bytes = (program.loader.read)(path).map_err(anyhow::Error::msg)?;
    let game = program.game(&Checkpoint::game_of(&bytes)?)?;
    let checkpoint = Checkpoint::from_bytes(&bytes, &game.encodings())?;
    let weights = &checkpoint.weights;
    ensure!(
        weights.inline_net().is_some(),
        "it is a {}, which only 'serve' can play; --teacher distils one into a sparse net",
        weights.spec().architecture.name()
    );
    Ok((game, for_sharing(&checkpoint).to_compact_bytes()))
}
