mod annotation;
mod tree;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use vibria_arena::think;
use vibria_players::{GameTask, Limits, Playable, PlayerSpec, Thought, Turn};
use vibria_rules::History;

use crate::arguments::{PLAYER_HELP, PositionArgument, load_player};
use crate::interrupt;

const DEFAULT_TIME: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(crate) struct Analyse {
    /// The game
    pub game: String,
    #[arg(help = format!("The analyst: {PLAYER_HELP}"), default_value = "alphabeta")]
    player: PlayerSpec,
    #[command(flatten)]
    position: PositionArgument,
    /// How many of the best moves to show
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    lines: u16,
    /// Print this file's games again, with comments on their mistakes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["position", "lines"])]
    record: Option<PathBuf>,
    /// Use the endgame tables in this folder, as the player's tables= does
    #[arg(long, value_name = "DIR", conflicts_with = "tree")]
    tables: Option<String>,
    /// Draw the game tree of alphabeta or minimax, to its depth [default: 2], with values and cut-offs
    #[arg(long, conflicts_with_all = ["record", "lines"])]
    tree: bool,
}

impl GameTask for Analyse {
    type Output = Result<()>;

    fn run<G: Playable>(mut self) -> Result<()> {
        self.player.tables = self.tables.take().or(self.player.tables);
        let history = self.position.history::<G>()?;
        if let Some(path) = &self.record {
            annotation::annotate_file::<G>(path, &self.player)
        } else if let Some(ending) = history.ending() {
            Ok(writeln!(io::stdout(), "{}", ending.announcement::<G>(history.position().side_to_move()))?)
        } else if self.tree {
            tree::draw(history.position(), &self.player)
        } else {
            self.show_best_lines(&history)
        }
    }
}

impl Analyse {
    fn show_best_lines<G: Playable>(&self, history: &History<G>) -> Result<()> {
        let contender = load_player::<G>(&self.player)?;
        let interrupt = interrupt::flag()?;
        let mut player = contender.player(0);
        let status = ProgressBar::new_spinner();
        let should_stop = || interrupt.load(Relaxed);
        let on_progress = |thought: &Thought<G>| {
            status.set_message(format!(
                "depth {}, {} nodes; Ctrl-C shows the best so far",
                thought.depth, thought.nodes
            ));
        };
        let mut turn = Turn::new(contender.limits.or(Limits::time(DEFAULT_TIME)));
        let started = Instant::now();
        turn.lines = self.lines.into();
        turn.should_stop = &should_stop;
        turn.on_progress = &on_progress;
        let thought = think(player.as_mut(), history, turn, started);
        status.finish_and_clear();
        if let Some(forfeit) = &thought.forfeit {
            bail!("{}: {}", self.player, forfeit.reason);
        }
        let mut output = io::stdout();
        let mover = G::SIDE_NAMES[history.position().side_to_move()];
        let depth = thought.depth;
        let nodes = thought.nodes;
        let seconds = started.elapsed().as_secs_f64();
        writeln!(
            output,
            "{}: depth {depth}, {nodes} nodes, {seconds:.2} s. Values are for {mover}.",
            self.player
        )?;
        let values: Vec<_> = thought
            .lines()
            .map(|line| line.1.map_or(String::new(), |assessment| assessment.to_string()))
            .collect();
        let width = values.iter().map(String::len).max().unwrap_or(0);
        for ((moves, _), value) in thought.lines().zip(values) {
            writeln!(output, "  {value:>width$}  {}", history.line_text(moves))?;
        }
        for games in thought.games.iter() {
            writeln!(output, "It played out all {games} games.")?;
        }
        Ok(())
    }
}
