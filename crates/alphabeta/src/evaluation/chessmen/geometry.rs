//! Facts about each cell as each side sees it, worked out once.

use vibria_rules::Side;

use super::board::{Board, Cell, Set};

#[derive(Clone, Copy, Default)]
pub(super) struct View<S> {
    /// The cell's place in a piece-square table, which it shares with its mirror image.
    pub place: usize,
    /// The cells straight ahead, and how many they are.
    pub ahead: S,
    pub steps_left: usize,
    /// The cells ahead on this file and the two beside it.
    pub front: S,
    pub file: S,
    pub files_beside: S,
}

pub(super) struct Geometry<B: Board>(Box<[[View<B::Set>; 256]; 2]>);

impl<B: Board> Geometry<B> {
    pub fn new() -> Self {
        let folded = |(across, along): (i32, i32)| (along, -across.abs());
        let mut places: Vec<_> = B::CELLS.cells().map(|cell| folded(B::coordinates(cell))).collect();
        places.sort_unstable();
        places.dedup();
        let mut views = Box::new([[View::default(); 256]; 2]);
        for (views, forwards) in views.iter_mut().zip([1, -1]) {
            for cell in B::CELLS.cells() {
                let (across, along) = B::coordinates(cell);
                let select = |is_wanted: &dyn Fn(i32, bool) -> bool| {
                    let wanted = B::CELLS.cells().filter(|&other| {
                        let (other_across, other_along) = B::coordinates(other);
                        is_wanted(
                            (other_across - across).abs() / B::FILE_STEP,
                            forwards * (other_along - along) > 0,
                        )
                    });
                    wanted.fold(B::Set::default(), |set, other| set | B::Set::of(other))
                };
                let ahead = select(&|files, is_ahead| files == 0 && is_ahead);
                views[B::index(cell)] = View {
                    place: places.partition_point(|&place| place < folded((across, forwards * along))),
                    ahead,
                    steps_left: ahead.count(),
                    front: select(&|files, is_ahead| files <= 1 && is_ahead),
                    file: select(&|files, _| files == 0),
                    files_beside: select(&|files, _| files == 1),
                };
            }
        }
        Self(views)
    }

    #[inline(always)]
    pub fn view(&self, side: Side, cell: Cell<B>) -> &View<B::Set> {
        &self.0[side as usize][B::index(cell)]
    }
}
