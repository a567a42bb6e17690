//! What the engines make of a position.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use vibria_players::{Eval, GameHandle, Limits, Loader, NetPlacement, Opinion, PlayerSpec, SearchRequest};
use vibria_rules::AnyHistory;

use crate::request::{Engine, SearchOptions};

const MAX_MILLISECONDS: u64 = 10_000;
const MAX_LINES: usize = 5;

#[derive(Serialize)]
pub(crate) struct Analysis {
    lines: Vec<Line>,
    depth: u32,
    nodes: u64,
    ms: u64,
}

/// Its values are for the side to move.
#[derive(Serialize)]
struct Line {
    first: String,
    text: String,
    outlook: String,
    /// The expected score, from 0 to 1.
    score: f32,
    /// Win, draw and loss, if the engine knows them.
    chances: Option<[f32; 3]>,
}

pub(crate) fn search(
    game: GameHandle,
    history: &AnyHistory,
    options: &SearchOptions,
    loader: Loader<'_>,
    elapsed: &dyn Fn() -> Duration,
) -> Result<Analysis, String> {
    require_unfinished(history)?;
    let spec = spec(options)?;
    let factory = loader.searcher(game, &spec).map_err(|error| error.to_string())?;
    let mut player = factory.player(history.key());
    let only = options.only.as_deref().map(|text| history.read_move(text));
    let only = only.transpose().map_err(|error| error.to_string())?;
    let started = elapsed();
    let deadline = started.saturating_add(Duration::from_millis(options.ms));
    let request = SearchRequest {
        should_stop: &|| elapsed() >= deadline,
        search_moves: only.as_slice(),
        multipv: options.lines.unwrap_or(1).clamp(1, MAX_LINES),
        ..SearchRequest::new(spec.limits)
    };
    let result = player.search(history, &request);
    let ms = elapsed().saturating_sub(started).as_millis() as u64;

    let mut lines = Vec::new();
    for line in result.lines() {
        if let (pv @ [first, ..], Some(eval)) = line {
            lines.push(Line {
                first: history.move_text(*first),
                text: history.line_text(pv),
                outlook: eval.to_string(),
                score: (1.0 + eval.expected_result(game).0) / 2.0,
                chances: chances(eval),
            });
        }
    }
    Ok(Analysis { lines, depth: result.depth, nodes: result.nodes, ms })
}

/// The net's probability for each legal move, before any search.
pub(crate) fn policy(
    game: GameHandle,
    history: &AnyHistory,
    net: Option<&str>,
    loader: Loader<'_>,
) -> Result<BTreeMap<String, f32>, String> {
    require_unfinished(history)?;
    let net = loader
        .net(game, net, &NetPlacement { batch_size: 1, ..NetPlacement::default() })
        .map_err(|error| error.to_string())?;
    let opinion = Opinion::of(&net, game, history).map_err(|error| error.to_string())?;
    Ok(opinion
        .policy
        .into_iter()
        .map(|(legal, probability)| (history.move_text(legal), probability))
        .collect())
}

fn require_unfinished(history: &AnyHistory) -> Result<(), String> {
    match history.ending() {
        Some(ending) => Err(format!("the game is over ({})", ending.cause)),
        None => Ok(()),
    }
}

fn spec(options: &SearchOptions) -> Result<PlayerSpec, String> {
    if options.ms > MAX_MILLISECONDS {
        return Err(format!("a search may take {MAX_MILLISECONDS} ms at most"));
    }
    let kind = match options.engine {
        Engine::AlphaBeta => "alphabeta",
        Engine::Rollouts => "rollouts",
        Engine::Net => "net",
        Engine::Hybrid => "hybrid",
    };
    let mut spec = kind.parse::<PlayerSpec>().map_err(|error| error.to_string())?;
    if let Some(path) = spec.net_mut() {
        path.clone_from(&options.net);
    }
    spec.limits = options.nodes.map_or(Limits::default(), Limits::nodes);
    Ok(spec)
}

fn chances(eval: Eval) -> Option<[f32; 3]> {
    match eval {
        Eval::Wdl(wdl) => Some(wdl.probabilities()),
        Eval::WinIn(_) => Some([1.0, 0.0, 0.0]),
        Eval::LossIn(_) => Some([0.0, 0.0, 1.0]),
        Eval::Centipawns(_) => None,
    }
}
