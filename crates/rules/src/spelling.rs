//! Moves as people write them.

use crate::error::excerpt;
use crate::text::plain;
use crate::{Game, RulesError, nearest};

/// Longer text is no move, and is not read.
const MAX_MOVE_BYTES: usize = 256;
/// Those of check, and the ratings that may follow a move.
const SIGNS: &str = "!?+#^†‡∞◇□:=-/~±∓⩲⩱";

pub(crate) fn read_move<G: Game>(position: &G, typed: &str) -> Result<G::Move, RulesError> {
    let bounded = if typed.len() > MAX_MOVE_BYTES { "" } else { typed };
    let text: String = bounded.chars().map(plain).filter(|&symbol| symbol != ' ').collect();
    let text = without_signs(&text);
    let mut meanings = meanings_of(position, text);
    // These letters mark a novelty or a capture en passant, unless they are part of the move.
    for note in ["TN", "N", "ep", "e.p.", "e.p", "E.P"] {
        if meanings.is_empty()
            && let Some(bare) = text.strip_suffix(note)
        {
            meanings = meanings_of(position, without_signs(bare));
        }
    }
    let spelt = |moves: Vec<G::Move>| moves.into_iter().map(|legal| position.recorded_text(legal));
    match meanings[..] {
        [only] => Ok(only),
        [] => {
            // The suggestions keep to the notation that was tried.
            let is_coordinates = text.len() > 3
                && text.chars().all(|symbol| symbol.is_ascii_lowercase() || symbol.is_ascii_digit());
            let legal = position.legal_moves();
            let all: Vec<_> = if is_coordinates {
                legal.into_iter().map(G::move_text).collect()
            } else {
                spelt(legal).collect()
            };
            Err(RulesError::IllegalMove { text: excerpt(typed), nearest: nearest(text, all, 4) })
        }
        _ => Err(RulesError::AmbiguousMove { text: excerpt(typed), meanings: spelt(meanings).collect() }),
    }
}

fn without_signs(text: &str) -> &str {
    text.trim_end_matches(|symbol| SIGNS.contains(symbol))
}

fn meanings_of<G: Game>(position: &G, text: &str) -> Vec<G::Move> {
    let mut meanings = position.moves_recorded_as(text);
    if meanings.is_empty() {
        // "g7-g13" and "e7e8=q" are coordinates too.
        let wanted = bare_coordinates(text);
        meanings = position.legal_moves();
        meanings.retain(|&legal| bare_coordinates(&G::move_text(legal)) == wanted);
    }
    meanings
}

fn bare_coordinates(text: &str) -> String {
    text.to_lowercase().replace(['-', '='], "")
}
