//! The games that some nets have played against the rungs and one another, and which match should come next.

use serde::{Deserialize, Serialize};

use crate::{Elo, MatchScore, Ratings, Rung, Scale};

/// Being cheap does not make a rung worth playing if it is more Elo than this below the net.
const MAX_LEAD: f64 = 280.0;
/// Only a perfect score leads to a rung that takes more than this many times as long as the net.
const MAX_COST_RATIO: f64 = 16.0;
/// A perfect score in fewer games may well be luck.
const PERFECT_GAMES: u64 = 8;

/// Who plays a rung.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entrant {
    /// The rung above it, to measure the step between them.
    Rung(Rung),
    /// A net, by its number. Later nets have higher ones.
    Net(u64),
}

/// The matches played so far. Runs store them, so the fields keep their names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ladder {
    matches: Vec<RungMatch>,
    #[serde(default)]
    duels: Vec<Duel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct RungMatch {
    /// The net that played, or none if it was the rung above.
    net: Option<u64>,
    rung: u32,
    #[serde(flatten)]
    played: MatchScore,
}

/// A net's match against an earlier one. It has only one such opponent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Duel {
    net: u64,
    opponent: u64,
    #[serde(flatten)]
    played: MatchScore,
}

impl Entrant {
    fn net(self) -> Option<u64> {
        match self {
            Self::Net(net) => Some(net),
            Self::Rung(_) => None,
        }
    }
}

impl Ladder {
    /// Whether no game has been played.
    pub fn is_empty(&self) -> bool {
        self.matches.is_empty() && self.duels.is_empty()
    }

    /// Adds games against `rung`.
    pub fn add(&mut self, entrant: Entrant, rung: Rung, mut played: MatchScore) {
        if played.games == 0 {
            return;
        }
        played += self.played(entrant, rung);
        let net = entrant.net();
        self.matches.retain(|earlier| (earlier.net, earlier.rung) != (net, rung.number()));
        self.matches.push(RungMatch { net, rung: rung.number(), played });
    }

    /// Sets all the games of `net` against an earlier one. With none, it only makes the two likely to be close.
    pub fn set_duel(&mut self, net: u64, opponent: u64, played: MatchScore) {
        self.duels.retain(|earlier| earlier.net != net);
        self.duels.push(Duel { net, opponent, played });
    }

    /// All that has been played against `rung`.
    pub fn played(&self, entrant: Entrant, rung: Rung) -> MatchScore {
        let mut total = MatchScore::default();
        for found in &self.matches {
            if (found.net, found.rung) == (entrant.net(), rung.number()) {
                total += found.played;
            }
        }
        total
    }

    /// A net's games against an earlier one.
    pub fn duel(&self, net: u64) -> MatchScore {
        self.duels.iter().rfind(|duel| duel.net == net).map(|duel| duel.played).unwrap_or_default()
    }

    /// How many games a net has played against the rungs.
    pub fn rung_games(&self, net: u64) -> u64 {
        self.matches.iter().filter(|found| found.net == Some(net)).map(|found| found.played.games).sum()
    }

    /// The rung that a net played last.
    pub fn last_rung(&self, net: u64) -> Option<Rung> {
        Rung::new(self.matches.iter().rfind(|found| found.net == Some(net))?.rung)
    }

    /// The match that does most to rate `net` in this game, for its cost. That is against a rung near its level,
    /// unless a step on the way up to that rung has had fewer than `step_games`.
    ///
    /// A move by the net costs as much as `net_nodes` of alpha-beta. If that is infinite, cost does not count.
    pub fn next_match(&self, game: &str, net: u64, net_nodes: f64, step_games: u64) -> (Entrant, Rung) {
        let ratings = self.ratings(game);
        let entrant = Entrant::Net(net);
        let mut rung = most_telling_rung(&ratings.scale, ratings.guess(net), net_nodes);
        // A perfect score says only that the net is higher up.
        while self.played(entrant, rung).is_perfect()
            && self.played(entrant, rung).games >= PERFECT_GAMES.min(step_games)
            && let Some(above) = rung.above()
        {
            rung = above;
        }
        let measured = ratings.scale.highest_measured(step_games);
        match measured.above() {
            Some(above) if measured < rung && self.played(entrant, rung).games > 0 => {
                (Entrant::Rung(above), measured)
            }
            _ => (entrant, rung),
        }
    }

    /// The ratings that fit all these games together, on this game's scale.
    pub fn ratings(&self, game: &str) -> Ratings {
        let scale = Scale::new(game, |rung| self.played(Entrant::Rung(rung), rung));
        let mut matches = Vec::new();
        for found in &self.matches {
            if let (Some(net), Some(rung)) = (found.net, Rung::new(found.rung)) {
                matches.push((net, rung, found.played));
            }
        }
        let duels: Vec<_> = self.duels.iter().map(|duel| (duel.net, duel.opponent, duel.played)).collect();
        Ratings::fit(scale, &matches, &duels)
    }
}

/// A game tells most when it is even, but each rung costs twice as much as the one below.
fn most_telling_rung(scale: &Scale, elo: f64, net_nodes: f64) -> Rung {
    let cost_ratio = |rung: &Rung| rung.nodes().unwrap_or(0) as f64 / net_nodes;
    let worth = |rung: &Rung| {
        let expected = Elo::expected_score(elo - scale.elo(*rung));
        expected * (1.0 - expected) / (1.0 + cost_ratio(rung))
    };
    let nearest = scale.nearest(elo);
    let is_near = |rung: &Rung| *rung == nearest || (0.0..MAX_LEAD).contains(&(elo - scale.elo(*rung)));
    let best = Rung::all().filter(is_near).max_by(|a, b| worth(a).total_cmp(&worth(b)));
    let highest_affordable = Rung::all().take_while(|rung| cost_ratio(rung) <= MAX_COST_RATIO).last();
    best.min(highest_affordable).unwrap_or_default()
}
