//! The checkpoint file: safetensors, with our own metadata. `docs/formats.md` describes it.

use std::collections::BTreeMap;

use half::f16;
use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Encodings, NetSpec, Tensor, Tensors, Weights, architecture_named};

const FORMAT_VERSION: u32 = 1;
const OPTIMISER_PREFIX: &str = "optimiser.";

/// Why some bytes are not a usable net.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CheckpointError {
    /// The bytes are cut short, altered, or something else altogether.
    #[error("it is damaged, or not a vibria checkpoint ({0})")]
    Damaged(String),
    /// The file uses a format or architecture that this version does not know.
    #[error("it needs a newer vibria, as its {0}")]
    TooNew(String),
    /// The game has no encoding of the net's version.
    #[error("it needs {} vibria, as its encoding version is {found}, not {newest}", if found > newest { "a newer" } else { "an older" })]
    UnknownEncoding {
        /// The net's version.
        found: u32,
        /// The game's newest.
        newest: u32,
    },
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
    /// The net that its run started from, and the runs and records that it learned from, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub learned_from: Vec<String>,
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
type Views<'a> = BTreeMap<String, TensorView<'a>>;

impl Checkpoint {
    /// No file of a net within the limits on its size is longer, so readers need take no more.
    pub const MAX_BYTES: u64 = 16 << 30;

    /// A checkpoint to play with.
    pub fn new(weights: Weights, provenance: Provenance) -> Self {
        Self { weights, provenance, optimiser: Tensors::new(), run_state: None }
    }

    /// The file's contents.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.write(Dtype::F32)
    }

    /// The same with 16 bits for each number, which is enough to play with.
    pub fn to_compact_bytes(&self) -> Vec<u8> {
        // A resnet's variances can lie outside the range of f16.
        let mut values = self.weights.tensors().values().flat_map(Tensor::values);
        let fits = values.all(|value| value.abs() < f16::MAX.to_f32());
        self.write(if fits { Dtype::F16 } else { Dtype::F32 })
    }

    fn write(&self, number_type: Dtype) -> Vec<u8> {
        let encoding = self.weights.encoding();
        let mut metadata = Metadata::from([
            ("format_version".into(), FORMAT_VERSION.to_string()),
            ("game".into(), encoding.game.into()),
            ("encoding_version".into(), encoding.version.to_string()),
            ("architecture".into(), to_json(&self.weights.spec())),
            ("provenance".into(), to_json(&self.provenance)),
        ]);
        if let Some(run_state) = &self.run_state {
            metadata.insert("run_state".into(), run_state.clone());
        }
        let mut encoded = Vec::new();
        for (prefix, tensors) in [("", self.weights.tensors()), (OPTIMISER_PREFIX, &self.optimiser)] {
            for (name, tensor) in tensors {
                encoded.push((format!("{prefix}{name}"), tensor.shape(), tensor_bytes(tensor, number_type)));
            }
        }
        let mut views = Views::new();
        for (name, shape, bytes) in &encoded {
            views.insert(
                name.clone(),
                TensorView::new(number_type, shape.to_vec(), bytes).expect("a full tensor"),
            );
        }
        metadata.insert("checksum".into(), checksum(&metadata, &views));
        safetensors::serialize(views, Some(metadata.into_iter().collect()))
            .expect("tensors in memory serialise")
    }

    /// The name of the game that a file's contents are for.
    pub fn game_of(bytes: &[u8]) -> Result<String, CheckpointError> {
        let (metadata, _) = open(bytes)?;
        field(&metadata, "game").map(String::from)
    }

    /// Reads a file's contents, and checks that they are whole and read one of a game's encodings.
    pub fn from_bytes(bytes: &[u8], encodings: &Encodings) -> Result<Self, CheckpointError> {
        let (mut metadata, views) = open(bytes)?;
        let game = field(&metadata, "game")?;
        if game != encodings.game() {
            return Err(CheckpointError::WrongGame { found: game.into(), wanted: encodings.game() });
        }
        let ArchitectureKind { kind } = json_field(&metadata, "architecture")?;
        if architecture_named(&kind).is_none() {
            return Err(CheckpointError::TooNew(format!("architecture is {kind}")));
        }
        let spec: NetSpec = json_field(&metadata, "architecture")?;
        let input_kind = spec.architecture.input_kind();
        let version = json_field(&metadata, "encoding_version")?;
        let Some(encoding) = encodings.find(input_kind, version) else {
            return Err(CheckpointError::UnknownEncoding {
                found: version,
                newest: encodings.newest(input_kind).version,
            });
        };

        let mut weights = Tensors::new();
        let mut optimiser = Tensors::new();
        for (name, view) in views {
            let tensor = spec.architecture.migrate(&name, read_tensor(&view)?);
            match name.strip_prefix(OPTIMISER_PREFIX) {
                Some(name) => optimiser.insert(name.into(), tensor),
                None => weights.insert(name, tensor),
            };
        }
        Ok(Self {
            weights: Weights::new(spec, encoding, weights)?,
            provenance: json_field(&metadata, "provenance")?,
            optimiser,
            run_state: metadata.remove("run_state"),
        })
    }
}

/// The parts of a file that is whole, and of a known format.
fn open(bytes: &[u8]) -> Result<(Metadata, Views<'_>), CheckpointError> {
    let damaged = |error: safetensors::SafeTensorError| CheckpointError::Damaged(error.to_string());
    let header = SafeTensors::read_metadata(bytes).map_err(damaged)?.1;
    let mut metadata: Metadata = header.metadata().clone().unwrap_or_default().into_iter().collect();
    let views = SafeTensors::deserialize(bytes).map_err(damaged)?.tensors().into_iter().collect();
    let version: u32 = json_field(&metadata, "format_version")?;
    if version != FORMAT_VERSION {
        return Err(CheckpointError::TooNew(format!("format version is {version}, not {FORMAT_VERSION}")));
    }
    // A fuzzer could never get past the checksum.
    if metadata.remove("checksum") != Some(checksum(&metadata, &views)) && !cfg!(fuzzing) {
        return Err(CheckpointError::Damaged("its checksum does not match".into()));
    }
    Ok((metadata, views))
}

fn tensor_bytes(tensor: &Tensor, number_type: Dtype) -> Vec<u8> {
    let values = tensor.values().iter();
    match number_type {
        Dtype::F16 => values.flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect(),
        _ => values.flat_map(|value| value.to_le_bytes()).collect(),
    }
}

fn read_tensor(view: &TensorView<'_>) -> Result<Tensor, CheckpointError> {
    let values = match view.dtype() {
        Dtype::F32 => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        Dtype::F16 => {
            view.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect()
        }
        other => return Err(CheckpointError::TooNew(format!("number type is {other}"))),
    };
    Ok(Tensor::new(view.shape().into(), values))
}

/// CRC-32 of each key and value, then each tensor's name and data, all in order of name.
fn checksum(metadata: &Metadata, tensors: &Views<'_>) -> String {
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
