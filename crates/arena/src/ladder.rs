//! The ladder: which rungs a player meets, the games that have been played on it, and the ratings that they give.

use serde::{Deserialize, Serialize};

use crate::rating::Matchup;
use crate::{Entrant, Ratings, Rung};

/// A player that scores more than this against a rung has outgrown it.
const OUTGROWN: f64 = 0.65;
/// One that scores less than this is outclassed.
const OUTCLASSED: f64 = 0.35;
const MAX_UNBEATEN_RUNGS: u32 = 3;

/// The result of a match, for the player that is being measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MatchScore {
    /// How many games were finished. With none, a climb ends.
    pub games: u64,
    /// Its mean score, from 0 to 1.
    pub score: f64,
}

/// Where a climb ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// At the rung that the player is about level with, going down if it must. Each rung that is reached for the
    /// first time also plays the one below, so that ratings can be fitted.
    Level,
    /// Where it is outclassed, or has failed to outscore three rungs in a row. This finds the highest that it beats.
    Outclassed,
}

/// One player's way up or down the ladder.
#[derive(Clone, Copy, Debug)]
pub struct Climb {
    /// The number that the ladder knows the player by.
    pub net: u64,
    /// Where it starts.
    pub from: Rung,
    /// Its score there, if that match has been played and added.
    pub first_score: Option<f64>,
    /// It goes no higher than this.
    pub highest: Rung,
    /// Where it ends.
    pub until: Until,
}

impl Climb {
    /// A climb with no match played yet, as high as the ladder goes.
    pub fn new(net: u64, from: Rung, until: Until) -> Self {
        Self { net, from, first_score: None, highest: Rung::TOP, until }
    }
}

/// The matches that some nets, and the rungs themselves, have played on the ladder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ladder(Vec<StoredMatch>);

/// Runs store these, so the fields keep their names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct StoredMatch {
    /// The net that played, or none if it was the rung above.
    net: Option<u64>,
    rung: u32,
    games: u64,
    score: f64,
}

impl Ladder {
    /// Whether no game has been played.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a match against `rung`. A rung plays only the one below it.
    pub fn add(&mut self, entrant: Entrant, rung: Rung, MatchScore { games, score }: MatchScore) {
        let net = match entrant {
            Entrant::Net(net) => Some(net),
            Entrant::Rung(above) => {
                assert_eq!(Some(above), rung.above(), "a rung plays only the one below it");
                None
            }
        };
        if games > 0 {
            self.0.push(StoredMatch { net, rung: rung.number(), games, score });
        }
    }

    /// Has `play` play the matches of a climb, adds them, and gives the last rung.
    pub fn climb(&mut self, climb: Climb, play: &mut dyn FnMut(Entrant, Rung) -> MatchScore) -> Rung {
        let mut rung = climb.from;
        let mut previous = None;
        let mut known_score = climb.first_score;
        let mut unbeaten_rungs = 0;
        loop {
            let Some(score) = known_score.take().or_else(|| self.play(Entrant::Net(climb.net), rung, play))
            else {
                return rung;
            };
            if climb.until == Until::Level
                && let Some(below) = previous.filter(|&previous| previous < rung)
                && !self.has_step_from(below)
            {
                self.play(Entrant::Rung(rung), below, play);
            }
            unbeaten_rungs = if score > 0.5 { 0 } else { unbeaten_rungs + 1 };
            let next = match climb.until {
                Until::Level if score > OUTGROWN => rung.above(),
                Until::Level if score < OUTCLASSED => rung.below(),
                Until::Outclassed if score >= OUTCLASSED && unbeaten_rungs < MAX_UNBEATEN_RUNGS => {
                    rung.above()
                }
                _ => None,
            };
            let Some(next) = next else { return rung };
            if Some(next) == previous || next > rung.max(climb.highest) {
                return rung;
            }
            previous = Some(rung);
            rung = next;
        }
    }

    /// The entrant's score, unless no game was finished.
    fn play(
        &mut self,
        entrant: Entrant,
        rung: Rung,
        play: &mut dyn FnMut(Entrant, Rung) -> MatchScore,
    ) -> Option<f64> {
        let result = play(entrant, rung);
        self.add(entrant, rung, result);
        if result.games > 0 { Some(result.score) } else { None }
    }

    fn has_step_from(&self, rung: Rung) -> bool {
        self.0.iter().any(|played| played.net.is_none() && played.rung == rung.number())
    }

    /// The ratings that fit all its games together.
    pub fn ratings(&self) -> Ratings {
        let mut matchups = Vec::new();
        for &StoredMatch { net, rung, games, score } in &self.0 {
            let Some(rung) = Rung::new(rung) else { continue };
            let Some(entrant) = net.map(Entrant::Net).or(rung.above().map(Entrant::Rung)) else { continue };
            matchups.push(Matchup { entrant, rung, games, score });
        }
        Ratings::fit(&matchups)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The matches that are played, as the rung of each, negated if it was a rung that played it.
    fn matches(ladder: &mut Ladder, climb: Climb, scores: &[f64]) -> Vec<i32> {
        let mut played = Vec::new();
        ladder.climb(climb, &mut |entrant, rung| {
            let number = rung.number() as i32;
            played.push(if matches!(entrant, Entrant::Net(_)) { number } else { -number });
            scores
                .get(number as usize)
                .map_or(MatchScore { games: 0, score: 0.5 }, |&score| MatchScore { games: 20, score })
        });
        played
    }

    #[test]
    fn a_climb_to_its_level_measures_each_step_once_and_never_turns_back() {
        let rung = |number| Rung::new(number).unwrap();
        let scores = [1.0, 0.9, 0.7, 0.3, 0.1];
        let mut ladder = Ladder::default();
        assert_eq!(matches(&mut ladder, Climb::new(1, rung(1), Until::Level), &scores), [1, 2, -1, 3, -2]);
        assert_eq!(matches(&mut ladder, Climb::new(2, rung(1), Until::Level), &scores), [1, 2, 3]);
        assert_eq!(matches(&mut ladder, Climb::new(3, rung(4), Until::Level), &scores), [4, 3, 2]);
        let capped =
            Climb { first_score: Some(0.9), highest: rung(2), ..Climb::new(4, rung(1), Until::Level) };
        assert_eq!(matches(&mut ladder, capped, &scores), [2]);
    }

    #[test]
    fn a_full_climb_ends_when_outclassed_or_unable_to_win_or_stopped() {
        let climb =
            |scores| matches(&mut Ladder::default(), Climb::new(0, Rung::BOTTOM, Until::Outclassed), scores);
        assert_eq!(climb(&[1.0, 0.55, 0.3, 0.9]), [0, 1, 2]);
        assert_eq!(climb(&[1.0, 0.5, 0.6, 0.5, 0.4, 0.5, 0.9]), [0, 1, 2, 3, 4, 5]);
        assert_eq!(climb(&[1.0, 1.0]), [0, 1, 2]);
    }
}
