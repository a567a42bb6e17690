mod saving;

use std::io::{self, BufRead, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use clap::{Args, ValueEnum};
use vibria_arena::think;
use vibria_players::{GameTask, Limits, Playable, Player, PlayerSpec, Thought, Turn};
use vibria_rules::{Game, Record, Side};

use super::moves::sorted_moves;
use crate::arguments::{PLAYER_HELP, PositionArgument, load_player};
use crate::board;

const DEFAULT_TIME: Duration = Duration::from_secs(1);
const HELP: &str = "Type a move, or: moves [FROM], hint, undo, flip, position,\n\
                    save FILE, load FILE [N], resign, help, quit.";

#[derive(Args)]
pub(crate) struct Play {
    /// The game
    pub game: String,
    #[arg(help = format!("Your opponent: {PLAYER_HELP}"), default_value = "alphabeta")]
    player: PlayerSpec,
    /// The side you play [default: the side to move]
    #[arg(long, ignore_case = true)]
    side: Option<SideChoice>,
    #[command(flatten)]
    position: PositionArgument,
    /// Go on from the last game in this file
    #[arg(long, value_name = "FILE", conflicts_with = "position")]
    load: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum SideChoice {
    /// The first player; also called x
    #[value(aliases = ["x", "first"])]
    White,
    /// The second player; also called o
    #[value(aliases = ["o", "second"])]
    Black,
}

impl GameTask for Play {
    type Output = Result<()>;

    fn run<G: Playable>(self) -> Result<()> {
        let record = match &self.load {
            Some(path) => saving::load::<G>(path, None)?,
            None => Record::new(self.position.history::<G>()?),
        };
        let contender = load_player::<G>(&self.player)?;
        let human =
            self.side.map_or(record.history.position().side_to_move(), |choice| Side::BOTH[choice as usize]);
        let seed = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as u64);
        let limits = contender.limits.or(Limits::time(DEFAULT_TIME));
        let mut sitting = Sitting {
            record,
            engine: contender.player(seed),
            engine_name: self.player.to_string(),
            limits,
            human,
            viewpoint: human,
            output: io::stdout(),
        };
        writeln!(sitting.output, "You play {} against {}.\n{HELP}", G::SIDE_NAMES[human], self.player)?;
        Ok(sitting.play(io::stdin().lock())?)
    }
}

struct Sitting<G: Game> {
    record: Record<G>,
    engine: Box<dyn Player<G>>,
    engine_name: String,
    limits: Limits,
    human: Side,
    viewpoint: Side,
    output: io::Stdout,
}

impl<G: Game> Sitting<G> {
    fn play(&mut self, input: impl BufRead) -> io::Result<()> {
        self.answer_and_draw()?;
        let mut lines = input.split(b'\n');
        loop {
            let is_over = self.record.history.ending().is_some();
            write!(self.output, "{}> ", if is_over { "undo or quit" } else { G::SIDE_NAMES[self.human] })?;
            self.output.flush()?;
            let Some(line) = lines.next().transpose()? else { return writeln!(self.output) };
            if self.obey(&String::from_utf8_lossy(&line))?.is_break() {
                return Ok(());
            }
        }
    }

    fn obey(&mut self, line: &str) -> io::Result<ControlFlow<()>> {
        let argument = line.trim().split_once(char::is_whitespace).map_or("", |words| words.1.trim());
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>().as_slice() {
            [] => {}
            ["save" | "load"] => writeln!(self.output, "Name a file, as in: save game.pgn")?,
            ["save", ..] => self.save(Path::new(argument))?,
            ["load", ..] => self.load(argument)?,
            ["quit" | "exit"] => return Ok(Break(())),
            ["help" | "?"] => writeln!(self.output, "{HELP}")?,
            ["position"] => writeln!(self.output, "{}", self.record.history)?,
            ["undo"] => self.undo()?,
            ["flip"] => {
                self.viewpoint = !self.viewpoint;
                self.answer_and_draw()?;
            }
            _ if self.record.history.ending().is_some() => writeln!(self.output, "The game is over.")?,
            ["resign"] => {
                return writeln!(self.output, "You resign. {} wins.", G::SIDE_NAMES[!self.human]).map(Break);
            }
            ["hint"] => {
                let thought = self.think();
                writeln!(self.output, "Hint: {}", describe(&thought))?;
            }
            ["moves", from @ ..] => {
                let mut moves = sorted_moves(self.record.history.position());
                moves.retain(|text| text.starts_with(&from.concat()));
                writeln!(self.output, "{}", if moves.is_empty() { "None.".into() } else { moves.join(" ") })?;
            }
            _ => match self.record.history.position().read_move(line.trim()) {
                Ok(legal) => {
                    self.play_move(legal);
                    self.answer_and_draw()?;
                }
                Err(error) => writeln!(self.output, "{error}")?,
            },
        }
        Ok(Continue(()))
    }

    fn play_move(&mut self, legal_move: G::Move) {
        self.record.history.play(legal_move);
        self.forget_result();
    }

    /// A loaded game's result no longer holds once its moves change.
    fn forget_result(&mut self) {
        self.record
            .tags
            .retain(|tag| !["result", "termination", "plycount"].contains(&tag.0.to_lowercase().as_str()));
    }

    /// Takes back the person's last move, and any answer to it.
    fn undo(&mut self) -> io::Result<()> {
        let plies = if self.record.history.position().side_to_move() == self.human { 2 } else { 1 };
        let Some(kept) = self.record.history.moves().len().checked_sub(plies) else {
            return writeln!(self.output, "You have no move to take back.");
        };
        self.record.history.truncate(kept);
        self.record.comments.retain(|comment| comment.0 <= kept);
        self.forget_result();
        self.answer_and_draw()
    }

    fn answer_and_draw(&mut self) -> io::Result<()> {
        let is_engines_turn = self.record.history.ending().is_none()
            && self.record.history.position().side_to_move() != self.human;
        let answer = if is_engines_turn { Some(self.think()) } else { None };
        if let Some(forfeit) = answer.as_ref().and_then(|answer| answer.forfeit.as_ref()) {
            self.engine.new_game(0);
            return writeln!(
                self.output,
                "{} forfeits: {}. You can save or quit.",
                self.engine_name, forfeit.reason
            );
        }
        for best in answer.iter().flat_map(Thought::best) {
            self.play_move(best);
        }

        let mut before = self.record.history.clone();
        before.truncate(self.record.history.moves().len().saturating_sub(1));
        let drawing = board::text(
            &self.record.history.position().diagram(),
            &before.position().diagram(),
            self.viewpoint,
            console::colors_enabled(),
        );
        write!(self.output, "\n{drawing}")?;
        if let Some(answer) = answer {
            writeln!(self.output, "{} plays {}", G::SIDE_NAMES[!self.human], describe(&answer))?;
        }
        let mover = self.record.history.position().side_to_move();
        self.record
            .history
            .ending()
            .map_or(Ok(()), |ending| writeln!(self.output, "{}", ending.announcement::<G>(mover)))
    }

    fn think(&mut self) -> Thought<G> {
        think(self.engine.as_mut(), &self.record.history, Turn::new(self.limits), Instant::now())
    }
}

/// A move, and how the side that makes it is thought to stand.
fn describe<G: Game>(thought: &Thought<G>) -> String {
    let outlook = thought.assessment.map_or(String::new(), |assessment| format!(" ({assessment})"));
    let failure = || {
        thought.forfeit.as_ref().map_or("no move".into(), |forfeit| format!("no move: {}", forfeit.reason))
    };
    thought.best().map_or_else(failure, G::move_text) + &outlook
}
