//! Alpha-beta and minimax as players.

use std::marker::PhantomData;
use std::sync::Arc;

use vibria_alphabeta::{HandCrafted, Heuristics, Report, SearchLimits, SearchSettings, Searcher, minimax};
use vibria_model::InlineNet;
use vibria_rules::{AnyHistory, History, MoveCode, Oracle};

use crate::evaluator::{HybridEvaluator, NetEvaluator};
use crate::{Playable, Player, SearchRequest, SearchResult};

/// A net's policy orders the moves only if the settings trust it.
pub(crate) fn searcher<G: Playable>(
    settings: SearchSettings,
    net: Option<Arc<dyn InlineNet>>,
) -> Searcher<G> {
    Searcher::new(settings, &|| match &net {
        Some(net) => Box::new(HybridEvaluator {
            net: NetEvaluator::new(Arc::clone(net)),
            uses_policy: settings.trusts_evaluator,
        }),
        None => Box::new(HandCrafted),
    })
}

impl<G: Heuristics> Player for Searcher<G> {
    fn new_game(&mut self, _seed: u64) {
        self.clear();
    }

    fn set_oracle(&mut self, oracle: Arc<dyn Oracle>) {
        Searcher::set_oracle(self, oracle);
    }

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        answer(history.typed(), request, &mut |history, limits| Searcher::search(self, history, limits))
    }
}

pub(crate) struct Minimax<G>(pub PhantomData<G>);

impl<G: Heuristics> Player for Minimax<G> {
    fn new_game(&mut self, _seed: u64) {}

    fn search(&mut self, history: &AnyHistory, request: &SearchRequest<'_>) -> SearchResult {
        answer(history.typed::<G>(), request, &mut minimax)
    }
}

type Algorithm<'a, G> = &'a mut dyn FnMut(&History<G>, &SearchLimits<'_, G>) -> Report<G>;

fn answer<G: Heuristics>(
    history: &History<G>,
    request: &SearchRequest<'_>,
    search: Algorithm<'_, G>,
) -> SearchResult {
    let search_moves: Vec<_> =
        request.search_moves.iter().map(|code| code.in_position(history.position())).collect();
    let limits = SearchLimits {
        depth: request.limits.depth,
        nodes: request.limits.nodes,
        multipv: request.multipv,
        search_moves: &search_moves,
        should_stop: request.should_stop,
        time_used: request.time_used,
        on_iteration: &|report| (request.on_progress)(&result_of(report)),
    };
    result_of(&search(history, &limits))
}

fn result_of<G: Heuristics>(report: &Report<G>) -> SearchResult {
    let mut alternatives = Vec::new();
    for line in &report.lines[1..] {
        alternatives.push((MoveCode::of_all::<G>(&line.moves), line.score.into()));
    }
    SearchResult {
        pv: MoveCode::of_all::<G>(&report.lines[0].moves),
        eval: Some(report.lines[0].score.into()),
        depth: report.depth,
        nodes: report.nodes,
        alternatives,
        root: None,
        games: report.games,
        forfeit: None,
    }
}
