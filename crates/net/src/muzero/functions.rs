//! MuZero's three functions: representation, dynamics and prediction. `vibria_model` gives their formulas.

use tch::{Device, Kind, Tensor};
use vibria_model::{Grid, GridBatch, MoveAddress, NetSize};

use crate::convert::upload;
use crate::parameters::Named;

const NORM_EPSILON: f64 = 1e-5;

/// What stays the same from pass to pass.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub grid: Grid,
    pub size: NetSize,
    pub device: Device,
    /// What the convolutions are computed in. All else is f32.
    pub kind: Kind,
}

pub(super) struct Functions<'a> {
    pub named: &'a Named,
    pub shape: Shape,
}

/// The prediction for some states. Each tensor has a row for each.
pub(super) struct Heads {
    /// The value head's hidden layer before its ReLU.
    pub value_sums: Tensor,
    pub wdl_logits: Tensor,
    pub end_logits: Tensor,
    /// These have an entry for each cell.
    pub log_destinations: Tensor,
    stays: Tensor,
    queries: Tensor,
    keys: Tensor,
}

/// Moves on a device, with the same number for each state.
pub(super) struct Moves {
    pub origins: Tensor,
    pub destinations: Tensor,
    pub kinds: Tensor,
}

impl Moves {
    pub fn new(moves: &[MoveAddress], each: usize, device: Device) -> Self {
        let table = |part: fn(&MoveAddress) -> u16| {
            let parts: Vec<_> = moves.iter().map(|address| i64::from(part(address))).collect();
            upload(&parts, device).view([(moves.len() / each) as i64, each as i64])
        };
        Self {
            origins: table(|address| address.origin),
            destinations: table(|address| address.destination),
            kinds: table(|address| address.kind),
        }
    }
}

