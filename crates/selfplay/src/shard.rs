//! Self-play games as they are stored: one file for each iteration. `docs/formats.md` describes the format.

use serde::{Deserialize, Serialize};
use vibria_rules::{Game, History, Oracle, Value, Wdl};
use vibria_storage::{Envelope, EnvelopeError};

const ENVELOPE: Envelope = Envelope { magic: b"VIBGAMES", version: 1, max_bytes: Shard::MAX_BYTES };
/// The most random moves and searched ones that the settings allow together.
const MAX_PLIES: usize = 4000;

/// A stored probability of 1.
pub(crate) const CERTAIN: f32 = u16::MAX as f32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    #[serde(deserialize_with = "vibria_storage::text")]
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
    #[serde(deserialize_with = "vibria_storage::text")]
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
    pub const MOVE_LIMIT: &str = "move limit";
    pub const ENDGAME_TABLE: &str = "endgame table";
    /// The trainer counts its own games from 0, and workers' ids start here.
    pub const FIRST_REMOTE_ID: u64 = 1 << 63;

    pub fn is_remote(&self) -> bool {
        self.id >= Self::FIRST_REMOTE_ID
    }

    /// The whole game, if its moves are legal.
    pub fn history<G: Game>(&self) -> Result<History<G>, String> {
        self.replay(|_, _, _| {})
    }

    /// The same. Before each move, `visit` sees the game so far, the legal moves and the turn, if it was searched.
    pub fn replay<G: Game>(
        &self,
        mut visit: impl FnMut(&History<G>, &[G::Move], Option<&StoredTurn>),
    ) -> Result<History<G>, String> {
        if self.opening.len() + self.turns.len() > MAX_PLIES {
            return Err(format!("game {} is longer than the limit of {MAX_PLIES} plies", self.id));
        }
        let mut history = History::<G>::default();
        let mut legal = Vec::new();
        let opening = self.opening.iter().map(|&code| (code, None));
        let turns = self.turns.iter();
        for (ply, (code, turn)) in opening.chain(turns.map(|turn| (turn.move_code, Some(turn)))).enumerate() {
            legal.clear();
            history.position().add_legal_moves(&mut legal);
            visit(&history, &legal, turn);
            let played = legal.iter().find(|&&candidate| G::move_code(candidate) == code);
            history
                .play(*played.ok_or_else(|| format!("move {} of game {} is not legal", ply + 1, self.id))?);
        }
        Ok(history)
    }

    /// Ends the game where `oracle` is first sure of its outcome, with that for its result.
    pub fn cut_short<G: Game>(&mut self, oracle: &dyn Oracle<G>) -> Result<(), String> {
        let mut known = None;
        let opening = self.opening.len();
        let whole = self.replay(|history, _, _| {
            let turns = history.moves().len().checked_sub(opening);
            known = known.or_else(|| turns.zip(oracle.sure_outcome(history.position())));
        })?;
        let at_the_end = || oracle.sure_outcome(whole.position()).filter(|_| !self.ended_by_rule);
        if let Some((turns, outcome)) = known.or_else(|| Some((self.turns.len(), at_the_end()?))) {
            self.turns.truncate(turns);
            self.result = Wdl::exact(outcome.value).into();
            self.cause = Self::ENDGAME_TABLE.into();
            self.ended_by_rule = false;
        }
        Ok(())
    }

    /// How many of its positions can be trained on.
    pub fn sample_count(&self) -> u64 {
        self.turns.iter().filter(|turn| !turn.policy.is_empty()).count() as u64
    }
}

impl Shard {
    pub const MAX_BYTES: u64 = 20 << 30;

    /// The trainer's next id of its own, if it was `before` until these games.
    pub fn next_id(&self, before: u64) -> u64 {
        self.games.iter().filter(|game| !game.is_remote()).map(|game| game.id + 1).fold(before, u64::max)
    }

    /// How many positions of its new games can be trained on.
    pub fn sample_count(&self) -> u64 {
        self.games.iter().map(StoredGame::sample_count).sum()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        ENVELOPE.seal(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EnvelopeError> {
        ENVELOPE.open(bytes)
    }
}
