//! Saving and loading.

use serde::{Deserialize, Serialize};
use vibria_rules::{AnyHistory, Note, Record, Records, Rules, Termination, WhiteValue};
use vibria_storage::Lines;

use crate::request::start_text;
use crate::tree::{self, Node, TreeNote};

/// A file's later games are not offered.
const MAX_GAMES: usize = 200;

/// A record, as the browser takes it.
#[derive(Debug, Serialize)]
pub struct LoadedGame {
    start: String,
    /// The main line.
    moves: Vec<String>,
    nodes: Vec<Node>,
    closing_notes: Vec<TreeNote>,
    tags: Vec<(String, String)>,
    result: String,
}

/// What stands in one place of a file.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Entry {
    Game(LoadedGame),
    Unreadable { fault: String },
}

/// What a record is to hold.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Contents {
    tags: Vec<(String, String)>,
    /// 0 for the first player and 1 for the second.
    resigned: Option<u8>,
    /// A tree of moves that follow the request's own.
    #[serde(default)]
    nodes: Vec<Node>,
    #[serde(default)]
    closing_notes: Vec<TreeNote>,
}

impl From<Record> for LoadedGame {
    fn from(record: Record) -> Self {
        Self {
            start: start_text(&record.history),
            moves: record.history.move_texts(),
            nodes: tree::of_record(&record),
            closing_notes: record.closing_notes.iter().map(TreeNote::from).collect(),
            result: record.result().into(),
            tags: record.tags,
        }
    }
}

/// A text with no good game is refused.
pub(crate) fn read(rules: &'static Rules, text: &str) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    for record in Records::new(rules, Lines::of_text(text)).take(MAX_GAMES) {
        entries.push(match record {
            Ok(record) => Entry::Game(record.into()),
            Err(error) => Entry::Unreadable { fault: error.to_string() },
        });
    }
    let has_game = entries.iter().any(|entry| matches!(entry, Entry::Game(_)));
    match entries.first() {
        None => Err("it holds no game or position".into()),
        Some(Entry::Unreadable { fault }) if !has_game => Err(fault.clone()),
        _ => Ok(entries),
    }
}

pub(crate) fn write(history: AnyHistory, contents: &Contents) -> Result<String, String> {
    let mut record = tree::to_record(history, &contents.nodes)?;
    record.closing_notes = contents.closing_notes.iter().map(Note::from).collect();
    for (name, value) in &contents.tags {
        match name.as_str() {
            "Date" => record.set_date(value),
            "Result" => record.set_tag(name, value),
            // Other tags may repeat.
            _ => record.tags.push((name.clone(), value.clone())),
        }
    }
    if let Some(loser) = contents.resigned {
        record.set_result(WhiteValue(if loser == 0 { -1.0 } else { 1.0 }));
        record.set_termination(Termination::Normal, "resignation");
    }
    Ok(record.to_string())
}
