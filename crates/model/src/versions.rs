//! A game's encodings by version. A checkpoint names its own, and a new run takes the newest.

use vibria_rules::Game;

use crate::{Encode, Grid, InputShape, MoveAddress, Planes};

/// Appends a position's features and those of its moves, as [`Encode::encode`] does.
type EncodeFeatures<G> = fn(&G, &[<G as Game>::Move], &mut Vec<u16>, &mut Vec<u16>);
/// Marks a position's planes, as [`Planes::mark_planes`] does, and appends the address of each move.
type EncodePlanes<G> = fn(&G, &[<G as Game>::Move], &mut [u64], &mut Vec<MoveAddress>);

/// One version of a game's features.
pub struct FeatureEncoder<G: Game> {
    /// What checkpoints know it by.
    pub version: u32,
    /// How many features there are.
    pub input: InputShape,
    /// Does what [`Encode::encode`] does.
    pub encode: EncodeFeatures<G>,
}

impl<G: Encode> FeatureEncoder<G> {
    /// The one that the game's [`Encode`] describes.
    pub const NEWEST: &Self = &Self { version: G::ENCODING_VERSION, input: G::INPUT, encode: G::encode };

    fn all() -> impl Iterator<Item = &'static Self> {
        [Self::NEWEST].into_iter().chain(G::OLDER_ENCODINGS)
    }

    /// The encoder of one of the game's [`Encodings`].
    pub fn of(encoding: Encoding) -> &'static Self {
        Self::all().find(|encoder| encoder.version == encoding.version).expect("the game has this encoding")
    }
}

/// One version of a game's planes.
pub struct PlaneEncoder<G: Game> {
    /// What checkpoints know it by.
    pub version: u32,
    /// The size of the encoding.
    pub grid: Grid,
    /// Does what [`Planes::mark_planes`] does, and appends the [`Planes::address`] of each move.
    pub encode: EncodePlanes<G>,
}

impl<G: Planes> PlaneEncoder<G> {
    /// The one that the game's [`Planes`] describes.
    pub const NEWEST: &Self = &Self {
        version: G::PLANES_VERSION,
        grid: G::GRID,
        encode: |position, moves, cells, addresses| {
            position.mark_planes(moves, cells);
            addresses.extend(moves.iter().map(|&legal| position.address(legal)));
        },
    };

    fn all() -> impl Iterator<Item = &'static Self> {
        [Self::NEWEST].into_iter().chain(G::OLDER_PLANES)
    }

    /// The encoder of one of the game's [`Encodings`].
    pub fn of(encoding: Encoding) -> &'static Self {
        Self::all().find(|encoder| encoder.version == encoding.version).expect("the game has this encoding")
    }
}

/// What an architecture reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// Lists of active features.
    Features,
    /// Planes of bits on a grid.
    Planes,
}

impl InputKind {
    /// What exported nets and the Python package call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Features => "features",
            Self::Planes => "planes",
        }
    }
}

/// Which inputs a net reads: those of one game, of one kind, in one version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// The game's name.
    pub game: &'static str,
    /// Counted for each game and kind.
    pub version: u32,
    size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Size {
    Features(InputShape),
    Planes(Grid),
}

impl Encoding {
    /// Whether it gives features or planes.
    pub fn kind(self) -> InputKind {
        match self.size {
            Size::Features(_) => InputKind::Features,
            Size::Planes(_) => InputKind::Planes,
        }
    }

    /// The size of an encoding that gives features.
    pub fn input_shape(self) -> InputShape {
        let Size::Features(input) = self.size else { panic!("the encoding gives no features") };
        input
    }

    /// The size of an encoding that gives planes.
    pub fn grid(self) -> Grid {
        let Size::Planes(grid) = self.size else { panic!("the encoding gives no planes") };
        grid
    }
}

/// Every encoding of one game.
#[derive(Clone, Debug)]
pub struct Encodings(Vec<Encoding>);

impl Encodings {
    /// Those of the game `G`.
    pub fn of<G: Encode>() -> Self {
        let mut all = Vec::new();
        for encoder in FeatureEncoder::<G>::all() {
            all.push(Encoding {
                game: G::NAME,
                version: encoder.version,
                size: Size::Features(encoder.input),
            });
        }
        for encoder in PlaneEncoder::<G>::all() {
            all.push(Encoding { game: G::NAME, version: encoder.version, size: Size::Planes(encoder.grid) });
        }
        Self(all)
    }

    /// The game's name.
    pub fn game(&self) -> &'static str {
        self.0[0].game
    }

    /// The one that a new net takes.
    pub fn newest(&self, kind: InputKind) -> Encoding {
        *self.0.iter().find(|encoding| encoding.kind() == kind).expect("a game has both kinds")
    }

    /// The one that a checkpoint names, if the game has it.
    pub fn find(&self, kind: InputKind, version: u32) -> Option<Encoding> {
        self.0.iter().copied().find(|encoding| encoding.kind() == kind && encoding.version == version)
    }
}
