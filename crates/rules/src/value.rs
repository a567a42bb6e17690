use crate::Side;

/// A result, or an expected one, for the side to move: from −1 (a loss) to 1 (a win).
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Value(pub f32);

impl Value {
    /// The side to move wins.
    pub const WIN: Self = Self(1.0);
    /// Neither side wins.
    pub const DRAW: Self = Self(0.0);
    /// The side to move loses.
    pub const LOSS: Self = Self(-1.0);

    /// The same result as the other player sees it.
    #[inline]
    pub fn for_opponent(self) -> Self {
        Self(-self.0)
    }

    /// The same result as White sees it, given who is to move.
    pub fn for_white(self, mover: Side) -> WhiteValue {
        WhiteValue(if mover == Side::White { self.0 } else { -self.0 })
    }
}

/// A result for White, whoever is to move: from −1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct WhiteValue(pub f32);

impl WhiteValue {
    /// The same result as `side` sees it.
    pub fn for_side(self, side: Side) -> Value {
        Value(if side == Side::White { self.0 } else { -self.0 })
    }
}

/// The chances of a win, a draw and a loss for the side to move, kept as their two degrees of freedom.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wdl {
    /// The chance of a win less that of a loss.
    pub value: Value,
    /// The chance of a draw.
    pub draw: f32,
}

impl Wdl {
    /// A known result as a mixture: −1/3 is one third loss and two thirds draw.
    #[inline]
    pub fn exact(value: Value) -> Self {
        Self { value, draw: 1.0 - value.0.abs() }
    }

    /// The same chances as the other player sees them.
    #[inline]
    pub fn for_opponent(self) -> Self {
        Self { value: self.value.for_opponent(), draw: self.draw }
    }

    /// These chances moved a `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        let blend = |own: f32, theirs: f32| own * (1.0 - share) + theirs * share;
        Self { value: Value(blend(self.value.0, other.value.0)), draw: blend(self.draw, other.draw) }
    }

    /// Win, draw and loss, summing to 1.
    pub fn probabilities(self) -> [f32; 3] {
        let decisive = 1.0 - self.draw;
        [(decisive + self.value.0) / 2.0, self.draw, (decisive - self.value.0) / 2.0].map(|p| p.max(0.0))
    }
}
