use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;

use crate::Program;

#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let mut command_line = (program.command_line)();
        let name = command_line.get_name().to_owned();
        // The generator panics if its reader goes away.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line, name, &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
