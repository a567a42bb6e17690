//! The engine's side of UCI.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use vibria_arena::search_with_timer;
use vibria_players::{GameHandle, Loader, Player, PlayerError, PlayerSpec, SearchRequest, SearchResult};
use vibria_rules::{AnyHistory, MoveCode};

use super::go::Go;
use super::info;
use super::options::Options;
use super::position::PositionReader;

/// How long a search with a limit may go on after the input has closed, so that commands can be piped in.
const GRACE: Duration = Duration::from_secs(2);
const MAX_LINE_BYTES: usize = 1 << 20;

/// Plays as `spec` and answers the commands of `input`, until that ends or says `quit`.
pub fn serve_uci(
    game: GameHandle,
    spec: &PlayerSpec,
    loader: Loader<'_>,
    input: &mut dyn BufRead,
    output: &mut (dyn Write + Send),
) -> io::Result<()> {
    let name = format!("vibria {} {} {spec}", env!("CARGO_PKG_VERSION"), game.name());
    let load = |spec: &PlayerSpec| Ok(loader.player(game, spec)?.player(seed(spec, 0)));
    let player = load(spec).map_err(io::Error::other::<PlayerError>)?;
    let engine = Engine { game, player: Mutex::new(player), output: Mutex::new(output) };
    thread::scope(|scope| {
        let mut session = Session {
            engine: &engine,
            scope,
            load: &load,
            spec: spec.clone(),
            options: Options::default(),
            reader: PositionReader::new(game.rules()),
            games: 0,
            search: None,
        };
        while let Some(line) = next_line(input)? {
            let received = Instant::now();
            if line.len() > MAX_LINE_BYTES {
                // It may have been a position, and no search must answer for the one before.
                session.reader.forget();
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
fn next_line(input: &mut dyn BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// What the reading thread and the searching thread share.
struct Engine<'a> {
    game: GameHandle,
    player: Mutex<Box<dyn Player>>,
    output: Mutex<&'a mut (dyn Write + Send)>,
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

impl Engine<'_> {
    fn say(&self, text: &str) {
        let mut output = lock(&self.output);
        // With nobody listening there is nobody to tell, and the input is about to end.
        let _ = output.write_all(format!("{text}\n").as_bytes()).and_then(|()| output.flush());
    }

    fn complain(&self, error: &str) {
        self.say(&format!("info string error: {error}"));
    }

    fn answer(&self, history: Option<&AnyHistory>, go: &Go, options: Options, signals: &Signals) {
        let mut pv = Vec::new();
        if let Some(history) = history {
            let search = AssertUnwindSafe(|| self.search(history, go, options, signals));
            let moves = panic::catch_unwind(search).unwrap_or_else(|_| {
                self.complain("the search failed, so this move is a guess");
                go.search_moves.iter().copied().chain(history.legal_moves()).take(1).collect()
            });
            pv = history.line_in_coordinates(&moves[..moves.len().min(2)]);
        }
        while signals.must_withhold_move() && !signals.should_stop() {
            thread::park();
        }
        match &pv[..] {
            [best, reply] if options.offers_ponder_move || go.ponders => {
                self.say(&format!("bestmove {best} ponder {reply}"));
            }
            [best, ..] => self.say(&format!("bestmove {best}")),
            [] => self.say("bestmove 0000"),
        }
    }

    fn search(&self, history: &AnyHistory, go: &Go, options: Options, signals: &Signals) -> Vec<MoveCode> {
        let started = Instant::now();
        let report = |result: &SearchResult| {
            self.say(&info::lines(self.game, history, result, started.elapsed(), options))
        };
        let request = SearchRequest {
            multipv: options.multipv,
            search_moves: &go.search_moves,
            should_stop: &|| signals.should_stop(),
            on_progress: &report,
            ..SearchRequest::new(go.limits)
        };
        let elapsed = || signals.own_time_began.get().map(Instant::elapsed);
        let result =
            search_with_timer(lock(&self.player).as_mut(), history, &request, options.overhead, &elapsed);
        report(&result);
        if let Some(forfeit) = &result.forfeit {
            self.complain(&forfeit.reason);
        }
        result.pv
    }
}

type Load<'a> = &'a dyn Fn(&PlayerSpec) -> Result<Box<dyn Player>, PlayerError>;

/// Runs at most one search at a time, and stops it when dropped.
struct Session<'scope, 'env, 'output> {
    engine: &'env Engine<'output>,
    scope: &'scope Scope<'scope, 'env>,
    load: Load<'env>,
    spec: PlayerSpec,
    options: Options,
    reader: PositionReader,
    games: u64,
    search: Option<(ScopedJoinHandle<'scope, ()>, Arc<Signals>)>,
}

impl Session<'_, '_, '_> {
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
        let go = Go::parse(words, history.as_ref(), self.spec.limits, |error| engine.complain(error));
        let own_time_began = if go.ponders { OnceLock::new() } else { started.into() };
        let signals = Arc::new(Signals { is_infinite: go.is_infinite, own_time_began, ..Signals::default() });
        let shared = Arc::clone(&signals);
        self.search =
            Some((self.scope.spawn(move || engine.answer(history.as_ref(), &go, options, &shared)), signals));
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
        let Some((handle, _)) = self.search.take() else { return false };
        let was_running = !handle.is_finished();
        handle.join().is_ok() && was_running
    }

    fn stop_search(&mut self) {
        self.signal(|signals| signals.stop.store(true, Relaxed));
        self.finish_search();
    }
}

impl Drop for Session<'_, '_, '_> {
    fn drop(&mut self) {
        self.stop_search();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
