//! Fits a game's weights to the engine's own games, by temporal differences. `examples/tune.rs` runs it.

mod fit;
mod games;

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use self::fit::Fit;
use super::Knowledge;
pub use super::Weighted;
use super::weights::{PHASES, Weights, rows};

const ROUNDS: usize = 40;

/// Starts from the weights of `text`, plays about `positions` positions, and gives the new file's text.
pub fn tune<G: Weighted>(
    text: &str,
    positions: usize,
    on_round: impl Fn(usize, f32),
) -> Result<String, String> {
    let mut fit = Fit::new::<G>(&Weights::parse::<G>(text)?, positions);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(positions as u64);
    let mut window = VecDeque::new();
    for round in 0..ROUNDS {
        let knowledge = Arc::new(Knowledge::<G>::new(fit.weights()));
        let fresh = games::play(&knowledge, positions / ROUNDS, &mut random);
        let error = fit.error(&fresh);
        let count = fresh.len();
        window.extend(fresh);
        window.drain(..window.len().saturating_sub(count * (1 + round / 2)));
        let remaining = 1.0 - round as f32 / ROUNDS as f32;
        fit.learn(window.make_contiguous(), 8 * count, remaining, &mut random);
        on_round(round + 1, error);
    }
    Ok(file_text::<G>(&fit.weights()))
}

fn file_text<G: Weighted>(weights: &Weights) -> String {
    const PER_LINE: usize = 16;
    let mut text = String::from(
        "# Fitted by examples/tune.rs. src/evaluation/chessmen/weights.rs explains the terms.\n",
    );
    for (phase, phase_name) in PHASES.into_iter().enumerate() {
        let _ = writeln!(text, "\n[{phase_name}]");
        for (term, kind, key) in rows::<G>() {
            let mut list: Vec<_> =
                (0..term.width).map(|column| weights.get(term.at(kind, column))[phase]).collect();
            list.truncate(list.iter().rposition(|&points| points != 0).map_or(0, |last| last + 1));
            let line = |numbers: &[i32]| numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(", ");
            let _ = match list.chunks(PER_LINE).map(line).collect::<Vec<_>>().as_slice() {
                [] => Ok(()),
                [only] => writeln!(text, "{key} = [{only}]"),
                lines => writeln!(text, "{key} = [\n    {},\n]", lines.join(",\n    ")),
            };
        }
    }
    text
}
