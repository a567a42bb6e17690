//! Records with comments on the moves that threw something away.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use vibria_arena::{read_records, think};
use vibria_players::{Assessment, Limits, Playable, Player, PlayerSpec, Thought, Turn};
use vibria_rules::{BySide, History, Record, Side};

use crate::arguments::load_player;

const DEFAULT_TIME: Duration = Duration::from_millis(100);
/// What a move is called, and more than one, if it lowers its side's expected score by this much.
const FAULTS: [(&str, &str, f32); 3] =
    [("blunder", "blunders", 0.2), ("mistake", "mistakes", 0.1), ("inaccuracy", "inaccuracies", 0.05)];
const PLIES_SHOWN: usize = 6;

struct Annotator<G: Playable> {
    player: Box<dyn Player<G>>,
    limits: Limits,
    name: String,
}

pub(super) fn annotate_file<G: Playable>(path: &Path, spec: &PlayerSpec) -> Result<()> {
    let records = read_records::<G>(path)?;
    let contender = load_player::<G>(spec)?;
    let limits = contender.limits.or(Limits::time(DEFAULT_TIME));
    let mut annotator = Annotator { player: contender.player(0), limits, name: spec.to_string() };
    for (index, record) in records.enumerate() {
        let mut record = record?.1;
        annotator.annotate(&mut record)?;
        write!(io::stdout(), "{}{record}", if index > 0 { "\n" } else { "" })?;
    }
    Ok(())
}

impl<G: Playable> Annotator<G> {
    fn annotate(&mut self, record: &mut Record<G>) -> Result<()> {
        let mut history = History::new(record.history.first_position().clone());
        let mut counts = BySide([[0; 3]; 2]);
        let moves = record.history.moves();
        let bar = ProgressBar::new(moves.len() as u64);
        self.player.new_game(0);
        for (ply, &played) in moves.iter().enumerate() {
            if let Some((fault, comment)) = self.criticise(&history, played)? {
                counts[history.position().side_to_move()][fault] += 1;
                record.comments.push((ply + 1, comment));
            }
            history.play(played);
            bar.inc(1);
        }
        bar.finish_and_clear();
        // A listed position has no moves to judge, so it gets its best line.
        let last = if moves.is_empty() {
            best_line(&history, &self.think(&history, &[])?)
        } else {
            summary::<G>(counts)
        };
        record.comments.push((moves.len(), last));
        record.comments.sort_by_key(|comment| comment.0);
        record.set_tag("Annotator", format!("vibria {}", self.name));
        Ok(())
    }

    /// The move's place in [`FAULTS`] and a comment, unless it is nearly as good as the best.
    fn criticise(&mut self, history: &History<G>, played: G::Move) -> Result<Option<(usize, String)>> {
        let best = self.think(history, &[])?;
        if best.best() == Some(played) {
            return Ok(None);
        }
        // Searching the move from the same side keeps the two values comparable.
        let actual = self.think(history, &[played])?.assessment;
        let Some((possible, actual)) = best.assessment.zip(actual) else {
            bail!("{} gives no values to judge by", self.name)
        };
        let score = |assessment: Assessment| assessment.expected_result::<G>().0 / 2.0;
        let fault = FAULTS.iter().position(|fault| score(possible) - score(actual) >= fault.2);
        Ok(fault.map(|fault| {
            (fault, format!("{} ({}); best: {}", FAULTS[fault].0, actual, best_line(history, &best)))
        }))
    }

    fn think(&mut self, history: &History<G>, only: &[G::Move]) -> Result<Thought<G>> {
        let mut turn = Turn::new(self.limits);
        turn.only = only;
        let thought = think(self.player.as_mut(), history, turn, Instant::now());
        match &thought.forfeit {
            Some(forfeit) => bail!("{}: {}", self.name, forfeit.reason),
            None => Ok(thought),
        }
    }
}

fn best_line<G: Playable>(history: &History<G>, thought: &Thought<G>) -> String {
    let line = history.line_text(&thought.line[..thought.line.len().min(PLIES_SHOWN)]);
    line + &thought.assessment.map_or(String::new(), |assessment| format!(" ({assessment})"))
}

fn summary<G: Playable>(counts: BySide<[u32; 3]>) -> String {
    let counted = |(&count, &(one, many, _)): (&u32, &(&str, &str, f32))| {
        format!("{count} {}", if count == 1 { one } else { many })
    };
    let of_side = |side| {
        format!(
            "{}: {}.",
            G::SIDE_NAMES[side],
            counts[side].iter().zip(&FAULTS).map(counted).collect::<Vec<_>>().join(", ")
        )
    };
    Side::BOTH.map(of_side).join(" ")
}
