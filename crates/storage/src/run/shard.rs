//! The file of one iteration's games. `docs/formats.md` describes it.

use std::path::Path;

use serde::Deserialize;

use super::games::StoredGame;
use super::packing::{Packed, pack, unpack};
use crate::{Envelope, EnvelopeError, FileError, read_within};

const ENVELOPE: Envelope = Envelope { magic: b"VIBGAMES", version: 2, max_bytes: Shard::MAX_BYTES };
/// Its body is a [`Shard`] as it stands.
const ENVELOPE_1: Envelope = Envelope { version: 1, ..ENVELOPE };
/// For games that do not begin at the initial position.
const ENVELOPE_3: Envelope = Envelope { version: 3, ..ENVELOPE };

fn open(bytes: &[u8]) -> Result<Packed<'_>, EnvelopeError> {
    match ENVELOPE_3.open::<(&str, Packed<'_>)>(bytes) {
        Ok((start, packed)) => Ok(Packed { start: Some(start), ..packed }),
        Err(EnvelopeError::OtherVersion { found: ..3, .. }) => ENVELOPE.open(bytes),
        Err(error) => Err(error),
    }
}

fn seal(packed: &Packed<'_>) -> Vec<u8> {
    match packed.start {
        Some(start) => ENVELOPE_3.seal(&(start, packed)),
        None => ENVELOPE.seal(packed),
    }
}

/// The games of one iteration. Those that are to be stored must all begin at the same position.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Shard {
    /// The name of the game that they are of.
    #[serde(deserialize_with = "crate::text")]
    pub game: String,
    /// The new games.
    pub games: Vec<StoredGame>,
    /// Earlier games whose positions were searched again. They replace those with the same ids.
    pub reanalysed: Vec<StoredGame>,
}

impl Shard {
    pub(super) const MAX_BYTES: u64 = 20 << 30;

    /// Reads a file that holds games of the game with this name.
    pub fn read(path: &Path, game: &str) -> Result<Self, FileError> {
        let shard = Self::from_bytes(&read_within(path, Self::MAX_BYTES)?).map_err(|error| FileError {
            is_damaged: matches!(error, EnvelopeError::Damaged(_)),
            ..FileError::new(path, error)
        })?;
        if shard.game != game {
            return Err(FileError::new(path, format!("it holds games of {}, not {game}", shard.game)));
        }
        Ok(shard)
    }

    /// Checks a file's checksum, which is far quicker than reading its games.
    pub fn check(path: &Path) -> Result<(), FileError> {
        let bytes = read_within(path, Self::MAX_BYTES)?;
        match open(&bytes) {
            Ok(_) => Ok(()),
            Err(_) => Self::from_bytes(&bytes).map(drop).map_err(|error| FileError::new(path, error)),
        }
    }

    /// The trainer's next id of its own, if it was `before` until these games.
    pub fn next_id(&self, before: u64) -> u64 {
        self.games.iter().filter(|game| !game.is_remote()).map(|game| game.id + 1).fold(before, u64::max)
    }

    /// How many positions of its new games can be trained on.
    pub fn sample_count(&self) -> u64 {
        self.games.iter().map(StoredGame::sample_count).sum()
    }

    /// The file's contents. Values and probabilities are rounded to about three digits.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (games, policies) = pack(self.games.iter().chain(&self.reanalysed));
        seal(&Packed {
            game: &self.game,
            start: self.games.first().and_then(|game| game.start.as_deref()),
            new_games: self.games.len() as u64,
            games: &games,
            policies: &policies,
        })
    }

    /// Reads a file's contents, of any version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        let packed = match open(bytes) {
            Err(EnvelopeError::OtherVersion { found: 1, .. }) => return ENVELOPE_1.open(bytes),
            outcome => outcome?,
        };
        let mut games = unpack(&packed).map_err(EnvelopeError::Damaged)?;
        let Some(new_games) = usize::try_from(packed.new_games).ok().filter(|&count| count <= games.len())
        else {
            return Err(EnvelopeError::Damaged("it lacks some of its games".into()));
        };
        let reanalysed = games.split_off(new_games);
        Ok(Self { game: packed.game.into(), games, reanalysed })
    }

    /// Whether a file's contents are a whole shard whose policies have been dropped.
    pub(super) fn lacks_policies(bytes: &[u8]) -> bool {
        open(bytes).is_ok_and(|packed| packed.policies.is_empty())
    }

    /// A file's contents with no policies, which are most of it.
    pub(super) fn without_policies(bytes: &[u8]) -> Result<Vec<u8>, EnvelopeError> {
        match open(bytes) {
            Ok(packed) => Ok(seal(&Packed { policies: &[], ..packed })),
            Err(_) => Self::without_policies(&Self::from_bytes(bytes)?.to_bytes()),
        }
    }
}
