//! MuZero's three functions: representation, dynamics and prediction. `vibria_model` gives their formulas.

use tch::{Device, Kind, Tensor};
use vibria_model::muzero::VALUE_OUTPUTS;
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
    /// What the large products are computed in. All else is f32.
    pub kind: Kind,
}

pub(super) struct Functions<'a> {
    pub named: &'a Named,
    pub shape: Shape,
}

/// The prediction for some states, a row for each.
pub(super) struct Heads {
    pub hidden: Tensor,
    pub wdl_logits: Tensor,
    pub end_logits: Tensor,
    pub log_destinations: Tensor,
    pub context: Tensor,
}

/// Moves on a device.
pub(super) struct Moves {
    pub origins: Tensor,
    pub destinations: Tensor,
    pub kinds: Tensor,
}

impl Moves {
    pub fn new(moves: &[MoveAddress], device: Device) -> Self {
        let column = |part: fn(&MoveAddress) -> u16| {
            upload(&moves.iter().map(|address| i64::from(part(address))).collect::<Vec<_>>(), device)
        };
        Self {
            origins: column(|address| address.origin),
            destinations: column(|address| address.destination),
            kinds: column(|address| address.kind),
        }
    }
}

impl Functions<'_> {
    /// A row of zeros and ones for each position.
    pub fn planes(&self, batch: &GridBatch) -> Tensor {
        let device = self.shape.device;
        let bytes = Tensor::from_slice(batch.planes()).to_kind(Kind::Int).to(device);
        let mut bits_of_bytes = Vec::new();
        for byte in 0..=u8::MAX {
            bits_of_bytes.extend((0..u8::BITS).map(|bit| f32::from(byte >> bit & 1)));
        }
        let bits = upload(&bits_of_bytes, device).view([-1, u8::BITS.into()]).index_select(0, &bytes);
        bits.view([batch.len() as i64, -1])
    }

    pub fn representation(&self, planes: &Tensor) -> Tensor {
        self.blocks("representation", self.linear("representation.input", planes))
    }

    pub fn dynamics(&self, states: &Tensor, moves: &Moves) -> Tensor {
        let mut sum = self.linear("dynamics.input", states);
        sum += self.rows("dynamics.origin", &moves.origins);
        sum += self.rows("dynamics.destination", &moves.destinations);
        sum += self.rows("dynamics.kind", &moves.kinds);
        self.blocks("dynamics", sum)
    }

    pub fn prediction(&self, states: &Tensor) -> Heads {
        let hidden = self.linear("prediction.hidden", states).relu_();
        let widths = [VALUE_OUTPUTS - 1, 1, self.shape.grid.cell_count(), self.shape.size.move_width];
        let parts = self.linear("prediction.heads", &hidden).split_with_sizes(widths.map(|n| n as i64), 1);
        let [wdl_logits, end_logits, destinations, context] = parts.try_into().expect("there are four parts");
        Heads {
            hidden,
            wdl_logits,
            end_logits: end_logits.squeeze_dim(1),
            log_destinations: destinations.log_softmax(1, Kind::Float),
            context,
        }
    }

    /// The log-probability of each legal move of a batch, among all that could be written, legal or not.
    pub fn log_policy(&self, heads: &Heads, batch: &GridBatch) -> Tensor {
        let mut owners = Vec::with_capacity(batch.moves().len());
        for (position, &count) in batch.move_counts().iter().enumerate() {
            owners.resize(owners.len() + count, position as i64);
        }
        let owners = upload(&owners, self.shape.device);
        let moves = Moves::new(batch.moves(), self.shape.device);
        let pick = |table: Tensor, columns: &Tensor| table.gather(1, &columns.unsqueeze(1), false).view([-1]);

        let places = &owners * self.shape.grid.cell_count() as i64 + &moves.destinations;
        let context = self.with_destinations(&heads.context.index_select(0, &owners), &moves.destinations);
        heads.log_destinations.view([-1]).index_select(0, &places)
            + pick(self.origin_logits(&context).log_softmax(1, Kind::Float), &moves.origins)
            + pick(self.kind_logits(&context, &moves.origins).log_softmax(1, Kind::Float), &moves.kinds)
    }

    /// Adds each move's destination to its row of `context`.
    pub fn with_destinations(&self, context: &Tensor, destinations: &Tensor) -> Tensor {
        context + self.rows("policy.destination", destinations)
    }

    pub fn origin_logits(&self, context: &Tensor) -> Tensor {
        self.linear("policy.origin_head", &context.relu())
    }

    pub fn kind_logits(&self, context: &Tensor, origins: &Tensor) -> Tensor {
        self.linear("policy.kind_head", &(context + self.rows("policy.origin", origins)).relu_())
    }

    fn blocks(&self, net: &str, mut sum: Tensor) -> Tensor {
        for block in 0..self.shape.size.blocks {
            let hidden = self.linear(&format!("{net}.block{block}.first"), &self.norm(&sum)).relu_();
            sum = self.linear(&format!("{net}.block{block}.second"), &hidden) + sum;
        }
        self.norm(&sum)
    }

    fn norm(&self, rows: &Tensor) -> Tensor {
        let width = self.shape.size.position_width as i64;
        rows.layer_norm([width], None::<Tensor>, None, NORM_EPSILON, false)
    }

    fn linear(&self, name: &str, input: &Tensor) -> Tensor {
        let kind = self.shape.kind;
        let bias = self.named.get(&format!("{name}_bias")).map(|bias| bias.to_kind(kind));
        input.to_kind(kind).linear(&self.named[name].to_kind(kind), bias).to_kind(Kind::Float)
    }

    fn rows(&self, table: &str, indices: &Tensor) -> Tensor {
        self.named[table].index_select(0, indices)
    }
}
