//! What every game promises, checked on seeded random games.

use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use vibria_rules::{Cescacs, Connect4, Game, History, TicTacToe};

fn check_position<G: Game>(history: &History<G>, played: G::Move) {
    let position = history.position();
    let moves = position.legal_moves();
    let codes: HashSet<u32> = moves.iter().map(|&legal| G::move_code(legal)).collect();
    assert_eq!(codes.len(), moves.len(), "move codes collide in {history}");
    assert_eq!(position.count_legal_moves(&mut Vec::new()), moves.len());
    assert_eq!(position.parse_move(&G::move_text(played).to_uppercase()), Ok(played));

    let reread = History::<G>::parse(&history.to_string()).unwrap();
    assert_eq!(reread.position(), position);
    assert_eq!(reread.position().key(), position.key());
    assert_ne!(position.after(played).key(), position.key());

    for symmetry in 0..position.symmetry_count() {
        let image = position.transformed(symmetry);
        let expected: HashSet<u32> =
            moves.iter().map(|&m| G::move_code(G::transformed_move(m, symmetry))).collect();
        assert_eq!(image.legal_moves().into_iter().map(G::move_code).collect::<HashSet<_>>(), expected);
        assert_eq!(
            image.after(G::transformed_move(played, symmetry)),
            position.after(played).transformed(symmetry)
        );
    }
}

fn check_contract<G: Game>(games: u64) {
    for seed in 0..games {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut history = History::<G>::default();
        while history.ending().is_none() {
            let moves = history.position().legal_moves();
            let played = moves[random.random_range(0..moves.len())];
            check_position(&history, played);
            history.play(played);
        }
        history.truncate(0);
        assert_eq!(history.position(), &G::start());
    }
}

#[test]
fn cescacs() {
    check_contract::<Cescacs>(20);
}

#[test]
fn connect4() {
    check_contract::<Connect4>(200);
}

#[test]
fn tictactoe() {
    check_contract::<TicTacToe>(200);
}
