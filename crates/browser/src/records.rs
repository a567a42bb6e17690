//! Saving and loading.

use serde::Serialize;
use vibria_rules::{AnyHistory, Record, Records, Rules, Termination, WhiteValue};
use vibria_storage::Lines;

use crate::request::start_text;

/// A file's later games are not offered.
const MAX_GAMES: usize = 200;

/// A record, as the browser takes it.
#[derive(Debug, Serialize)]
pub struct LoadedGame {
    start: String,
    moves: Vec<String>,
    tags: Vec<(String, String)>,
    result: String,
}

impl From<Record> for LoadedGame {
    fn from(record: Record) -> Self {
        Self {
            start: start_text(&record.history),
            moves: record.history.move_texts(),
            result: record.result().into(),
            tags: record.tags,
        }
    }
}

pub(crate) fn read(rules: &'static Rules, text: &str) -> Result<Vec<LoadedGame>, String> {
    let records = Records::new(rules, Lines::of_text(text));
    let mut games = Vec::new();
    for record in records.take(MAX_GAMES) {
        games.push(record.map_err(|error| error.to_string())?.into());
    }
    if games.is_empty() {
        return Err("it holds no game or position".into());
    }
    Ok(games)
}

pub(crate) fn write(history: AnyHistory, tags: &[(String, String)], resigned: Option<u8>) -> String {
    let mut record = Record::new(history);
    for (name, value) in tags {
        if name == "Date" { record.set_date(value) } else { record.set_tag(name, value) }
    }
    if let Some(loser) = resigned {
        record.set_result(WhiteValue(if loser == 0 { -1.0 } else { 1.0 }));
        record.set_termination(Termination::Normal, "resignation");
    }
    record.to_string()
}
