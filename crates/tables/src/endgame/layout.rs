//! Where a table keeps each position.
//!
//! Each side to move has a block for every pair of kings that no symmetry takes to a lower-numbered pair.
//! A block has an entry for every way of putting the other men on any cells.

use vibria_rules::Side;
use vibria_rules::chessmen::{Chessmen, Placement, Role};

use super::material::Material;

pub(super) struct Layout {
    pub cells: usize,
    /// Those of the board's that leave the moves of the table's men as they are.
    pub symmetries: Vec<Vec<u8>>,
    pub pairs: Vec<KingPair>,
    /// What a step of each man beside the kings adds to the place within a block; 0 for one that is absent.
    pub strides: [usize; 2],
    pub block_length: usize,
    /// For any two cells, the pair that stands for kings on them and the symmetry that leads to it.
    folds: Vec<Option<(u16, u8)>>,
}

pub(super) struct KingPair {
    pub cells: [u8; 2],
    /// How many pairs of the whole board it stands for.
    pub images: u64,
}

impl Layout {
    pub fn new(material: Material, chessmen: &Chessmen) -> Self {
        let cells = chessmen.reflection.len();
        let mut symmetries = chessmen.symmetries.clone();
        for (_, role) in material.men() {
            let is_route = route_matrix(&chessmen.roles[usize::from(role)], cells);
            let routes: Vec<_> = (0..cells * cells).filter(|&route| is_route[route]).collect();
            symmetries.retain(|image| {
                routes.iter().all(|route| {
                    is_route[cells * image[route / cells] as usize + image[route % cells] as usize]
                })
            });
        }
        let touch = route_matrix(&chessmen.roles[chessmen.roles.len() - 1], cells);
        let mut pairs = Vec::new();
        let mut folds = vec![None; cells * cells];
        for kings in (0..cells * cells).filter(|&kings| kings / cells != kings % cells && !touch[kings]) {
            let images = symmetries.iter().map(|image| [image[kings / cells], image[kings % cells]]);
            let (lowest, symmetry) = images.zip(0..).min().expect("the identity is a symmetry");
            let earlier = folds[cells * usize::from(lowest[0]) + usize::from(lowest[1])];
            let pair = earlier.map_or(pairs.len() as u16, |(pair, _)| pair);
            if earlier.is_none() {
                pairs.push(KingPair { cells: lowest, images: 0 });
            }
            pairs[usize::from(pair)].images += 1;
            folds[kings] = Some((pair, symmetry));
        }
        let count = material.men().count();
        let strides = [[0, 0], [1, 0], [cells, 1]][count];
        Self { cells, symmetries, pairs, strides, block_length: cells.pow(count as u32), folds }
    }

    /// The entries of the whole table.
    pub fn length(&self) -> usize {
        2 * self.pairs.len() * self.block_length
    }

    /// The pair that stands for these kings, and the number of the symmetry that leads to it. None if they touch.
    #[inline]
    pub fn fold(&self, [white, black]: [u8; 2]) -> Option<(usize, usize)> {
        let (pair, symmetry) = self.folds[self.cells * usize::from(white) + usize::from(black)]?;
        Some((pair.into(), symmetry.into()))
    }

    #[inline]
    pub fn place_in_block(&self, others: [u8; 2]) -> usize {
        self.strides[0] * usize::from(others[0]) + self.strides[1] * usize::from(others[1])
    }

    /// The cells of the men beside the kings; 0 for one that is absent.
    #[inline]
    pub fn others_at(&self, place: usize) -> [u8; 2] {
        // Blocks are short enough for the quicker division.
        let place = place as u16;
        let row = self.strides[0].max(1) as u16;
        [(place / row) as u8, (place % row) as u8]
    }

    pub fn block_start(&self, mover: Side, pair: usize) -> usize {
        (mover as usize * self.pairs.len() + pair) * self.block_length
    }

    /// The position's men must be in the table's order.
    #[inline]
    pub fn index(&self, placement: &Placement) -> Option<usize> {
        let (pair, symmetry) = self.fold(placement.kings)?;
        let image = &self.symmetries[symmetry];
        let others = placement.others.map(|man| man.map_or(0, |man| image[usize::from(man.cell)]));
        Some(self.block_start(placement.mover, pair) + self.place_in_block(others))
    }
}

fn route_matrix(role: &Role, cells: usize) -> Vec<bool> {
    let mut matrix = vec![false; cells * cells];
    for route in role.routes.iter() {
        matrix[cells * usize::from(route.from) + usize::from(route.to)] = true;
    }
    matrix
}
