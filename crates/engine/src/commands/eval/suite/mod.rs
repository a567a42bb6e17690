//! Scoring a player on test positions.

mod file;

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use serde::Serialize;
use vibria_alphabeta::Connect4Solver;
use vibria_arena::{Scores, search_in_time};
use vibria_players::{Eval, GameHandle, Goal, SearchRequest, SearchResult};
use vibria_rules::Value;

use self::file::{Answer, Test};
use super::Session;
use super::matches::Competitor;
use crate::failure::bad_usage;
use crate::memory;

const DEFAULT_LIMIT: (&str, &str) = ("ms", "100");
/// For proving a mate that the player has not seen itself.
const MATE_NODES: u64 = 5_000_000;
const MISSES_SHOWN: usize = 10;

#[derive(Serialize)]
struct SuiteReport {
    game: &'static str,
    player: String,
    right: u64,
    total: u64,
    share: f64,
    share_error: f64,
    wrong: Vec<Miss>,
}

#[derive(Serialize)]
struct Miss {
    line: usize,
    id: Option<String>,
    position: String,
    #[serde(rename = "move")]
    played: String,
}

pub(super) fn score(session: &Session, path: &Path) -> Result<()> {
    let arguments = &session.arguments;
    let competitor = session.competitor(&arguments.player, DEFAULT_LIMIT)?;
    if competitor.factory.limits.clock.is_some() {
        return Err(bad_usage("a test position has no clock; give the player ms=, nodes= or depth="));
    }
    let tests = file::read(session.game.rules(), path)?;
    let threads = (arguments.threads.count() / arguments.player.threads).clamp(1, tests.len());
    memory::check_hash(competitor.table_megabytes * threads, 0).map_err(anyhow::Error::msg)?;

    let examiner = Examiner {
        session,
        competitor: &competitor,
        tests: &tests,
        next: AtomicUsize::new(0),
        bar: ProgressBar::new(tests.len() as u64),
    };
    let outcomes = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(|| examiner.work())).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("a search does not panic"))
            .collect::<Result<Vec<_>>>()
    });
    examiner.bar.finish_and_clear();

    let mut scores = Scores::default();
    let mut wrong = Vec::new();
    for miss in outcomes?.into_iter().flatten() {
        scores.add(if miss.is_none() { 1.0 } else { 0.0 });
        wrong.extend(miss);
    }
    wrong.sort_by_key(|miss| miss.line);
    let total = scores.count();
    session.print_last(&SuiteReport {
        game: session.game.name(),
        player: competitor.name.clone(),
        right: total - wrong.len() as u64,
        total,
        share: scores.mean(),
        share_error: scores.error(),
        wrong,
    })
}

struct Examiner<'a> {
    session: &'a Session,
    competitor: &'a Competitor,
    tests: &'a [Test],
    next: AtomicUsize,
    bar: ProgressBar,
}

impl Examiner<'_> {
    /// One thread's share: for each test that it took, the miss if there was one.
    fn work(&self) -> Result<Vec<Option<Miss>>> {
        let factory = &self.competitor.factory;
        let mut player = factory.player(0);
        let mut judge = Judge { game: self.session.game, solver: None };
        let should_stop = &|| self.session.is_interrupted();
        let request = SearchRequest { should_stop, ..SearchRequest::new(factory.limits) };
        let mut outcomes = Vec::new();
        while let Some(test) = self.tests.get(self.next.fetch_add(1, Relaxed)) {
            player.new_game(self.session.arguments.seed.wrapping_add(test.line as u64));
            let result = search_in_time(player.as_mut(), &test.history, &request, Instant::now());
            let is_right = judge.is_right(test, &result, should_stop);
            if should_stop() {
                break;
            }
            let Some(played) = result.best_move() else {
                let reason = result.forfeit.map_or("it gave no move".into(), |forfeit| forfeit.reason);
                bail!("{}, on line {}: {reason}", self.competitor.name, test.line);
            };
            let miss = || Miss {
                line: test.line,
                id: test.id.clone(),
                position: test.history.to_string(),
                played: test.history.move_text(played),
            };
            outcomes.push(if is_right { None } else { Some(miss()) });
            self.bar.inc(1);
        }
        Ok(outcomes)
    }
}

struct Judge {
    game: GameHandle,
    /// Made when it is first needed.
    solver: Option<Connect4Solver>,
}

impl Judge {
    fn is_right(&mut self, test: &Test, result: &SearchResult, should_stop: &dyn Fn() -> bool) -> bool {
        let Some(played) = result.best_move() else { return false };
        match test.answer {
            Answer::OneOf(ref moves) => moves.contains(&played),
            Answer::MateIn(moves) => {
                let claims_it = matches!(result.eval, Some(Eval::WinIn(plies)) if plies.div_ceil(2) <= moves);
                let mut proof = self.game.mate_search(&test.history, &[played], Goal::Within(moves));
                claims_it || proof.resume(MATE_NODES, should_stop).is_some()
            }
            Answer::Keep(Value::LOSS) => true,
            Answer::Keep(value) => {
                let solver = self.solver.get_or_insert_default();
                let after = test.history.after(played);
                solver.beats(after.typed(), value.for_opponent(), should_stop) == Some(false)
            }
        }
    }
}

impl fmt::Display for SuiteReport {
    fn fmt(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { player, right, total, .. } = self;
        write!(output, "{player} is right in {right} of {total} positions")?;
        if *total > 0 {
            write!(output, ": {:.1}% ± {:.1}", 100.0 * self.share, 100.0 * self.share_error)?;
        }
        for Miss { line, id, position, played } in self.wrong.iter().take(MISSES_SHOWN) {
            write!(output, "\n  line {line}: {played} is wrong in {}", id.as_ref().unwrap_or(position))?;
        }
        if self.wrong.len() > MISSES_SHOWN {
            write!(output, "\n  and {} more, which --json lists", self.wrong.len() - MISSES_SHOWN)?;
        }
        Ok(())
    }
}
