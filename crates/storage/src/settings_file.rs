//! Turns a settings file, as an editor or a word processor saved it, into TOML with the same line numbers.

use std::io::Read;

use toml::Table;
use vibria_rules::text::plain;

use crate::Lines;

const MAX_BYTES: usize = 1 << 20;

/// The game that a settings file names, if it can be read.
pub(crate) fn game_in(source: impl Read) -> Option<String> {
    let table: Table = read(source, &[]).ok()?.parse().ok()?;
    let (_, game) = table.iter().find(|(key, _)| key.eq_ignore_ascii_case("game"))?;
    game.as_str().map(String::from)
}

/// The file's text, or what is wrong with it.
///
/// `keys` are all the settings' names, which tell a mistyped first setting from a title.
pub fn read(source: impl Read, keys: &[String]) -> Result<String, String> {
    let lines = Lines::new(source).map_err(|error| error.to_string())?;
    let mut text = String::new();
    let mut has_begun = false;
    let mut has_title = false;
    for (index, line) in lines.enumerate() {
        let line = line.map_err(|error| format!("line {}: {error}", index + 1))?;
        let tidy: String = line.chars().map(plain).collect();
        if !has_begun && is_title(tidy.trim(), keys) {
            has_title = true;
        } else if !tidy.starts_with("```") {
            has_begun |= !tidy.trim().is_empty() && !tidy.trim().starts_with('#');
            text += &repaired(line, tidy);
        }
        text.push('\n');
        if text.len() > MAX_BYTES {
            return Err("it is longer than the limit of 1 MB".into());
        }
    }
    if !has_begun && (has_title || text.trim().is_empty()) {
        return Err("it holds no setting, such as seed = 1".into());
    }
    Ok(text)
}

fn is_title(line: &str, keys: &[String]) -> bool {
    let words: Vec<_> = line.split([' ', ':']).filter(|word| !word.is_empty()).collect();
    let is_key = |word: &str| keys.iter().any(|key| key == word || key.split('.').any(|part| part == word));
    // "sed 5" is more likely a slip than a title.
    let is_key_and_number =
        words.len() == 2 && line.starts_with(char::is_lowercase) && words[1].parse::<f64>().is_ok();
    let is_rule = line.len() > 2 && line.chars().all(|symbol| "=-*_".contains(symbol));
    is_rule
        || words.first().is_some_and(|first| {
            !line.contains('=') && !line.starts_with(['#', '[']) && !is_key(first) && !is_key_and_number
        })
}

/// A line that is TOML stays as it is, so that a path can hold any character.
fn repaired(line: String, tidy: String) -> String {
    let is_toml = |line: &str| line.parse::<Table>().is_ok();
    if is_toml(&line) {
        return line;
    }
    [tidy.clone(), tidy.to_lowercase()].into_iter().find(|candidate| is_toml(candidate)).unwrap_or(tidy)
}
