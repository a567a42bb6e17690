//! Records with comments on the moves that threw something away.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use vibria_arena::search_in_time;
use vibria_players::{Eval, GameHandle, Limits, Player, PlayerSpec, SearchRequest, SearchResult};
use vibria_rules::{AnyHistory, BySide, MoveCode, Note, Record, Side};
use vibria_storage::{Faults, read_records};

use crate::Program;
use crate::terminal;

const DEFAULT_TIME: Duration = Duration::from_millis(100);
const PLIES_SHOWN: usize = 6;

/// What a move is called if it lowers its side's expected score by `min_loss`.
struct Fault {
    name: &'static str,
    plural: &'static str,
    min_loss: f32,
}

/// The worst first.
const FAULTS: [Fault; 3] = [
    Fault { name: "blunder", plural: "blunders", min_loss: 0.2 },
    Fault { name: "mistake", plural: "mistakes", min_loss: 0.1 },
    Fault { name: "inaccuracy", plural: "inaccuracies", min_loss: 0.05 },
];

struct Annotator {
    game: GameHandle,
    player: Box<dyn Player>,
    limits: Limits,
    name: String,
}

pub(super) fn annotate_file(
    program: Program,
    game: GameHandle,
    path: &Path,
    spec: &PlayerSpec,
) -> Result<()> {
    let records = read_records(game.rules(), path)?;
    let factory = program.player(game, spec)?;
    let limits = factory.limits.or(Limits::time(DEFAULT_TIME));
    let mut annotator = Annotator { game, player: factory.player(0), limits, name: spec.to_string() };
    let mut faults = Faults::default();
    let mut separator = "";
    for (_, mut record) in records.filter_map(|record| faults.sift(record)) {
        annotator.annotate(&mut record)?;
        write!(terminal::stdout(), "{separator}{record}")?;
        separator = "\n";
    }
    if separator.is_empty() {
        faults.first()?;
    }
    // The output lacks those games, so it must not pass for the whole file.
    faults.notice().map_or(Ok(()), |notice| bail!(notice))
}

impl Annotator {
    fn annotate(&mut self, record: &mut Record) -> Result<()> {
        let mut history = record.history.beginning();
        let mut counts = BySide([[0; FAULTS.len()]; 2]);
        let moves = record.history.moves();
        let bar = ProgressBar::new(moves.len() as u64);
        self.player.new_game(0);
        for (ply, &played) in moves.iter().enumerate() {
            if let Some((fault, comment)) = self.criticise(&history, played)? {
                counts[history.side_to_move()][fault] += 1;
                record.add_note(ply + 1, Note::Remark(comment));
            }
            history.play(played);
            bar.inc(1);
        }
        bar.finish_and_clear();
        // A listed position has no moves to judge, so it gets its best line.
        let verdict = if moves.is_empty() {
            best_line(&history, &self.search(&history, &[])?)
        } else {
            self.summary(counts)
        };
        let annotator = format!("vibria {}", self.name);
        let white = self.game.rules().side_names[Side::White];
        record.closing_notes.push(Note::Remark(format!("{verdict} By {annotator}; scores are {white}'s.")));
        if record.tag("Annotator").is_none() {
            record.set_tag("Annotator", annotator);
        }
        Ok(())
    }

    /// The move's index in [`FAULTS`] and a comment, unless it is nearly as good as the best.
    fn criticise(&mut self, history: &AnyHistory, played: MoveCode) -> Result<Option<(usize, String)>> {
        let best = self.search(history, &[])?;
        if best.best_move() == Some(played) {
            return Ok(None);
        }
        // Searching the move from the same side keeps the two values comparable.
        let actual = self.search(history, &[played])?.eval;
        let Some((possible, actual)) = best.eval.zip(actual) else {
            bail!("{} gives no values to judge by", self.name)
        };
        let score = |eval: Eval| eval.expected_result(self.game).0 / 2.0;
        let loss = score(possible) - score(actual);
        let Some(fault) = FAULTS.iter().position(|fault| loss >= fault.min_loss) else { return Ok(None) };
        let actual = for_white(history, actual);
        let comment = format!("{} ({actual}); best: {}", FAULTS[fault].name, best_line(history, &best));
        Ok(Some((fault, comment)))
    }

    fn search(&mut self, history: &AnyHistory, search_moves: &[MoveCode]) -> Result<SearchResult> {
        let request = SearchRequest { search_moves, is_analysis: true, ..SearchRequest::new(self.limits) };
        let result = search_in_time(self.player.as_mut(), history, &request, Instant::now());
        if let Some(forfeit) = &result.forfeit {
            bail!("{}: {}", self.name, forfeit.reason);
        }
        Ok(result.with_whole_lines(self.game, history))
    }

    fn summary(&self, counts: BySide<[u32; FAULTS.len()]>) -> String {
        let mut sentences = Vec::new();
        for side in Side::BOTH {
            let mut parts = Vec::new();
            for (count, fault) in counts[side].into_iter().zip(&FAULTS) {
                parts.push(format!("{count} {}", if count == 1 { fault.name } else { fault.plural }));
            }
            sentences.push(format!("{}: {}.", self.game.rules().side_names[side], parts.join(", ")));
        }
        sentences.join(" ")
    }
}

fn best_line(history: &AnyHistory, result: &SearchResult) -> String {
    let line = history.line_text(&result.pv[..result.pv.len().min(PLIES_SHOWN)]);
    match result.eval {
        Some(eval) => format!("{line} ({})", for_white(history, eval)),
        None => line,
    }
}

/// A value for the side to move, as the readers of records expect it.
fn for_white(history: &AnyHistory, eval: Eval) -> String {
    let mover = history.side_to_move();
    let names = history.rules().side_names;
    match eval {
        Eval::WinIn(plies) => format!("{} wins in {}", names[mover], plies.div_ceil(2)),
        Eval::LossIn(plies) => format!("{} wins in {}", names[!mover], plies / 2),
        _ if mover == Side::White => eval.to_string(),
        Eval::Centipawns(centipawns) => Eval::Centipawns(-centipawns).to_string(),
        Eval::Wdl(wdl) => Eval::Wdl(wdl.for_opponent()).to_string(),
    }
}
