mod saving;

use std::io::{self, BufRead, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use clap::{Args, ValueEnum};
use vibria_arena::search_in_time;
use vibria_players::{Limits, Player, PlayerSpec, SearchRequest, SearchResult, strongest_player};
use vibria_rules::{MoveCode, Record, Side};

use super::moves::sorted_moves;
use crate::Program;
use crate::arguments::{PLAYER_HELP, PositionArgument, STRONGEST_BY_DEFAULT};
use crate::board;
use crate::terminal;

const DEFAULT_TIME: Duration = Duration::from_secs(1);
const HELP: &str = "Type a move, or: moves [FROM], hint, undo, flip, position,\n\
                    save FILE, load FILE [N], resign, help, quit.";

#[derive(Args)]
pub struct Play {
    /// The game
    game: String,
    #[arg(help = format!("Your opponent: {PLAYER_HELP} {STRONGEST_BY_DEFAULT}"))]
    player: Option<PlayerSpec>,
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

impl Play {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        let record = match &self.load {
            Some(path) => saving::load(game.rules(), path, None)?,
            None => Record::new(self.position.history(game)?),
        };
        let player = self.player.unwrap_or_else(|| strongest_player(game));
        let factory = program.player(game, &player)?;
        let human = self.side.map_or(record.history.side_to_move(), |choice| Side::BOTH[choice as usize]);
        let by_clock = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as u64);
        // A player with a seed of its own plays the same game again.
        let seed = if player.seed.is_some() { 0 } else { by_clock };
        let limits = factory.limits.or(Limits::time(DEFAULT_TIME));
        let mut session = GameSession {
            record,
            engine: factory.player(seed),
            engine_name: player.to_string(),
            limits,
            human,
            viewpoint: human,
            output: terminal::stdout(),
        };
        writeln!(session.output, "You play {} against {player}.\n{HELP}", session.side_name(human))?;
        Ok(session.play(io::stdin().lock())?)
    }
}

struct GameSession {
    record: Record,
    engine: Box<dyn Player>,
    engine_name: String,
    limits: Limits,
    human: Side,
    viewpoint: Side,
    output: terminal::Printable<io::Stdout>,
}

impl GameSession {
    fn play(&mut self, input: impl BufRead) -> io::Result<()> {
        self.answer_and_draw()?;
        let mut lines = input.split(b'\n');
        loop {
            let is_over = self.record.history.ending().is_some();
            let prompt = if is_over { "undo or quit" } else { self.side_name(self.human) };
            write!(self.output, "{prompt}> ")?;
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
                writeln!(self.output, "You resign. {} wins.", self.side_name(!self.human))?;
                return Ok(Break(()));
            }
            ["hint"] => {
                let result = self.search();
                writeln!(self.output, "Hint: {}", self.describe(&result))?;
            }
            ["moves", from @ ..] => {
                let mut moves = sorted_moves(&self.record.history);
                moves.retain(|text| text.starts_with(&from.concat()));
                writeln!(self.output, "{}", if moves.is_empty() { "None.".into() } else { moves.join(" ") })?;
            }
            _ => match self.record.history.read_move(line.trim()) {
                Ok(legal) => {
                    self.play_move(legal);
                    self.answer_and_draw()?;
                }
                Err(error) => writeln!(self.output, "{error}")?,
            },
        }
        Ok(Continue(()))
    }

    fn play_move(&mut self, legal_move: MoveCode) {
        self.record.history.play(legal_move);
        self.record.forget_ending();
    }

    /// Takes back the person's last move, and any answer to it.
    fn undo(&mut self) -> io::Result<()> {
        let plies = if self.record.history.side_to_move() == self.human { 2 } else { 1 };
        let Some(kept) = self.record.history.plies().checked_sub(plies) else {
            return writeln!(self.output, "You have no move to take back.");
        };
        self.record.history.truncate(kept);
        self.record.notes.retain(|note| note.0 <= kept);
        self.record.forget_ending();
        self.answer_and_draw()
    }

    fn answer_and_draw(&mut self) -> io::Result<()> {
        let mut answer = None;
        if self.record.history.ending().is_none() && self.record.history.side_to_move() != self.human {
            let result = self.search();
            if let Some(forfeit) = &result.forfeit {
                self.engine.new_game(0);
                let name = &self.engine_name;
                return writeln!(self.output, "{name} forfeits: {}. You can save or quit.", forfeit.reason);
            }
            answer = Some(self.describe(&result));
            if let Some(best_move) = result.best_move() {
                self.play_move(best_move);
            }
        }

        let history = &self.record.history;
        let mut before = history.clone();
        before.truncate(history.plies().saturating_sub(1));
        let drawing =
            board::text(&history.diagram(), &before.diagram(), self.viewpoint, console::colors_enabled());
        // The board's colours are our own.
        write!(self.output.0, "\n{drawing}")?;
        if let Some(answer) = answer {
            writeln!(self.output, "{} plays {answer}", self.side_name(!self.human))?;
        }
        if let Some(announcement) = history.announcement() {
            writeln!(self.output, "{announcement}")?;
        }
        Ok(())
    }

    fn search(&mut self) -> SearchResult {
        let request = SearchRequest::new(self.limits);
        search_in_time(self.engine.as_mut(), &self.record.history, &request, Instant::now())
    }

    /// The move found in the position reached, and how the side that makes it is thought to stand.
    fn describe(&self, result: &SearchResult) -> String {
        let mut text = match (result.best_move(), &result.forfeit) {
            (Some(best_move), _) => self.record.history.move_text(best_move),
            (None, Some(forfeit)) => format!("no move: {}", forfeit.reason),
            (None, None) => "no move".into(),
        };
        if let Some(eval) = result.eval {
            text += &format!(" ({eval})");
        }
        text
    }

    fn side_name(&self, side: Side) -> &'static str {
        self.record.history.rules().side_names[side]
    }
}
