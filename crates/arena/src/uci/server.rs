//! The engine's side of UCI.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use vibria_players::{Loader, Playable, Player, PlayerError, PlayerSpec, Thought, Turn};
use vibria_rules::History;

use super::go::Go;
use super::info;
use super::options::Options;
use super::position::PositionReader;
use crate::clock::think_timed;
use crate::load_contender;

/// How long a search with a limit may go on after the input has closed, so that commands can be piped in.
const GRACE: Duration = Duration::from_secs(2);
const MAX_LINE_BYTES: usize = 1 << 20;

/// Plays as `spec` and answers the commands of `input`, until that ends or says `quit`.
pub fn serve_uci<G: Playable>(
    spec: &PlayerSpec,
    loader: &dyn Loader,
    name: &str,
    mut input: impl BufRead,
    output: impl Write + Send,
) -> io::Result<()> {
    let load = |spec: &PlayerSpec| {
        load_contender::<G>(spec, loader).map(|contender| contender.player(seed(spec, 0)))
    };
    let engine =
        Engine { player: Mutex::new(load(spec).map_err(io::Error::other)?), output: Mutex::new(output) };
    thread::scope(|scope| {
        let mut session = Session {
            engine: &engine,
            scope,
            load: &load,
            spec: spec.clone(),
            options: Options::default(),
            reader: PositionReader::default(),
            games: 0,
            search: None,
        };
        while let Some(line) = next_line(&mut input)? {
            let received = Instant::now();
            if line.len() > MAX_LINE_BYTES {
                // It may have been a position, and no search must answer for the one before.
                let _ = session.reader.read(&[]);
                engine.complain("the line is longer than the limit of 1 MB");
                continue;
            }
            let line = String::from_utf8_lossy(&line);
            match line.split_whitespace().collect::<Vec<_>>().as_slice() {
                ["uci"] => {
                    let options = Options::declarations(spec.clone());
                    engine.say(&format!("id name {name}\nid author the vibria contributors\n{options}uciok"));
                }
                ["isready"] => engine.say("readyok"),
                ["setoption", ..] => session.set_option(&line.trim_start()["setoption".len()..]),
                ["ucinewgame"] => session.new_game(),
                ["position", words @ ..] => {
                    session.reader.read(words).unwrap_or_else(|error| engine.complain(&error))
                }
                ["go", words @ ..] => session.start_search(words, received),
                ["ponderhit"] => session.signal(|signals| signals.own_time_began.set(received)),
                ["stop"] => session.stop_search(),
                ["quit"] => return Ok(()),
                [] | ["debug" | "register", ..] => {}
                [command, ..] => engine.complain(&format!("unknown command '{command:.40}'")),
            }
        }
        session.signal(|signals| signals.deadline.set(Instant::now() + GRACE));
        session.finish_search();
        Ok(())
    })
}

/// Interfaces often start an engine afresh for each game, and its book should not give the same line every time.
fn seed(spec: &PlayerSpec, game: u64) -> u64 {
    if spec.book.is_some() { RandomState::new().hash_one(game) } else { game }
}

/// The next line, cut short just beyond the limit. None at the end of the input.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// What the reading thread and the searching thread share.
struct Engine<G: Playable, W> {
    player: Mutex<Box<dyn Player<G>>>,
    output: Mutex<W>,
}

/// What the reading thread tells one search.
#[derive(Default)]
struct Signals {
    is_infinite: bool,
    stop: AtomicBool,
    /// Unset while it ponders.
    own_time_began: OnceLock<Instant>,
    deadline: OnceLock<Instant>,
}

impl Signals {
    fn should_stop(&self) -> bool {
        self.stop.load(Relaxed) || self.deadline.get().is_some_and(|&deadline| Instant::now() >= deadline)
    }

    fn must_withhold_move(&self) -> bool {
        self.is_infinite || self.own_time_began.get().is_none()
    }
}

impl<G: Playable, W: Write> Engine<G, W> {
    fn say(&self, text: &str) {
        let mut output = lock(&self.output);
        // With nobody listening there is nobody to tell, and the input is about to end.
        let _ = output.write_all(format!("{text}\n").as_bytes()).and_then(|()| output.flush());
    }

    fn complain(&self, error: &str) {
        self.say(&format!("info string error: {error}"));
    }

