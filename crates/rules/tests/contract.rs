//! What every game promises, checked on seeded random games.

use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_rules::{self as rules, Game, History, Record, Records, Rules};

/// Each game is played until it has had this many.
const MIN_PLIES: usize = 12_000;

fn check_position<G: Game>(history: &History<G>, played: G::Move) {
    let position = history.position();
    let moves = position.legal_moves();
    let codes: HashSet<u32> = moves.iter().map(|&legal| G::move_code(legal)).collect();
    assert_eq!(codes.len(), moves.len(), "move codes collide in {history}");
    assert_eq!(position.count_legal_moves(&mut Vec::new()), moves.len());
    assert_eq!(position.parse_move(&G::move_text(played).to_uppercase()), Ok(played));
    let recorded = position.recorded_text(played);
    for text in [&recorded, &G::move_text(played), &G::move_text(played).to_uppercase()] {
        assert_eq!(position.read_move(text), Ok(played), "{text} in {history}");
    }

    let reread = History::<G>::parse(&history.to_string()).unwrap();
    assert_eq!(reread.position(), position);
    assert_eq!(reread.position().key(), position.key());
    assert_ne!(position.after(played).key(), position.key());

    for symmetry in 0..position.symmetry_count() {
        let image = position.transformed(symmetry);
        let expected: HashSet<u32> =
            moves.iter().map(|&m| G::move_code(G::transformed_move(m, symmetry))).collect();
        assert_eq!(image.legal_moves().into_iter().map(G::move_code).collect::<HashSet<_>>(), expected);
        let image_after = image.after(G::transformed_move(played, symmetry));
        let after_image = position.after(played).transformed(symmetry);
        assert_eq!(
            (image_after.key(), image_after.ending()),
            (after_image.key(), position.after(played).ending())
        );
        assert_eq!(
            image.after(G::transformed_move(played, symmetry)),
            position.after(played).transformed(symmetry)
        );
    }
}

/// The whole game, and the part from each of two plies in its middle, so that Black starts once.
fn check_record<G: Game>(whole: &History<G>) {
    for skipped in [0, whole.moves().len() / 2, whole.moves().len() / 2 + 1] {
        let mut start = whole.clone();
        start.truncate(skipped);
        let mut history = History::<G>::parse(&start.to_string()).unwrap();
        for &played in whole.moves()[skipped..].iter() {
            history.play(played);
        }
        let text = Record::new(history.clone().into()).to_string();
        let lines = text.lines().map(|line| Ok(line.into()));
        let read: Vec<_> = Records::new(Rules::of::<G>(), lines).map(Result::unwrap).collect();
        let read_history = read[0].history.typed::<G>();
        assert_eq!((read.len(), read_history.moves()), (1, history.moves()));
        assert_eq!((read_history.position(), read[0].to_string()), (whole.position(), text));
    }
}

fn check_contract<G: Game>() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut plies = 0;
    while plies < MIN_PLIES {
        let mut history = History::<G>::default();
        while history.ending().is_none() {
            let moves = history.position().legal_moves();
            let played = moves[random.random_range(0..moves.len())];
            check_position(&history, played);
            history.play(played);
        }
        check_record(&history);
        plies += history.moves().len();
        history.truncate(0);
        assert_eq!(history.position(), &G::start());
    }
}

macro_rules! a_test_for_each {
    ($($game:ident $name:literal),*) => {$(
        #[test]
        #[allow(non_snake_case)]
        fn $game() {
            assert_eq!(rules::$game::NAME, $name);
            check_contract::<rules::$game>();
        }
    )*};
}

rules::built_in_games!(a_test_for_each);
