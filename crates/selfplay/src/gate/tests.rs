//! The gate's rules, on games that are decided by dice.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_arena::{Elo, Entrant, EqualTime, MatchScore, Rung, Scale};
use vibria_storage::run::Verdict;

use super::record::GateRecord;
use super::turn::{Decision, OnOpening, Pairing, Referee, Turn};
use crate::run::Budget;
use crate::settings::{Overrides, Settings};
use crate::state::RunState;

const GAME: &str = "cescacs";
/// What a game costs a trained C'escacs net on one core, against another and against its rung.
const DUEL_SECONDS: f64 = 0.15;
const LADDER_SECONDS: f64 = 0.35;
const TRIALS: u64 = 200;

/// A run on two cores with the default settings and budget, whose nets have known ratings.
struct Simulation {
    game: &'static str,
    settings: Settings,
    turn_seconds: f64,
    record: GateRecord,
    /// By iteration.
    elos: BTreeMap<u64, f64>,
    rung_elos: Vec<f64>,
    random: Xoshiro256PlusPlus,
    duellists: [u64; 2],
    seconds: f64,
}

impl Simulation {
    /// The first net is as strong as rung 6.
    fn new(seed: u64) -> Self {
        let (mut settings, _) = Settings::for_new_run(GAME, &Overrides::default(), false).unwrap();
        let turn_seconds = Budget::new(None, None, 2, &RunState::default(), &mut settings).gate_turn(1);
        let rung_elos = Scale::shipped(GAME).elos_up_to(Rung::TOP);
        Self {
            game: GAME,
            settings,
            turn_seconds,
            record: GateRecord::default(),
            elos: BTreeMap::from([(0, rung_elos[6])]),
            rung_elos,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            duellists: [0, 0],
            seconds: 0.0,
        }
    }

    /// Goes on with the open gate, or else takes a new candidate that leads the first net by this much.
    fn take_turn(&mut self, lead: f64, is_last: bool) -> Decision {
        let candidate = self.record.last_candidate + u64::from(!self.record.is_open);
        self.elos.insert(candidate, self.elos[&0] + lead);
        self.duellists = [candidate, self.record.best];
        self.seconds = 0.0;
        let settings = self.settings.gate.clone();
        let turn = Turn {
            game: self.game,
            settings: &settings,
            candidate,
            max_openings: settings.max_openings,
            threads: 1,
            seconds: self.turn_seconds,
            is_last,
            is_best_untrained: false,
        };
        let mut record = self.record.clone();
        let decision = turn.play(&mut record, self);
        self.record = record;
        decision
    }
}

impl Referee for Simulation {
    fn play(&mut self, pairing: Pairing, openings: Range<usize>, on_opening: OnOpening<'_>) {
        let rung_elo = |rung: Rung| self.rung_elos[rung.index()];
        let (lead, game_seconds) = match pairing {
            Pairing::Duel => (self.elos[&self.duellists[0]] - self.elos[&self.duellists[1]], DUEL_SECONDS),
            Pairing::Ladder(Entrant::Net(net), rung) => (self.elos[&net] - rung_elo(rung), LADDER_SECONDS),
            Pairing::Ladder(Entrant::Rung(above), rung) => (rung_elo(above) - rung_elo(rung), LADDER_SECONDS),
        };
        for _ in openings {
            let wins = (0..2).filter(|_| self.random.random_bool(Elo::expected_score(lead))).count();
            self.seconds += 2.0 * game_seconds;
            if on_opening(wins as f64 / 2.0, self.seconds).is_break() {
                return;
            }
        }
    }
}

/// The share of runs in which the first net is replaced within three turns, the third of which ends the budget.
fn share_promoted(lead: f64, turn_share: f64) -> f64 {
    let promotions = (0..TRIALS).filter(|&seed| {
        let mut run = Simulation::new(seed);
        run.turn_seconds *= turn_share;
        [false, false, true].into_iter().any(|is_last| run.take_turn(lead, is_last).promoted)
    });
    promotions.count() as f64 / TRIALS as f64
}