    fn answer(&self, history: Option<History<G>>, go: &Go<G>, options: Options, signals: &Signals) {
        let line = history.map_or(Vec::new(), |history| {
            panic::catch_unwind(AssertUnwindSafe(|| self.search(&history, go, options, signals)))
                .unwrap_or_else(|_| {
                    self.complain("the search failed, so this move is a guess");
                    go.only.iter().copied().chain(history.position().legal_moves()).take(1).collect()
                })
        });
        while signals.must_withhold_move() && !signals.should_stop() {
            thread::park();
        }
        let best = line.first().map_or("0000".into(), |&best| G::move_text(best));
        let reply = line.get(1).filter(|_| options.offers_ponder_move || go.ponders);
        self.say(&format!(
            "bestmove {best}{}",
            reply.map_or(String::new(), |&reply| format!(" ponder {}", G::move_text(reply)))
        ));
    }

    fn search(&self, history: &History<G>, go: &Go<G>, options: Options, signals: &Signals) -> Vec<G::Move> {
        let started = Instant::now();
        let should_stop = || signals.should_stop();
        let report = |thought: &Thought<G>| self.say(&info::lines(thought, started.elapsed(), options));
        let mut turn = Turn::new(go.limits);
        turn.lines = options.lines;
        turn.only = &go.only;
        turn.should_stop = &should_stop;
        turn.on_progress = &report;
        let elapsed = || signals.own_time_began.get().map(Instant::elapsed);
        let thought = think_timed(lock(&self.player).as_mut(), history, turn, options.overhead, &elapsed);
        report(&thought);
        for forfeit in thought.forfeit.iter() {
            self.complain(&forfeit.reason);
        }
        thought.line
    }
}

type Load<'a, G> = &'a dyn Fn(&PlayerSpec) -> Result<Box<dyn Player<G>>, PlayerError>;

/// Runs at most one search at a time, and stops it when dropped.
struct Session<'scope, 'env, G: Playable, W: Write + Send> {
    engine: &'env Engine<G, W>,
    scope: &'scope Scope<'scope, 'env>,
    load: Load<'env, G>,
    spec: PlayerSpec,
    options: Options,
    reader: PositionReader<G>,
    games: u64,
    search: Option<(ScopedJoinHandle<'scope, ()>, Arc<Signals>)>,
}

impl<G: Playable, W: Write + Send> Session<'_, '_, G, W> {
    /// If the new player cannot be made, the old one stays.
    fn set_option(&mut self, text: &str) {
        let mut spec = self.spec.clone();
        if let Err(error) = self.options.set(text, &mut spec) {
            self.engine.complain(&error);
        } else if spec != self.spec {
            self.finish_search();
            match (self.load)(&spec) {
                Ok(player) => {
                    *lock(&self.engine.player) = player;
                    self.spec = spec;
                }
                Err(error) => self.engine.complain(&error.to_string()),
            }
        }
    }

    fn new_game(&mut self) {
        self.finish_search();
        self.games += 1;
        lock(&self.engine.player).new_game(seed(&self.spec, self.games));
    }

    fn start_search(&mut self, words: &[&str], received: Instant) {
        let started = if self.finish_search() { Instant::now() } else { received };
        let engine = self.engine;
        let options = self.options;
        let history = self.reader.history().cloned();
        let go = Go::parse(words, history.as_ref().map(History::position), self.spec.limits, |error| {
            engine.complain(error)
        });
        let own_time_began = if go.ponders { OnceLock::new() } else { started.into() };
        let signals = Arc::new(Signals { is_infinite: go.is_infinite, own_time_began, ..Signals::default() });
        let shared = Arc::clone(&signals);
        self.search =
            Some((self.scope.spawn(move || engine.answer(history, &go, options, &shared)), signals));
    }

    fn signal<T>(&self, change: impl FnOnce(&Signals) -> T) {
        if let Some((handle, signals)) = &self.search {
            change(signals);
            handle.thread().unpark();
        }
    }

    /// Waits for a search that will end by itself, and stops one that will not. Says if one was running.
    fn finish_search(&mut self) -> bool {
        self.signal(|signals| signals.stop.fetch_or(signals.must_withhold_move(), Relaxed));
        self.search.take().is_some_and(|(handle, _)| !handle.is_finished() & handle.join().is_ok())
    }

    fn stop_search(&mut self) {
        self.signal(|signals| signals.stop.store(true, Relaxed));
        self.finish_search();
    }
}

impl<G: Playable, W: Write + Send> Drop for Session<'_, '_, G, W> {
    fn drop(&mut self) {
        self.stop_search();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
