//! The checkpoint file: safetensors, with our own metadata. `docs/formats.md` describes it.

use std::collections::BTreeMap;

use half::f16;
use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Architecture, Encode, Tensor, Tensors, Weights};

const FORMAT_VERSION: u32 = 1;
const OPTIMISER_PREFIX: &str = "optimiser.";

/// Why some bytes are not a usable net.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckpointError {
    /// The bytes are cut short, altered, or something else altogether.
    #[error("it is damaged, or not a vibria checkpoint ({0})")]
    Damaged(String),
    /// The file uses a format, architecture or encoding that this version does not know.
    #[error("it needs a newer vibria, as its {0}")]
    TooNew(String),
    /// The net plays another game.
    #[error("it is a net for {found}, not {wanted}")]
    WrongGame {
        /// The checkpoint's game.
        found: String,
        /// The game asked for.
        wanted: &'static str,
    },
    /// The tensors are not those of the architecture.
    #[error("it does not fit its architecture: {0}")]
    Mismatched(String),
    /// The tensor named holds NaN or huge numbers.
    #[error("tensor '{0}' holds NaN or huge numbers")]
    Diverged(String),
}

/// How a net came to be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The run's settings, as TOML.
    pub settings: String,
    /// The self-play games it learned from.
    pub games: u64,
    /// The optimiser's steps.
    pub steps: u64,
    /// The run's time so far, multiplied by its threads.
    pub core_seconds: f64,
    /// The player it was first taught by, if any.
    pub teacher: Option<String>,
}

/// A net as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    /// The net.
    pub weights: Weights,
    /// How it came to be.
    pub provenance: Provenance,
    /// The optimiser's tensors, in a checkpoint to resume from.
    pub optimiser: Tensors,
    /// The trainer's own notes, in a checkpoint to resume from.
    pub run_state: Option<String>,
}

/// Read first, so that an architecture from a later version is not taken for damage.
#[derive(Deserialize)]
struct ArchitectureKind {
    kind: String,
}

type Metadata = BTreeMap<String, String>;

impl Checkpoint {
    /// No file of a net within the limits on its size is longer, so readers need take no more.
    pub const MAX_BYTES: u64 = 16 << 30;

    /// A checkpoint to play with.
    pub fn new(weights: Weights, provenance: Provenance) -> Self {
        Self { weights, provenance, optimiser: Tensors::new(), run_state: None }
    }

    /// The file's contents, for a net that plays `G`.
    pub fn to_bytes<G: Encode>(&self) -> Vec<u8> {
        self.write::<G>(Dtype::F32)
    }

    /// The same with 16 bits for each number, which is enough to play with.
    pub fn to_compact_bytes<G: Encode>(&self) -> Vec<u8> {
        // A resnet's variances can lie outside the range of f16.
        let fits = self
            .weights
            .tensors()
            .values()
            .flat_map(Tensor::values)
            .all(|value| value.abs() < f16::MAX.to_f32());
        self.write::<G>(if fits { Dtype::F16 } else { Dtype::F32 })
    }

    fn write<G: Encode>(&self, number_type: Dtype) -> Vec<u8> {
        let architecture = self.weights.architecture();
        let fields = [
            ("format_version", FORMAT_VERSION.to_string()),
            ("game", G::NAME.into()),
            ("encoding_version", architecture.encoding_version::<G>().to_string()),
            ("architecture", to_json(&architecture)),
            ("provenance", to_json(&self.provenance)),
        ];
        let fields = fields.into_iter().chain(self.run_state.clone().map(|state| ("run_state", state)));
        let mut metadata: Metadata = fields.map(|(key, value)| (key.into(), value)).collect();

        let optimiser =
            self.optimiser.iter().map(|(name, tensor)| (format!("{OPTIMISER_PREFIX}{name}"), tensor));
        let named =
            self.weights.tensors().iter().map(|(name, tensor)| (name.clone(), tensor)).chain(optimiser);
        let bytes_of = |tensor: &Tensor| match number_type {
            Dtype::F16 => {
                tensor.values().iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect()
            }
            _ => tensor.values().iter().flat_map(|value| value.to_le_bytes()).collect(),
        };
        let encoded: Vec<(String, &Tensor, Vec<u8>)> =
            named.map(|(name, tensor)| (name, tensor, bytes_of(tensor))).collect();
        let view = |tensor: &Tensor, bytes| {
            TensorView::new(number_type, tensor.shape().into(), bytes).expect("a full tensor")
        };
        let views = encoded.iter().map(|(name, tensor, bytes)| (name.clone(), view(tensor, bytes))).collect();

        metadata.insert("checksum".into(), checksum(&metadata, &views));
        safetensors::serialize(views, Some(metadata.into_iter().collect()))
            .expect("tensors in memory serialise")
    }

