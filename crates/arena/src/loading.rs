//! The files and programs that a match names: players' books and tables, outside engines, and openings.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use vibria_players::{Contender, Guides, Loader, Playable, PlayerError, PlayerKind, PlayerSpec};
use vibria_rules::{Game, History, Record, Records};
use vibria_tables::{Book, TableError, Tablebase};

use crate::uci::outside_contender;

/// The player that `spec` names, with its book and tables. An outside engine is started once, to see that it works.
pub fn load_contender<G: Playable>(
    spec: &PlayerSpec,
    loader: &dyn Loader,
) -> Result<Contender<G>, PlayerError> {
    let mut bare = spec.clone();
    let mut guides = Guides::default();
    let refuse = |error: TableError| PlayerError::Invalid(error.to_string());
    if let Some(path) = bare.book.take() {
        guides.book = Some(Arc::new(Book::open(path.as_ref()).map_err(refuse)?));
    }
    if let Some(folder) = bare.tables.take() {
        guides.oracle = Some(Arc::new(Tablebase::open(folder.as_ref()).map_err(refuse)?));
    }
    let contender = match &spec.kind {
        PlayerKind::Uci(engine) => outside_contender(spec, engine)?,
        _ => Contender::load(&bare, loader)?,
    };
    Ok(contender.guided_by(guides))
}

/// The records of a file, each with the line on which it ends. They are read as they are asked for.
/// A file with none gives an error in their place, and every error names the file.
pub fn read_records<G: Game>(
    path: &Path,
) -> io::Result<impl Iterator<Item = io::Result<(usize, Record<G>)>>> {
    let fault = |cause: &dyn Display| io::Error::other(format!("{}{cause}", path.display()));
    let file = File::open(path).map_err(|error| fault(&format_args!(": {error}")))?;
    let mut records = Records::new(file).map_err(|error| fault(&format_args!(": {}", error.cause)))?;
    let mut if_empty = Some(fault(&": it holds no game or position"));
    Ok(std::iter::from_fn(move || {
        let next = records.next();
        let if_empty = if_empty.take();
        let Some(record) = next else { return if_empty.map(Err) };
        let fault = |error| io::Error::other(format!("{}, {error}", path.display()));
        Some(record.map(|record| (records.line(), record)).map_err(fault))
    }))
}

/// The first `most` games or positions of a file, none of which may be over.
pub fn read_openings<G: Game>(path: &Path, most: usize) -> io::Result<Vec<History<G>>> {
    let unfinished = |(line, record): (usize, Record<G>)| match record.history.ending() {
        None => Ok(record.history),
        Some(ending) => Err(io::Error::other(format!(
            "{}, line {line}: this opening is a finished game ({})",
            path.display(),
            ending.cause
        ))),
    };
    read_records(path)?.take(most).map(|record| unfinished(record?)).collect()
}
