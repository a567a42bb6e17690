//! Every built-in game keeps the contract, and games that break it are told how.

use vibria_rules::{
    self as rules, Diagram, Ending, Game, History, Side, Tiling, check_contract, check_rules, mix,
};

const PLIES: usize = 12_000;

macro_rules! a_test_for_each {
    ($($game:ident $name:literal),*) => {$(
        #[test]
        #[allow(non_snake_case)]
        fn $game() {
            assert_eq!(rules::$game::NAME, $name);
            assert_eq!(check_contract::<rules::$game>(PLIES), Ok(()));
        }
    )*};
}

rules::built_in_games!(a_test_for_each);

const SOUND: u8 = 0;
const MOVES_TWICE: u8 = 1;
const NEVER_ENDS: u8 = 2;
const SHARES_CODES: u8 = 3;
const SHARES_KEYS: u8 = 4;
const FALSE_SYMMETRY: u8 = 5;

/// The players take the numbers from 1 to 12 in turn.
#[derive(Clone, Debug, PartialEq)]
struct Numbers<const FAULT: u8>(u16);

impl<const FAULT: u8> Game for Numbers<FAULT> {
    type Move = u8;

    const NAME: &'static str = "numbers";

    fn start() -> Self {
        Self(0)
    }

    fn side_to_move(&self) -> Side {
        let turns = self.0.count_ones() / if FAULT == MOVES_TWICE { 2 } else { 1 };
        Side::BOTH[turns as usize % 2]
    }

    fn add_legal_moves(&self, moves: &mut Vec<u8>) {
        moves.extend((0..12).filter(|number| self.0 >> number & 1 == 0));
    }

    fn play(&mut self, number: u8) {
        self.0 |= 1 << number;
    }

    fn ending(&self) -> Option<Ending> {
        if self.0 == 0xfff && FAULT != NEVER_ENDS { Some(Ending::draw("all taken")) } else { None }
    }

    fn key(&self) -> u64 {
        mix(if FAULT == SHARES_KEYS { self.0.count_ones().into() } else { self.0.into() })
    }

    fn move_code(number: u8) -> u32 {
        u32::from(number) / if FAULT == SHARES_CODES { 2 } else { 1 }
    }

    fn move_text(number: u8) -> String {
        (number + 1).to_string()
    }

    fn diagram(&self) -> Diagram {
        Diagram::new(Tiling::Squares, Vec::new(), "")
    }

    fn symmetry_count(&self) -> usize {
        if FAULT == FALSE_SYMMETRY { 2 } else { 1 }
    }

    fn transformed_move(number: u8, symmetry: usize) -> u8 {
        if symmetry == 0 { number } else { 11 - number }
    }
}

#[test]
fn a_broken_promise_is_named() {
    for (verdict, expected) in [
        (
            check_rules::<Numbers<MOVES_TWICE>>(100),
            "the sides must alternate; where one moves again, a forced pass",
        ),
        (check_rules::<Numbers<NEVER_ENDS>>(100), "must have a legal move"),
        (check_rules::<Numbers<SHARES_CODES>>(100), "move_code of its own"),
        (check_rules::<Numbers<SHARES_KEYS>>(100), "different keys"),
        (check_rules::<Numbers<FALSE_SYMMETRY>>(100), "image"),
    ] {
        let message = verdict.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn default_position_text_reads_back_where_one_move_begins_another() {
    assert_eq!(check_contract::<Numbers<SOUND>>(2000), Ok(()));
    for (text, moves) in [("12", vec![11]), ("10", vec![9]), ("1 2", vec![0, 1]), ("345", vec![2, 3, 4])] {
        let history = History::<Numbers<SOUND>>::parse(text).unwrap();
        assert_eq!((history.moves(), history.to_string()), (&moves[..], text.into()));
    }
}
