//! What can be told of a position from the rules and the smaller tables alone.

use vibria_rules::chessmen::Man;
use vibria_rules::{Side, Value};

use super::entry::Entry;
use super::material::Material;
use super::piece_moves::PieceMoves;
use super::store::TableStore;

/// The cells of White's king, Black's king and the other men. One that is absent shares the first king's.
pub(super) type PieceCells = [u8; 4];

/// The men of the table that is being made.
pub(super) struct Pieces<'a> {
    /// In the order of a [`PieceCells`].
    pub moves: Vec<PieceMoves>,
    pub is_dead: bool,
    material: Material,
    smaller: &'a TableStore,
}

impl<'a> Pieces<'a> {
    pub fn new(material: Material, smaller: &'a TableStore) -> Self {
        let chessmen = &smaller.chessmen;
        let king = smaller.chessmen.roles.len() as u8 - 1;
        let men = Side::BOTH.map(|side| (side, king)).into_iter().chain(material.men());
        let moves = men.map(|(side, role)| PieceMoves::new(side, role, chessmen)).collect();
        Self { moves, is_dead: material.is_dead(chessmen), material, smaller }
    }

    #[inline]
    pub fn cells(&self, kings: [u8; 2], others: [u8; 2]) -> PieceCells {
        let other = |place: usize| if 2 + place < self.moves.len() { others[place] } else { kings[0] };
        [kings[0], kings[1], other(0), other(1)]
    }

    /// A side's men beside the king, each with its place in a cells.
    #[inline]
    pub fn non_kings(&self, side: Side) -> impl Iterator<Item = (usize, &PieceMoves)> {
        self.moves.iter().enumerate().skip(2).filter(move |man| man.1.side == side)
    }

    /// A position's entry before any quiet move has been looked at. Its king has `king_moves` of those.
    #[inline]
    pub fn first_entry(&self, cells: PieceCells, mover: Side, king_moves: u32) -> Entry {
        let cannot_stand =
            |man: usize| cells[..man].contains(&cells[man]) || !self.moves[man].cells.contains(cells[man]);
        if (2..self.moves.len()).any(cannot_stand) {
            return Entry::VOID;
        } else if self.is_in_check(cells, !mover) {
            return Entry::ILLEGAL;
        }
        let of_escort =
            self.non_kings(mover).map(|(man, piece_moves)| piece_moves.quiet.open(cells[man], cells).count());
        match (self.best_exit(cells, mover), king_moves + of_escort.sum::<u32>()) {
            (exit, _) if exit > Entry::DRAW => exit,
            (_, 0) => self.last_entry(cells, mover, Entry::MATED),
            (_, quiet_moves) => Entry::undecided(quiet_moves),
        }
    }

    /// The entry of a position whose quiet moves all lose, the best of them with `slowest_loss`.
    pub fn last_entry(&self, cells: PieceCells, mover: Side, slowest_loss: Entry) -> Entry {
        match self.best_exit(cells, mover).max(slowest_loss) {
            Entry::MATED if self.is_in_check(cells, mover) => Entry::MATED,
            Entry::MATED if self.smaller.chessmen.stalemate == Value::DRAW => Entry::DRAW,
            Entry::MATED => Entry::STALEMATED,
            best => best,
        }
    }

    #[inline]
    fn is_in_check(&self, cells: PieceCells, side: Side) -> bool {
        self.non_kings(!side)
            .any(|(man, piece_moves)| piece_moves.captures.is_open(cells[man], cells[side as usize], cells))
    }

    /// The result of the best capture or promotion; [`Entry::MATED`] if none is legal.
    #[inline]
    fn best_exit(&self, cells: PieceCells, mover: Side) -> Entry {
        let mut best = Entry::MATED;
        let mut consider = |man: usize, to: u8, changed: usize, role: Option<u8>| {
            let mut moved = cells;
            moved[man] = to;
            let mut after = self.material.placed(moved, !mover);
            after.others[changed - 2] = role.map(|role| Man { side: mover, role, cell: to });
            if let Some(entry) = self.smaller.entry(&after).filter(|&entry| entry < Entry::ILLEGAL) {
                best = best.max(if self.is_dead { Entry::DRAW } else { entry.for_previous_mover() });
            }
        };
        for (man, piece_moves) in self.moves.iter().enumerate().filter(|man| man.1.side == mover) {
            for (victim, _) in self.non_kings(!mover) {
                if piece_moves.captures.is_open(cells[man], cells[victim], cells) {
                    consider(man, cells[victim], victim, None);
                }
            }
            for &role in &piece_moves.promotes_to {
                piece_moves
                    .promotions
                    .open(cells[man], cells)
                    .for_each(|to| consider(man, to, man, Some(role)));
            }
        }
        best
    }
}
