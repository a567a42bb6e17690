//! A player's text form: a kind, then settings after commas, as in `net:runs/a,nodes=400`.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use vibria_alphabeta::Technique;

use crate::setting::{number, parse_clock, switch};
use crate::{Limits, NetPlacement, PlayerError};

const KINDS: [&str; 7] = ["random", "minimax", "alphabeta", "rollouts", "net", "hybrid", "uci:COMMAND"];
const QUOTES: [char; 2] = ['\'', '"'];
const OPTION_PREFIX: &str = "option.";

/// A way of choosing moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayerKind {
    /// Any legal move.
    Random,
    /// The plain algorithm.
    Minimax,
    /// The classical engine.
    AlphaBeta,
    /// Tree search on random playouts.
    Rollouts,
    /// Tree search on the net in this checkpoint or run folder, or on the shipped one.
    Net(Option<String>),
    /// Alpha-beta on such a net.
    Hybrid(Option<String>),
    /// Another program.
    Uci(OutsideEngine),
}

/// How to run another program that speaks UCI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutsideEngine {
    /// The program, then its arguments.
    pub command: Vec<String>,
    /// The names and values of the options to set.
    pub options: Vec<(String, String)>,
    /// How long it may overrun its time, or stay silent when it has none, if the text says.
    pub timeout: Option<Duration>,
}

impl PlayerKind {
    fn parse(head: &str) -> Result<Self, PlayerError> {
        let (name, detail) = head.split_once(':').unwrap_or((head, ""));
        let mut path = if detail.is_empty() { None } else { Some(detail.into()) };
        if detail.starts_with(QUOTES)
            && let Some([unquoted]) = shlex::split(detail).as_deref()
        {
            path = Some(unquoted.clone());
        }
        Ok(match (name.to_lowercase().as_str(), detail) {
            ("random", "") => Self::Random,
            ("minimax", "") => Self::Minimax,
            ("alphabeta", "") => Self::AlphaBeta,
            ("rollouts", "") => Self::Rollouts,
            ("net", _) => Self::Net(path),
            ("hybrid", _) => Self::Hybrid(path),
            ("uci", _) => match shlex::split(detail) {
                None => {
                    return Err(PlayerError::Invalid(format!(
                        "the command '{detail}' has an unclosed quote"
                    )));
                }
                Some(command) if command.is_empty() => {
                    return Err(PlayerError::Invalid("uci needs a command, as in uci:stockfish".into()));
                }
                Some(command) => Self::Uci(OutsideEngine { command, options: Vec::new(), timeout: None }),
            },
            _ => return Err(PlayerError::unknown("player", head, &KINDS)),
        })
    }

    /// Whether it searches by alpha-beta, and so has a table and techniques.
    pub fn is_alpha_beta(&self) -> bool {
        matches!(self, Self::AlphaBeta | Self::Hybrid(_))
    }

    /// Whether it grows a tree, and so has a prior and visits for every move.
    pub fn is_tree_search(&self) -> bool {
        matches!(self, Self::Rollouts | Self::Net(_))
    }

    /// Whether it can think on several threads.
    pub fn has_threads(&self) -> bool {
        matches!(self, Self::AlphaBeta | Self::Hybrid(_) | Self::Net(_) | Self::Uci(_))
    }

    fn setting_names(&self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Random | Self::Minimax => &[],
            Self::AlphaBeta => &["hash", "exact"],
            Self::Hybrid(_) => &["hash", "exact", "policy"],
            Self::Rollouts => &["exploration"],
            Self::Net(_) => &["exploration", "temperature", "history", "batch", "device", "precision"],
            Self::Uci(_) => &["hash", "timeout", "option.NAME"],
        };
        let mut names = vec!["depth", "nodes", "ms", "clock", "threads", "book", "tables"];
        names.extend(own);
        if *self != Self::Random {
            names.extend(["variety", "slips", "seed"]);
        }
        if self.is_alpha_beta() {
            names.extend(Technique::ALL.iter().map(|technique| technique.name()));
        }
        names
    }
}

/// A player as the command line names it. It displays as it was written.
///
/// ```
/// use vibria_players::{PlayerKind, PlayerSpec};
///
/// let spec: PlayerSpec = "net:runs/a,nodes=400".parse()?;
/// assert_eq!(spec.kind, PlayerKind::Net(Some("runs/a".into())));
/// assert_eq!(spec.limits.nodes, Some(400));
/// # Ok::<(), vibria_players::PlayerError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PlayerSpec {
    /// How it chooses moves.
    pub kind: PlayerKind,
    /// How long it thinks, where the text says.
    pub limits: Limits,
    /// The cores that it thinks on.
    pub threads: usize,
    /// The size of its transposition table, where the text says.
    pub table_megabytes: Option<usize>,
    /// The file of its opening book.
    pub book: Option<String>,
    /// The folder of its endgame tables.
    pub tables: Option<String>,
    /// The most expected score that an early move may give up, so that its games differ.
    pub variety: Option<f32>,
    /// The share of its moves that are random, so that a beginner can win.
    pub slips: Option<f32>,
    /// What those choices follow from, together with each game's own seed.
    pub seed: Option<u64>,
    pub(crate) is_exact: bool,
    pub(crate) switches: Vec<(Technique, bool)>,
    pub(crate) uses_policy: bool,
    pub(crate) cpuct: Option<f32>,
    pub(crate) prior_temperature: Option<f32>,
    pub(crate) history_weight: Option<f32>,
    pub(crate) placement: NetPlacement,
    text: String,
}

impl PlayerSpec {
    /// The most threads that a player can have.
    pub const MAX_THREADS: usize = 256;
    /// The largest table that it can have.
    pub const MAX_TABLE_MEGABYTES: usize = if usize::BITS > 32 { 65_536 } else { 1024 };

