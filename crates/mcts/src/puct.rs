//! PUCT with first-play urgency, as KataGo plays it.

use rand::Rng;
use rand_distr::multi::{Dirichlet, MultiDistribution};

use crate::SearchSettings;
use crate::tree::{NodeId, ROOT, Tree, best_of};

/// The edge that maximises Q + c·P·√N / (1 + n). An untried move's Q is the node's, less k·√(prior tried).
pub(crate) fn select<M: Copy + Eq>(
    tree: &Tree<M>,
    node: NodeId,
    settings: &SearchSettings,
    has_noise: bool,
) -> usize {
    let parent = &tree.nodes[node];
    let scale = 1.0 - settings.certainty_damping * parent.mean.value.0.powi(2);
    // Noise is there to get moves tried, which a reduction would undo.
    let reduction = if has_noise { 0.0 } else { scale * settings.first_play_reduction };
    let urge = scale * settings.exploration * ((parent.visits + parent.leaves_out - 1) as f32 + 0.01).sqrt();
    let mut best = 0;
    let mut best_score = f32::MIN;
    let mut prior_tried = 0.0;
    for (index, (edge, child)) in tree.children(node).enumerate() {
        prior_tried += edge.prior;
        let (value, visits) = child.with_virtual_losses();
        let score = value + urge * edge.prior / (1.0 + visits);
        if score > best_score && !child.refutes_parent() {
            best = index;
            best_score = score;
        }
    }
    let untried_value = parent.mean.value.0 - reduction * f32::sqrt(prior_tried);
    let opens = tree.next_closed(node).is_some_and(|edge| untried_value + urge * edge.prior > best_score);
    if opens { tree.open_count(node) } else { best }
}

/// Mixes Dirichlet noise into the root's priors. A root never becomes an inner node, so it does not spread.
pub(crate) fn add_root_noise<M: Copy + Eq>(
    tree: &mut Tree<M>,
    settings: &SearchSettings,
    random: &mut impl Rng,
) {
    let count = tree.edges(ROOT).len();
    // There is no distribution over a single move, and no need for one.
    let Ok(dirichlet) = Dirichlet::new(&vec![settings.noise_concentration / count as f32; count]) else {
        return;
    };
    let mut noise = vec![0.0; count];
    dirichlet.sample_to_slice(random, &mut noise);
    tree.change_edges(ROOT, 0, |edges| {
        for (edge, noise) in edges.iter_mut().zip(noise) {
            edge.prior += settings.noise_share * (noise - edge.prior);
        }
    });
}

/// The most visited edge that is not known to lose, or failing that the next to be tried.
pub(crate) fn most_visited<M: Copy + Eq>(tree: &Tree<M>, node: NodeId) -> usize {
    let playable = tree.children(node).enumerate().filter(|(_, (_, child))| !child.refutes_parent());
    best_of(playable.map(|(index, (_, child))| (index, (child.visits, child.value_for_parent()))))
        .unwrap_or(tree.open_count(node))
}
