//! Positions and a run's games as NumPy arrays.

use std::path::PathBuf;

use numpy::{Element, IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use vibria_export::{Array, Arrays, Numbers, arrays_of_inputs, samples_of_run};
use vibria_model::{Encoding, InputKind, Inputs};
use vibria_players::GameHandle;
use vibria_storage::run::RunFolder;

use crate::game::Game;
use crate::{check_exists, game_named, value_error};

/// Makes a net's inputs: "planes" for a resnet, or "features" for a sparse net. The newest version is the default.
#[pyclass(module = "vibria", frozen)]
pub struct Encoder {
    pub game: GameHandle,
    pub encoding: Encoding,
}

#[pymethods]
impl Encoder {
    #[new]
    #[pyo3(signature = (game, inputs = "planes", version = None))]
    fn new(game: &str, inputs: &str, version: Option<u32>) -> PyResult<Self> {
        let game = game_named(game)?;
        let kind = match inputs {
            "planes" => InputKind::Planes,
            "features" => InputKind::Features,
            _ => return Err(value_error(format!("inputs are 'planes' or 'features', not '{inputs}'"))),
        };
        let version = version.unwrap_or(game.encodings().newest(kind).version);
        let encoding = game.encodings().find(kind, version);
        let unknown = || value_error(format!("{} has no version {version} of its {inputs}", game.name()));
        Ok(Self { game, encoding: encoding.ok_or_else(unknown)? })
    }

    /// "planes" or "features".
    #[getter]
    fn inputs(&self) -> &'static str {
        self.encoding.kind().name()
    }

    /// The version of those that it makes.
    #[getter]
    fn version(&self) -> u32 {
        self.encoding.version
    }

    /// What a net's layers must have room for.
    #[getter]
    fn sizes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        if self.encoding.kind() == InputKind::Planes {
            let grid = self.encoding.grid();
            let sizes = [grid.planes, grid.rows, grid.columns, grid.move_kinds];
            return ["planes", "rows", "columns", "move_kinds"].into_iter().zip(sizes).into_py_dict(py);
        }
        let shape = self.encoding.input_shape();
        let sizes = [shape.position_features, shape.move_features, shape.features_per_move];
        ["position_features", "move_features", "features_per_move"].into_iter().zip(sizes).into_py_dict(py)
    }

    /// The inputs of an exported net by name, with a row for each game's position.
    fn encode<'py>(&self, py: Python<'py>, games: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        let games: Vec<Game> =
            if games.is_instance_of::<Game>() { vec![games.extract()?] } else { games.extract()? };
        let mut inputs = Inputs::new(self.encoding);
        for game in &games {
            let history = game.history_of(self.game.name())?;
            self.game.positions(history).encode(history.plies(), true, &mut |_| 0, &mut inputs);
        }
        to_python(py, arrays_of_inputs(&inputs))
    }

    fn __repr__(&self) -> String {
        format!("Encoder({:?}, {:?}, {})", self.game.name(), self.inputs(), self.version())
    }
}

/// The positions of a run's games, or of its `last` few, with their targets. They are planes unless `encoder` says otherwise.
#[pyfunction]
#[pyo3(signature = (run, last = None, encoder = None))]
pub fn read_games<'py>(
    py: Python<'py>,
    run: PathBuf,
    last: Option<usize>,
    encoder: Option<&Encoder>,
) -> PyResult<Bound<'py, PyDict>> {
    check_exists(&run)?;
    let (game, encoding) = match encoder {
        Some(encoder) => (encoder.game, encoder.encoding),
        None => {
            let game = game_named(&RunFolder::new(&run).game().map_err(value_error)?)?;
            (game, game.encodings().newest(InputKind::Planes))
        }
    };
    let samples = py.detach(|| samples_of_run(game, &run, encoding, last)).map_err(value_error)?;
    if let Some(notice) = samples.faults.notice() {
        py.import("warnings")?.call_method1("warn", (notice,))?;
    }
    to_python(py, samples.arrays)
}

fn to_python(py: Python<'_>, arrays: Arrays) -> PyResult<Bound<'_, PyDict>> {
    let by_name = PyDict::new(py);
    for (name, Array { shape, numbers }) in arrays {
        let array = match numbers {
            Numbers::U8(numbers) => shaped(py, numbers, shape)?,
            Numbers::I32(numbers) => shaped(py, numbers, shape)?,
            Numbers::U64(numbers) => shaped(py, numbers, shape)?,
            Numbers::F32(numbers) => shaped(py, numbers, shape)?,
        };
        by_name.set_item(name, array)?;
    }
    Ok(by_name)
}

fn shaped<T: Element>(py: Python<'_>, numbers: Vec<T>, shape: Vec<usize>) -> PyResult<Bound<'_, PyAny>> {
    Ok(numbers.into_pyarray(py).reshape(shape)?.into_any())
}
