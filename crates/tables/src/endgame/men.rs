//! What can be told of a position from the rules and the smaller tables alone.

use vibria_rules::chessmen::Man;
use vibria_rules::{Side, Value};

use super::entry::Entry;
use super::gait::Gait;
use super::material::Material;
use super::shelf::Shelf;

/// The cells of White's king, Black's king and the other men. One that is absent shares the first king's.
pub(super) type Stance = [u8; 4];

/// The men of the table that is being made.
pub(super) struct Men<'a> {
    /// In the order of a [`Stance`].
    pub gaits: Vec<Gait>,
    pub is_dead: bool,
    material: Material,
    smaller: &'a Shelf,
}

impl<'a> Men<'a> {
    pub fn new(material: Material, smaller: &'a Shelf) -> Self {
        let chessmen = &smaller.chessmen;
        let king = smaller.chessmen.roles.len() as u8 - 1;
        let men = Side::BOTH.map(|side| (side, king)).into_iter().chain(material.men());
        let gaits = men.map(|(side, role)| Gait::new(side, role, chessmen)).collect();
        Self { gaits, is_dead: material.is_dead(chessmen), material, smaller }
    }

    #[inline]
    pub fn stance(&self, kings: [u8; 2], others: [u8; 2]) -> Stance {
        let other = |place: usize| if 2 + place < self.gaits.len() { others[place] } else { kings[0] };
        [kings[0], kings[1], other(0), other(1)]
    }

    /// A side's men beside the king, each with its place in a stance.
    #[inline]
    pub fn escort(&self, side: Side) -> impl Iterator<Item = (usize, &Gait)> {
        self.gaits.iter().enumerate().skip(2).filter(move |man| man.1.side == side)
    }

    /// A position's entry before any quiet move has been looked at. Its king has `king_moves` of those.
    #[inline]
    pub fn first_entry(&self, stance: Stance, mover: Side, king_moves: u32) -> Entry {
        let cannot_stand =
            |man: usize| stance[..man].contains(&stance[man]) || !self.gaits[man].cells.contains(stance[man]);
        if (2..self.gaits.len()).any(cannot_stand) {
            return Entry::VOID;
        } else if self.is_in_check(stance, !mover) {
            return Entry::ILLEGAL;
        }
        let of_escort = self.escort(mover).map(|(man, gait)| gait.quiet.open(stance[man], stance).count());
        match (self.best_exit(stance, mover), king_moves + of_escort.sum::<u32>()) {
            (exit, _) if exit > Entry::DRAW => exit,
            (_, 0) => self.last_entry(stance, mover, Entry::MATED),
            (_, quiet_moves) => Entry::undecided(quiet_moves),
        }
    }

    /// The entry of a position whose quiet moves all lose, the best of them with `slowest_loss`.
    pub fn last_entry(&self, stance: Stance, mover: Side, slowest_loss: Entry) -> Entry {
        match self.best_exit(stance, mover).max(slowest_loss) {
            Entry::MATED if self.is_in_check(stance, mover) => Entry::MATED,
            Entry::MATED if self.smaller.chessmen.stalemate == Value::DRAW => Entry::DRAW,
            Entry::MATED => Entry::STALEMATED,
            best => best,
        }
    }

    #[inline]
    fn is_in_check(&self, stance: Stance, side: Side) -> bool {
        self.escort(!side)
            .any(|(man, gait)| gait.captures.is_open(stance[man], stance[side as usize], stance))
    }

    /// The result of the best capture or promotion; [`Entry::MATED`] if none is legal.
    #[inline]
    fn best_exit(&self, stance: Stance, mover: Side) -> Entry {
        let mut best = Entry::MATED;
        let mut consider = |man: usize, to: u8, changed: usize, role: Option<u8>| {
            let mut moved = stance;
            moved[man] = to;
            let mut after = self.material.placed(moved, !mover);
            after.others[changed - 2] = role.map(|role| Man { side: mover, role, cell: to });
            if let Some(entry) = self.smaller.entry(&after).filter(|&entry| entry < Entry::ILLEGAL) {
                best = best.max(if self.is_dead { Entry::DRAW } else { entry.for_previous_mover() });
            }
        };
        for (man, gait) in self.gaits.iter().enumerate().filter(|man| man.1.side == mover) {
            for (victim, _) in self.escort(!mover) {
                if gait.captures.is_open(stance[man], stance[victim], stance) {
                    consider(man, stance[victim], victim, None);
                }
            }
            for &role in &gait.promotes_to {
                gait.promotions.open(stance[man], stance).for_each(|to| consider(man, to, man, Some(role)));
            }
        }
        best
    }
}
