//! Which edge a simulation follows, by either algorithm, in any tree.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::tree::{NodeId, ROOT, Tree};
use crate::{Algorithm, Plan, SearchSettings, gumbel, puct};

/// The rule of one search, with what it has drawn by chance.
pub(crate) struct Selector {
    pub settings: SearchSettings,
    pub plan: Plan,
    pub gumbel_root: gumbel::Root,
    pub random: Xoshiro256PlusPlus,
}

impl Selector {
    pub fn new(settings: SearchSettings) -> Self {
        Self {
            settings,
            plan: Plan::best_play(0),
            gumbel_root: gumbel::Root::default(),
            random: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// Draws the noise of a root that has its edges.
    pub fn prepare_root<M: Copy + Eq>(&mut self, tree: &mut Tree<M>) {
        let Self { settings, plan, gumbel_root, random } = self;
        match settings.algorithm {
            Algorithm::Gumbel => gumbel_root.draw(tree, settings, *plan, random),
            Algorithm::Puct if plan.root_noise => puct::add_root_noise(tree, settings, random),
            Algorithm::Puct => {}
        }
    }

    /// For the simulation that comes after this many.
    #[inline]
    pub fn edge<M: Copy + Eq>(&self, tree: &Tree<M>, node: NodeId, simulations: u32) -> usize {
        let settings = &self.settings;
        match settings.algorithm {
            Algorithm::Gumbel if node == ROOT => self.gumbel_root.select(tree, settings, simulations),
            Algorithm::Gumbel => gumbel::select(tree, node, settings),
            Algorithm::Puct => puct::select(tree, node, settings, node == ROOT && self.plan.root_noise),
        }
    }

    /// Whether a simulation may start after this many, while some leaves are `out` for evaluation.
    pub fn has_room(&self, simulations: u32, out: u32) -> bool {
        out == 0 || self.settings.algorithm == Algorithm::Puct && simulations + out < self.plan.simulations
    }
}
