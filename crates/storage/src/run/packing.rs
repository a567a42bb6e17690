//! Versions 2 and 3 of a shard's body: like figures side by side in columns, deflated. `docs/formats.md` describes it.

use std::vec::IntoIter;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vibria_rules::{Value, Wdl};

use super::games::{PROBABILITY_ONE, StoredGame, StoredTurn, StoredWdl};
use crate::envelope::ENCODING;

/// Higher levels save 2% for three times the work.
const DEFLATE_LEVEL: u8 = 2;
const MAX_INFLATED_BYTES: usize = (1 << 31) - 1;
/// What 1 is stored as, for a value and for the chance of a draw.
const VALUE_SCALE: f32 = 2048.0;
const DRAW_SCALE: f32 = 255.0;
/// A probability is stored as its square root times this, which keeps small ones apart.
const MAX_LEVEL: f32 = 255.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Packed<'a> {
    pub game: &'a str,
    /// Version 3 has it before all the rest.
    #[serde(skip)]
    pub start: Option<&'a str>,
    /// The games after these are reanalysed ones.
    pub new_games: u64,
    #[serde(serialize_with = "as_bytes")]
    pub games: &'a [u8],
    /// Empty once they have been dropped.
    #[serde(serialize_with = "as_bytes")]
    pub policies: &'a [u8],
}

fn as_bytes<S: serde::Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

#[derive(Default, Serialize, Deserialize)]
struct GameColumns {
    /// Each game with no turns, and how many it has.
    outlines: Vec<(StoredGame, u32)>,
    moves: Vec<u32>,
    /// Each value plus the one before, which is the other side's and so nearly its opposite.
    value_changes: Vec<i32>,
    draws: Vec<u8>,
}

/// A side's likeliest moves change little from one turn to its next, so each policy is given against its last.
#[derive(Default, Serialize, Deserialize)]
struct PolicyColumns {
    /// For each turn, 0 if it has no policy, or else one more than the number of its new moves.
    counts: Vec<u32>,
    /// For each move of the last policy, its level now, or 0 if it is gone.
    kept_levels: Vec<u8>,
    /// For each new move, how far its code is above the previous new one's.
    code_gaps: Vec<u32>,
    new_levels: Vec<u8>,
}

/// The two deflated parts of [`Packed`].
pub(super) fn pack<'a>(games: impl Iterator<Item = &'a StoredGame>) -> (Vec<u8>, Vec<u8>) {
    let mut columns = GameColumns::default();
    let mut policies = PolicyColumns::default();
    for game in games {
        let outline = StoredGame {
            start: None,
            turns: Vec::new(),
            opening: game.opening.clone(),
            cause: game.cause.clone(),
            ..*game
        };
        columns.outlines.push((outline, game.turns.len() as u32));
        let mut last_value = 0;
        let mut last_codes = [Vec::new(), Vec::new()];
        for (ply, turn) in game.turns.iter().enumerate() {
            let estimate = Wdl::from(turn.estimate);
            let value = (estimate.value.0.clamp(-1.0, 1.0) * VALUE_SCALE).round() as i32;
            // Cut as reading cuts it, so that games which are read and stored again do not change.
            let draw = estimate.draw.min(1.0 - value.abs() as f32 / VALUE_SCALE);
            columns.moves.push(turn.move_code);
            columns.value_changes.push(value + last_value);
            columns.draws.push((draw * DRAW_SCALE).round() as u8);
            last_value = value;
            policies.add(&turn.policy, &mut last_codes[ply % 2]);
        }
    }
    (deflate(&columns), deflate(&policies))
}

