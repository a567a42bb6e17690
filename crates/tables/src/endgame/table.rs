//! One table and its file. `docs/formats.md` describes the format.

use std::sync::OnceLock;

use miniz_oxide::{deflate, inflate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vibria_storage::Envelope;

use super::entry::Entry;
use super::layout::Layout;
use super::material::Material;

pub(super) const ENVELOPE: Envelope = Envelope { magic: b"VIBTABLE", version: 1, max_bytes: 2 << 30 };
/// The entries that are compressed together.
const PAGE: usize = 1 << 15;
const COMPRESSION_LEVEL: u8 = 4;

#[derive(Serialize, Deserialize)]
struct TableFile<'a> {
    game: &'a str,
    name: &'a str,
    /// The low bytes of a page's codes and then their high bytes, deflated.
    #[serde(borrow)]
    pages: Vec<&'a [u8]>,
}

pub(super) struct Table {
    pub material: Material,
    pub layout: Layout,
    pages: Vec<Page>,
}

/// A page is unpacked when it is first asked for, as a game visits few of them.
struct Page {
    packed: Box<[u8]>,
    entries: OnceLock<Box<[Entry]>>,
}

/// The file of a table with these entries.
pub(super) fn pack(game: &str, name: &str, entries: Vec<Entry>) -> Vec<u8> {
    let pack_page = |page: &[Entry]| {
        let codes: Vec<_> = page.iter().map(|entry| entry.code().to_le_bytes()).collect();
        let planes: Vec<_> =
            [0, 1].into_iter().flat_map(|byte| codes.iter().map(move |code| code[byte])).collect();
        deflate::compress_to_vec(&planes, COMPRESSION_LEVEL).into_boxed_slice()
    };
    let pages: Vec<_> = entries.par_chunks(PAGE).map(pack_page).collect();
    drop(entries);
    ENVELOPE.seal(&TableFile { game, name, pages: pages.iter().map(|page| &page[..]).collect() })
}

impl Table {
    pub fn unpack(
        bytes: &[u8],
        game: &str,
        name: &str,
        material: Material,
        layout: Layout,
    ) -> Result<Self, String> {
        let file: TableFile = ENVELOPE.open(bytes).map_err(|error| error.to_string())?;
        if (file.game, file.name) != (game, name) {
            return Err(format!(
                "it holds {:.20} of {:.40}, and not what its name says",
                file.name, file.game
            ));
        } else if file.pages.len() != layout.length().div_ceil(PAGE) {
            return Err("it is damaged (its length does not fit its men)".into());
        }
        let pages =
            file.pages.into_iter().map(|packed| Page { packed: packed.into(), entries: OnceLock::new() });
        Ok(Self { material, layout, pages: pages.collect() })
    }

    /// A page that passed the checksum and still cannot be unpacked holds no position.
    #[inline]
    pub fn entry(&self, index: usize) -> Entry {
        let page = &self.pages[index / PAGE];
        let entries = page.entries.get_or_init(|| {
            let planes = inflate::decompress_to_vec_with_limit(&page.packed, 2 * PAGE).unwrap_or_default();
            let (low, high) = planes.split_at(planes.len() / 2);
            low.iter()
                .zip(high)
                .map(|(&low, &high)| Entry::of_code(u16::from_le_bytes([low, high])))
                .collect()
        });
        entries.get(index % PAGE).copied().unwrap_or(Entry::VOID)
    }
}
