//! One module for each command: its arguments, and what it does for any game.

mod bench;
mod doctor;
mod eval;
mod moves;
mod perft;
mod play;
mod train;
mod uci;

use clap::Parser;

/// Learns board games by self-play, measures the result against alpha-beta, and lets you play it.
#[derive(Parser)]
#[command(name = "vibria", version)]
pub(crate) enum Command {
    /// Learn a game by self-play, or carry on with a run
    Train(train::Train),
    /// Measure a player against the alpha-beta ladder, or against other players
    Eval(eval::Eval),
    /// Play a game in the terminal
    Play(play::Play),
    /// Be an engine that speaks UCI
    Uci(uci::Uci),
    /// List a position's legal moves
    Moves(moves::Moves),
    /// Count the move sequences of a given length
    Perft(perft::Perft),
    /// Measure the speed of move generation, alpha-beta, self-play and learning
    Bench(bench::Bench),
    /// Check libtorch and the devices, and suggest settings
    Doctor(doctor::Doctor),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Train(command) => command.game()?.run(command),
            Self::Eval(command) => command.game.run(command),
            Self::Play(command) => command.game.run(command),
            Self::Uci(command) => command.game.run(command),
            Self::Moves(command) => command.game.run(command),
            Self::Perft(command) => command.game.run(command),
            Self::Bench(command) => command.game()?.run(command),
            Self::Doctor(command) => command.run(),
        }
    }
}
