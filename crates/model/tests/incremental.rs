//! An incremental encoder gives the features of the plain one, in whatever order it is shown positions.

#[allow(dead_code)]
mod positions;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_model::{Encode, SLOT_COUNT};

use self::positions::{cescacs, conformance_positions, for_every_game, random_positions};

/// Says whether the game has an incremental encoder.
fn check_positions<G: Encode>(positions: &[G]) -> bool {
    let Some(mut encoder) = G::incremental() else { return false };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut slots = vec![Vec::new(); SLOT_COUNT];
    let mut check = |position: &G| {
        let changes = encoder.update(position);
        let mut features: Vec<u16> = changes.from.map_or(Vec::new(), |slot| slots[slot].clone());
        features.extend(changes.added);
        for feature in changes.removed {
            features.swap_remove(features.iter().position(|known| known == feature).unwrap());
        }
        slots[changes.to].clone_from(&features);
        let mut found: Vec<_> =
            features.iter().map(|feature| feature ^ u16::from(changes.is_flipped)).collect();

        let moves = position.legal_moves();
        let mut expected = Vec::new();
        let mut expected_of_moves = Vec::new();
        let mut found_of_moves = Vec::new();
        position.encode(&moves, &mut expected, &mut expected_of_moves);
        encoder.encode_moves(&moves, &mut found_of_moves);
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!((found, found_of_moves), (expected, expected_of_moves));
    };
    for position in positions {
        // The position, some of those after it, itself again, and one from far away.
        check(position);
        for next in position.legal_moves() {
            if random.random_bool(0.1) {
                check(&position.after(next));
            }
        }
        check(position);
        check(&positions[random.random_range(0..positions.len())]);
    }
    true
}

#[test]
fn features_follow_from_their_changes() {
    fn check<G: Encode>(games: u64) -> bool {
        check_positions(&random_positions::<G>(games))
    }
    assert_eq!(for_every_game!(check)[..5], [true; 5]);
    assert!(check_positions(&conformance_positions().map(cescacs).collect::<Vec<_>>()));
}
