//! What a MuZero net makes of a real position: its representation and prediction, without its dynamics.

use vibria_model::{Tensors, Weights};

use super::graph::{Graph, Setting, Wire};
use super::{Logits, by_cell, plane_inputs, rows_at};

/// Its tensors are positions × cells × channels.
struct Functions<'a> {
    graph: &'a mut Graph,
    weights: &'a Weights,
    tensors: &'a Tensors,
}

pub(super) fn root(graph: &mut Graph, weights: &Weights) -> Logits {
    let (planes, move_input) = plane_inputs(graph, weights.encoding().grid());
    let planes = by_cell(graph, planes);
    let mut functions = Functions { graph, weights, tensors: weights.tensors() };
    let state = functions.representation(planes);
    let hidden = functions.hidden_layer("prediction.hidden", state);
    let pooled = functions.pool(hidden);
    let value_hidden = functions.hidden_layer("value.hidden", pooled);
    let outputs = functions.linear("value.head", value_hidden);
    let cells = functions.linear("policy.cells", hidden);
    let moves = functions.move_logits(cells, move_input);
    Logits { wdl: graph.slice(outputs, 0, 3), moves, move_input }
}

impl Functions<'_> {
    fn representation(&mut self, planes: Wire) -> Wire {
        let place = self.graph.tensor(&self.tensors["representation.place"]);
        let sums = self.convolve("representation.input", planes);
        let mut sums = self.graph.apply("Add", &[sums, place]);
        for block in 0..self.weights.spec().size.blocks {
            let normed = self.norm(sums);
            let hidden = self.convolve(&format!("representation.block{block}.first"), normed);
            let hidden = self.graph.apply("Relu", &[hidden]);
            let local = self.convolve(&format!("representation.block{block}.second"), hidden);
            let pooled = self.pool(hidden);
            let global = self.linear(&format!("representation.block{block}.pool"), pooled);
            let global = self.graph.apply_to("Unsqueeze", global, &[1]);
            sums = self.graph.apply("Sum", &[sums, local, global]);
        }
        self.norm(sums)
    }

    fn move_logits(&mut self, cells: Wire, moves: Wire) -> Wire {
        let width = self.weights.spec().size.move_width;
        let cell_count = self.weights.encoding().grid().cell_count();
        let graph = &mut *self.graph;
        let at_destinations = rows_at(graph, cells, moves, 1);
        let logits = graph.column(at_destinations, 0);
        let stays = graph.slice(at_destinations, 1, 2);
        let queries = graph.slice(at_destinations, 2, 2 + width);
        let keys = graph.slice(cells, 2 + width, 2 + 2 * width);

        let identity = (0..cell_count.pow(2)).map(|place| f32::from(place % (cell_count + 1) == 0)).collect();
        let identity = graph.floats(&[cell_count, cell_count], identity);
        let destinations = graph.column(moves, 1);
        let same_cell = graph.apply("Gather", &[identity, destinations]);
        let staying = graph.apply("Mul", &[same_cell, stays]);
        let by_channel = graph.apply_with("Transpose", &[keys], &[("perm", Setting::Ints(vec![0, 2, 1]))]);
        let matches = graph.apply("MatMul", &[queries, by_channel]);
        let origin_logits = graph.apply("Add", &[matches, staying]);

        let at_origins = rows_at(graph, keys, moves, 0);
        let ends = graph.apply("Add", &[queries, at_origins]);
        let kind_logits = self.linear("policy.kind", ends);
        let log_origins = self.log_probability(origin_logits, moves, 0);
        let log_kinds = self.log_probability(kind_logits, moves, 2);
        self.graph.apply("Sum", &[logits, log_origins, log_kinds])
    }

    /// That of each move's own origin or kind, by its `part`.
    fn log_probability(&mut self, logits: Wire, moves: Wire, part: usize) -> Wire {
        let all = self.graph.apply("LogSoftmax", &[logits]);
        let choices = self.graph.slice(moves, part, part + 1);
        let picked = self.graph.apply_with("GatherElements", &[all, choices], &[("axis", Setting::Int(-1))]);
        self.graph.column(picked, 0)
    }

    fn convolve(&mut self, name: &str, cells: Wire) -> Wire {
        let grid = self.weights.encoding().grid();
        let channels_first = [("perm", Setting::Ints(vec![0, 3, 1, 2]))];
        let image = self.graph.apply_to("Reshape", cells, &[0, grid.rows as i64, grid.columns as i64, -1]);
        let image = self.graph.apply_with("Transpose", &[image], &channels_first);
        let kernel = self.graph.tensor(&self.tensors[name]);
        let kernel = self.graph.apply_with("Transpose", &[kernel], &channels_first);
        let bias = self.graph.tensor(&self.tensors[&format!("{name}_bias")]);
        let sums =
            self.graph.apply_with("Conv", &[image, kernel, bias], &[("pads", Setting::Ints(vec![1; 4]))]);
        by_cell(self.graph, sums)
    }

    fn pool(&mut self, cells: Wire) -> Wire {
        let over_cells = [("axes", Setting::Ints(vec![1])), ("keepdims", Setting::Int(0))];
        let parts =
            ["ReduceMean", "ReduceMax"].map(|kind| self.graph.apply_with(kind, &[cells], &over_cells));
        self.graph.apply_with("Concat", &parts, &[("axis", Setting::Int(1))])
    }

    fn norm(&mut self, cells: Wire) -> Wire {
        let channels = self.weights.spec().size.channels;
        let ones = self.graph.floats(&[channels], vec![1.0; channels]);
        self.graph.apply("LayerNormalization", &[cells, ones])
    }

    fn hidden_layer(&mut self, name: &str, input: Wire) -> Wire {
        let sums = self.linear(name, input);
        self.graph.apply("Relu", &[sums])
    }

    fn linear(&mut self, name: &str, input: Wire) -> Wire {
        self.graph.linear(input, &self.tensors[name], Some(&self.tensors[&format!("{name}_bias")]))
    }
}