    /// Reads a file's contents, and checks that they are whole and for the game `G`.
    pub fn from_bytes<G: Encode>(bytes: &[u8]) -> Result<Self, CheckpointError> {
        let damaged = |error: safetensors::SafeTensorError| CheckpointError::Damaged(error.to_string());
        let header = SafeTensors::read_metadata(bytes).map_err(damaged)?.1;
        let mut metadata: Metadata = header.metadata().clone().unwrap_or_default().into_iter().collect();
        let views: BTreeMap<_, _> =
            SafeTensors::deserialize(bytes).map_err(damaged)?.tensors().into_iter().collect();

        require("format version", json_field(&metadata, "format_version")?, FORMAT_VERSION)?;
        // A fuzzer could never get past the checksum.
        if metadata.remove("checksum") != Some(checksum(&metadata, &views)) && !cfg!(fuzzing) {
            return Err(CheckpointError::Damaged("its checksum does not match".into()));
        }
        let game = field(&metadata, "game")?;
        if game != G::NAME {
            return Err(CheckpointError::WrongGame { found: game.into(), wanted: G::NAME });
        }
        let ArchitectureKind { kind } = json_field(&metadata, "architecture")?;
        if !Architecture::KINDS.contains(&kind.as_str()) {
            return Err(CheckpointError::TooNew(format!("architecture is {kind}")));
        }
        let architecture: Architecture = json_field(&metadata, "architecture")?;
        let encoding_version = json_field(&metadata, "encoding_version")?;
        require("encoding version", encoding_version, architecture.encoding_version::<G>())?;

        let mut weights = Tensors::new();
        let mut optimiser = Tensors::new();
        for (name, view) in views {
            let values = match view.dtype() {
                Dtype::F32 => view.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
                Dtype::F16 => view
                    .data()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&bytes| f16::from_le_bytes(bytes).to_f32())
                    .collect(),
                other => return Err(CheckpointError::TooNew(format!("number type is {other}"))),
            };
            let tensor = Tensor::new(view.shape().into(), values);
            match name.strip_prefix(OPTIMISER_PREFIX) {
                Some(name) => optimiser.insert(name.into(), tensor),
                None => weights.insert(name, tensor),
            };
        }
        Ok(Self {
            weights: Weights::new::<G>(architecture, weights)?,
            provenance: json_field(&metadata, "provenance")?,
            optimiser,
            run_state: metadata.remove("run_state"),
        })
    }
}

/// CRC-32 of each key and value, then each tensor's name and data, all in order of name.
fn checksum(metadata: &Metadata, tensors: &BTreeMap<String, TensorView<'_>>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    let fields = metadata.iter().map(|(key, value)| (key, value.as_bytes()));
    for (name, bytes) in fields.chain(tensors.iter().map(|(name, view)| (name, view.data()))) {
        hasher.update(name.as_bytes());
        hasher.update(bytes);
    }
    format!("{:08x}", hasher.finalize())
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain records serialise")
}

fn field<'a>(metadata: &'a Metadata, key: &str) -> Result<&'a str, CheckpointError> {
    metadata.get(key).map(String::as_str).ok_or_else(|| CheckpointError::Damaged(format!("it has no {key}")))
}

fn json_field<T: DeserializeOwned>(metadata: &Metadata, key: &str) -> Result<T, CheckpointError> {
    serde_json::from_str(field(metadata, key)?)
        .map_err(|error| CheckpointError::Damaged(format!("{key}: {error}")))
}

fn require<T: PartialEq + std::fmt::Display>(what: &str, found: T, known: T) -> Result<(), CheckpointError> {
    if found == known {
        Ok(())
    } else {
        Err(CheckpointError::TooNew(format!("{what} is {found}, not {known}")))
    }
}
