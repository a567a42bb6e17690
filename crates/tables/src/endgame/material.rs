//! Which men a table has, and its name.

use std::cmp::Reverse;

use vibria_rules::Side;
use vibria_rules::chessmen::{Chessmen, Man, Placement};

/// The sides and roles of the men beside the kings: White's first, and a side's strongest first.
/// White is the side with more men, or with the stronger one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Material([Option<(Side, u8)>; 2]);

impl Material {
    /// The men of a position, and that position as their table has it.
    #[inline]
    pub fn of(placement: &Placement, chessmen: &Chessmen) -> (Self, Placement) {
        let mut placement = *placement;
        let [first, second] = placement.others;
        let rank = |man: Option<Man>| man.map(|man| (man.role, Reverse(man.side as u8)));
        if rank(second) > rank(first) {
            placement.others = [second, first];
        }
        if placement.others[0].is_some_and(|man| man.side == Side::Black) {
            placement = placement.reflected(chessmen);
        }
        (Self(placement.others.map(|man| man.map(|man| (man.side, man.role)))), placement)
    }

    /// Reads a name such as `KQvKR`, and says which side of the table it calls White.
    pub fn parse(name: &str, chessmen: &Chessmen) -> Result<(Self, Side), String> {
        let upper = name.trim().to_ascii_uppercase();
        let armies = upper.strip_prefix('K').and_then(|rest| rest.split_once('K'));
        let (white, black) = armies
            .filter(|armies| !armies.1.contains('K'))
            .ok_or("a name is White's king and men, v, then Black's, as in KQvKR")?;
        let mut men = Vec::new();
        for (side, letters) in [(Side::White, white.strip_suffix('V').unwrap_or(white)), (Side::Black, black)]
        {
            for letter in letters.chars() {
                men.push(Man { side, role: role_of_letter(letter, chessmen)?, cell: 0 });
            }
        }
        let has_pawn = men.iter().any(|man| !chessmen.roles[usize::from(man.role)].promotions.is_empty());
        if men.len() > if has_pawn { 1 } else { 2 } {
            return Err("a table has up to four men and no pawn, or is KPvK".into());
        }
        let others = [0, 1].map(|place| men.get(place).copied());
        let (material, image) = Self::of(&Placement { kings: [0; 2], others, mover: Side::White }, chessmen);
        Ok((material, image.mover))
    }

    /// Its name, if this side of it is called White.
    pub fn name(self, white: Side, chessmen: &Chessmen) -> String {
        let army = |side| -> String {
            let own = self.men().filter(|man| man.0 == side);
            own.map(|(_, role)| chessmen.roles[usize::from(role)].letter).collect()
        };
        format!("K{}vK{}", army(white), army(!white))
    }

    pub fn men(self) -> impl Iterator<Item = (Side, u8)> {
        self.0.into_iter().flatten()
    }

    /// The position with the kings, and then the other men, on these cells.
    pub fn placed(self, cells: [u8; 4], mover: Side) -> Placement {
        let others =
            [0, 1].map(|place| self.0[place].map(|(side, role)| Man { side, role, cell: cells[2 + place] }));
        Placement { kings: [cells[0], cells[1]], others, mover }
    }

    /// What a capture or a promotion can leave.
    pub fn successors(self, chessmen: &Chessmen) -> Vec<Self> {
        let placement = self.placed([0; 4], Side::White);
        let mut found = Vec::new();
        for (place, man) in placement.others.into_iter().flatten().enumerate() {
            let promotions = &chessmen.roles[usize::from(man.role)].promotions;
            for fate in promotions.iter().map(|&role| Some(Man { role, ..man })).chain([None]) {
                let mut after = placement;
                after.others[place] = fate;
                found.push(Self::of(&after, chessmen).0);
            }
        }
        found
    }

    /// Whether a rule draws the game as soon as these men are left.
    pub fn is_dead(self, chessmen: &Chessmen) -> bool {
        let is_harmless = |role: usize| chessmen.roles[role].is_harmless;
        is_harmless(chessmen.roles.len() - 1)
            && self.men().all(|(_, role)| is_harmless(role.into()))
            && self.men().filter(|man| man.0 == Side::White).count() <= 1
    }
}

/// The game's own letter, or else the initial of the English name.
fn role_of_letter(letter: char, chessmen: &Chessmen) -> Result<u8, String> {
    let roles = || chessmen.roles[..chessmen.roles.len() - 1].iter();
    let by_initial = || roles().position(|role| role.name.starts_with(letter.to_ascii_lowercase()));
    roles().position(|role| role.letter == letter).or_else(by_initial).map(|role| role as u8).ok_or_else(
        || {
            let letters: Vec<_> =
                roles().rev().map(|role| format!("{} ({})", role.letter, role.name)).collect();
            format!("'{letter}' is no man of this game, which has {}", letters.join(", "))
        },
    )
}
