//! The Elo of each rung of a game's ladder, with random play at 0.

use include_dir::{Dir, include_dir};

use crate::fit::{Fit, Outcome, Prior};
use crate::{Elo, MatchScore, Rung};

/// `VERSION/GAME.jsonl` has each rung's match against the one below, as `scripts/measure-ladder` wrote it.
static SHIPPED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/ladders");

/// The prior's mean and standard deviation, in Elo, for the step from random play to a search.
const FIRST_STEP: (f64, f64) = (400.0, 400.0);
/// The same for the first doubling of the search. Each later one is expected to gain as much as the one before.
const SECOND_STEP: (f64, f64) = (150.0, 100.0);

/// Only matches between rungs decide it, so no net can move it.
pub struct Scale {
    /// From each rung to the next.
    steps: Vec<Step>,
}

struct Step {
    games: u64,
    rise: Elo,
}

impl Scale {
    /// `own_match` gives the games that the rung above has played against a rung, besides those that are shipped.
    pub(crate) fn new(game: &str, own_match: impl Fn(Rung) -> MatchScore) -> Self {
        let shipped = shipped_matches(game);
        let mut steps: Vec<Step> = Vec::new();
        for lower in Rung::all().filter(|&rung| rung < Rung::TOP) {
            let mut played = own_match(lower);
            played += shipped.get(lower.index()).copied().unwrap_or_default();
            let lead = match lower.index() {
                0 => FIRST_STEP,
                1 => SECOND_STEP,
                index => (steps[index - 1].rise.difference.max(0.0), SECOND_STEP.1),
            };
            let outcome = Outcome { players: [1, 0], games: played.games, score: played.score };
            let fit = Fit::new(2, &[Prior { players: [1, 0], lead }], &[outcome]);
            let (difference, error) = fit.lead(1, &[0]);
            steps.push(Step { games: played.games, rise: Elo { difference, error } });
        }
        Self { steps }
    }

    /// The scale of a game as it is shipped.
    pub fn shipped(game: &str) -> Self {
        Self::new(game, |_| MatchScore::default())
    }

    /// A rung's rating.
    pub fn elo(&self, rung: Rung) -> f64 {
        self.rise(0.0, rung.number().into()).difference
    }

    /// The ratings of the rungs from the bottom up to `highest`.
    pub fn elos_up_to(&self, highest: Rung) -> Vec<f64> {
        Rung::all().filter(|&rung| rung <= highest).map(|rung| self.elo(rung)).collect()
    }

    /// The Elo from one height on the ladder to another. Height 2.5 is half-way from rung 2 to rung 3.
    pub fn rise(&self, from: f64, to: f64) -> Elo {
        let mut difference = 0.0;
        let mut squared_error = 0.0;
        for (lower, step) in self.steps.iter().enumerate() {
            let climbed = |height: f64| (height - lower as f64).clamp(0.0, 1.0);
            let share = climbed(to) - climbed(from);
            difference += share * step.rise.difference;
            squared_error += (share * step.rise.error).powi(2);
        }
        Elo { difference, error: squared_error.sqrt() }
    }

    /// The rung whose rating is nearest to `elo`.
    pub fn nearest(&self, elo: f64) -> Rung {
        let gap = |rung: &Rung| (self.elo(*rung) - elo).abs();
        Rung::all().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or_default()
    }

    /// The highest rung that is reached by steps of at least `min_games` games each.
    pub fn highest_measured(&self, min_games: u64) -> Rung {
        let measured = self.steps.iter().take_while(|step| step.games >= min_games).count();
        Rung::new(measured as u32).unwrap_or(Rung::TOP)
    }
}

fn shipped_matches(game: &str) -> Vec<MatchScore> {
    let file = SHIPPED.get_file(format!("{}/{game}.jsonl", Rung::VERSION));
    let text = file.and_then(|file| file.contents_utf8()).unwrap_or_default();
    text.lines().map(|line| serde_json::from_str(line).expect("a test reads every shipped ladder")).collect()
}
