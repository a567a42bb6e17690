//! The thread that has the player. It obeys the commands that need one, in the order they came.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Instant;

use vibria_arena::search_with_timer;
use vibria_players::{GameHandle, Loader, Player, PlayerFactory, PlayerSpec, SearchRequest, SearchResult};
use vibria_rules::{AnyHistory, MoveCode};

use super::go::Go;
use super::info;
use super::options::Options;
use super::signals::Signals;
use crate::memory;
use crate::terminal::Printable;

pub(super) enum Job {
    Say(String),
    /// The text after `setoption`.
    SetOption(String),
    NewGame,
    Search {
        history: Option<AnyHistory>,
        go: Go,
        signals: Arc<Signals>,
    },
}

/// Where both threads write.
pub(super) struct Output<'a>(pub Mutex<&'a mut (dyn Write + Send)>);

impl Output<'_> {
    pub fn say(&self, text: &str) {
        let mut stream = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut stream = Printable(&mut *stream);
        // With nobody listening there is nobody to tell, and the input is about to end.
        let _ = stream.write_all(format!("{text}\n").as_bytes()).and_then(|()| stream.flush());
    }

    pub fn complain(&self, error: &str) {
        self.say(&format!("info string error: {error}"));
    }
}

pub(super) struct Thinker<'a, 'output> {
    game: GameHandle,
    loader: Loader<'a>,
    output: &'a Output<'output>,
    spec: PlayerSpec,
    player: Box<dyn Player>,
    options: Options,
    games: u64,
}

impl<'a, 'output> Thinker<'a, 'output> {
    pub fn new(
        game: GameHandle,
        spec: &PlayerSpec,
        loader: Loader<'a>,
        output: &'a Output<'output>,
    ) -> Result<Self, String> {
        let player = PlayerFactory::random().player(0);
        let spec_so_far = "random".parse().expect("it is a player");
        let mut thinker =
            Self { game, loader, output, spec: spec_so_far, player, options: Options::default(), games: 0 };
        thinker.become_player(spec.clone())?;
        Ok(thinker)
    }

    pub fn run(mut self, jobs: Receiver<Job>) {
        for job in jobs {
            match job {
                Job::Say(text) => self.output.say(&text),
                Job::SetOption(text) => {
                    self.set_option(&text).unwrap_or_else(|error| self.output.complain(&error))
                }
                Job::NewGame => {
                    self.games += 1;
                    self.player.new_game(seed(&self.spec, self.games));
                }
                Job::Search { history, go, signals } => self.answer(history.as_ref(), &go, &signals),
            }
        }
    }

    fn set_option(&mut self, text: &str) -> Result<(), String> {
        let mut spec = self.spec.clone();
        self.options.set(text, &mut spec)?;
        if spec == self.spec { Ok(()) } else { self.become_player(spec) }
    }

    /// If the new player cannot be made, the old one stays.
    fn become_player(&mut self, spec: PlayerSpec) -> Result<(), String> {
        let megabytes = |spec: &PlayerSpec| spec.table_megabytes.unwrap_or(0);
        memory::check_hash(megabytes(&spec), megabytes(&self.spec))?;
        let factory = self.loader.player(self.game, &spec).map_err(|error| error.to_string())?;
        // The old table is freed before the new one is filled.
        self.player = PlayerFactory::random().player(0);
        self.player = factory.player(seed(&spec, 0));
        self.spec = spec;
        Ok(())
    }

    fn answer(&mut self, history: Option<&AnyHistory>, go: &Go, signals: &Signals) {
        signals.started.get_or_init(Instant::now);
        let mut pv = Vec::new();
        if let Some(history) = history {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.search(history, go, signals)));
            let moves = outcome.unwrap_or_else(|_| {
                self.output.complain("the search failed, so this move is a guess");
                go.search_moves.iter().copied().chain(history.legal_moves()).take(1).collect()
            });
            pv = history.line_in_coordinates(&moves[..moves.len().min(2)]);
        }
        while signals.must_withhold_move() && !signals.should_stop() {
            thread::park();
        }
        // From here on an isready waits its turn, and so comes after the move and any option that was set.
        signals.is_answered.store(true, Relaxed);
        match &pv[..] {
            [best, reply] if self.options.offers_ponder_move || go.ponders => {
                self.output.say(&format!("bestmove {best} ponder {reply}"));
            }
            [best, ..] => self.output.say(&format!("bestmove {best}")),
            [] => self.output.say("bestmove 0000"),
        }
    }

    fn search(&mut self, history: &AnyHistory, go: &Go, signals: &Signals) -> Vec<MoveCode> {
        let Self { game, output, options, .. } = *self;
        let started = Instant::now();
        let report = |result: &SearchResult| {
            let result = result.clone().with_whole_lines(game, history);
            output.say(&info::lines(game, history, &result, started.elapsed(), options));
            result.pv
        };
        let request = SearchRequest {
            multipv: options.multipv,
            search_moves: &go.search_moves,
            is_analysis: go.is_infinite || go.mate.is_some() || options.multipv > 1 || options.analyses,
            should_stop: &|| signals.should_stop(),
            on_progress: &|result| drop(report(result)),
            ..SearchRequest::new(go.limits)
        };
        let elapsed = || signals.elapsed();
        let mut result =
            search_with_timer(self.player.as_mut(), history, &request, options.overhead, &elapsed);
        // A clock has no time to spare for this.
        if let Some(moves) = go.mate
            && go.limits.clock.is_none()
        {
            let should_stop =
                || signals.should_stop() || go.limits.time.is_some_and(|time| elapsed() >= Some(time));
            result = result.with_mate_in(
                moves,
                game,
                history,
                &SearchRequest { should_stop: &should_stop, ..request },
            );
        }
        let pv = report(&result);
        if options.shows_move_statistics {
            for line in info::move_statistics(history, &result) {
                output.say(&line);
            }
        }
        if let Some(forfeit) = &result.forfeit {
            output.complain(&forfeit.reason);
        }
        pv
    }
}

/// Interfaces often start an engine afresh for each game, and its book, variety or slips should not give the same line every time.
fn seed(spec: &PlayerSpec, game: u64) -> u64 {
    let varies = spec.book.is_some() || spec.variety.is_some() || spec.slips.is_some();
    if varies && spec.seed.is_none() { RandomState::new().hash_one(game) } else { game }
}
