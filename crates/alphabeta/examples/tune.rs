//! Fits one game's file in `weights/` to the engine's own games. Raise `VERSION` when you keep the result.
//!
//!     cargo run --release -p vibria-alphabeta --features tuning --example tune GAME POSITIONS

use std::path::Path;
use std::{env, fs};

use vibria_alphabeta::tuning::tune;
use vibria_rules::{Cescacs, Chess, Game, Glinski, GrandCescacs, McCooey, MiniHexchess};

fn main() -> Result<(), String> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [game, positions] = &arguments[..] else { return Err("usage: tune GAME POSITIONS".into()) };
    let positions = positions.parse().map_err(|_| format!("'{positions}' is not a number of positions"))?;
    let tune = match game.as_str() {
        Cescacs::NAME => tune::<Cescacs>,
        GrandCescacs::NAME => tune::<GrandCescacs>,
        Glinski::NAME => tune::<Glinski>,
        McCooey::NAME => tune::<McCooey>,
        MiniHexchess::NAME => tune::<MiniHexchess>,
        Chess::NAME => tune::<Chess>,
        _ => return Err(format!("'{game}' has no weights")),
    };
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("weights/{game}.toml"));
    let at_path = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    let old = fs::read_to_string(&path).map_err(|error| at_path(&error))?;
    let report = |round, error| eprintln!("round {round}: error {error:.4}");
    let new = tune(&old, positions, report).map_err(|error| at_path(&error))?;
    fs::write(&path, new).map_err(|error| at_path(&error))
}
