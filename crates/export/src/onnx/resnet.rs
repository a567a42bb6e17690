//! The residual net, with each batch norm folded into its kernel.

use vibria_model::resnet::NORM_EPSILON;
use vibria_model::{Grid, Tensors, Weights};

use super::graph::{Graph, Setting, Wire};
use super::{Logits, by_cell, plane_inputs, rows_at};

const KERNEL_SIDE: usize = 3;

struct Tower<'a> {
    graph: &'a mut Graph,
    tensors: &'a Tensors,
    grid: Grid,
    /// 1 for each cell of the board, and 0 for the grid's others.
    board: Wire,
}

pub(super) fn resnet(graph: &mut Graph, weights: &Weights) -> Logits {
    let tensors = weights.tensors();
    let size = weights.spec().size;
    let grid = weights.encoding().grid();
    let (planes, move_input) = plane_inputs(graph, grid);
    let on_board = (0..grid.cell_count()).map(|cell| grid.is_on_board(cell).into()).collect();
    let board = graph.floats(&[grid.rows, grid.columns], on_board);
    let mut tower = Tower { graph, tensors, grid, board };
    let mut x = tower.stem(planes);
    for block in 0..size.blocks {
        x = tower.block(&format!("block{block}"), x);
    }
    let pooled = tower.pool(x);

    let hidden = graph.linear(pooled, &tensors["value.hidden"], Some(&tensors["value.hidden_bias"]));
    let hidden = graph.apply("Relu", &[hidden]);
    let outputs = graph.linear(hidden, &tensors["value.head"], Some(&tensors["value.bias"]));
    let wdl = graph.slice(outputs, 0, 3);

    let cells = by_cell(graph, x);
    let ends = graph.linear(cells, &tensors["policy.ends"], None);
    let kinds = graph.tensor(&tensors["policy.kind"]);
    let move_kinds = graph.column(move_input, 2);
    let mut sums = graph.apply("Gather", &[kinds, move_kinds]);
    for end in 0..2 {
        let table = graph.slice(ends, end * size.move_width, (end + 1) * size.move_width);
        let rows = rows_at(graph, table, move_input, end);
        sums = graph.apply("Add", &[sums, rows]);
    }
    let hidden = graph.apply("Relu", &[sums]);
    let head = graph.tensor(&tensors["policy.head"]);
    Logits { wdl, moves: graph.apply("MatMul", &[hidden, head]), move_input }
}

impl Tower<'_> {
    fn stem(&mut self, planes: Wire) -> Wire {
        let sums = self.convolve("stem", planes);
        let place = self.graph.tensor(&self.tensors["place"]);
        let place = self.graph.apply("Transpose", &[place]);
        let place =
            self.graph.apply_to("Reshape", place, &[-1, self.grid.rows as i64, self.grid.columns as i64]);
        let sums = self.graph.apply("Add", &[sums, place]);
        self.activate(sums)
    }

    fn block(&mut self, name: &str, x: Wire) -> Wire {
        let hidden = self.convolve(&format!("{name}.first"), x);
        let hidden = self.activate(hidden);
        let sums = self.convolve(&format!("{name}.second"), hidden);
        let mut sums = self.graph.apply("Add", &[sums, x]);
        if let Some(weights) = self.tensors.get(&format!("{name}.pool")) {
            let pooled = self.pool(hidden);
            let bias = self.graph.linear(pooled, weights, None);
            let bias = self.graph.apply_to("Unsqueeze", bias, &[2, 3]);
            sums = self.graph.apply("Add", &[sums, bias]);
        }
        self.activate(sums)
    }

    fn activate(&mut self, sums: Wire) -> Wire {
        let positive = self.graph.apply("Relu", &[sums]);
        self.graph.apply("Mul", &[positive, self.board])
    }

    /// Each channel's mean over the board, and then each one's maximum.
    fn pool(&mut self, image: Wire) -> Wire {
        let cells_on_board = (0..self.grid.cell_count()).filter(|&cell| self.grid.is_on_board(cell)).count();
        let factor = self.graph.scalar(self.grid.cell_count() as f32 / cells_on_board as f32);
        let means = self.graph.apply("GlobalAveragePool", &[image]);
        let means = self.graph.apply("Mul", &[means, factor]);
        let maxima = self.graph.apply("GlobalMaxPool", &[image]);
        let both = self.graph.apply_with("Concat", &[means, maxima], &[("axis", Setting::Int(1))]);
        self.graph.apply("Flatten", &[both])
    }

    fn convolve(&mut self, name: &str, input: Wire) -> Wire {
        let [kernel, scale, shift, mean, variance] = ["kernel", "scale", "shift", "mean", "variance"]
            .map(|part| &self.tensors[&format!("{name}.{part}")]);
        let &[outputs, taps, inputs] = kernel.shape() else { unreachable!("a kernel has three axes") };
        let area = KERNEL_SIDE * KERNEL_SIDE;
        // A hexagon's kernel lacks the first and last corners.
        let first_tap = (area - taps) / 2;
        let mut square = vec![0.0; outputs * inputs * area];
        let mut biases = Vec::new();
        for (output, own) in kernel.values().chunks(taps * inputs).enumerate() {
            let factor = scale.values()[output] / (variance.values()[output] + NORM_EPSILON as f32).sqrt();
            biases.push(shift.values()[output] - mean.values()[output] * factor);
            for (index, weight) in own.iter().enumerate() {
                square[(output * inputs + index % inputs) * area + first_tap + index / inputs] =
                    weight * factor;
            }
        }
        let square = self.graph.floats(&[outputs, inputs, KERNEL_SIDE, KERNEL_SIDE], square);
        let biases = self.graph.floats(&[outputs], biases);
        self.graph.apply_with("Conv", &[input, square, biases], &[("pads", Setting::Ints(vec![1; 4]))])
    }
}
