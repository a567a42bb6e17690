mod annotation;
mod table;
mod tree;

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::Args;
use indicatif::ProgressBar;
use serde_json::json;
use vibria_arena::search_in_time;
use vibria_players::{
    GameHandle, Limits, Opinion, PlayerSpec, SearchRequest, SearchResult, strongest_player,
};
use vibria_rules::AnyHistory;
use vibria_storage::{FileKind, check_writable, write_bytes};

use self::table::MoveTable;
use crate::Program;
use crate::arguments::whole_number;
use crate::arguments::{PLAYER_HELP, PositionArgument, STRONGEST_BY_DEFAULT};
use crate::interrupt;
use crate::terminal;

const DEFAULT_TIME: Duration = Duration::from_secs(1);
const DEFAULT_LINES: usize = 3;
const DEFAULT_TREE_LINES: usize = 10;

#[derive(Args)]
pub struct Analyse {
    /// The game
    game: String,
    #[arg(help = format!("The analyst: {PLAYER_HELP} {STRONGEST_BY_DEFAULT}"))]
    player: Option<PlayerSpec>,
    #[command(flatten)]
    position: PositionArgument,
    /// How many of the best moves to show [default: 3; for a tree search 10, or all with --json]
    #[arg(long, value_name = "N", value_parser = whole_number::<u16>(1..=u16::MAX))]
    lines: Option<u16>,
    /// Draw the best moves on the board in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "tree"])]
    svg: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, conflicts_with_all = ["record", "tree"])]
    json: bool,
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
        let mut player = match self.player.take() {
            Some(player) => player,
            None if self.tree => "alphabeta".parse()?,
            None => strongest_player(game),
        };
        player.tables = self.tables.take().or(player.tables);
        let history = self.position.history(game)?;
        if let Some(path) = &self.record {
            annotation::annotate_file(program, game, path, &player)
        } else if let Some(announcement) = history.announcement() {
            ensure!(self.svg.is_none(), "there is no move to draw. {announcement}");
            let over = json!({ "game": game.name(), "ending": announcement, "moves": [] });
            Ok(writeln!(terminal::stdout(), "{}", if self.json { over.to_string() } else { announcement })?)
        } else if self.tree {
            tree::draw(game, &history, &player)
        } else {
            self.show_moves(program, game, &history, &player)
        }
    }

    /// A tree search has a value for every move, while each line costs alpha-beta a search.
    fn line_count(&self, history: &AnyHistory, spec: &PlayerSpec) -> usize {
        match self.lines {
            Some(lines) => lines.into(),
            None if !spec.kind.is_tree_search() => DEFAULT_LINES,
            None if self.json => history.legal_moves().len(),
            None => DEFAULT_TREE_LINES,
        }
    }

    fn show_moves(
        &self,
        program: Program,
        game: GameHandle,
        history: &AnyHistory,
        spec: &PlayerSpec,
    ) -> Result<()> {
        if let Some(path) = &self.svg {
            check_writable(path, FileKind::Picture)?;
        }
        let factory = program.player(game, spec)?;
        let mut net_chances = None;
        if let Some(net) = program.loader.net_of(game, spec)? {
            net_chances = Some(Opinion::of(&net, game, history)?.chances);
        }

        let interrupt = interrupt::flag()?;
        let mut player = factory.player(0);
        let status = ProgressBar::new_spinner();
        let on_progress = |SearchResult { depth, nodes, .. }: &SearchResult| {
            status.set_message(format!("depth {depth}, {nodes} nodes; Ctrl-C shows the best so far"));
        };
        let request = SearchRequest {
            multipv: self.line_count(history, spec),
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
            bail!("{spec}: {}", forfeit.reason);
        }

        let table = MoveTable::new(game, spec.to_string(), history, &result, net_chances, seconds);
        if let Some(path) = &self.svg {
            write_bytes(path, FileKind::Picture, table.svg().as_bytes())?;
        }
        let text = if self.json { serde_json::to_string(&table)? + "\n" } else { table.to_string() };
        Ok(write!(terminal::stdout(), "{text}")?)
    }
}
