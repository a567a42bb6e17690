//! Breakthrough, Dan Troyka's race of pawns, on 6 × 6 squares, with all of vibria's commands.
//!
//! A pawn steps one square forward, straight or diagonally, and captures only diagonally. The first side to
//! reach the far rank wins, and a side with no pawns loses.

use std::process::ExitCode;

use vibria::rules::{BySide, Diagram, DiagramCell, Ending, Game, Side, Tiling, mix};

const SIZE: u8 = 6;
const FIRST_RANK: u64 = (1 << SIZE) - 1;
const LAST_RANK: u64 = FIRST_RANK << (SIZE * (SIZE - 1));

#[derive(Clone, Debug, PartialEq)]
struct Breakthrough {
    /// A bit for each square, from a1 along the ranks.
    pawns: BySide<u64>,
    mover: Side,
}

impl Game for Breakthrough {
    /// From and to.
    type Move = (u8, u8);

    const NAME: &'static str = "breakthrough";
    const SIDE_NAMES: BySide<&'static str> = BySide(["White", "Black"]);

    fn start() -> Self {
        Self {
            pawns: BySide([FIRST_RANK | FIRST_RANK << SIZE, LAST_RANK | LAST_RANK >> SIZE]),
            mover: Side::White,
        }
    }

    fn side_to_move(&self) -> Side {
        self.mover
    }

    fn add_legal_moves(&self, moves: &mut Vec<(u8, u8)>) {
        if self.ending().is_some() {
            return;
        }
        for from in (0..SIZE * SIZE).filter(|&square| self.owner(square) == Some(self.mover)) {
            let (file, rank) =
                (from % SIZE, if self.mover == Side::White { from / SIZE + 1 } else { from / SIZE - 1 });
            for to_file in file.saturating_sub(1)..SIZE.min(file + 2) {
                let to = rank * SIZE + to_file;
                if self.owner(to).is_none_or(|owner| owner != self.mover && to_file != file) {
                    moves.push((from, to));
                }
            }
        }
    }

    fn play(&mut self, (from, to): (u8, u8)) {
        self.pawns[self.mover] ^= 1 << from | 1 << to;
        self.pawns[!self.mover] &= !(1 << to);
        self.mover = !self.mover;
    }

    fn ending(&self) -> Option<Ending> {
        if self.pawns[!self.mover] & BySide([FIRST_RANK, LAST_RANK])[self.mover] != 0 {
            return Some(Ending::loss("breakthrough"));
        }
        (self.pawns[self.mover] == 0).then_some(Ending::loss("no pawns"))
    }

    fn key(&self) -> u64 {
        mix(mix(self.pawns[Side::White] << 1 | self.mover as u64) ^ self.pawns[Side::Black])
    }

    fn move_code((from, to): (u8, u8)) -> u32 {
        u32::from(from) << 8 | u32::from(to)
    }

    fn move_text((from, to): (u8, u8)) -> String {
        name(from) + &name(to)
    }

    fn diagram(&self) -> Diagram {
        let describe = |square: u8| {
            let piece = self.owner(square).map(|side| (side, 'P'));
            DiagramCell::square((square % SIZE).into(), (square / SIZE).into(), name(square), piece)
        };
        let mut diagram = Diagram::new(Tiling::Squares, (0..SIZE * SIZE).map(describe).collect(), "abcdef");
        diagram.has_armies = true;
        diagram
    }
}

impl Breakthrough {
    fn owner(&self, square: u8) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.pawns[side] >> square & 1 == 1)
    }
}

fn name(square: u8) -> String {
    [b'a' + square % SIZE, b'1' + square / SIZE].map(char::from).iter().collect()
}

// The default evaluation, and the default inputs of both nets.
impl vibria::Heuristics for Breakthrough {}
impl vibria::Planes for Breakthrough {}
impl vibria::Encode for Breakthrough {}

fn main() -> ExitCode {
    vibria::main_for::<Breakthrough>()
}

#[test]
fn it_keeps_the_contract() {
    vibria::rules::check_contract::<Breakthrough>(10_000).unwrap();
}
