//! The engine's side of UCI, for any game in its own notation.

mod go;
mod info;
mod position;

use std::io::{self, BufRead, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Instant;

use vibria_players::{Contender, Player, Thought, Turn};
use vibria_rules::{Game, History};

use self::go::Go;
use self::position::PositionReader;
use crate::think;

/// Answers the commands of `input` until it ends or says `quit`.
pub fn serve_uci<G: Game>(
    contender: &Contender<G>,
    name: &str,
    input: impl BufRead,
    output: impl Write + Send,
) -> io::Result<()> {
    let engine = Engine {
        player: Mutex::new(contender.player(0)),
        output: Mutex::new(output),
        stop: AtomicBool::new(false),
    };
    thread::scope(|scope| {
        let mut session = Session { engine: &engine, scope, search: None };
        let (mut reader, mut games) = (PositionReader::<G>::default(), 0);
        for line in input.split(b'\n') {
            let (line, received) = (line?, Instant::now());
            let line = String::from_utf8_lossy(&line);
            match line.split_whitespace().collect::<Vec<_>>().as_slice() {
                ["uci"] => engine.say(&format!("id name {name}\nid author the vibria contributors\nuciok")),
                ["isready"] => engine.say("readyok"),
                ["ucinewgame"] => {
                    session.finish_search();
                    games += 1;
                    lock(&engine.player).new_game(games);
                }
                ["position", words @ ..] => {
                    reader.read(words).unwrap_or_else(|error| engine.complain(&error))
                }
                ["go", words @ ..] => {
                    let mover = reader.history().map(|history| history.position().side_to_move());
                    let go = Go::parse(words, mover, contender.limits, |error| engine.complain(error));
                    session.start_search(reader.history().cloned(), go, received);
                }
                ["stop"] => session.stop_search(),
                ["quit"] => return Ok(()),
                [] | ["debug" | "ponderhit", ..] => {}
                ["setoption", ..] => engine.complain("this engine has no options"),
                [command, ..] => engine.complain(&format!("unknown command '{command}'")),
            }
        }
        session.finish_search();
        Ok(())
    })
}

/// What the reading thread and the searching thread share.
struct Engine<G: Game, W> {
    player: Mutex<Box<dyn Player<G>>>,
    output: Mutex<W>,
    stop: AtomicBool,
}

impl<G: Game, W: Write> Engine<G, W> {
    fn say(&self, text: &str) {
        let mut output = lock(&self.output);
        // With nobody listening there is nobody to tell, and the input is about to end.
        let _ = writeln!(output, "{text}").and_then(|()| output.flush());
    }

    fn complain(&self, error: &str) {
        self.say(&format!("info string error: {error}"));
    }

    fn search(&self, history: Option<History<G>>, go: Go, started: Instant) {
        let should_stop = || self.stop.load(Relaxed);
        let report = |thought: &Thought<G>| self.say(&info::line(thought, started.elapsed()));
        let mut turn = Turn::new(go.limits);
        (turn.should_stop, turn.on_progress) = (&should_stop, &report);
        let thought = history.map(|history| think(lock(&self.player).as_mut(), &history, turn, started));
        thought.iter().for_each(report);
        while go.waits_for_stop && !should_stop() {
            thread::park();
        }
        let best = thought.and_then(|thought| thought.best());
        self.say(&format!("bestmove {}", best.map_or("0000".into(), G::move_text)));
    }
}

/// Runs at most one search at a time, and stops it when dropped.
struct Session<'scope, 'env, G: Game, W: Write + Send> {
    engine: &'env Engine<G, W>,
    scope: &'scope Scope<'scope, 'env>,
    search: Option<(ScopedJoinHandle<'scope, ()>, Go)>,
}

impl<G: Game, W: Write + Send> Session<'_, '_, G, W> {
    fn start_search(&mut self, history: Option<History<G>>, go: Go, started: Instant) {
        self.finish_search();
        let engine = self.engine;
        engine.stop.store(false, Relaxed);
        self.search = Some((self.scope.spawn(move || engine.search(history, go, started)), go));
    }

    /// Waits for a search that has a limit, so that commands can be piped in, and stops one that has none.
    fn finish_search(&mut self) {
        if self.search.as_ref().is_some_and(|(_, go)| go.waits_for_stop) {
            self.engine.stop.store(true, Relaxed);
        }
        if let Some((handle, _)) = self.search.take() {
            handle.thread().unpark();
            if handle.join().is_err() {
                self.engine.complain("the search failed");
                self.engine.say("bestmove 0000");
            }
        }
    }

    fn stop_search(&mut self) {
        self.engine.stop.store(true, Relaxed);
        self.finish_search();
    }
}

impl<G: Game, W: Write + Send> Drop for Session<'_, '_, G, W> {
    fn drop(&mut self) {
        self.stop_search();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
