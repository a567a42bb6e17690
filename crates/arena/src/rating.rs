//! Ratings for nets, fitted together to their games against the rungs and against one another.

use std::collections::BTreeMap;

use vibria_storage::run::Rating;

use crate::tree_fit::{Node, TreeFit};
use crate::{Elo, MatchScore, Rung, Scale};

/// The result of a fit. Nets go by their numbers.
pub struct Ratings {
    /// The ratings of the rungs.
    pub scale: Scale,
    places: BTreeMap<u64, usize>,
    nodes: Vec<Node>,
    fit: TreeFit,
}

impl Ratings {
    /// Each of `duels` is a net, an opponent with a lower number, and the net's score.
    pub(crate) fn fit(
        scale: Scale,
        matches: &[(u64, Rung, MatchScore)],
        duels: &[(u64, u64, MatchScore)],
    ) -> Self {
        let mut places = BTreeMap::new();
        places.extend(matches.iter().map(|&(net, ..)| (net, 0)));
        places.extend(duels.iter().flat_map(|&(net, opponent, _)| [(net, 0), (opponent, 0)]));
        let mut nodes = Vec::new();
        for place in places.values_mut() {
            *place = nodes.len();
            nodes.push(Node::default());
        }
        let rung_elos = scale.elos_up_to(Rung::TOP);
        for &(net, rung, played) in matches {
            nodes[places[&net]].matches.push((rung_elos[rung.index()], played));
        }
        for &(net, opponent, played) in duels.iter().filter(|(net, opponent, _)| opponent < net) {
            nodes[places[&net]].parent = Some((places[&opponent], played));
        }
        Self { scale, places, fit: TreeFit::new(&nodes), nodes }
    }

    /// The rating of a net that has played.
    pub fn of(&self, net: u64) -> Option<Rating> {
        let place = *self.places.get(&net)?;
        let Node { parent, matches } = &self.nodes[place];
        if matches.is_empty() && parent.is_none_or(|(_, duel)| duel.games == 0) {
            return None;
        }
        let Elo { difference: elo, error } = self.fit.rating(place);
        let rung_played = self.scale.nearest(self.nodes[place].last_rung_elo());
        // The ratings of rungs beyond these are only guesses.
        let highest_known = self.scale.highest_measured(1).max(rung_played);
        let nearest_rung = self.scale.nearest(elo).min(highest_known);
        let steps_error = self.scale.rise(0.0, nearest_rung.number().into()).error;
        Some(Rating {
            iteration: net,
            elo,
            elo_error: error,
            elo_error_from_random: error.hypot(steps_error),
            nearest_rung: nearest_rung.number(),
            at_least: !matches.is_empty() && matches.iter().all(|(_, played)| played.is_perfect()),
        })
    }

    /// A net's lead over an earlier one.
    pub fn lead(&self, net: u64, earlier: u64) -> Option<Elo> {
        Some(self.fit.lead(*self.places.get(&net)?, *self.places.get(&earlier)?))
    }

    /// The Elo of each rung from 0 up, as far as one above any that a net has just played or is nearest to.
    pub fn of_rungs(&self) -> Vec<f64> {
        let mut highest = 0;
        for (&net, &place) in &self.places {
            let played = self.scale.nearest(self.nodes[place].last_rung_elo());
            let nearest = self.of(net).map_or(0, |rating| rating.nearest_rung);
            highest = highest.max(played.number()).max(nearest);
        }
        self.scale.elos_up_to(Rung::new(highest + 1).unwrap_or(Rung::TOP))
    }

    /// The best guess at a net's rating, even if it has not played.
    pub(crate) fn guess(&self, net: u64) -> f64 {
        self.places.get(&net).map_or(0.0, |&place| self.fit.rating(place).difference)
    }
}
