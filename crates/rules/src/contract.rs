//! What every [`Game`] promises, checked on seeded random games.

use std::collections::{HashMap, HashSet};

use crate::{AnyHistory, Game, History, Note, Record, Records, Side, WhiteValue, mix};

/// A game that has not ended by then is left.
const MAX_GAME_PLIES: usize = 1000;

/// A promise of [`Game`] that a game does not keep.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{game} breaks a rule of the Game trait {place}: {rule}")]
pub struct ContractError {
    /// The game's name.
    pub game: &'static str,
    /// The moves that show it, in words.
    pub place: String,
    /// The promise.
    pub rule: &'static str,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

/// Checks all that a game promises, its notations and records included, on random games of at least `plies` plies in all.
///
/// ```
/// vibria_rules::check_contract::<vibria_rules::TicTacToe>(1000)?;
/// # Ok::<(), vibria_rules::ContractError>(())
/// ```
pub fn check_contract<G: Game>(plies: usize) -> Result<(), ContractError> {
    check_rules::<G>(plies)?;
    walk::<G>(plies, &mut |history, next| match next {
        Some(played) => check_notation(history, played),
        None => check_records(&history.clone().into()),
    })
}

/// Checks only the promises without which searching or learning would go wrong.
pub fn check_rules<G: Game>(plies: usize) -> Result<(), ContractError> {
    let mut seen = HashMap::new();
    walk::<G>(plies, &mut |history, next| {
        let position = history.position();
        let Some(played) = next else { return check_ending(history) };
        check_moves(position, played)?;
        let signature = (position.side_to_move(), codes::<G>(position.legal_moves()));
        require(
            *seen.entry(position.key()).or_insert_with(|| signature.clone()) == signature,
            "positions with different moves or sides to move need different keys",
        )?;
        check_symmetries(position, played)
    })
}

type Check<'a, G> = &'a mut dyn FnMut(&History<G>, Option<<G as Game>::Move>) -> Verdict;

/// Shows `check` each position with the move that is played there, and each game's last with none.
fn walk<G: Game>(plies: usize, check: Check<'_, G>) -> Result<(), ContractError> {
    let mut history = History::<G>::default();
    for count in 0.. {
        let moves = history.position().legal_moves();
        let is_over =
            history.ending().is_some() || moves.is_empty() || history.moves().len() == MAX_GAME_PLIES;
        let next = if is_over { None } else { Some(moves[(mix(count) % moves.len() as u64) as usize]) };
        check(&history, next).map_err(|rule| {
            let texts: Vec<_> =
                history.moves().iter().chain(&next).map(|&played| G::move_text(played)).collect();
            ContractError { game: G::NAME, place: format!("after the moves '{}'", texts.join(" ")), rule }
        })?;
        match next {
            Some(played) => history.play(played),
            None if count >= plies as u64 => break,
            None => history = History::default(),
        }
    }
    Ok(())
}

fn codes<G: Game>(moves: impl IntoIterator<Item = G::Move>) -> HashSet<u32> {
    moves.into_iter().map(G::move_code).collect()
}

fn check_ending<G: Game>(history: &History<G>) -> Verdict {
    match history.ending() {
        Some(ending) => require((-1.0..=1.0).contains(&ending.value.0), "a result must be from -1 to 1"),
        None => require(
            !history.position().legal_moves().is_empty(),
            "a game that has not ended must have a legal move; a forced pass meets this",
        ),
    }
}

fn check_moves<G: Game>(position: &G, played: G::Move) -> Verdict {
    let moves = position.legal_moves();
    let after = position.after(played);
    require(
        after.side_to_move() != position.side_to_move(),
        "the sides must alternate; where one moves again, a forced pass by the other meets this",
    )?;
    require(after == position.after(played), "a move must always lead to the same position")?;
    require(
        codes::<G>(moves.iter().copied()).len() == moves.len(),
        "each legal move needs a move_code of its own",
    )?;
    require(position.count_legal_moves(&mut Vec::new()) == moves.len(), "count_legal_moves must count them")?;
    let text = G::move_text(played);
    let spelt_alike = moves.iter().filter(|&&legal| G::move_text(legal).eq_ignore_ascii_case(&text)).count();
    require(spelt_alike == 1, "each legal move needs a move_text of its own")
}

fn check_symmetries<G: Game>(position: &G, played: G::Move) -> Verdict {
    for symmetry in 0..position.symmetry_count() {
        let image = position.transformed(symmetry);
        let images = position.legal_moves().into_iter().map(|legal| G::transformed_move(legal, symmetry));
        require(
            codes::<G>(image.legal_moves()) == codes::<G>(images),
            "a symmetry must preserve the legal moves",
        )?;
        let after = position.after(played);
        let image_after = image.after(G::transformed_move(played, symmetry));
        require(image_after.ending() == after.ending(), "a symmetry must preserve how a game ends")?;
        if symmetry < after.symmetry_count() {
            let after_image = after.transformed(symmetry);
            let is_same = image_after == after_image && image_after.key() == after_image.key();
            require(is_same, "a move's image must lead to the image of its position, with the same key")?;
        }
    }
    Ok(())
}

fn check_notation<G: Game>(history: &History<G>, played: G::Move) -> Verdict {
    let position = history.position();
    let text = G::move_text(played);
    require(
        position.parse_move(&text.to_uppercase()) == Ok(played),
        "parse_move must read move_text in any case",
    )?;
    for spelling in [position.recorded_text(played), text.to_uppercase(), text] {
        require(position.read_move(&spelling) == Ok(played), "read_move must read both notations")?;
    }
    let reread = History::<G>::parse(&history.to_string());
    let is_same =
        reread.is_ok_and(|reread| reread.position() == position && reread.position().key() == position.key());
    require(is_same, "position text must read back as it was written")
}

/// The whole game, and the part from each of two plies in its middle, so that Black starts once.
fn check_records(whole: &AnyHistory) -> Verdict {
    const RULE: &str = "a record must read back as it was written";
    let rules = whole.rules();
    let moves = whole.moves();
    for skipped in [0, moves.len() / 2, (moves.len() / 2 + 1).min(moves.len())] {
        let mut start = whole.clone();
        start.truncate(skipped);
        let history = rules.parse(&start.to_string()).map_err(|_| RULE)?;
        let mut record = Record::new(history);
        // Every other part stops short, so that its result has to be stated.
        let end = moves.len() - usize::from(skipped % 2 == 1 && skipped < moves.len());
        for &played in &moves[skipped..end] {
            let notes = random_notes(&record.history);
            record.history.play(played);
            for note in notes {
                record.add_note(record.history.plies(), note);
            }
        }
        if record.value().is_none() {
            record.set_result(WhiteValue((mix(whole.key()) % 3) as f32 - 1.0));
        }
        let text = record.to_string();
        let read: Vec<_> = Records::new(rules, text.lines().map(|line| Ok(line.into()))).collect();
        let [Ok(read)] = &read[..] else { return Err(RULE) };
        require(
            read.history.moves() == record.history.moves() && read.history.key() == record.history.key(),
            RULE,
        )?;
        require(read.value() == record.value() && read.to_string() == text, RULE)?;
        require(unwrapped(&read.notes) == record.notes, RULE)?;
    }
    Ok(())
}

/// Some notes on the move that is about to be played.
fn random_notes(history: &AnyHistory) -> Vec<Note> {
    let bits = mix(history.key() ^ history.plies() as u64);
    let moves = history.legal_moves();
    let other = moves[(bits >> 32) as usize % moves.len()];
    let number = format!(
        "{}{}",
        history.move_number(),
        if history.side_to_move() == Side::White { "." } else { "..." }
    );
    let line = format!("{number} {}", history.recorded_text(other));
    let all = [
        Note::Mark("?!".into()),
        Note::Mark("$14".into()),
        Note::Comment(
            "A long thought (see 1. a4; 1-0), 100% é, that runs over the end of a line [%clk 0:05:00]".into(),
        ),
        Note::Variation(format!("{line} {{ or this ) }} ({line}) $1")),
    ];
    let mut chosen = Vec::new();
    for (index, note) in all.into_iter().enumerate() {
        if (bits >> (3 * index)).is_multiple_of(8) {
            chosen.push(note);
        }
    }
    chosen
}

/// The same notes without the line breaks that PGN gives a variation.
fn unwrapped(notes: &[(usize, Note)]) -> Vec<(usize, Note)> {
    let mut notes = notes.to_vec();
    for (_, note) in &mut notes {
        if let Note::Variation(text) = note {
            *text = text.replace('\n', " ");
        }
    }
    notes
}
