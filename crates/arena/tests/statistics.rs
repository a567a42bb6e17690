//! The sequential test, Elo errors and the rating fit.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_arena::{Elo, Entrant, Hypothesis, Ladder, MatchScore, Rung, Scale, Scores, Sprt};
use vibria_players::BUILT_IN_GAMES;

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 0.001, "{found} is not {expected}");
}

fn simulated_score(games: u64, lead: f64, random: &mut Xoshiro256PlusPlus) -> f64 {
    (0..games).filter(|_| random.random_bool(Elo::expected_score(lead))).count() as f64 / games as f64
}

/// The counts are from the tests of fastchess, and the results from fishtest.
#[test]
fn the_values_of_fishtest_are_reproduced() {
    for (counts, bounds, ratio, elo, error) in [
        ([223, 9863, 21279, 10037, 246], (0.5, 2.5), -3.0741, 0.918, 1.206),
        ([34, 54, 63, 64, 75], (0.0, 20.0), 4.6041, 55.580, 27.653),
        ([332, 433, 498, 333, 334], (0.0, 10.0), -4.8881, -8.643, 10.334),
    ] {
        let scores = Scores::pentanomial(counts);
        assert_close(Sprt::between_elos(bounds.0, bounds.1).log_likelihood_ratio(&scores), ratio);
        assert_close(scores.elo().difference, elo);
        assert_close(scores.elo().error, error);
    }
    assert_close(Sprt::threshold(), 2.9444);
}

#[test]
fn one_won_pair_decides_nothing_and_all_draws_reject() {
    let test = Sprt::between_elos(0.0, 20.0);
    for (counts, ratio, accepted) in
        [([0, 0, 0, 0, 1], 0.0560, None), ([0, 0, 50, 0, 0], -2.9526, Some(Hypothesis::Null))]
    {
        assert_close(test.log_likelihood_ratio(&Scores::pentanomial(counts)), ratio);
        assert_eq!(test.accepted(&Scores::pentanomial(counts)), accepted);
    }
}

#[test]
fn identical_results_still_have_an_error() {
    for counts in [[0; 5], [0, 0, 10, 0, 0], [0, 0, 0, 0, 10]] {
        let error = Scores::pentanomial(counts).elo().error;
        assert!(error > 50.0 && error.is_finite(), "{counts:?} gives {error}");
    }
}

#[test]
fn simulated_players_at_either_bound_are_misjudged_about_one_time_in_twenty() {
    let test = Sprt::between_elos(0.0, 60.0);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (lead, wrong) in [(0.0, Hypothesis::Alternative), (60.0, Hypothesis::Null)] {
        let verdicts = (0..1000).map(|_| {
            let mut scores = Scores::default();
            (0..).find_map(|_| {
                scores.add(simulated_score(2, lead, &mut random));
                test.accepted(&scores)
            })
        });
        let mistakes = verdicts.filter(|&verdict| verdict == Some(wrong)).count();
        assert!((25..=70).contains(&mistakes), "{mistakes} in 1000");
    }
}

#[test]
fn fitted_ratings_cover_the_truth_as_often_as_their_errors_claim() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let rung = |number| Rung::new(number).unwrap();
    let rung_elos = [0.0, 250.0, 380.0, 450.0];
    let net_elo = 400.0;
    let mut covered = [0; 2];
    for _ in 0..200 {
        let mut ladder = Ladder::default();
        let mut play = |entrant, elo: f64, against: u32| {
            let score = simulated_score(60, elo - rung_elos[against as usize], &mut random);
            ladder.add(entrant, rung(against), MatchScore { games: 60, score });
        };
        for above in 1..4 {
            play(Entrant::Rung(rung(above)), rung_elos[above as usize], above - 1);
        }
        play(Entrant::Net(7), net_elo, 2);
        let ratings = ladder.ratings("an outside game");
        let net = ratings.of(7).unwrap();
        let lead = net.elo - ratings.scale.elo(rung(2));
        covered[0] += usize::from((net.elo - net_elo).abs() <= net.elo_error_from_random);
        covered[1] += usize::from((lead - (net_elo - rung_elos[2])).abs() <= net.elo_error);
        assert!(net.nearest_rung >= 1 && ratings.of(8).is_none());
    }
    assert!(covered.iter().all(|count| (180..=198).contains(count)), "{covered:?} of 200");
}

#[test]
fn a_perfect_score_is_a_lower_bound_and_the_next_match_is_far_higher_up() {
    let mut ladder = Ladder::default();
    let played = Rung::new(4).unwrap();
    ladder.add(Entrant::Net(1), played, MatchScore { games: 16, score: 1.0 });
    let ratings = ladder.ratings("connect4");
    let rating = ratings.of(1).unwrap();
    assert!(rating.at_least && rating.lower_bound() > ratings.scale.elo(played), "{rating:?}");

    let (entrant, next) = ladder.next_match("connect4", 1, f64::INFINITY, 60);
    assert!(entrant == Entrant::Net(1) && next.number() >= 6, "{next:?}");
    ladder.add(entrant, next, MatchScore { games: 16, score: 0.6 });
    assert!(!ladder.ratings("connect4").of(1).unwrap().at_least);
}

#[test]
fn a_quick_net_meets_a_cheaper_rung_than_its_own() {
    let mut ladder = Ladder::default();
    ladder.add(Entrant::Net(1), Rung::new(12).unwrap(), MatchScore { games: 100, score: 0.5 });
    let rung = |net_nodes| ladder.next_match("connect4", 1, net_nodes, 60).1.number();
    assert_eq!(rung(f64::INFINITY), 12);
    assert!((7..=9).contains(&rung(500.0)), "{}", rung(500.0));
}

#[test]
fn the_rungs_that_are_listed_include_the_nearest_of_a_net_that_played_far_below_it() {
    let mut ladder = Ladder::default();
    ladder.add(Entrant::Net(1), Rung::new(5).unwrap(), MatchScore { games: 100, score: 0.9 });
    let ratings = ladder.ratings("connect4");
    let nearest = ratings.of(1).unwrap().nearest_rung as usize;
    assert!(nearest > 8 && nearest < ratings.of_rungs().len(), "{nearest}");
}

#[test]
fn every_game_ships_a_ladder_for_this_baseline_and_no_net_moves_it() {
    for game in BUILT_IN_GAMES {
        let scale = Scale::shipped(game.name());
        let measured = scale.highest_measured(60);
        assert!(measured.number() >= 5, "run scripts/measure-ladder for {}", game.name());

        let mut ladder = Ladder::default();
        ladder.add(Entrant::Net(1), Rung::BOTTOM, MatchScore { games: 100, score: 0.1 });
        ladder.add(Entrant::Net(1), measured, MatchScore { games: 100, score: 0.9 });
        assert_eq!(ladder.ratings(game.name()).scale.elo(measured), scale.elo(measured));
    }
}
