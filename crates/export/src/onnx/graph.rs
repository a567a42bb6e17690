//! Builds an ONNX graph, one operation at a time.

use onnx_rs::ast::{
    self, Attribute, AttributeType, DataType, Dimension, Model, Node, OperatorSetId, StringStringEntry,
    TensorProto, TensorShape, TensorShapeDimension, TensorTypeProto, TypeProto, TypeValue, ValueInfo,
};
use vibria_model::Tensor;

/// The first with layer norms, from 2022.
const OPSET: i64 = 17;
const IR_VERSION: i64 = 8;

/// A value in the graph.
#[derive(Clone, Copy)]
pub(super) struct Wire(usize);

#[derive(Clone)]
pub(super) enum Setting {
    Int(i64),
    Ints(Vec<i64>),
}

enum Constant {
    Floats(Vec<f32>),
    Integers(Vec<i64>),
}

struct Operation {
    kind: &'static str,
    inputs: Vec<Wire>,
    settings: Vec<(&'static str, Setting)>,
    output: Wire,
}

struct Port {
    wire: Wire,
    number_type: DataType,
    shape: Vec<Dimension<'static>>,
}

#[derive(Default)]
pub(super) struct Graph {
    /// Of each wire.
    names: Vec<String>,
    constants: Vec<(Wire, Vec<i64>, Constant)>,
    operations: Vec<Operation>,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
}

pub(super) fn fixed(length: usize) -> Dimension<'static> {
    Dimension::Value(length as i64)
}

impl Graph {
    fn wire(&mut self, kind: &str) -> Wire {
        self.names.push(format!("{kind}_{}", self.names.len()));
        Wire(self.names.len() - 1)
    }

