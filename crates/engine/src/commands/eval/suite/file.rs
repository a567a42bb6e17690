//! Files of test positions: EPD, Pascal Pons's sets for Connect Four, and tables of solved moves.

use std::fs::File;
use std::path::Path;

use vibria_rules::text::plain;
use vibria_rules::{AnyHistory, Connect4, Game, MoveCode, Rules, Value};
use vibria_storage::{FileError, InFile, Lines};

/// The operations that may come first after a position, which is how its end is found in any game.
const OPCODES: [&str; 9] = ["bm", "am", "dm", "id", "c0", "c1", "acd", "ce", "pv"];
const NO_ANSWER: &str = "the position has no answer, such as 'bm MOVE;', 'am MOVE;' or 'dm N;'";

pub(super) struct Test {
    pub line: usize,
    pub id: Option<String>,
    pub history: AnyHistory,
    pub answer: Answer,
}

pub(super) enum Answer {
    OneOf(Vec<MoveCode>),
    /// Any move that mates in this many.
    MateIn(u32),
    /// In Connect Four, any move that keeps this result.
    Keep(Value),
}

/// A bad line is an error, as a score on fewer positions would pass for the whole suite's.
pub(super) fn read(rules: &Rules, path: &Path) -> Result<Vec<Test>, FileError> {
    let lines = Lines::new(File::open(path).in_file(path)?).in_file(path)?;
    let mut tests = Vec::new();
    for (index, text) in lines.enumerate() {
        let line = index + 1;
        let text = text.map_err(|error| FileError::at_line(path, line, error))?;
        let text: String = text.chars().map(plain).collect();
        let text = text.trim();
        let is_remark = text.starts_with(['#', '%', ';']) || text.starts_with("//");
        if is_remark || !text.contains(char::is_alphanumeric) {
            continue;
        }
        match test_of(rules, text, line) {
            Ok(test) => tests.push(test),
            Err(_) if is_title(rules, text) => {}
            Err(cause) => return Err(FileError::at_line(path, line, cause)),
        }
    }
    if tests.is_empty() {
        return Err(FileError::new(path, "it holds no test position"));
    }
    Ok(tests)
}

/// It has a word of prose, and nothing of a position or an answer.
fn is_title(rules: &Rules, text: &str) -> bool {
    let is_prose = |word: &str| word.chars().filter(|symbol| symbol.is_alphabetic()).count() >= 3;
    let is_of_test = |word: &str| is_opcode(word) || word.matches('/').count() > 2;
    let starts_with_moves = text.split([' ', ';']).next().is_some_and(|word| rules.parse(word).is_ok());
    text.split_whitespace().any(is_prose) && !text.split_whitespace().any(is_of_test) && !starts_with_moves
}

fn is_opcode(word: &str) -> bool {
    OPCODES.contains(&word.to_lowercase().as_str())
}

fn test_of(rules: &Rules, text: &str, line: usize) -> Result<Test, String> {
    let parse = |text: &str| {
        let history = rules.parse(text).map_err(|error| error.to_string())?;
        match history.ending() {
            Some(ending) => Err(format!("the game is over ({})", ending.cause)),
            None => Ok(history),
        }
    };
    if let Some(start) = first_operation(text) {
        let (position, operations) = text.split_at(start);
        // Chess reads its counters from the operations too.
        let history = parse(text).or_else(|_| parse(position.trim_end_matches([' ', ';'])))?;
        let (answer, id) = answer_of_epd(&history, operations)?;
        return Ok(Test { line, id, history, answer });
    }
    if rules.name != Connect4::NAME {
        parse(text)?;
        return Err(NO_ANSWER.into());
    }
    let words: Vec<_> = text.split([' ', ';', ',']).filter(|word| !word.is_empty()).collect();
    let (moves, results) = words.split_first().ok_or(NO_ANSWER)?;
    let history = parse(moves)?;
    let answer = match results {
        [score] => Answer::Keep(Value(score.parse::<i8>().map_err(|_| NO_ANSWER)?.signum().into())),
        _ => Answer::OneOf(best_columns(&history, results)?),
    };
    Ok(Test { line, id: None, history, answer })
}

/// Where it begins.
fn first_operation(text: &str) -> Option<usize> {
    let mut start = 0;
    for word in text.split([' ', ';']) {
        if start > 0 && is_opcode(word) {
            return Some(start);
        }
        start += word.len() + 1;
    }
    None
}

/// The answer, and the test's name.
fn answer_of_epd(history: &AnyHistory, operations: &str) -> Result<(Answer, Option<String>), String> {
    let mut best = Vec::new();
    let mut avoided = Vec::new();
    let mut mate = None;
    let mut id = None;
    let mut is_quoted = false;
    let ends_operation = |symbol| {
        is_quoted ^= symbol == '"';
        symbol == ';' && !is_quoted
    };
    for operation in operations.split(ends_operation) {
        let (opcode, operands) = operation.trim().split_once(' ').unwrap_or_default();
        match opcode.to_lowercase().as_str() {
            "bm" => best.extend(moves_of(history, operands)?),
            "am" => avoided.extend(moves_of(history, operands)?),
            "dm" => {
                let moves = operands.trim().parse().ok().filter(|&moves: &u32| moves > 0);
                mate = Some(moves.ok_or("dm takes the number of moves to mate")?);
            }
            "id" => id = Some(operands.trim().trim_matches('"').into()),
            _ => {}
        }
    }
    if best.is_empty() && avoided.is_empty() {
        return Ok((Answer::MateIn(mate.ok_or(NO_ANSWER)?), id));
    }
    let mut right = if best.is_empty() { history.legal_moves() } else { best };
    right.retain(|candidate| !avoided.contains(candidate));
    Ok((Answer::OneOf(right), id))
}

fn moves_of(history: &AnyHistory, text: &str) -> Result<Vec<MoveCode>, String> {
    let words = text.split([' ', ',']).filter(|word| !word.is_empty());
    words.map(|word| history.read_move(word).map_err(|error| error.to_string())).collect()
}

/// `results` has W, D, L, or - for a full one, for each column.
fn best_columns(history: &AnyHistory, results: &[&str]) -> Result<Vec<MoveCode>, String> {
    const FORM: &str = "after the moves comes a score, or W, D, L or - for each of the 7 columns";
    if results.len() != history.diagram().columns.len() {
        return Err(FORM.into());
    }
    let mut ranked = Vec::new();
    for (column, result) in results.iter().enumerate().filter(|&(_, &result)| result != "-") {
        let rank =
            ["L", "D", "W"].iter().position(|letter| letter.eq_ignore_ascii_case(result)).ok_or(FORM)?;
        ranked.push((history.read_move(&(column + 1).to_string()).map_err(|error| error.to_string())?, rank));
    }
    let best = ranked.iter().map(|&(_, rank)| rank).max().ok_or(FORM)?;
    Ok(ranked.into_iter().filter(|&(_, rank)| rank == best).map(|(column, _)| column).collect())
}