/// Planes and states are positions × cells × channels.
impl Functions<'_> {
    pub fn planes(&self, batch: &GridBatch) -> Tensor {
        let Shape { grid, device, .. } = self.shape;
        let masks = upload(&[1u8, 2, 4, 8, 16, 32, 64, 128], device);
        let bits = upload(batch.planes(), device).unsqueeze(1).bitwise_and_tensor(&masks).ne(0);
        bits.to_kind(Kind::Float).view([batch.len() as i64, grid.cell_count() as i64, grid.planes as i64])
    }

    pub fn representation(&self, planes: &Tensor) -> Tensor {
        let sums = self.convolve("representation.input", planes) + &self.named["representation.place"];
        self.blocks("representation", sums)
    }

    /// There is one move for each state.
    pub fn dynamics(&self, states: &Tensor, moves: &Moves) -> Tensor {
        let Shape { grid, size, device, .. } = self.shape;
        let mut sums = self.linear("dynamics.input", states);
        for (table, cells) in
            [("dynamics.origin", &moves.origins), ("dynamics.destination", &moves.destinations)]
        {
            let marks = self.named[table].index_select(0, &moves.kinds.squeeze_dim(1)).unsqueeze(1);
            sums = sums.scatter_add(1, &spread(cells, size.channels as i64), &marks);
        }
        let turned: Vec<_> = (0..grid.cell_count()).map(|cell| grid.in_opponents_view(cell) as i64).collect();
        if !turned.is_sorted() {
            sums = sums.index_select(1, &upload(&turned, device));
        }
        self.blocks("dynamics", sums)
    }

    pub fn prediction(&self, states: &Tensor) -> Heads {
        let hidden = self.linear("prediction.hidden", states).relu_();
        let value_sums = self.linear("value.hidden", &pool(&hidden));
        let outputs = self.linear("value.head", &value_sums.relu());
        let width = self.shape.size.move_width as i64;
        let parts = self.linear("policy.cells", &hidden).split_with_sizes([1, 1, width, width], 2);
        let [logits, stays, queries, keys] = parts.try_into().expect("there are four parts");
        Heads {
            value_sums,
            wdl_logits: outputs.narrow(1, 0, 3),
            end_logits: outputs.select(1, 3),
            log_destinations: logits.squeeze_dim(2).log_softmax(1, Kind::Float),
            stays,
            queries,
            keys,
        }
    }

    /// The log-probability of each legal move of a batch, among all that could be written, legal or not.
    pub fn log_policy(&self, heads: &Heads, batch: &GridBatch) -> Tensor {
        let each = batch.move_counts().iter().copied().fold(1, usize::max);
        let mut padded = Vec::new();
        let mut places = Vec::new();
        for &count in batch.move_counts() {
            let first = padded.len();
            padded.extend_from_slice(&batch.moves()[places.len()..][..count]);
            padded.resize(first + each, MoveAddress::placement(0));
            places.extend((first..first + count).map(|place| place as i64));
        }
        let Moves { origins, destinations, kinds } = Moves::new(&padded, each, self.shape.device);
        let pick =
            |table: Tensor, choices: &Tensor| table.gather(2, &choices.unsqueeze(2), false).squeeze_dim(2);
        let all = heads.log_destinations.gather(1, &destinations, false)
            + pick(heads.log_origins(&destinations), &origins)
            + pick(self.log_kinds(heads, &origins, &destinations), &kinds);
        all.view([-1]).index_select(0, &upload(&places, self.shape.device))
    }

    /// States × moves × kinds.
    pub fn log_kinds(&self, heads: &Heads, origins: &Tensor, destinations: &Tensor) -> Tensor {
        let ends = rows_at(&heads.queries, destinations) + rows_at(&heads.keys, origins);
        self.linear("policy.kind", &ends).log_softmax(2, Kind::Float)
    }

    fn blocks(&self, net: &str, mut sums: Tensor) -> Tensor {
        for block in 0..self.shape.size.blocks {
            let hidden = self.convolve(&format!("{net}.block{block}.first"), &self.norm(&sums)).relu();
            let global = self.linear(&format!("{net}.block{block}.pool"), &pool(&hidden)).unsqueeze(1);
            sums = sums + self.convolve(&format!("{net}.block{block}.second"), &hidden) + global;
        }
        self.norm(&sums)
    }

    fn norm(&self, cells: &Tensor) -> Tensor {
        cells.layer_norm([self.shape.size.channels as i64], None::<Tensor>, None, NORM_EPSILON, false)
    }

    fn linear(&self, name: &str, input: &Tensor) -> Tensor {
        input.linear(&self.named[name], Some(&self.named[&format!("{name}_bias")]))
    }

    fn convolve(&self, name: &str, cells: &Tensor) -> Tensor {
        let Shape { grid, kind, .. } = self.shape;
        let image = cells.unflatten(1, [grid.rows as i64, grid.columns as i64]).permute([0, 3, 1, 2]);
        let kernel = self.named[name].permute([0, 3, 1, 2]).to_kind(kind);
        let bias = self.named[&format!("{name}_bias")].to_kind(kind);
        let sums = image.to_kind(kind).conv2d(&kernel, Some(bias), [1, 1], [1, 1], [1, 1], 1);
        sums.permute([0, 2, 3, 1]).flatten(1, 2).to_kind(Kind::Float)
    }
}

impl Heads {
    /// States × destinations × cells.
    pub fn log_origins(&self, destinations: &Tensor) -> Tensor {
        let logits = rows_at(&self.queries, destinations).bmm(&self.keys.transpose(1, 2));
        let stays = rows_at(&self.stays, destinations);
        logits.scatter_add(2, &destinations.unsqueeze(2), &stays).log_softmax(2, Kind::Float)
    }
}

/// Each channel's mean and maximum.
fn pool(cells: &Tensor) -> Tensor {
    Tensor::cat(&[cells.mean_dim(1, false, None), cells.amax(1, false)], 1)
}

/// For each state, the rows of some of its cells.
fn rows_at(table: &Tensor, cells: &Tensor) -> Tensor {
    table.gather(1, &spread(cells, table.size()[2]), false)
}

fn spread(cells: &Tensor, width: i64) -> Tensor {
    cells.unsqueeze(2).expand([-1, -1, width], false)
}
