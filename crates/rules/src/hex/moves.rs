use super::variant::{cell_name, letter};
use super::{Cell, Kind, Variant};

/// A move of hexagonal chess. A castling is its king's move; a promotion in place goes nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub struct Move {
    pub(super) from: Cell,
    pub(super) to: Cell,
    pub(super) promotion: Option<Kind>,
    /// A place in the variant's list of castlings, counted from 1; 0 for other moves.
    castling: u8,
}

// Search trees hold every legal move of every position they expand.
const _: () = assert!(size_of::<Move>() == 4);

impl Move {
    #[inline(always)]
    pub(super) fn new(from: Cell, to: Cell, promotion: Option<Kind>) -> Self {
        Self { from, to, promotion, castling: 0 }
    }

    pub(super) fn new_castling(king_from: Cell, king_to: Cell, index: usize) -> Self {
        Self { from: king_from, to: king_to, promotion: None, castling: index as u8 + 1 }
    }

    /// Where the piece stands.
    #[inline(always)]
    pub fn origin(self) -> Cell {
        self.from
    }

    /// Where the piece lands.
    #[inline(always)]
    pub fn destination(self) -> Cell {
        self.to
    }

    /// What the pawn becomes.
    #[inline(always)]
    pub fn promotion(self) -> Option<Kind> {
        self.promotion
    }

    /// Which of the variant's castlings this is, counted from 0.
    #[inline(always)]
    pub fn castling(self) -> Option<usize> {
        usize::from(self.castling).checked_sub(1)
    }

    pub(super) fn mirrored(self) -> Self {
        Self { from: self.from.mirrored(), to: self.to.mirrored(), ..self }
    }

    #[inline]
    pub(super) fn code<V: Variant>(self) -> u32 {
        let promotions = V::RULES.pawns.promotions;
        let detail = match self.promotion {
            Some(kind) => 1 + promotions.iter().take_while(|listed| listed.0 != kind).count(),
            None => usize::from(self.castling),
        };
        ((detail * Cell::COUNT + self.from.index()) * Cell::COUNT + self.to.index()) as u32
    }

    pub(super) fn text<V: Variant>(self) -> String {
        if let Some(index) = self.castling() {
            return V::RULES.castlings[index].name.into();
        }
        let mut text = cell_name::<V>(self.from) + &cell_name::<V>(self.to);
        text.extend(self.promotion.map(|kind| letter::<V>(kind).to_ascii_lowercase()));
        text
    }
}
