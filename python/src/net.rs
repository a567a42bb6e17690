use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use vibria_players::{GameHandle, Loader, Opinion};

use crate::arrays::Encoder;
use crate::game::Game;
use crate::{check_exists, game_named, value_error};

/// A game's shipped net, or the sparse net of a checkpoint or a run folder.
#[pyclass(module = "vibria", frozen)]
pub struct Net {
    game: GameHandle,
    net: vibria_model::Net,
    description: String,
}

#[pymethods]
impl Net {
    #[new]
    #[pyo3(signature = (game, path = None))]
    fn new(game: &str, path: Option<PathBuf>) -> PyResult<Self> {
        let game = game_named(game)?;
        path.as_deref().map(check_exists).transpose()?;
        let path = path.as_ref().map(|path| path.to_string_lossy());
        let weights = Loader::of_files(None).checkpoint(game, path.as_deref()).map_err(value_error)?.weights;
        let description = weights.spec().to_string();
        let Some(net) = weights.inline_net() else {
            let advice = "write it with 'vibria export-net SOURCE FILE.onnx', and run that with ONNX Runtime";
            return Err(value_error(format!("this is a {description}, which needs libtorch; {advice}")));
        };
        Ok(Self { game, net: vibria_model::Net::Inline(net), description })
    }

    /// What makes its inputs.
    #[getter]
    fn encoder(&self) -> Encoder {
        Encoder { game: self.game, encoding: self.net.encoding() }
    }

    /// The value for the side to move, from -1 to 1, and each legal move's probability.
    fn evaluate<'py>(&self, py: Python<'py>, game: &Game) -> PyResult<(f32, Bound<'py, PyDict>)> {
        let history = game.history_of(self.game.name())?;
        game.check_unfinished()?;
        let opinion = Opinion::of(&self.net, self.game, history).map_err(value_error)?;
        let policy = PyDict::new(py);
        for (legal, probability) in opinion.policy {
            policy.set_item(history.move_text(legal), probability)?;
        }
        Ok((opinion.chances.value.0, policy))
    }

    fn __repr__(&self) -> String {
        format!("<{} for {}>", self.description, self.game.name())
    }
}
