//! Self-play games as they are stored: one file for each iteration. `docs/runs.md` describes the format.

use bincode::config::{Configuration, Limit, LittleEndian, Varint};
use serde::{Deserialize, Serialize};
use vibria_rules::{Game, History, Value, Wdl};

const MAGIC: &[u8; 8] = b"VIBGAMES";
const VERSION: u32 = 1;
const ENCODING: Configuration<LittleEndian, Varint, Limit<{ 20 << 30 }>> =
    bincode::config::standard().with_limit();

/// A stored probability of 1.
pub(crate) const CERTAIN: f32 = u16::MAX as f32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub game: String,
    pub games: Vec<StoredGame>,
    /// Earlier games whose positions were searched again. They replace those with the same ids.
    pub refreshed: Vec<StoredGame>,
}

/// A game from the initial position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredGame {
    pub id: u64,
    /// The codes of the random moves that opened it.
    pub opening: Vec<u32>,
    pub turns: Vec<StoredTurn>,
    /// The result for the side to move at the end. If the game was cut short, the search's estimate.
    pub result: Chances,
    pub cause: String,
    /// False if it was cut short.
    pub ended_by_rule: bool,
    pub by_teacher: bool,
    /// If a side would have resigned but had to play on: whether it went on to lose.
    pub resignation_was_right: Option<bool>,
    pub simulations: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredTurn {
    pub move_code: u32,
    pub estimate: Chances,
    /// The likeliest moves' codes and probabilities; the other moves share the rest. Empty after a fast search.
    pub policy: Vec<(u32, u16)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Chances {
    value: f32,
    draw: f32,
}

impl From<Wdl> for Chances {
    fn from(chances: Wdl) -> Self {
        Self { value: chances.value.0, draw: chances.draw }
    }
}

impl From<Chances> for Wdl {
    fn from(chances: Chances) -> Self {
        Self { value: Value(chances.value), draw: chances.draw }
    }
}

impl StoredGame {
    pub const RESIGNATION: &str = "resignation";

    /// The whole game, if its moves are legal.
    pub fn history<G: Game>(&self) -> Result<History<G>, String> {
        let (mut history, mut legal) = (History::<G>::default(), Vec::new());
        for (ply, &code) in
            self.opening.iter().chain(self.turns.iter().map(|turn| &turn.move_code)).enumerate()
        {
            legal.clear();
            history.position().add_legal_moves(&mut legal);
            let played = legal.iter().find(|&&candidate| G::move_code(candidate) == code);
            history
                .play(*played.ok_or_else(|| format!("move {} of game {} is not legal", ply + 1, self.id))?);
        }
        Ok(history)
    }

    /// How many of its positions can be trained on.
    pub fn sample_count(&self) -> u64 {
        self.turns.iter().filter(|turn| !turn.policy.is_empty()).count() as u64
    }
}

impl Shard {
    /// How many positions of its new games can be trained on.
    pub fn sample_count(&self) -> u64 {
        self.games.iter().map(StoredGame::sample_count).sum()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = bincode::serde::encode_to_vec(self, ENCODING).expect("plain records serialise");
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let header = bytes.strip_prefix(MAGIC).and_then(|rest| {
            let (version, rest) = rest.split_first_chunk()?;
            let (checksum, body) = rest.split_first_chunk()?;
            Some((u32::from_le_bytes(*version), u32::from_le_bytes(*checksum), body))
        });
        let (version, checksum, body) = header.ok_or("it is damaged, or not a file of vibria's games")?;
        if version != VERSION {
            return Err(format!(
                "it needs a newer vibria, as its format version is {version}, not {VERSION}"
            ));
        }
        if checksum != crc32fast::hash(body) {
            return Err("it is damaged (its checksum does not match)".into());
        }
        match bincode::serde::decode_from_slice(body, ENCODING) {
            Ok((shard, used)) if used == body.len() => Ok(shard),
            Ok(_) => Err("it is damaged (there are bytes after its end)".into()),
            Err(error) => Err(format!("it is damaged ({error})")),
        }
    }
}
