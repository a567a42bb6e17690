//! The front end's files, and the description of itself that a site gives the page.

use std::borrow::Cow;

use anyhow::Result;
use serde::Serialize;
use vibria_players::{GameHandle, strongest_player};
use vibria_rules::RecordStyle;

pub(crate) const DESCRIPTION_FILE: &str = "site.json";

/// A file that `scripts/web` builds.
pub(crate) struct Asset {
    pub name: &'static str,
    pub media_type: &'static str,
    #[cfg(feature = "embed-web")]
    bytes: &'static [u8],
}

macro_rules! asset {
    ($name:literal, $media_type:literal) => {
        Asset {
            name: $name,
            media_type: $media_type,
            #[cfg(feature = "embed-web")]
            bytes: include_bytes!(concat!("../../../web/dist/", $name)),
        }
    };
}

/// The page, which both kinds of site need.
pub(crate) const PAGE: [Asset; 4] = [
    asset!("index.html", "text/html; charset=utf-8"),
    asset!("app.js", "text/javascript"),
    asset!("app.css", "text/css"),
    asset!("icon.svg", "image/svg+xml"),
];
/// What stands in for the server.
pub(crate) const ENGINE: [Asset; 2] =
    [asset!("worker.js", "text/javascript"), asset!("vibria.wasm", "application/wasm")];

impl Asset {
    #[cfg(feature = "embed-web")]
    pub fn read(&self) -> Result<Cow<'static, [u8]>> {
        Ok(self.bytes.into())
    }

    /// From the archive that the binary came in, or from the checkout, so that building them needs no new binary.
    #[cfg(not(feature = "embed-web"))]
    pub fn read(&self) -> Result<Cow<'static, [u8]>> {
        use std::env;
        let packaged = || {
            Some(env::current_exe().ok()?.parent()?.join("../web")).filter(|web| web.join("app.js").exists())
        };
        let folder = env::var_os("VIBRIA_WEB").map(Into::into).or_else(packaged);
        let path = folder
            .unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/dist").into())
            .join(self.name);
        let unbuilt = |error| {
            anyhow::anyhow!(
                "the front end is not built, which scripts/web does ({}: {error})",
                path.display()
            )
        };
        std::fs::read(&path).map(Cow::Owned).map_err(unbuilt)
    }
}

#[derive(Serialize)]
pub(crate) struct Description {
    /// Whether a server answers requests, rather than the WebAssembly.
    has_server: bool,
    games: Vec<GameDescription>,
    /// The runs that are served.
    pub runs: Vec<RunDescription>,
}

#[derive(Serialize)]
pub(crate) struct RunDescription {
    pub name: String,
    pub game: &'static str,
}

#[derive(Serialize)]
struct GameDescription {
    name: &'static str,
    title: &'static str,
    sides: [&'static str; 2],
    record_extension: &'static str,
    has_net: bool,
    strongest_player: String,
}

impl Description {
    pub fn new(games: &[GameHandle], has_server: bool) -> Self {
        Self { has_server, games: games.iter().copied().map(describe).collect(), runs: Vec::new() }
    }
}

fn describe(game: GameHandle) -> GameDescription {
    let rules = game.rules();
    GameDescription {
        name: rules.name,
        title: rules.title,
        sides: rules.side_names.0,
        record_extension: if rules.record_style == RecordStyle::Ctl { "ctl-pgn" } else { "pgn" },
        has_net: game.shipped_net().is_some(),
        strongest_player: strongest_player(game).to_string(),
    }
}
