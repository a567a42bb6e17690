//! Games with a sparse net: one at a time, each from start to end.

use std::sync::Arc;

use vibria_mcts::Search;
use vibria_model::{Encode, SparseNet};
use vibria_players::NetEvaluator;

use super::episode::Episode;
use super::{Harvest, Task};
use crate::settings::Settings;

pub(crate) struct InlineLane<'a, G: Encode> {
    settings: &'a Settings,
    search: Search<G>,
    evaluator: NetEvaluator,
}

impl<'a, G: Encode> InlineLane<'a, G> {
    pub fn new(settings: &'a Settings, net: &Arc<SparseNet>) -> Self {
        Self { settings, search: Search::new(settings.search), evaluator: NetEvaluator::new(Arc::clone(net)) }
    }

    /// Does the tasks, or those that it finishes before it is stopped.
    pub fn work(
        &mut self,
        tasks: impl IntoIterator<Item = Task>,
        should_stop: &impl Fn() -> bool,
    ) -> Harvest {
        let mut harvest = Harvest::default();
        for task in tasks {
            let mut episode = Episode::begin(task, &mut self.search, self.settings);
            loop {
                self.search.run(&mut self.evaluator, |_| should_stop());
                if should_stop() {
                    return harvest;
                }
                harvest.work.simulations += u64::from(self.search.simulations());
                if !episode.carry_on(&mut self.search, self.settings, &mut harvest) {
                    break;
                }
            }
        }
        harvest
    }
}