pub(super) fn unpack(packed: &Packed<'_>) -> Result<Vec<StoredGame>, String> {
    let columns: GameColumns = inflate(packed.games)?;
    let mut policies = None;
    if !packed.policies.is_empty() {
        policies = Some(PolicyReader::new(inflate(packed.policies)?));
    }
    let mut turns = columns.moves.into_iter().zip(columns.value_changes).zip(columns.draws);
    let mut games = Vec::new();
    for (mut game, turn_count) in columns.outlines {
        game.start = packed.start.map(String::from);
        let mut value = 0i32;
        let mut last_codes = [Vec::new(), Vec::new()];
        for ply in 0..turn_count as usize {
            let ((move_code, value_change), draw) = turns.next().ok_or("a game lacks some of its turns")?;
            value = value_change.wrapping_sub(value);
            let mut policy = Vec::new();
            if let Some(policies) = &mut policies {
                policy = policies.next(&mut last_codes[ply % 2]).ok_or("a policy is cut short")?;
            }
            game.turns.push(StoredTurn { move_code, estimate: estimate(value, draw), policy });
        }
        games.push(game);
    }
    Ok(games)
}

fn estimate(value: i32, draw: u8) -> StoredWdl {
    let value = (value as f32 / VALUE_SCALE).clamp(-1.0, 1.0);
    Wdl { value: Value(value), draw: (f32::from(draw) / DRAW_SCALE).min(1.0 - value.abs()) }.into()
}

impl PolicyColumns {
    /// `last_codes` are the moves of this side's last policy, and become those of this one.
    fn add(&mut self, policy: &[(u32, u16)], last_codes: &mut Vec<u32>) {
        if policy.is_empty() {
            self.counts.push(0);
            return;
        }
        let mut rest = policy.to_vec();
        last_codes.retain(|&code| {
            let found = rest.iter().position(|&(candidate, _)| candidate == code);
            self.kept_levels.push(found.map_or(0, |index| level(rest.swap_remove(index).1)));
            found.is_some()
        });
        rest.sort_unstable();
        self.counts.push(1 + rest.len() as u32);
        let mut previous = 0;
        for (code, probability) in rest {
            self.code_gaps.push(code - previous);
            self.new_levels.push(level(probability));
            last_codes.push(code);
            previous = code;
        }
    }
}

struct PolicyReader {
    counts: IntoIter<u32>,
    kept_levels: IntoIter<u8>,
    code_gaps: IntoIter<u32>,
    new_levels: IntoIter<u8>,
}

impl PolicyReader {
    fn new(columns: PolicyColumns) -> Self {
        Self {
            counts: columns.counts.into_iter(),
            kept_levels: columns.kept_levels.into_iter(),
            code_gaps: columns.code_gaps.into_iter(),
            new_levels: columns.new_levels.into_iter(),
        }
    }

    /// The reverse of [`PolicyColumns::add`]. The moves come in no particular order.
    fn next(&mut self, last_codes: &mut Vec<u32>) -> Option<Vec<(u32, u16)>> {
        let Some(new_moves) = self.counts.next()?.checked_sub(1) else { return Some(Vec::new()) };
        let mut policy = Vec::with_capacity(last_codes.len() + 1);
        for &code in last_codes.iter() {
            let level = self.kept_levels.next()?;
            if level > 0 {
                policy.push((code, probability(level)));
            }
        }
        let mut code = 0u32;
        for _ in 0..new_moves {
            code = code.checked_add(self.code_gaps.next()?)?;
            policy.push((code, probability(self.new_levels.next()?.max(1))));
        }
        last_codes.clear();
        last_codes.extend(policy.iter().map(|&(code, _)| code));
        Some(policy)
    }
}

fn level(probability: u16) -> u8 {
    (((f32::from(probability) / PROBABILITY_ONE).sqrt() * MAX_LEVEL + 0.5) as u8).max(1)
}

fn probability(level: u8) -> u16 {
    let root = f32::from(level) / MAX_LEVEL;
    (root * root * PROBABILITY_ONE + 0.5) as u16
}

fn deflate(columns: &impl Serialize) -> Vec<u8> {
    let bytes = bincode::serde::encode_to_vec(columns, ENCODING).expect("plain records serialise");
    compress_to_vec(&bytes, DEFLATE_LEVEL)
}

fn inflate<T: DeserializeOwned>(deflated: &[u8]) -> Result<T, String> {
    let bytes =
        decompress_to_vec_with_limit(deflated, MAX_INFLATED_BYTES).map_err(|error| error.to_string())?;
    let (columns, _) =
        bincode::serde::borrow_decode_from_slice(&bytes, ENCODING).map_err(|error| error.to_string())?;
    Ok(columns)
}
