//! Games with an inline net: one at a time, each from start to end.

use std::sync::Arc;

use vibria_model::InlineNet;
use vibria_players::{GameHandle, LeafEvaluator};

use super::episode::Episode;
use super::hybrid::{self, Hybrid};
use super::task::{FinishedGames, Source, Task};
use crate::settings::Settings;

/// Does the tasks, or those that it finishes before it is stopped.
pub(super) fn play(
    game: GameHandle,
    settings: &Settings,
    net: &Arc<dyn InlineNet>,
    tasks: Vec<Task>,
    should_stop: &dyn Fn() -> bool,
) -> FinishedGames {
    let mut search = game.inline_search(settings.search, LeafEvaluator::Net(Arc::clone(net), 1));
    let mut finished = FinishedGames::default();
    let mut hybrid = None;
    for task in tasks {
        if let Task::Play(id, Source::Student) = task
            && hybrid::plays(settings, id)
        {
            hybrid
                .get_or_insert_with(|| Hybrid::new(game, settings, net, should_stop))
                .play(id, &mut finished);
            continue;
        }
        let mut episode = Episode::begin(game.rules(), task, 0, search.tree(), settings);
        loop {
            while search.step() && !should_stop() {}
            if should_stop() {
                return finished;
            }
            finished.work.simulations += u64::from(search.tree().simulations());
            if !episode.advance(search.tree(), settings, &mut finished) {
                break;
            }
        }
    }
    finished
}
