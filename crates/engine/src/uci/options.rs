//! The options that `setoption` changes.

use std::ops::RangeInclusive;
use std::time::Duration;

use vibria_arena::MOVE_OVERHEAD;
use vibria_players::PlayerSpec;

const MULTIPV: RangeInclusive<usize> = 1..=500;
const OVERHEAD_MILLISECONDS: RangeInclusive<usize> = 0..=10_000;
const EMPTY: &str = "<empty>";

/// The options that need no new player.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub multipv: usize,
    pub overhead: Duration,
    pub offers_ponder_move: bool,
    pub shows_wdl: bool,
    pub analyses: bool,
    pub shows_move_statistics: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            multipv: 1,
            overhead: MOVE_OVERHEAD,
            offers_ponder_move: false,
            shows_wdl: true,
            analyses: false,
            shows_move_statistics: false,
        }
    }
}

impl Options {
    /// Every player offers Hash and Threads, because interfaces set them without asking.
    pub fn declarations(mut spec: PlayerSpec) -> String {
        let spin = |name: &str, default: usize, range: RangeInclusive<usize>| {
            format!("{name} type spin default {default} min {} max {}", range.start(), range.end())
        };
        let path = |name: &str, path: &Option<String>| {
            format!("{name} type string default {}", path.as_deref().unwrap_or(EMPTY))
        };
        let options = [
            spin("Hash", spec.table_megabytes.unwrap_or(16), 1..=PlayerSpec::MAX_TABLE_MEGABYTES),
            spin("Threads", spec.threads, 1..=PlayerSpec::MAX_THREADS),
            spin("MultiPV", 1, MULTIPV),
            spin("Move Overhead", MOVE_OVERHEAD.as_millis() as usize, OVERHEAD_MILLISECONDS),
            "Ponder type check default false".into(),
            "UCI_ShowWDL type check default true".into(),
            "UCI_AnalyseMode type check default false".into(),
            "VerboseMoveStats type check default false".into(),
            path("BookFile", &spec.book),
            path("TablebasePath", &spec.tables),
        ];
        let net = spec.net_mut().map(|file| path("NetFile", file));
        options.into_iter().chain(net).map(|option| format!("option name {option}\n")).collect()
    }

    /// Obeys the text after `setoption`, by changing these options or the player.
    pub fn set(&mut self, text: &str, spec: &mut PlayerSpec) -> Result<(), String> {
        let text = text.trim().strip_prefix("name").ok_or("setoption takes 'name NAME value VALUE'")?;
        let (name, value) =
            text.split_once(" value").map_or((text.trim(), ""), |(name, value)| (name.trim(), value.trim()));
        let number = |range: RangeInclusive<usize>| {
            let fault = format!("{name} is '{value}' and must be from {} to {}", range.start(), range.end());
            value.parse().ok().filter(|number| range.contains(number)).ok_or(fault)
        };
        let check = || {
            value.to_lowercase().parse().map_err(|_| format!("{name} is '{value}' and must be true or false"))
        };
        let path = if value.is_empty() || value == EMPTY { None } else { Some(value.into()) };
        match name.to_lowercase().replace(' ', "").as_str() {
            "multipv" => self.multipv = number(MULTIPV)?,
            "moveoverhead" => self.overhead = Duration::from_millis(number(OVERHEAD_MILLISECONDS)? as u64),
            "ponder" => self.offers_ponder_move = check()?,
            "uci_showwdl" => self.shows_wdl = check()?,
            "uci_analysemode" => self.analyses = check()?,
            "verbosemovestats" => self.shows_move_statistics = check()?,
            "hash" if !spec.kind.is_alpha_beta() => {}
            "threads" if !spec.kind.has_threads() => {}
            key @ ("hash" | "threads") => spec.set(key, value).map_err(|error| error.to_string())?,
            "netfile" => *spec.net_mut().ok_or("NetFile needs a player with a net: net or hybrid")? = path,
            "bookfile" => spec.book = path,
            "tablebasepath" => spec.tables = path,
            _ => return Err(format!("unknown option '{name}'")),
        }
        Ok(())
    }
}
