mod annotation;
mod tree;

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use vibria_arena::search_in_time;
use vibria_players::{GameHandle, Limits, PlayerFactory, PlayerSpec, SearchRequest, SearchResult};
use vibria_rules::AnyHistory;

use crate::Program;
use crate::arguments::whole_number;
use crate::arguments::{PLAYER_HELP, PositionArgument};
use crate::interrupt;
use crate::terminal;

const DEFAULT_TIME: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Analyse {
    /// The game
    game: String,
    #[arg(help = format!("The analyst: {PLAYER_HELP}"), default_value = "alphabeta")]
    player: PlayerSpec,
    #[command(flatten)]
    position: PositionArgument,
    /// How many of the best moves to show
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = whole_number::<u16>(1..=u16::MAX))]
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

impl Analyse {
    pub(super) fn run(mut self, program: Program) -> Result<()> {
        let game = program.game(&self.game)?;
        self.player.tables = self.tables.take().or(self.player.tables);
        let history = self.position.history(game)?;
        if let Some(path) = &self.record {
            annotation::annotate_file(program, game, path, &self.player)
        } else if let Some(announcement) = history.announcement() {
            Ok(writeln!(terminal::stdout(), "{announcement}")?)
        } else if self.tree {
            tree::draw(game, &history, &self.player)
        } else {
            self.show_best_lines(game, &program.player(game, &self.player)?, &history)
        }
    }

    fn show_best_lines(&self, game: GameHandle, factory: &PlayerFactory, history: &AnyHistory) -> Result<()> {
        let interrupt = interrupt::flag()?;
        let mut player = factory.player(0);
        let status = ProgressBar::new_spinner();
        let on_progress = |SearchResult { depth, nodes, .. }: &SearchResult| {
            status.set_message(format!("depth {depth}, {nodes} nodes; Ctrl-C shows the best so far"));
        };
        let request = SearchRequest {
            multipv: self.lines.into(),
            is_analysis: true,
            should_stop: &|| interrupt.load(Relaxed),
            on_progress: &on_progress,
            ..SearchRequest::new(factory.limits.or(Limits::time(DEFAULT_TIME)))
        };
        let started = Instant::now();
        let result = search_in_time(player.as_mut(), history, &request, started);
        let seconds = started.elapsed().as_secs_f64();
        let result = result.with_whole_lines(game, history);
        status.finish_and_clear();
        if let Some(forfeit) = &result.forfeit {
            bail!("{}: {}", self.player, forfeit.reason);
        }

        let mut output = terminal::stdout();
        let mover = history.rules().side_names[history.side_to_move()];
        writeln!(
            output,
            "{}: depth {}, {} nodes, {seconds:.2} s. Values are for {mover}.",
            self.player, result.depth, result.nodes
        )?;
        let values: Vec<_> =
            result.lines().map(|(_, eval)| eval.map_or(String::new(), |eval| eval.to_string())).collect();
        let width = values.iter().map(String::len).max().unwrap_or(0);
        for ((pv, _), value) in result.lines().zip(values) {
            writeln!(output, "  {value:>width$}  {}", history.line_text(pv))?;
        }
        if let Some(games) = result.games {
            writeln!(output, "It played out all {games} games.")?;
        }
        Ok(())
    }
}