#[test]
fn a_net_100_elo_worse_seldom_becomes_the_best_however_short_the_time() {
    for turn_share in [1.0, 0.15, 0.01] {
        let share = share_promoted(-100.0, turn_share);
        assert!(share <= 0.05, "{share} with {turn_share} of the time");
    }
}

#[test]
fn a_net_100_elo_better_usually_does_within_three_gates() {
    let share = share_promoted(100.0, 1.0);
    assert!(share >= 0.8, "{share}");
}

#[test]
fn a_gate_with_little_time_waits_and_pools_its_games() {
    let mut run = Simulation::new(1);
    run.turn_seconds = 0.0;
    let mut turns = 1;
    while !run.take_turn(400.0, false).promoted {
        assert!(run.record.is_open && run.record.best == 0);
        turns += 1;
    }
    assert!(turns >= 5 && run.record.best == 1);
    assert_eq!(run.record.ladder.duel(1).games, 2 * turns);
}

#[test]
fn a_strict_gate_promotes_only_on_a_verdict() {
    let mut undecided_promotions = [0, 0];
    for seed in 0..40 {
        let mut run = Simulation::new(seed);
        run.settings.gate.max_openings = 8;
        run.settings.gate.strict = seed % 2 == 1;
        let decision = run.take_turn(30.0, false);
        if decision.promoted && decision.verdict == Verdict::Undecided {
            undecided_promotions[usize::from(run.settings.gate.strict)] += 1;
        }
    }
    assert!(undecided_promotions[0] > 0 && undecided_promotions[1] == 0, "{undecided_promotions:?}");
}

#[test]
fn a_closing_ratings_interval_is_narrow_and_holds_the_truth() {
    let mut held = 0;
    let mut total_error = 0.0;
    for seed in 0..TRIALS / 2 {
        let mut run = Simulation::new(seed);
        for gate in 1..=6 {
            run.take_turn(50.0 * f64::from(gate), gate == 6);
        }
        let best = run.record.best_rating(GAME).unwrap();
        total_error += best.elo_error;
        held += u64::from((best.elo - run.elos[&best.iteration]).abs() <= best.elo_error);
    }
    assert!(held >= 88, "{held} of 100");
    assert!(total_error / 100.0 < 80.0, "{total_error} in 100");
}

#[test]
fn the_standing_is_against_the_rung_of_equal_time_and_the_trend_against_the_best_at_half_way() {
    let scale = Scale::shipped(GAME);
    let mut record = GateRecord { best: 3, ..GateRecord::default() };
    for net in 1..=3 {
        let rung = Rung::new(3 + net as u32).unwrap();
        record.ladder.add(Entrant::Net(net), rung, MatchScore { games: 1000, score: 0.5 });
        record.promotions.push((100.0 * net as f64, net));
    }
    assert!(record.standing(GAME, 300.0).is_none());

    record.equal_time = Some(EqualTime { milliseconds: 1.0, height: 7.5 });
    let standing = record.standing(GAME, 300.0).unwrap();
    assert!((standing.lead - scale.rise(7.5, 6.0).difference).abs() < 1.0 && standing.lead < -300.0);
    assert!((standing.gain.unwrap() - scale.rise(4.0, 6.0).difference).abs() < 1.0);
    assert_eq!(record.standing(GAME, 600.0).unwrap().gain_error, Some(0.0));
}

#[test]
fn an_outside_game_measures_its_own_ladder() {
    let mut run = Simulation::new(1);
    run.game = "breakthrough";
    run.rung_elos = (0..=18).map(|rung| 200.0 * f64::from(rung)).collect();
    run.elos.insert(0, 850.0);
    for _ in 0..16 {
        run.take_turn(0.0, false);
    }
    let best = run.record.best_rating(run.game).unwrap();
    assert!((best.elo - 850.0).abs() < best.elo_error_from_random && best.nearest_rung == 4, "{best:?}");
    assert!(run.record.ladder.ratings(run.game).scale.highest_measured(60).number() >= 3);
}
