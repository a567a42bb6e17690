//! The Python module `vibria`. `vibria.pyi` has its types, and `docs/python.md` describes it.

mod arrays;
mod game;
mod net;
mod player;

use std::fmt::Display;
use std::path::Path;

use pyo3::exceptions::{PyFileNotFoundError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use vibria_players::{BUILT_IN_GAMES, GameHandle, built_in_game};

/// The games, self-taught nets and players of vibria.
#[pymodule]
fn vibria(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("GAMES", PyTuple::new(module.py(), BUILT_IN_GAMES.iter().map(|game| game.name()))?)?;
    module.add_class::<arrays::Encoder>()?;
    module.add_class::<game::Game>()?;
    module.add_class::<net::Net>()?;
    module.add_class::<player::Player>()?;
    module.add_function(wrap_pyfunction!(arrays::read_games, module)?)
}

fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

fn game_named(name: &str) -> PyResult<GameHandle> {
    built_in_game(name).map_err(value_error)
}

fn check_exists(path: &Path) -> PyResult<()> {
    if path.exists() {
        return Ok(());
    }
    Err(PyFileNotFoundError::new_err(format!("{}: there is no such file or folder", path.display())))
}
