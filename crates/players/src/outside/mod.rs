//! An outside engine as a player. One that fails forfeits the game, and is started afresh for the next.

mod info;
mod options;
mod process;

use std::time::{Duration, Instant};

use vibria_rules::AnyHistory;

use self::options::Declaration;
use self::process::Process;
use crate::{
    Forfeit, OutsideEngine, Player, PlayerError, PlayerFactory, PlayerSpec, SearchRequest, SearchResult,
    UCI_CLOCK_WORDS,
};

/// Unless its text says otherwise, an engine may overrun a time limit by this much,
const OVERRUN: Duration = Duration::from_secs(2);
/// and take this long to get ready, or for a move that has no time limit.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// How often a wait is broken off to see whether it is still wanted.
const POLL: Duration = Duration::from_millis(10);

/// The engine is started once, to see that it works.
pub(crate) fn factory(spec: &PlayerSpec, engine: &OutsideEngine) -> Result<PlayerFactory, PlayerError> {
    let mut engine = engine.clone();
    if let Some(megabytes) = spec.table_megabytes {
        engine.options.push(("Hash".into(), megabytes.to_string()));
    }
    Connection::open(&engine)
        .map_err(|fault| PlayerError::Invalid(format!("{spec} cannot play: {}", fault.reason)))?;
    Ok(PlayerFactory::new(spec.limits, move |_| {
        Box::new(OutsidePlayer { connection: Connection::open(&engine), engine: engine.clone() })
    }))
}

struct OutsidePlayer {
    engine: OutsideEngine,
    connection: Result<Connection, Forfeit>,
}

impl Player for OutsidePlayer {
    fn new_game(&mut self, _seed: u64) {
        if !self.connection.as_mut().is_ok_and(|connection| connection.new_game().is_ok()) {
            self.connection = Connection::open(&self.engine);
        }
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        let outcome = match &mut self.connection {
            Ok(connection) => connection.search(history, request),
            Err(fault) => Err(fault.clone()),
        };
        outcome.unwrap_or_else(|fault| {
            self.connection = Err(fault.clone());
            SearchResult { forfeit: Some(fault), ..SearchResult::default() }
        })
    }

    fn keeps_time(&self) -> bool {
        true
    }
}

struct Connection {
    process: Process,
    timeout: Option<Duration>,
}

impl Connection {
    fn open(engine: &OutsideEngine) -> Result<Self, Forfeit> {
        let unstarted = |error| {
            Forfeit::new("engine died", format!("'{}' cannot be started: {error}", engine.command[0]))
        };
        let mut connection =
            Self { process: Process::start(&engine.command).map_err(unstarted)?, timeout: engine.timeout };
        let mut declared = Vec::new();
        connection.ask("uci", "uciok", connection.ready_timeout(), &|| false, |words| {
            if let ["option", "name", rest @ ..] = words {
                declared.push(Declaration::parse(rest));
            }
        })?;
        let commands = options::commands(&declared, &engine.options);
        for command in commands.map_err(|reason| Forfeit::new("engine died", reason))? {
            connection.process.send(&command);
        }
        connection.new_game()?;
        Ok(connection)
    }

    fn ready_timeout(&self) -> Duration {
        self.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.max(OVERRUN))
    }

    fn new_game(&mut self) -> Result<(), Forfeit> {
        self.ask("ucinewgame\nisready", "readyok", self.ready_timeout(), &|| false, |_| {}).map(drop)
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> Result<SearchResult, Forfeit> {
        let mut result = SearchResult::default();
        if history.legal_moves().is_empty() {
            return Ok(result);
        }
        let limits = request.limits;
        let allowed = match limits.time.into_iter().chain(limits.clock.map(|clock| clock.remaining)).min() {
            Some(time) => time + self.timeout.unwrap_or(OVERRUN),
            None if limits.depth.is_some() || limits.nodes.is_some() => {
                self.timeout.unwrap_or(DEFAULT_TIMEOUT)
            }
            None => Duration::MAX,
        };
        let command = format!("{}\n{}", position_command(history), go_command(history, request));
        let answer = self.ask(&command, "bestmove", allowed, request.should_stop, |words| {
            if let ["info", words @ ..] = words {
                info::read(words, history, &mut result);
            }
        })?;
        let Ok(best_move) = history.parse_move(&answer) else {
            return Err(Forfeit::new(
                "illegal move",
                format!("it played '{answer:.20}', which is not legal in {history}"),
            ));
        };
        if result.best_move() != Some(best_move) {
            result.pv = vec![best_move];
        }
        Ok(result)
    }

    /// Sends a command and shows `on_line` what comes before the line that starts with `awaited`. Gives its next word.
    fn ask(
        &mut self,
        command: &str,
        awaited: &str,
        mut allowed: Duration,
        should_stop: &dyn Fn() -> bool,
        mut on_line: impl FnMut(&[&str]),
    ) -> Result<String, Forfeit> {
        let started = Instant::now();
        let mut has_said_stop = false;
        self.process.send(command);
        while started.elapsed() < allowed {
            let died = |status| {
                Forfeit::new("engine died", format!("it ended ({status}) before it said '{awaited}'"))
            };
            let line = self.process.listen(POLL).map_err(died)?.unwrap_or_default();
            match line.split_whitespace().collect::<Vec<_>>().as_slice() {
                [first, rest @ ..] if *first == awaited => {
                    return Ok(rest.first().copied().unwrap_or_default().into());
                }
                words => on_line(words),
            }
            if !has_said_stop && should_stop() {
                self.process.send("stop");
                has_said_stop = true;
                allowed = allowed.min(started.elapsed() + OVERRUN);
            }
        }
        Err(Forfeit::new(
            "engine hung",
            format!("it did not say '{awaited}' within {:.1} s", allowed.as_secs_f64()),
        ))
    }
}

fn position_command(history: &AnyHistory) -> String {
    let start = history.first_position_text().map_or("startpos".into(), |text| format!("fen {text}"));
    format!("position {start}{}", listed("moves", &history.move_texts()))
}

fn go_command(history: &AnyHistory, request: &SearchRequest<'_>) -> String {
    let limits = request.limits;
    let mut arguments = String::new();
    let mut add = |name: &str, number: Option<u128>| {
        if let Some(number) = number {
            arguments += &format!(" {name} {number}");
        }
    };
    add("depth", limits.depth.map(u128::from));
    add("nodes", limits.nodes.map(u128::from));
    add("movetime", limits.time.map(|time| time.as_millis()));
    if let Some(own) = limits.clock {
        let mover = history.side_to_move();
        for (side, clock) in [(mover, own), (!mover, request.opponents_clock.unwrap_or(own))] {
            let (time, increment) = UCI_CLOCK_WORDS[side];
            add(time, Some(clock.remaining.as_millis().max(1)));
            add(increment, Some(clock.increment.as_millis()));
        }
        add("movestogo", own.moves_to_go.map(u128::from));
    }
    if arguments.is_empty() {
        arguments += " infinite";
    }
    let search_moves: Vec<_> = request.search_moves.iter().map(|&legal| history.move_text(legal)).collect();
    format!("go{arguments}{}", listed("searchmoves", &search_moves))
}

/// A keyword and its moves, or nothing if there are none.
fn listed(keyword: &str, moves: &[String]) -> String {
    if moves.is_empty() { String::new() } else { format!(" {keyword} {}", moves.join(" ")) }
}
