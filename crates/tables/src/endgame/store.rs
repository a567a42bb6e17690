//! The tables of one game that have been read from a folder.

use std::path::{Path, PathBuf};

use vibria_rules::chessmen::{Chessmen, Placement};
use vibria_rules::{Rules, Side};
use vibria_storage::{FileError, InFile, read_within};

use super::entry::Entry;
use super::layout::Layout;
use super::material::Material;
use super::table::{ENVELOPE, Table};
use crate::TableError;

const SUFFIX: &str = ".table";

pub(super) struct TableStore {
    pub game: &'static str,
    pub chessmen: Chessmen,
    folder: PathBuf,
    tables: Vec<Table>,
}

impl TableStore {
    pub fn new(rules: &Rules, folder: &Path) -> Result<Self, TableError> {
        let Some(chessmen) = rules.chessmen() else {
            let cause = format!("{} has no endgame tables; only the chess games have", rules.name);
            return Err(TableError::NoSuchTable(cause));
        };
        Ok(Self { game: rules.name, chessmen, folder: folder.into(), tables: Vec::new() })
    }

    pub fn name(&self, material: Material) -> String {
        material.name(Side::White, &self.chessmen)
    }

    pub fn path(&self, material: Material) -> PathBuf {
        self.folder.join(format!("{}-{}{SUFFIX}", self.game, self.name(material)))
    }

    pub fn read(&mut self, material: Material) -> Result<(), FileError> {
        let path = self.path(material);
        let layout = Layout::new(material, &self.chessmen);
        let bytes = read_within(&path, ENVELOPE.max_bytes)?;
        let table = Table::unpack(&bytes, self.game, &self.name(material), material, layout)
            .map_err(|cause| FileError::new(&path, format!("{cause}; delete it and build it again")))?;
        self.tables.push(table);
        Ok(())
    }

    pub fn read_all(&mut self) -> Result<(), FileError> {
        for file in self.folder.read_dir().in_file(&self.folder)?.flatten() {
            let file_name = file.file_name();
            let name = file_name.to_str().and_then(|name| name.strip_prefix(self.game)?.strip_prefix('-'));
            let material =
                name.and_then(|name| Material::parse(name.strip_suffix(SUFFIX)?, &self.chessmen).ok());
            if let Some((material, _)) = material
                && self.path(material) == file.path()
            {
                self.read(material)?;
            }
        }
        if self.tables.is_empty() {
            let cause = format!("it holds no endgame table of {}; 'tablebase build' makes them", self.game);
            return Err(FileError::new(&self.folder, cause));
        }
        Ok(())
    }

    #[inline]
    pub fn table(&self, material: Material) -> Option<&Table> {
        self.tables.iter().find(|table| table.material == material)
    }

    /// None if no table has these men, or the kings touch.
    #[inline]
    pub fn entry(&self, placement: &Placement) -> Option<Entry> {
        let (material, placement) = Material::of(placement, &self.chessmen);
        let table = self.table(material)?;
        Some(table.entry(table.layout.index(&placement)?))
    }
}
