//! Between libtorch's tensors and plain ones.

use tch::{Device, Tensor};

pub(crate) fn to_torch(tensor: &vibria_model::Tensor, device: Device) -> Tensor {
    let shape: Vec<i64> = tensor.shape().iter().map(|&length| length as i64).collect();
    Tensor::from_slice(tensor.values()).view(shape.as_slice()).to(device)
}

pub(crate) fn to_plain(tensor: &Tensor) -> vibria_model::Tensor {
    vibria_model::Tensor::new(
        tensor.size().into_iter().map(|length| length as usize).collect(),
        values_of(tensor),
    )
}

pub(crate) fn values_of(tensor: &Tensor) -> Vec<f32> {
    let mut values = vec![0.0; tensor.numel()];
    tensor.detach().to(Device::Cpu).contiguous().copy_data(&mut values, tensor.numel());
    values
}
