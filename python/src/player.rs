use std::cell::{Cell, OnceCell};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use vibria_arena::search_in_time;
use vibria_players::{GameHandle, Limits, Loader, PlayerKind, PlayerSpec, SearchRequest, SearchResult};
use vibria_rules::AnyHistory;

use crate::game::Game;
use crate::{check_exists, game_named, value_error};

const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// A search takes the interpreter's lock this often, to hear Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// Any player of the command line, such as "net,nodes=200" or "alphabeta,ms=50". With no limit it thinks for a second.
#[pyclass(module = "vibria", frozen)]
pub struct Player {
    game: GameHandle,
    spec: PlayerSpec,
    player: Mutex<Box<dyn vibria_players::Player>>,
}

#[pymethods]
impl Player {
    #[new]
    #[pyo3(signature = (game, player = "net", seed = None))]
    fn new(py: Python<'_>, game: &str, player: &str, seed: Option<u64>) -> PyResult<Self> {
        let game = game_named(game)?;
        let spec: PlayerSpec = player.parse().map_err(value_error)?;
        if let PlayerKind::Net(Some(path)) | PlayerKind::Hybrid(Some(path)) = &spec.kind {
            check_exists(path.as_ref())?;
        }
        let factory = py.detach(|| Loader::of_files(None).player(game, &spec)).map_err(value_error)?;
        let player = Mutex::new(factory.player(seed_of(&spec, seed)));
        Ok(Self { game, spec, player })
    }

    /// The move that it would play, in coordinates. Other threads run meanwhile.
    fn choose(&self, py: Python<'_>, game: Game) -> PyResult<String> {
        let history = game.history_of(self.game.name())?;
        game.check_unfinished()?;
        let result = py.detach(|| self.search(history))?;
        let Some(chosen) = result.best_move() else {
            let reason = result.forfeit.map_or("it gave no move".into(), |forfeit| forfeit.reason);
            return Err(PyRuntimeError::new_err(format!("{}: {reason}", self.spec)));
        };
        Ok(history.move_text(chosen))
    }

    /// Forgets what its searches have found.
    #[pyo3(signature = (seed = None))]
    fn new_game(&self, py: Python<'_>, seed: Option<u64>) {
        py.detach(|| self.locked().new_game(seed_of(&self.spec, seed)));
    }

    fn __repr__(&self) -> String {
        format!("Player({:?}, {:?})", self.game.name(), self.spec.to_string())
    }
}

impl Player {
    fn locked(&self) -> MutexGuard<'_, Box<dyn vibria_players::Player>> {
        self.player.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn search(&self, history: &AnyHistory) -> PyResult<SearchResult> {
        let mut player = self.locked();
        let last_check = Cell::new(Instant::now());
        let interruption = OnceCell::new();
        let should_stop = &|| {
            if last_check.get().elapsed() >= SIGNAL_INTERVAL {
                last_check.set(Instant::now());
                if let Err(error) = Python::attach(|py| py.check_signals()) {
                    interruption.get_or_init(|| error);
                }
            }
            interruption.get().is_some()
        };
        let limits = self.spec.limits.or(Limits::time(DEFAULT_TIME));
        let request = SearchRequest { should_stop, ..SearchRequest::new(limits) };
        let result = search_in_time(player.as_mut(), history, &request, Instant::now());
        interruption.into_inner().map_or(Ok(result), Err)
    }
}

/// Games differ unless a seed is given, here or in the player's text.
fn seed_of(spec: &PlayerSpec, seed: Option<u64>) -> u64 {
    seed.or(spec.seed.map(|_| 0)).unwrap_or_else(|| RandomState::new().hash_one(()))
}
