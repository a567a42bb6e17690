//! Reading commands. This thread never waits for a search, so `stop`, `isready` and `quit` are always heard.

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};
use std::time::Instant;

use vibria_players::{GameHandle, Limits, Loader, PlayerSpec};

use super::go::Go;
use super::options::Options;
use super::position::PositionReader;
use super::signals::Signals;
use super::thinker::{Job, Output, Thinker};

const MAX_LINE_BYTES: usize = 1 << 20;
/// A file of commands that is piped in is read no further ahead than this.
const MAX_WAITING_JOBS: usize = 10_000;
/// The words that begin a command.
pub const UCI_COMMANDS: [&str; 11] = [
    "uci",
    "debug",
    "isready",
    "setoption",
    "register",
    "ucinewgame",
    "position",
    "go",
    "stop",
    "ponderhit",
    "quit",
];

/// Plays as `spec` and answers the commands of `input`, until that ends or says `quit`.
pub fn serve_uci(
    game: GameHandle,
    spec: &PlayerSpec,
    loader: Loader<'_>,
    input: &mut dyn BufRead,
    output: &mut (dyn Write + Send),
) -> io::Result<()> {
    let output = &Output(Mutex::new(output));
    let thinker = Thinker::new(game, spec, loader, output).map_err(io::Error::other)?;
    let name = format!("vibria {} {} {spec}", env!("CARGO_PKG_VERSION"), game.name());
    let options = Options::declarations(spec.clone());
    let (jobs, waiting) = sync_channel(MAX_WAITING_JOBS);
    thread::scope(|scope| {
        let mut session = Session {
            output,
            jobs,
            thinker: scope.spawn(|| thinker.run(waiting)).thread().clone(),
            introduction: format!("id name {name}\nid author the vibria contributors\n{options}uciok"),
            limits: spec.limits,
            reader: PositionReader::new(game.rules()),
            searches: Vec::new(),
        };
        while let Some(line) = next_line(input)? {
            if !session.obey(&line) {
                break;
            }
        }
        Ok(())
    })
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

struct Session<'a, 'output> {
    output: &'a Output<'output>,
    jobs: SyncSender<Job>,
    thinker: Thread,
    introduction: String,
    /// The player's own.
    limits: Limits,
    reader: PositionReader,
    /// Those that may not have answered yet, oldest first.
    searches: Vec<Arc<Signals>>,
}

impl Session<'_, '_> {
    /// Says whether to read on.
    fn obey(&mut self, line: &[u8]) -> bool {
        self.searches.retain(|search| !search.is_answered.load(Relaxed));
        if line.len() > MAX_LINE_BYTES {
            // It may have been a position, and no search must answer for the one before.
            self.reader.forget();
            self.output.complain("the line is longer than the limit of 1 MB");
            return true;
        }
        let line = String::from_utf8_lossy(line).replace('\u{feff}', " ");
        let words: Vec<_> = line.split_whitespace().collect();
        // The protocol has unknown words skipped.
        let first_known = words.iter().position(|word| UCI_COMMANDS.contains(word)).unwrap_or(0);
        match &words[first_known..] {
            ["uci", ..] => self.reply(&self.introduction),
            ["isready", ..] => self.reply("readyok"),
            ["setoption", ..] => {
                self.queue(Job::SetOption(line.split_once("setoption").unwrap_or_default().1.into()))
            }
            ["ucinewgame", ..] => {
                self.stop_endless_search();
                self.queue(Job::NewGame);
            }
            ["position", words @ ..] => {
                self.reader.read(words).unwrap_or_else(|error| self.output.complain(&error))
            }
            ["go", words @ ..] => self.go(words),
            ["ponderhit", ..] => self.signal_newest(|search| {
                search.ponder_hit.get_or_init(Instant::now);
            }),
            ["stop", ..] => self.stop(),
            ["quit", ..] => {
                self.stop();
                return false;
            }
            [] | ["debug" | "register", ..] => {}
            [command, ..] => self.output.complain(&format!("unknown command '{command:.40}'")),
        }
        true
    }

    fn queue(&self, job: Job) {
        self.jobs.send(job).expect("the thinker outlives the session");
    }

    /// A reply comes after the work of earlier commands, but does not wait for a search.
    fn reply(&self, text: &str) {
        if self.searches.iter().any(|search| !search.stop.load(Relaxed)) {
            self.output.say(text);
        } else {
            self.queue(Job::Say(text.into()));
        }
    }

    fn go(&mut self, words: &[&str]) {
        self.stop_endless_search();
        let history = self.reader.history().cloned();
        let go = Go::parse(words, history.as_ref(), self.limits, |error| self.output.complain(error));
        let signals =
            Arc::new(Signals { is_infinite: go.is_infinite, ponders: go.ponders, ..Signals::default() });
        self.searches.push(Arc::clone(&signals));
        self.queue(Job::Search { history, go, signals });
    }

    fn stop(&self) {
        self.signal_newest(|search| search.stop.store(true, Relaxed));
        self.hurry_all();
    }

    fn stop_endless_search(&self) {
        self.signal_newest(|search| {
            search.stop.fetch_or(search.must_withhold_move(), Relaxed);
        });
    }

    fn signal_newest(&self, change: impl Fn(&Signals)) {
        if let Some(search) = self.searches.last() {
            change(search);
        }
        self.thinker.unpark();
    }

    fn hurry_all(&self) {
        for search in &self.searches {
            search.hurried.get_or_init(Instant::now);
        }
    }
}

/// However the input ends, every search does too.
impl Drop for Session<'_, '_> {
    fn drop(&mut self) {
        self.stop_endless_search();
        self.hurry_all();
    }
}
