//! An outside engine as a player. One that fails forfeits the game, and is started afresh for the next.

use std::time::{Duration, Instant};

use vibria_players::{Contender, Forfeit, OutsideEngine, Player, PlayerError, PlayerSpec, Thought, Turn};
use vibria_rules::{Game, History};

use super::go::CLOCK_WORDS;
use super::info;
use super::process::Process;

/// Unless its text says otherwise, an engine may overrun a time limit by this much,
const OVERRUN: Duration = Duration::from_secs(2);
/// and take this long to get ready, or for a move that has no time limit.
const PATIENCE: Duration = Duration::from_secs(30);
/// How often a wait is broken off to see whether it is still wanted.
const POLL: Duration = Duration::from_millis(10);

/// The engine is started once, to see that it works.
pub(crate) fn outside_contender<G: Game>(
    spec: &PlayerSpec,
    engine: &OutsideEngine,
) -> Result<Contender<G>, PlayerError> {
    let mut engine = engine.clone();
    if spec.threads > 1 {
        engine.options.push(("Threads".into(), spec.threads.to_string()));
    }
    engine.options.extend(spec.table_megabytes.map(|megabytes| ("Hash".into(), megabytes.to_string())));
    Connection::open(&engine)
        .map_err(|fault| PlayerError::Invalid(format!("{spec} cannot play: {}", fault.reason)))?;
    Ok(Contender::new(spec.limits, move |_| Outsider {
        connection: Connection::open(&engine),
        engine: engine.clone(),
    }))
}

struct Outsider {
    engine: OutsideEngine,
    connection: Result<Connection, Forfeit>,
}

impl<G: Game> Player<G> for Outsider {
    fn new_game(&mut self, _seed: u64) {
        if !self.connection.as_mut().is_ok_and(|connection| connection.new_game().is_ok()) {
            self.connection = Connection::open(&self.engine);
        }
    }

    fn think(&mut self, history: &History<G>, turn: Turn<'_, G>) -> Thought<G> {
        let connection = self.connection.as_mut().map_err(|fault| fault.clone());
        connection.and_then(|connection| connection.think(history, &turn)).unwrap_or_else(|fault| {
            let mut thought = Thought::of_move(None);
            thought.forfeit = Some(fault.clone());
            self.connection = Err(fault);
            thought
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
        let mut offered = Vec::new();
        connection.ask("uci", "uciok", connection.patience(), &|| false, |words| {
            if let ["option", "name", rest @ ..] = words {
                offered.extend(rest.split(|&word| word == "type").next().map(|name| name.join(" ")));
            }
        })?;
        for (name, value) in &engine.options {
            if !offered.iter().any(|known| known.eq_ignore_ascii_case(name)) {
                return Err(Forfeit::new(
                    "engine died",
                    format!("it has no option '{name}', only: {}", offered.join(", ")),
                ));
            }
            connection.process.send(&format!("setoption name {name} value {value}"));
        }
        connection.new_game().map(|()| connection)
    }

    fn patience(&self) -> Duration {
        self.timeout.map_or(PATIENCE, |timeout| timeout.max(OVERRUN))
    }

    fn new_game(&mut self) -> Result<(), Forfeit> {
        self.ask("ucinewgame\nisready", "readyok", self.patience(), &|| false, |_| {}).map(drop)
    }

    fn think<G: Game>(&mut self, history: &History<G>, turn: &Turn<'_, G>) -> Result<Thought<G>, Forfeit> {
        let position = history.position();
        let mut thought = Thought::of_move(None);
        if position.legal_moves().is_empty() {
            return Ok(thought);
        }
        let time = turn.limits.time.into_iter().chain(turn.limits.clock.map(|clock| clock.remaining)).min();
        let untimed = if turn.limits.depth.is_some() || turn.limits.nodes.is_some() {
            self.timeout.unwrap_or(PATIENCE)
        } else {
            Duration::MAX
        };
        let allowed = time.map_or(untimed, |time| time + self.timeout.unwrap_or(OVERRUN));
        let command = format!("{}\n{}", position_command(history), go_command(position, turn));
        let answer = self.ask(&command, "bestmove", allowed, turn.should_stop, |words| {
            if let ["info", words @ ..] = words {
                info::read(words, position, &mut thought);
            }
        })?;
        let illegal = |_| {
            Forfeit::new("illegal move", format!("it played '{answer:.20}', which is not legal in {history}"))
        };
        let best = position.parse_move(&answer).map_err(illegal)?;
        if thought.best() != Some(best) {
            thought.line = vec![best];
        }
        Ok(thought)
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

fn position_command<G: Game>(history: &History<G>) -> String {
    let first = history.first_position();
    let start =
        if *first == G::start() { "startpos".into() } else { format!("fen {}", History::new(first.clone())) };
    format!("position {start}{}", listed::<G>("moves", history.moves()))
}

fn go_command<G: Game>(position: &G, turn: &Turn<'_, G>) -> String {
    let limits = turn.limits;
    let mover = position.side_to_move();
    let mut text = String::new();
    let mut add =
        |name: &str, number: Option<u128>| text.extend(number.map(|number| format!(" {name} {number}")));
    add("depth", limits.depth.map(u128::from));
    add("nodes", limits.nodes.map(u128::from));
    add("movetime", limits.time.map(|time| time.as_millis()));
    for (side, clock) in
        [(mover, limits.clock), (!mover, limits.clock.and(turn.opponents_clock).or(limits.clock))]
    {
        add(CLOCK_WORDS[side].0, clock.map(|clock| clock.remaining.as_millis().max(1)));
        add(CLOCK_WORDS[side].1, clock.map(|clock| clock.increment.as_millis()));
    }
    add("movestogo", limits.clock.and_then(|clock| clock.moves_to_go).map(u128::from));
    format!(
        "go{}{}",
        if text.is_empty() { " infinite" } else { &text },
        listed::<G>("searchmoves", turn.only)
    )
}

/// A keyword and its moves, or nothing if there are none.
fn listed<G: Game>(keyword: &str, moves: &[G::Move]) -> String {
    let texts: Vec<_> = moves.iter().map(|&next| G::move_text(next)).collect();
    if moves.is_empty() { String::new() } else { format!(" {keyword} {}", texts.join(" ")) }
}