    pub fn input(&mut self, name: &str, number_type: DataType, shape: &[Dimension<'static>]) -> Wire {
        let wire = self.wire(name);
        self.names[wire.0] = name.into();
        self.inputs.push(Port { wire, number_type, shape: shape.into() });
        wire
    }

    pub fn output(&mut self, name: &str, wire: Wire, shape: &[Dimension<'static>]) {
        self.names[wire.0] = name.into();
        self.outputs.push(Port { wire, number_type: DataType::Float, shape: shape.into() });
    }

    pub fn floats(&mut self, shape: &[usize], values: Vec<f32>) -> Wire {
        let wire = self.wire("weights");
        self.constants.push((
            wire,
            shape.iter().map(|&length| length as i64).collect(),
            Constant::Floats(values),
        ));
        wire
    }

    pub fn tensor(&mut self, tensor: &Tensor) -> Wire {
        self.floats(tensor.shape(), tensor.values().into())
    }

    pub fn scalar(&mut self, value: f32) -> Wire {
        self.floats(&[], vec![value])
    }

    pub fn integers(&mut self, values: &[i64]) -> Wire {
        let wire = self.wire("integers");
        self.constants.push((wire, vec![values.len() as i64], Constant::Integers(values.into())));
        wire
    }

    pub fn apply(&mut self, kind: &'static str, inputs: &[Wire]) -> Wire {
        self.apply_with(kind, inputs, &[])
    }

    pub fn apply_with(
        &mut self,
        kind: &'static str,
        inputs: &[Wire],
        settings: &[(&'static str, Setting)],
    ) -> Wire {
        let output = self.wire(kind);
        self.operations.push(Operation { kind, inputs: inputs.into(), settings: settings.into(), output });
        output
    }

    /// For an operation whose second input is a list of integers: a shape, or axes.
    pub fn apply_to(&mut self, kind: &'static str, input: Wire, list: &[i64]) -> Wire {
        let list = self.integers(list);
        self.apply(kind, &[input, list])
    }

    /// `input · weightsᵀ`, as in PyTorch.
    pub fn linear(&mut self, input: Wire, weights: &Tensor, bias: Option<&Tensor>) -> Wire {
        let weights = self.tensor(weights);
        let transposed = self.apply("Transpose", &[weights]);
        let product = self.apply("MatMul", &[input, transposed]);
        let Some(bias) = bias else { return product };
        let bias = self.tensor(bias);
        self.apply("Add", &[product, bias])
    }

    /// A range of the last axis.
    pub fn slice(&mut self, input: Wire, start: usize, end: usize) -> Wire {
        let [start, end, axis] = [start as i64, end as i64, -1].map(|number| self.integers(&[number]));
        self.apply("Slice", &[input, start, end, axis])
    }

    /// One place of the last axis, which goes.
    pub fn column(&mut self, input: Wire, place: usize) -> Wire {
        let slice = self.slice(input, place, place + 1);
        self.apply_to("Squeeze", slice, &[-1])
    }

    /// The axis goes.
    pub fn sum(&mut self, input: Wire, axis: i64) -> Wire {
        let axes = self.integers(&[axis]);
        self.apply_with("ReduceSum", &[input, axes], &[("keepdims", Setting::Int(0))])
    }

    pub fn cast_to_floats(&mut self, input: Wire) -> Wire {
        const FLOAT: i64 = 1;
        self.apply_with("Cast", &[input], &[("to", Setting::Int(FLOAT))])
    }

    pub fn cast_to_integers(&mut self, input: Wire) -> Wire {
        const INT64: i64 = 7;
        self.apply_with("Cast", &[input], &[("to", Setting::Int(INT64))])
    }

    pub fn to_bytes(&self, description: &str, metadata: &[(&str, &str)]) -> Vec<u8> {
        let graph = ast::Graph {
            name: "vibria",
            node: self.operations.iter().map(|operation| self.node(operation)).collect(),
            initializer: self.constants.iter().map(|constant| self.initialiser(constant)).collect(),
            input: self.inputs.iter().map(|port| self.value_info(port)).collect(),
            output: self.outputs.iter().map(|port| self.value_info(port)).collect(),
            ..Default::default()
        };
        onnx_rs::encode(&Model {
            ir_version: IR_VERSION,
            opset_import: vec![OperatorSetId { domain: "", version: OPSET }],
            producer_name: "vibria",
            doc_string: description,
            graph: Some(graph),
            metadata_props: metadata.iter().map(|&(key, value)| StringStringEntry { key, value }).collect(),
            ..Default::default()
        })
    }

    fn node(&self, operation: &Operation) -> Node<'_> {
        let attribute = |&(name, ref setting): &(&'static str, Setting)| match setting.clone() {
            Setting::Int(i) => Attribute { name, r#type: AttributeType::Int, i, ..Default::default() },
            Setting::Ints(ints) => {
                Attribute { name, r#type: AttributeType::Ints, ints, ..Default::default() }
            }
        };
        Node {
            op_type: operation.kind.into(),
            input: operation.inputs.iter().map(|wire| self.names[wire.0].as_str()).collect(),
            output: vec![&self.names[operation.output.0]],
            attribute: operation.settings.iter().map(attribute).collect(),
            ..Default::default()
        }
    }

    fn initialiser(&self, (wire, shape, constant): &(Wire, Vec<i64>, Constant)) -> TensorProto<'_> {
        let name = &self.names[wire.0];
        match constant {
            Constant::Floats(values) => TensorProto::from_f32(name, shape.clone(), values.clone()),
            Constant::Integers(values) => TensorProto::from_i64(name, shape.clone(), values.clone()),
        }
    }

    fn value_info(&self, port: &Port) -> ValueInfo<'_> {
        let dim =
            port.shape.iter().map(|value| TensorShapeDimension { value: value.clone(), denotation: "" });
        let tensor =
            TensorTypeProto { elem_type: port.number_type, shape: Some(TensorShape { dim: dim.collect() }) };
        ValueInfo {
            name: &self.names[port.wire.0],
            r#type: Some(TypeProto { value: Some(TypeValue::Tensor(tensor)), denotation: "" }),
            ..Default::default()
        }
    }
}