    pub(crate) fn with_limits(kind: PlayerKind, limits: Limits) -> Self {
        Self { limits, ..Self::of_kind(kind, "") }
    }

    fn of_kind(kind: PlayerKind, text: &str) -> Self {
        Self {
            kind,
            limits: Limits::default(),
            threads: 1,
            table_megabytes: None,
            book: None,
            tables: None,
            variety: None,
            slips: None,
            seed: None,
            is_exact: false,
            switches: Vec::new(),
            uses_policy: true,
            cpuct: None,
            prior_temperature: None,
            history_weight: None,
            placement: NetPlacement::default(),
            text: text.into(),
        }
    }

    /// The text of the player `net` with the net at this path.
    pub fn text_of_net(path: &str) -> String {
        if path.contains(',') || path.starts_with(QUOTES) {
            return format!("net:'{}'", path.replace('\'', r"'\''"));
        }
        format!("net:{path}")
    }

    /// Whether its text has any settings.
    pub fn has_settings(&self) -> bool {
        head_length(&self.text) < self.text.len()
    }

    /// Adds a setting, as if the text had ended with it.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), PlayerError> {
        self.apply(key, value)?;
        self.text += &format!(",{key}={value}");
        Ok(())
    }

    /// The path of its net, if it has a net: none for the shipped one.
    pub fn net_mut(&mut self) -> Option<&mut Option<String>> {
        match &mut self.kind {
            PlayerKind::Net(path) | PlayerKind::Hybrid(path) => Some(path),
            _ => None,
        }
    }

    fn apply(&mut self, key: &str, value: &str) -> Result<(), PlayerError> {
        let names = self.kind.setting_names();
        let key = if key.starts_with(OPTION_PREFIX) { key } else { &key.to_lowercase() };
        match (key, &mut self.kind) {
            (_, PlayerKind::Uci(engine)) if key.starts_with(OPTION_PREFIX) => {
                engine.options.push((key[OPTION_PREFIX.len()..].into(), value.into()));
            }
            _ if !names.contains(&key) => return Err(PlayerError::unknown("player setting", key, &names)),
            ("timeout", PlayerKind::Uci(engine)) => {
                engine.timeout = Some(Duration::from_secs_f64(number(key, value, 0.01..=86_400.0)?));
            }
            ("depth", _) => self.limits.depth = Some(number(key, value, 1..=100)?),
            ("nodes", _) => self.limits.nodes = Some(number(key, value, 1..=1_000_000_000_000)?),
            ("ms", _) => self.limits.time = Some(Duration::from_millis(number(key, value, 1..=86_400_000)?)),
            ("clock", _) => self.limits.clock = Some(parse_clock(value)?),
            ("threads", kind) if kind.has_threads() => {
                self.threads = number(key, value, 1..=Self::MAX_THREADS)?;
                if let PlayerKind::Uci(engine) = kind {
                    engine.options.push(("Threads".into(), self.threads.to_string()));
                }
            }
            ("threads", _) if value == "1" => {}
            ("threads", _) => {
                let cause = format!(
                    "threads is '{value}', but this player uses 1 thread; alphabeta, hybrid and net can use more"
                );
                return Err(PlayerError::Invalid(cause));
            }
            ("hash", _) => self.table_megabytes = Some(number(key, value, 1..=Self::MAX_TABLE_MEGABYTES)?),
            ("book" | "tables", _) if value.is_empty() => {
                return Err(PlayerError::Invalid(format!("{key} needs a path, as in {key}=PATH")));
            }
            ("book", _) => self.book = Some(value.into()),
            ("tables", _) => self.tables = Some(value.into()),
            ("variety", _) => self.variety = Some(number(key, value, 0.0..=1.0)?),
            ("slips", _) => self.slips = Some(number(key, value, 0.0..=1.0)?),
            ("seed", _) => self.seed = Some(number(key, value, 0..=u64::MAX)?),
            ("exact", _) => self.is_exact = switch(key, value)?,
            ("policy", _) => self.uses_policy = switch(key, value)?,
            ("exploration", _) => self.cpuct = Some(number(key, value, 0.01..=100.0)?),
            ("temperature", _) => self.prior_temperature = Some(number(key, value, 0.01..=100.0)?),
            ("history", PlayerKind::Net(_)) => self.history_weight = Some(number(key, value, 0.0..=100.0)?),
            ("batch", _) => self.placement.batch_size = number(key, value, 1..=4096)?,
            ("device", _) => self.placement.device = value.into(),
            ("precision", _) => self.placement.precision = value.into(),
            _ => {
                let technique = Technique::ALL.iter().copied().find(|technique| technique.name() == key);
                self.switches
                    .push((technique.expect("every other name has been matched"), switch(key, value)?));
            }
        }
        Ok(())
    }
}

/// Where the kind ends: at the first comma, unless a command or a path has it in quotes.
fn head_length(text: &str) -> usize {
    let (kind, detail) = text.split_once(':').unwrap_or_default();
    let has_quotes = kind.trim().eq_ignore_ascii_case("uci") || detail.starts_with(QUOTES);
    let mut commas = text.match_indices(',').map(|(place, _)| place);
    commas.find(|&place| !has_quotes || shlex::split(&text[..place]).is_some()).unwrap_or(text.len())
}

impl FromStr for PlayerSpec {
    type Err = PlayerError;

    fn from_str(text: &str) -> Result<Self, PlayerError> {
        let (head, settings) = text.split_at(head_length(text));
        let mut spec = Self::of_kind(PlayerKind::parse(head.trim())?, text);
        for setting in settings.split(',').skip(1) {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            spec.apply(key.trim(), value.trim())?;
        }
        Ok(spec)
    }
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
