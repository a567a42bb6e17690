use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vibria_export::onnx_bytes;
use vibria_storage::{
    FileKind, for_sharing, game_of_net, has_extension, net_file, read_checkpoint, write_bytes,
};

use crate::Program;
use crate::terminal;

#[derive(Args)]
pub struct ExportNet {
    /// A run folder, for its best net, or a checkpoint
    source: PathBuf,
    /// A new file: .safetensors, or .onnx
    file: PathBuf,
}

impl ExportNet {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&game_of_net(&self.source)?)?;
        let net = read_checkpoint(&net_file(&self.source), &game.encodings())?;
        let (kind, bytes) = if has_extension(&self.file, "onnx") {
            (FileKind::Onnx, onnx_bytes(&net.weights))
        } else {
            (FileKind::Net, for_sharing(&net).to_compact_bytes())
        };
        write_bytes(&self.file, kind, &bytes)?;

        let games = net.provenance.games;
        let name = self.file.display();
        Ok(writeln!(
            terminal::stderr(),
            "Wrote the net of {games} games to {name}, in {} bytes.",
            bytes.len()
        )?)
    }
}
