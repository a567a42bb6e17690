//! Ratings for nets and rungs, fitted together to all their games. Random play is 0.

use crate::Rung;
use crate::fit::{Fit, Outcome, Prior};

/// The prior's mean and standard deviation, in Elo, for the step from one rung to the next.
const RUNG_STEP: (f64, f64) = (100.0, 250.0);
/// The same for a net's lead over the rung it played most.
const NET_LEAD: (f64, f64) = (0.0, 400.0);

/// Someone with a rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entrant {
    /// A rung of the ladder.
    Rung(Rung),
    /// A net, by any number that tells it from the others.
    Net(u64),
}

/// Games against one rung.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Matchup {
    /// Who played them.
    pub entrant: Entrant,
    /// Against whom.
    pub rung: Rung,
    /// How many; at least one.
    pub games: u64,
    /// The entrant's mean score, from 0 to 1.
    pub score: f64,
}

/// A net's strength. Errors are half the width of a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    /// Elo above random play.
    pub elo: f64,
    /// The error of its place on the ladder: of its lead over the rung it played most.
    pub error: f64,
    /// The error of its lead over random play, which includes that of all the rungs between.
    pub error_from_random: f64,
}

/// The result of a fit.
pub struct Ratings {
    /// The rungs in order, then the nets.
    entrants: Vec<Entrant>,
    /// For each entrant, the place of the one that its prior and its error are measured from.
    references: Vec<usize>,
    fit: Fit,
}

impl Ratings {
    /// Finds the most probable ratings.
    pub(crate) fn fit(matchups: &[Matchup]) -> Self {
        let (entrants, references) = entrants_and_references(matchups);
        let prior = |place: usize| Prior {
            players: [place, references[place]],
            lead: if matches!(entrants[place], Entrant::Rung(_)) { RUNG_STEP } else { NET_LEAD },
        };
        let outcome = |&Matchup { entrant, rung, games, score }: &Matchup| {
            let place = entrants.iter().position(|&listed| listed == entrant)?;
            Some(Outcome { players: [place, rung.number() as usize], games, score })
        };
        let priors: Vec<_> = (1..entrants.len()).map(prior).collect();
        let fit = Fit::new(entrants.len(), &priors, &matchups.iter().filter_map(outcome).collect::<Vec<_>>());
        Self { entrants, references, fit }
    }

    /// The rating of an entrant that has played.
    pub fn of(&self, entrant: Entrant) -> Option<Rating> {
        let place = self.place(entrant)?;
        let (elo, error_from_random) = self.fit.lead(place, &[0]);
        Some(Rating { elo, error: self.fit.lead(place, &[self.references[place]]).1, error_from_random })
    }

    /// The Elo of each rung, from 0 up to the highest that has played.
    pub fn of_rungs(&self) -> Vec<f64> {
        let rungs = self.entrants.iter().take_while(|entrant| matches!(entrant, Entrant::Rung(_)));
        (0..rungs.count()).map(|place| self.fit.lead(place, &[0]).0).collect()
    }

    /// The rung, among those that have played, whose rating is nearest to an entrant's.
    pub fn nearest_rung(&self, entrant: Entrant) -> Option<Rung> {
        let own = self.place(entrant)?;
        let gaps = self.entrants.iter().enumerate().filter_map(|(place, other)| match other {
            Entrant::Rung(rung) => Some((*rung, self.fit.lead(own, &[place]).0.abs())),
            Entrant::Net(_) => None,
        });
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|nearest| nearest.0)
    }

    fn place(&self, entrant: Entrant) -> Option<usize> {
        self.entrants.iter().position(|&listed| listed == entrant)
    }
}

fn entrants_and_references(matchups: &[Matchup]) -> (Vec<Entrant>, Vec<usize>) {
    let height = |entrant| if let Entrant::Rung(rung) = entrant { rung } else { Rung::BOTTOM };
    let top =
        matchups.iter().map(|matchup| matchup.rung.max(height(matchup.entrant))).max().unwrap_or_default();
    let mut entrants: Vec<_> = (0..=top.number()).filter_map(Rung::new).map(Entrant::Rung).collect();
    let mut references: Vec<_> = (0..entrants.len()).map(|place| place.saturating_sub(1)).collect();
    let mut longest_first: Vec<_> = matchups.iter().collect();
    longest_first.sort_by_key(|matchup| std::cmp::Reverse(matchup.games));
    for matchup in longest_first {
        if !entrants.contains(&matchup.entrant) {
            entrants.push(matchup.entrant);
            references.push(matchup.rung.number() as usize);
        }
    }
    (entrants, references)
}
