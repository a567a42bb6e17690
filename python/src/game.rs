use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use vibria_export::picture;
use vibria_rules::{AnyHistory, Side};

use crate::{game_named, value_error};

/// A game so far. `position` is the game's position text, which moves may follow.
#[pyclass(module = "vibria", from_py_object)]
#[derive(Clone)]
pub struct Game {
    history: AnyHistory,
}

impl Game {
    /// The moves so far, if they are of the game with this name.
    pub fn history_of(&self, name: &str) -> PyResult<&AnyHistory> {
        if self.name() != name {
            return Err(value_error(format!("this is a game of {}, not {name}", self.name())));
        }
        Ok(&self.history)
    }

    pub fn check_unfinished(&self) -> PyResult<()> {
        match self.ending() {
            Some(cause) => Err(value_error(format!("the game is over ({cause})"))),
            None => Ok(()),
        }
    }
}

#[pymethods]
impl Game {
    #[new]
    #[pyo3(signature = (name, position = None))]
    fn new(name: &str, position: Option<&str>) -> PyResult<Self> {
        let history = game_named(name)?.rules().parse(position.unwrap_or("startpos")).map_err(value_error)?;
        Ok(Self { history })
    }

    /// The name of its rules.
    #[getter]
    fn name(&self) -> &'static str {
        self.history.rules().name
    }

    /// The text of the position reached.
    #[getter]
    fn position(&self) -> String {
        self.history.to_string()
    }

    /// The moves played, in coordinates.
    #[getter]
    fn moves(&self) -> Vec<String> {
        self.history.move_texts()
    }

    /// Whether it is the turn of White, which is X in the small games.
    #[getter]
    fn white_to_move(&self) -> bool {
        self.history.side_to_move() == Side::White
    }

    /// In coordinates, and in the order of a net's outputs. There are none once the game is over.
    fn legal_moves(&self) -> Vec<String> {
        if self.history.ending().is_some() {
            return Vec::new();
        }
        self.history.legal_moves().into_iter().map(|legal| self.history.move_text(legal)).collect()
    }

    /// Plays a move, in coordinates or as records write it.
    fn play(&mut self, r#move: &str) -> PyResult<()> {
        self.check_unfinished()?;
        let legal = self.history.read_move(r#move.trim()).map_err(value_error)?;
        self.history.play(legal);
        Ok(())
    }

    /// Takes the last move back.
    fn undo(&mut self) -> PyResult<()> {
        let plies = self.history.plies().checked_sub(1);
        self.history.truncate(plies.ok_or_else(|| PyIndexError::new_err("no move has been played"))?);
        Ok(())
    }

    /// White's result, from -1 to 1, or None while the game goes on.
    fn result(&self) -> Option<f64> {
        let value = self.history.ending()?.value.for_white(self.history.side_to_move());
        // Adding 0 turns a draw of −0 into 0.
        Some(f64::from(value.0) + 0.0)
    }

    /// Why the game is over, or None.
    fn ending(&self) -> Option<&'static str> {
        self.history.ending().map(|ending| ending.cause)
    }

    /// The same game, to play on separately.
    fn copy(&self) -> Self {
        self.clone()
    }

    /// A picture of the board.
    fn svg(&self) -> String {
        let rules = self.history.rules();
        let to_move =
            || format!("{}: {} to move", rules.title, rules.side_names[self.history.side_to_move()]);
        picture::svg(&self.history.diagram(), &self.history.announcement().unwrap_or_else(to_move), &[], &[])
    }

    fn _repr_svg_(&self) -> String {
        self.svg()
    }

    fn __repr__(&self) -> String {
        format!("Game({:?}, position={:?})", self.name(), self.position())
    }

    /// `copy` and `pickle` use this. It has the moves, as they decide repetitions.
    fn __getnewargs__(&self) -> (&'static str, String) {
        (self.name(), format!("{} moves {}", self.history.beginning(), self.moves().join(" ")))
    }
}
