use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use vibria_model::{Checkpoint, CheckpointError, Weights};
use vibria_players::{GameName, GameTask, Loader, Playable};
use vibria_selfplay::LocalLoader;

use crate::games::Games;
use crate::site::{self, DESCRIPTION_FILE, Description};

#[derive(Args)]
pub(crate) struct ExportWeb {
    /// A new folder, or one that holds an earlier export
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A sparse net's checkpoint or run, to play in place of its game's shipped net. May be repeated
    #[arg(long = "net", value_name = "PATH")]
    nets: Vec<String>,
}

impl ExportWeb {
    pub fn run<Offered: Games>(self) -> Result<()> {
        let description = Description::new::<Offered>(false)?;
        let folder = &self.folder;
        let mut files = BTreeMap::<String, Cow<'_, [u8]>>::new();
        for game in &description.games {
            ensure!(
                game.name.parse::<GameName>().is_ok(),
                "the WebAssembly has only the built-in games; 'serve' plays {}",
                game.name
            );
            files.extend(LocalLoader.shipped(game.name).map(|bytes| (net_file(game.name), bytes.into())));
        }
        for path in &self.nets {
            let (game, bytes) = compact_net::<Offered>(path)
                .map_err(|cause| anyhow!("cannot export the net '{path}': {cause}"))?;
            files.insert(net_file(game), bytes.into());
        }
        for asset in site::PAGE.iter().chain(&site::ENGINE) {
            files.insert(asset.name.into(), asset.read()?);
        }
        let clash = files.keys().find(|name| folder.join(name).exists()).filter(|_| !holds_an_export(folder));
        if let Some(name) = clash {
            bail!("{}: it is not from an earlier export; choose another folder", folder.join(name).display());
        }
        // The description goes first, so that an export that is cut short can be done again.
        write(&folder.join(DESCRIPTION_FILE), &serde_json::to_vec(&description)?)?;
        for (name, bytes) in files.iter() {
            write(&folder.join(name), bytes)?;
        }
        let name = folder.display();
        Ok(writeln!(
            io::stderr(),
            "Wrote the site to {name}. To try it: python3 -m http.server --bind 127.0.0.1 --directory {name}"
        )?)
    }
}

fn holds_an_export(folder: &Path) -> bool {
    fs::read(folder.join(DESCRIPTION_FILE))
        .is_ok_and(|description| description.starts_with(br#"{"has_server""#))
}

fn net_file(game: &str) -> String {
    format!("nets/{game}.safetensors")
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.map_err(|error| anyhow!("{}: {error}", path.display()))
}

/// A net's game, and its file in 16 bits.
fn compact_net<Offered: Games>(path: &str) -> Result<(&'static str, Vec<u8>)> {
    let bytes = LocalLoader.read(path).map_err(anyhow::Error::msg)?;
    Offered::run(None, Compact(&bytes)).or_else(|error| match error.downcast_ref() {
        Some(CheckpointError::WrongGame { found, .. }) => Offered::run(Some(found.clone()), Compact(&bytes)),
        _ => Err(error),
    })
}

struct Compact<'a>(&'a [u8]);

impl GameTask for Compact<'_> {
    type Output = Result<(&'static str, Vec<u8>)>;

    fn run<G: Playable>(self) -> Self::Output {
        let Checkpoint { weights, provenance, .. } = Checkpoint::from_bytes::<G>(self.0)?;
        ensure!(
            matches!(weights, Weights::Sparse(_)),
            "it is a resnet, which only 'serve' can play; --teacher distils one into a sparse net"
        );
        Ok((G::NAME, Checkpoint::new(weights, provenance).to_compact_bytes::<G>()))
    }
}
