//! Saving and loading.

use serde::Serialize;
use vibria_rules::{Game, History, Record, Records, WhiteValue};

use crate::request::start_and_moves;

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

impl<G: Game> From<Record<G>> for LoadedGame {
    fn from(record: Record<G>) -> Self {
        let (start, moves) = start_and_moves(&record.history);
        Self { start, moves, result: record.result().into(), tags: record.tags }
    }
}

pub(crate) fn read<G: Game>(text: &str) -> Result<Vec<LoadedGame>, String> {
    let records = Records::<G>::new(text.as_bytes()).map_err(|error| error.to_string())?;
    let games = records.take(MAX_GAMES).map(|record| record.map(LoadedGame::from));
    let games = games.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    if games.is_empty() { Err("it holds no game or position".into()) } else { Ok(games) }
}

pub(crate) fn write<G: Game>(history: History<G>, tags: &[(String, String)], resigned: Option<u8>) -> String {
    let mut record = Record::new(history);
    for (name, value) in tags {
        if name == "Date" { record.set_date(value) } else { record.set_tag(name, value) }
    }
    if let Some(loser) = resigned {
        record.set_result(WhiteValue(if loser == 0 { -1.0 } else { 1.0 }));
        record.set_tag("Termination", "resignation");
    }
    record.to_string()
}
