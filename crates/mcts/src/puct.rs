//! PUCT with first-play urgency (FPU), as KataGo plays it.

use rand::Rng;
use rand_distr::multi::{Dirichlet, MultiDistribution};

use crate::SearchSettings;
use crate::tree::{NodeId, ROOT, Tree, best_of};

/// Lets the prior decide a node's first visit.
const FIRST_VISIT_OFFSET: f32 = 0.01;

/// The edge that maximises Q + cpuct·P·√N / (1 + n). An untried move's Q is the node's, less the FPU reduction
/// times √(prior tried).
pub(crate) fn select<M: Copy + Eq>(
    tree: &Tree<M>,
    node: NodeId,
    settings: &SearchSettings,
    has_noise: bool,
) -> usize {
    let parent = &tree.nodes[node];
    let scale = 1.0 - settings.certainty_damping * parent.mean.value.0.powi(2);
    // Noise is there to get moves tried, which a reduction would undo.
    let fpu_reduction = if has_noise { 0.0 } else { scale * settings.fpu_reduction };
    let child_visits = (parent.visits + parent.virtual_losses - 1) as f32;
    let exploration = scale * settings.cpuct * (child_visits + FIRST_VISIT_OFFSET).sqrt();
    let mut best = 0;
    let mut best_score = f32::MIN;
    let mut prior_tried = 0.0;
    for (index, (edge, child)) in tree.children(node).enumerate() {
        prior_tried += edge.prior;
        let (q, visits) = child.with_virtual_losses();
        let score = q + exploration * edge.prior / (1.0 + visits);
        if score > best_score && !child.is_proven_win() {
            best = index;
            best_score = score;
        }
    }
    let fpu = parent.mean.value.0 - fpu_reduction * f32::sqrt(prior_tried);
    match tree.next_closed(node) {
        Some(edge) if fpu + exploration * edge.prior > best_score => tree.open_count(node),
        _ => best,
    }
}

/// Mixes Dirichlet noise into the root's priors. A root never becomes an inner node, so it does not spread.
pub(crate) fn add_root_noise<M: Copy + Eq>(
    tree: &mut Tree<M>,
    settings: &SearchSettings,
    random: &mut impl Rng,
) {
    let count = tree.edges(ROOT).len();
    // There is no distribution over a single move, and no need for one.
    let Ok(dirichlet) = Dirichlet::new(&vec![settings.dirichlet_total_alpha / count as f32; count]) else {
        return;
    };
    let mut noise = vec![0.0; count];
    dirichlet.sample_to_slice(random, &mut noise);
    tree.change_edges(ROOT, 0, |edges| {
        for (edge, noise) in edges.iter_mut().zip(noise) {
            edge.prior += settings.dirichlet_epsilon * (noise - edge.prior);
        }
    });
}

/// The most visited edge that is not known to lose, or failing that the next to be tried.
pub(crate) fn most_visited<M: Copy + Eq>(tree: &Tree<M>, node: NodeId) -> usize {
    let playable = tree.children(node).enumerate().filter(|(_, (_, child))| !child.is_proven_win());
    best_of(playable.map(|(index, (_, child))| (index, (child.visits, child.value_for_parent()))))
        .unwrap_or(tree.open_count(node))
}
