//! Making a table, and first those that it depends on.

use std::path::PathBuf;

use vibria_rules::chessmen::Placement;
use vibria_rules::{Rules, Side};
use vibria_storage::{FileError, FileKind, check_writable, write_bytes};

use super::entry::Entry;
use super::layout::Layout;
use super::material::Material;
use super::pieces::Pieces;
use super::statistics::{self, SideStatistics, Statistics};
use super::store::TableStore;
use super::{retrograde, table};
use crate::TableError;

/// Two for the entry itself, and at most one for the frontier of a ply or for the packed pages.
const BYTES_PER_ENTRY: u64 = 3;
/// For the smaller tables and the men's paths.
const OTHER_BYTES: u64 = 50_000_000;

/// Where and with what to build.
#[derive(Clone, Debug)]
pub struct BuildOptions {
    /// Tables that are already here are kept.
    pub folder: PathBuf,
    /// The cores to use. The files do not depend on it.
    pub threads: usize,
    /// The memory at hand, in bytes.
    pub memory: u64,
}

impl BuildOptions {
    /// One thread, and no limit on memory.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), threads: 1, memory: u64::MAX }
    }
}

/// How far the work on a table has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// This share of its positions has been set up.
    Listing(f32),
    /// Mates in this many moves are being traced back.
    Mates(u32),
    /// Stalemates are.
    Stalemates(u32),
    /// It is being compressed.
    Packing,
    /// Its file has been written, with this many bytes.
    Written(u64),
}

type Report<'a> = &'a (dyn Fn(&str, Stage) + Sync);

/// Builds the table with a name such as `KQvKR` and those that it depends on, unless the folder has them.
///
/// `report` is told each table's name and stage. A table that is too big or damaged is refused before any work.
pub fn build_table(
    rules: &Rules,
    name: &str,
    options: &BuildOptions,
    report: Report<'_>,
) -> Result<Statistics, TableError> {
    let mut store = TableStore::new(rules, &options.folder)?;
    let (wanted, white) = Material::parse(name, &store.chessmen).map_err(|cause| {
        TableError::NoSuchTable(format!("{} has no table '{name:.40}': {cause}", store.game))
    })?;
    let mut needed = Vec::new();
    add_in_order(wanted, &store, &mut needed);
    let (present, missing): (Vec<_>, Vec<_>) =
        needed.into_iter().partition(|&table| store.path(table).exists());
    // Counting the positions of a table that is there takes nearly as much as making it.
    let bytes = BYTES_PER_ENTRY * Layout::new(wanted, &store.chessmen).length() as u64 + OTHER_BYTES;
    if bytes > options.memory {
        return Err(TableError::TooBig {
            table: store.name(wanted),
            needed: bytes,
            available: options.memory,
        });
    }
    for material in present {
        store.read(material)?;
    }
    if let Some(&first) = missing.first() {
        check_writable(&store.path(first), file_kind(store.game))?;
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.max(1)).build();
    let pool = pool.map_err(|error| TableError::Threads(error.to_string()))?;
    for material in missing {
        pool.install(|| make(material, &store, report))?;
        store.read(material)?;
    }

    let table = store.table(wanted).expect("it has been read");
    let counted = pool.join(|| statistics::count(table, white), || statistics::count(table, !white));
    let with_example = |(statistics, example): (SideStatistics, Option<Placement>)| {
        let example =
            example.map(|found| if white == Side::White { found } else { found.reflected(&store.chessmen) });
        SideStatistics {
            longest_mate_position: example.and_then(|found| Some(rules.with_placement(&found)?.to_string())),
            ..statistics
        }
    };
    Ok(Statistics {
        table: wanted.name(white, &store.chessmen),
        white_to_move: with_example(counted.0),
        black_to_move: with_example(counted.1),
    })
}

fn file_kind(game: &str) -> FileKind<'_> {
    FileKind::Sealed { name: "endgame table", envelope: &table::ENVELOPE, game }
}

/// Adds a table after all that it depends on.
fn add_in_order(material: Material, store: &TableStore, list: &mut Vec<Material>) {
    if !list.contains(&material) {
        for smaller in material.successors(&store.chessmen) {
            add_in_order(smaller, store, list);
        }
        list.push(material);
    }
}

fn make(material: Material, smaller: &TableStore, report: Report<'_>) -> Result<(), TableError> {
    let name = smaller.name(material);
    let path = smaller.path(material);
    let layout = Layout::new(material, &smaller.chessmen);
    let mut entries = Vec::new();
    entries
        .try_reserve_exact(layout.length())
        .map_err(|_| FileError::new(&path, "there is no memory to make it"))?;
    entries.resize(layout.length(), Entry::VOID);
    retrograde::solve(&Pieces::new(material, smaller), &layout, &mut entries, &|stage| report(&name, stage));
    report(&name, Stage::Packing);
    let bytes = table::pack(smaller.game, &name, entries);
    write_bytes(&path, file_kind(smaller.game), &bytes)?;
    report(&name, Stage::Written(bytes.len() as u64));
    Ok(())
}
