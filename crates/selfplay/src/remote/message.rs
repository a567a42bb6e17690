//! What the trainer and its workers say to each other. `docs/formats.md` describes it.

#![allow(missing_docs, reason = "that page is their documentation")]

use crate::relay::{Letter, MAX_MESSAGE_BYTES};
use serde::{Deserialize, Serialize};
use vibria_storage::{Envelope, EnvelopeError};

use vibria_storage::run::{Shard, StoredGame};

const ENVELOPE: Envelope = Envelope { magic: b"VIBRELAY", version: 1, max_bytes: MAX_MESSAGE_BYTES as u64 };

/// The objects of the store.
pub(super) const BRIEFING: &str = "briefing";
pub(super) const GATE_NETS: [&str; 2] = ["gate-candidate", "gate-best"];

/// Weights take turns among a few objects, so that none is replaced while a worker is fetching it.
pub(super) fn weights_object(slot: u8) -> String {
    format!("weights-{slot}")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    Briefing(Briefing),
    /// Release 1 sent games in this form, and a server may still hold some.
    Game(PlayedGame),
    GateJob(GateJob),
    GateScore(GateScore),
    PackedGame(PackedGame),
}

/// Which weights of which run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WeightsVersion {
    /// Tells the run from an earlier one of the same name.
    pub run: u64,
    pub iteration: u64,
    /// The run's own clock when they were made. It stands still while the trainer is stopped.
    pub seconds: u64,
}

/// All that a worker needs to play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    #[serde(deserialize_with = "vibria_storage::text")]
    pub game: String,
    #[serde(deserialize_with = "vibria_storage::text")]
    pub settings: String,
    pub version: WeightsVersion,
    pub slot: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayedGame {
    #[serde(deserialize_with = "vibria_storage::text")]
    pub game: String,
    /// The weights that finished it.
    pub version: WeightsVersion,
    pub record: StoredGame,
}

/// A [`PlayedGame`] in a third of the bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedGame {
    pub version: WeightsVersion,
    /// A shard of that one game.
    pub shard: Vec<u8>,
}

impl PlayedGame {
    pub fn letter(self) -> Letter {
        let id = self.record.id.to_string();
        let shard = Shard { game: self.game, games: vec![self.record], reanalysed: Vec::new() }.to_bytes();
        Letter { id, bytes: Message::PackedGame(PackedGame { version: self.version, shard }).to_bytes() }
    }
}

impl PackedGame {
    pub(super) fn unpack(&self) -> Option<PlayedGame> {
        let Shard { game, games, .. } = Shard::from_bytes(&self.shard).ok()?;
        let [record] = games.try_into().ok()?;
        Some(PlayedGame { game, version: self.version, record })
    }
}

/// One opening of a gate's duel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateJob {
    /// Drawn at random for each gate.
    pub gate: u64,
    pub opening: u16,
    pub seed: u64,
    pub baseline_version: u32,
    /// The CRC-32 of each net's file.
    pub nets: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateScore {
    pub gate: u64,
    pub opening: u16,
    /// The candidate's.
    pub score: f64,
}

impl Message {
    pub fn to_bytes(&self) -> Vec<u8> {
        ENVELOPE.seal(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        ENVELOPE.open(bytes)
    }

    /// For a message about one opening of a gate.
    pub(super) fn letter(&self, gate: u64, opening: u16) -> Letter {
        let id = format!("{gate}-{opening}");
        Letter { id, bytes: self.to_bytes() }
    }
}
