//! A CodinGame bot: the source in `ultimate.rs`, with a net rounded until it fits.

mod packing;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use vibria_model::{Encode, InputKind, Weights};
use vibria_rules::{Game, UltimateTicTacToe as Ultimate};

use self::packing::{Row, pack};

const SOURCE: &str = include_str!("ultimate.rs");
/// The version of the features that `SOURCE` computes.
const ENCODING_VERSION: u32 = 1;
/// Enough to meet nearly every feature that a game can have.
const COUNTED_GAMES: usize = 20_000;
/// Every position reads the layers above the tables, and they are small, so they are kept much finer.
const DENSE_IMPORTANCE: f32 = 1000.0;
/// A net that has to be rounded more than this no longer plays like itself.
const MAX_ERROR: f32 = 0.2;

/// One file of Rust.
pub struct Bot {
    /// Its text, which is ASCII.
    pub source: String,
    /// The size of the rounding errors in the sums of the net's tables, as a share of the size of their rows.
    pub error: f32,
}

/// Why a net cannot become a bot.
#[derive(Debug, thiserror::Error)]
pub enum BotError {
    /// It is of another game or kind.
    #[error("a bot is made from a sparse net for {}", Ultimate::NAME)]
    WrongNet,
    /// It is too large.
    #[error(
        "the net is too wide to fit in {} characters; train one with a lower net.position_width",
        Bot::MAX_CHARACTERS
    )]
    TooWide,
}

impl Bot {
    /// CodinGame's limit.
    pub const MAX_CHARACTERS: usize = 100_000;

    /// A bot that searches on this net.
    pub fn new(weights: &Weights) -> Result<Self, BotError> {
        let encoding = weights.encoding();
        let is_known = encoding.kind() == InputKind::Features && encoding.version == ENCODING_VERSION;
        if encoding.game != Ultimate::NAME || !is_known {
            return Err(BotError::WrongNet);
        }
        let size = weights.spec().size;
        let source = SOURCE
            .replace("const WIDTH: usize = 16;", &format!("const WIDTH: usize = {};", size.position_width))
            .replace(
                "const MOVE_WIDTH: usize = 16;",
                &format!("const MOVE_WIDTH: usize = {};", size.move_width),
            );
        // Some editors end each line with two characters.
        let room = Self::MAX_CHARACTERS - source.len() - source.lines().count();
        let packed = pack(&rows_of(weights), room).filter(|packed| packed.error <= MAX_ERROR);
        let packed = packed.ok_or(BotError::TooWide)?;
        let source =
            source.replace(r#"WEIGHTS: &str = "";"#, &format!(r#"WEIGHTS: &str = r"{}";"#, packed.text));
        Ok(Self { source, error: packed.error })
    }
}

/// In the order in which the bot reads them.
fn rows_of(weights: &Weights) -> Vec<Row> {
    let size = weights.spec().size;
    let values = |name: &str| weights.tensors()[name].values();
    let mut rows = Vec::new();
    for (name, frequencies) in ["position_embedding", "move_embedding"].into_iter().zip(feature_frequencies())
    {
        let table = values(name).chunks(values(name).len() / frequencies.len());
        for (values, importance) in table.zip(frequencies) {
            rows.push(Row { values: values.into(), importance, is_of_table: true });
        }
    }
    let mut add_dense = |values: &[f32], width: usize| {
        for values in values.chunks(width) {
            rows.push(Row { values: values.into(), importance: DENSE_IMPORTANCE, is_of_table: false });
        }
    };
    match weights.tensors().get("position_bias") {
        Some(bias) => add_dense(bias.values(), size.position_width),
        None => add_dense(&vec![0.0; size.position_width], size.position_width),
    }
    add_dense(&values("value_head")[..3 * size.position_width], size.position_width);
    add_dense(&values("value_bias")[..3], 3);
    add_dense(values("context"), size.move_width);
    add_dense(values("policy_head"), size.move_width);
    rows
}

/// In random games, how often a position has each position feature, and how often a move has each move feature.
fn feature_frequencies() -> [Vec<f32>; 2] {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut counts =
        [Ultimate::INPUT.position_features, Ultimate::INPUT.move_features].map(|rows| vec![0; rows]);
    let mut totals = [0, 0];
    for _ in 0..COUNTED_GAMES {
        let mut position = Ultimate::start();
        while position.ending().is_none() {
            let moves = position.legal_moves();
            let mut own = Vec::new();
            let mut of_moves = Vec::new();
            position.encode(&moves, &mut own, &mut of_moves);
            for (table, features) in [own, of_moves].into_iter().enumerate() {
                for feature in features {
                    counts[table][usize::from(feature)] += 1u32;
                }
            }
            totals[0] += 1;
            totals[1] += moves.len();
            position.play(*moves.choose(&mut random).expect("the game goes on"));
        }
    }
    [0, 1].map(|table| counts[table].iter().map(|&count| count as f32 / totals[table] as f32).collect())
}
