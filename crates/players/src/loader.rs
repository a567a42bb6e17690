use std::borrow::Cow;
use std::sync::Arc;

use vibria_mcts::{Evaluator, softmax};
use vibria_model::{
    BatchEvaluator, Checkpoint, Encode, EvaluationError, GridBatch, ResnetWeights, SparseNet, Weights,
};

use crate::{NetEvaluator, PlayerError};

/// What this crate cannot do for itself. A function from a path to its bytes is a loader for sparse nets.
pub trait Loader {
    /// The checkpoint that a player's text names, or why it cannot be read.
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;

    /// The checkpoint that comes with the program for the game with this name, if there is one.
    fn shipped(&self, _game: &str) -> Option<&'static [u8]> {
        None
    }

    /// Puts a residual net on the device named, or on the best one.
    fn place(
        &self,
        _weights: &ResnetWeights,
        _device: Option<&str>,
    ) -> Result<Arc<dyn BatchEvaluator>, String> {
        Err(NEEDS_LIBTORCH.into())
    }
}

impl<F: Fn(&str) -> Result<Vec<u8>, String>> Loader for F {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self(path)
    }
}

/// WebAssembly has no libtorch, and saying so keeps the code for resnets out of it.
pub(crate) const HAS_RESNETS: bool = !cfg!(target_family = "wasm");
const NEEDS_LIBTORCH: &str = "it is a resnet, which needs libtorch";

/// A net of either architecture, ready to evaluate.
#[derive(Clone)]
pub enum Net {
    /// Evaluated inline.
    Sparse(Arc<SparseNet>),
    /// Evaluated in batches.
    Resnet(Arc<dyn BatchEvaluator>),
}

impl Net {
    /// Loads the net at `path`, or the shipped one. A resnet is tried on a batch of this size, which warms it up.
    pub fn load<G: Encode>(
        loader: &dyn Loader,
        path: Option<&str>,
        device: Option<&str>,
        batch_size: usize,
    ) -> Result<Self, PlayerError> {
        let read = || match path {
            Some(path) => loader.read(path).map(Cow::Owned),
            None => loader.shipped(G::NAME).map(Cow::Borrowed).ok_or_else(|| {
                format!("none comes with this program; 'train' makes one, to name as in net:runs/{}", G::NAME)
            }),
        };
        let load = || match Checkpoint::from_bytes::<G>(&read()?).map_err(|error| error.to_string())?.weights
        {
            Weights::Sparse(weights) => Ok(Self::Sparse(Arc::new(SparseNet::new(&weights)))),
            Weights::Resnet(_) if !HAS_RESNETS => Err(NEEDS_LIBTORCH.into()),
            Weights::Resnet(weights) => {
                let net = loader.place(&weights, device)?;
                net.submit(&GridBatch::of_start::<G>(batch_size)).and_then(|wait| wait()).map_err(
                    |error| match error {
                        EvaluationError::OutOfMemory(_) => {
                            format!("{error}; lower the player's batch=")
                        }
                        error => error.to_string(),
                    },
                )?;
                Ok(Self::Resnet(net))
            }
        };
        load().map_err(|cause| PlayerError::Net { path: path.unwrap_or(G::NAME).into(), cause })
    }

    /// Its probability for each legal move of an unfinished position, before any search.
    pub fn policy<G: Encode>(&self, position: &G) -> Result<Vec<(G::Move, f32)>, EvaluationError> {
        let moves = position.legal_moves();
        let mut shares = match self {
            Self::Sparse(net) => NetEvaluator::new(Arc::clone(net)).policy(position, &moves).to_vec(),
            Self::Resnet(_) if !HAS_RESNETS => unreachable!("none can be loaded"),
            Self::Resnet(net) => {
                let mut batch = GridBatch::default();
                batch.push(position, &moves);
                net.submit(&batch)?()?.logits()[..moves.len()].to_vec()
            }
        };
        softmax(&mut shares, 1.0);
        Ok(moves.into_iter().zip(shares).collect())
    }
}
