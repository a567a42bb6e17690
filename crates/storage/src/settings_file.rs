//! Turns a settings file, as an editor or a word processor saved it, into TOML with the same line numbers.

use std::io::Read;

use toml::{Table, Value};
use vibria_rules::text::{is_same_name, plain, read_number};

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
    let is_rule = line.len() > 2 && line.chars().all(|symbol| "=-*_".contains(symbol));
    let is_toml = line.is_empty() || line.contains('=') || line.starts_with(['#', '[']);
    is_rule || !is_toml && !is_mistyped_setting(line, keys)
}

/// Whether a line with no equals sign is a name and a value, as "Seed: 5" and "learning rate 0.1" are.
fn is_mistyped_setting(line: &str, keys: &[String]) -> bool {
    let line = line.split('#').next().unwrap_or_default().trim();
    let (name, value) = line.split_once(':').or(line.rsplit_once(' ')).unwrap_or((line, ""));
    let is_named = |key: &String| key.split('.').chain([key.as_str()]).any(|part| is_same_name(part, name));
    let is_heading = ["settings", "config", "configuration"].iter().any(|word| is_same_name(word, value));
    // "sed 5" is more likely a slip than a title, as "Run 5" is not.
    let is_slip =
        read_number::<f64>(value).is_some() && (line.contains(':') || line.starts_with(char::is_lowercase));
    is_slip || keys.iter().any(is_named) && !is_heading
}

/// A line that is TOML stays as it is, so that a path can hold any character.
fn repaired(line: String, tidy: String) -> String {
    let is_toml = |line: &str| line.parse::<Table>().is_ok();
    if is_toml(&line) {
        return line;
    }
    if is_toml(&tidy) {
        return tidy;
    }
    // A value such as True, .001 or 30m becomes text, which is read as its setting needs.
    match tidy.split(" #").next().and_then(|setting| setting.split_once('=')) {
        Some((key, value)) if !value.trim().is_empty() && !value.contains(['"', '\'', '[', '{', '=']) => {
            format!("{key}= {}", Value::from(value.trim()))
        }
        _ => tidy,
    }
}
