use vibria_rules::{Outcome, Value};

/// What is known of a position, for the side to move. Of two results, the higher is the better.
///
/// A win or a loss is ±([`MATE`] or [`STALEMATE`], less the plies until then). While a table is being made,
/// the numbers far below those count the quiet moves of an undecided position that are not known to lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(i16);

const MATE: i16 = 20_000;
const STALEMATE: i16 = 10_000;
const MAX_PLIES: i16 = 9000;

impl Entry {
    /// The men cannot stand so.
    pub const VOID: Self = Self(i16::MAX);
    /// The king can be taken. As a win in −1 plies, it makes the move that led here worse than any legal one.
    pub const ILLEGAL: Self = Self(MATE + 1);
    pub const DRAW: Self = Self(0);
    pub const STALEMATED: Self = Self(-STALEMATE);
    pub const MATED: Self = Self(-MATE);

    pub fn undecided(quiet_moves: u32) -> Self {
        Self(i16::MIN + quiet_moves as i16)
    }

    pub fn is_undecided(self) -> bool {
        self < Self::MATED
    }

    /// Strikes off one of an undecided position's moves, and says whether it was the last.
    pub fn count_down(&mut self) -> bool {
        self.0 -= 1;
        *self == Self::undecided(0)
    }

    pub fn for_previous_mover(self) -> Self {
        Self(self.0.signum() - self.0)
    }

    /// Results are settled from the highest urgency down: mates, then stalemates, each the nearest first.
    pub fn urgency(self) -> u16 {
        self.0.unsigned_abs()
    }

    /// The only result with this urgency, as a loss takes an even number of plies and a win an odd one.
    pub fn of_urgency(urgency: u16) -> Self {
        Self(if urgency.is_multiple_of(2) { -(urgency as i16) } else { urgency as i16 })
    }

    pub fn is_mate(self) -> bool {
        self.urgency() > STALEMATE as u16
    }

    pub fn plies(self) -> u32 {
        (if self.is_mate() { MATE } else { STALEMATE } - self.0.abs()).max(0) as u32
    }

    /// None if there is no such position. `stalemate` is the result for a stalemated side.
    pub fn outcome(self, stalemate: Value) -> Option<Outcome> {
        let stake = if self.is_mate() { 1.0 } else { -stalemate.0 };
        match self {
            Self::DRAW => Some(Outcome::new(Value::DRAW, 0)),
            _ if self >= Self::ILLEGAL => None,
            _ => Some(Outcome::new(Value(stake * f32::from(self.0.signum())), self.plies())),
        }
    }

    /// The number that stands for it in a file, where a position that was never decided is a draw.
    pub fn code(self) -> u16 {
        match self {
            _ if self >= Self::ILLEGAL => 0,
            _ if self == Self::DRAW || self.is_undecided() => 1,
            _ => 2 + 2 * self.plies() as u16 + u16::from(!self.is_mate()),
        }
    }

    pub fn of_code(code: u16) -> Self {
        match (code / 2) as i16 - 1 {
            plies @ 0..=MAX_PLIES => {
                Self::of_urgency(([MATE, STALEMATE][usize::from(code % 2)] - plies) as u16)
            }
            _ if code == 1 => Self::DRAW,
            _ => Self::VOID,
        }
    }
}
