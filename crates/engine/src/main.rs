//! The `vibria-engine` program.

use std::process::ExitCode;

use clap::Parser;
use vibria_engine::failure::bad_usage;
use vibria_engine::{Command, Program};
use vibria_players::BUILT_IN_GAMES;

/// Plays, measures and analyses board games, with alpha-beta and with vibria's nets. 'vibria' trains them.
#[derive(Parser)]
#[command(name = "vibria-engine", version)]
enum CommandLine {
    #[command(flatten)]
    Engine(Box<Command>),
    #[command(hide = true, aliases = ["worker", "bench", "doctor"], disable_help_flag = true)]
    Train {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> ExitCode {
    Program::main(BUILT_IN_GAMES, None, |command_line, program| match command_line {
        CommandLine::Engine(command) => command.run(program),
        CommandLine::Train { .. } => Err(bad_usage("this command needs libtorch; the vibria program has it")),
    })
}
