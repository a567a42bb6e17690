//! What the engines make of a position.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use vibria_players::{Assessment, Contender, Limits, Loader, Net, Playable, PlayerSpec, Turn};
use vibria_rules::{Game, History};

use crate::request::{Engine, Terms};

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
    /// Win, draw and loss, if the engine knows them.
    chances: Option<[f32; 3]>,
}

pub(crate) fn think<G: Playable>(
    history: &History<G>,
    terms: &Terms,
    loader: &dyn Loader,
    elapsed: &dyn Fn() -> Duration,
) -> Result<Analysis, String> {
    require_unfinished(history)?;
    let spec = spec(terms)?;
    let mut player = Contender::<G>::load(&spec, loader)
        .map_err(|error| error.to_string())?
        .player(history.position().key());
    let started = elapsed();
    let deadline = started.saturating_add(Duration::from_millis(terms.ms));
    let should_stop = || elapsed() >= deadline;
    let mut turn = Turn::new(spec.limits);
    turn.should_stop = &should_stop;
    turn.lines = terms.lines.unwrap_or(1).clamp(1, MAX_LINES);
    let thought = player.think(history, turn);
    let line = |(moves, assessment): (&[G::Move], Option<Assessment>)| {
        let assessment = assessment?;
        Some(Line {
            first: G::move_text(*moves.first()?),
            text: history.line_text(moves),
            outlook: assessment.to_string(),
            chances: chances(assessment),
        })
    };
    let ms = elapsed().saturating_sub(started).as_millis() as u64;
    Ok(Analysis {
        lines: thought.lines().filter_map(line).collect(),
        depth: thought.depth,
        nodes: thought.nodes,
        ms,
    })
}

/// The net's probability for each legal move, before any search.
pub(crate) fn policy<G: Playable>(
    history: &History<G>,
    net: Option<&str>,
    loader: &dyn Loader,
) -> Result<BTreeMap<String, f32>, String> {
    require_unfinished(history)?;
    let net = Net::load::<G>(loader, net, None, 1).map_err(|error| error.to_string())?;
    let policy = net.policy(history.position()).map_err(|error| error.to_string())?;
    Ok(policy.into_iter().map(|(legal, share)| (G::move_text(legal), share)).collect())
}

fn require_unfinished<G: Game>(history: &History<G>) -> Result<(), String> {
    history.ending().map_or(Ok(()), |ending| Err(format!("the game is over ({})", ending.cause)))
}

fn spec(terms: &Terms) -> Result<PlayerSpec, String> {
    if terms.ms > MAX_MILLISECONDS {
        return Err(format!("a search may take {MAX_MILLISECONDS} ms at most"));
    }
    let kind = match terms.engine {
        Engine::AlphaBeta => "alphabeta",
        Engine::Rollouts => "rollouts",
        Engine::Net => "net",
        Engine::Hybrid => "hybrid",
    };
    let mut spec = kind.parse::<PlayerSpec>().map_err(|error| error.to_string())?;
    for path in spec.net_mut() {
        path.clone_from(&terms.net);
    }
    spec.limits = terms.nodes.map_or(Limits::default(), Limits::nodes);
    Ok(spec)
}

fn chances(assessment: Assessment) -> Option<[f32; 3]> {
    match assessment {
        Assessment::Chances(chances) => Some(chances.probabilities()),
        Assessment::WinIn(_) => Some([1.0, 0.0, 0.0]),
        Assessment::LossIn(_) => Some([0.0, 0.0, 1.0]),
        _ => None,
    }
}
