//! Between libtorch's tensors and plain ones.

use tch::kind::Element;
use tch::{Device, Tensor};

/// Copies numbers to a device without waiting for its earlier work. CUDA has read them by the time it returns,
/// as their memory is not pinned.
pub(crate) fn upload<T: Element>(values: &[T], device: Device) -> Tensor {
    Tensor::from_slice(values).to_device_(device, T::KIND, true, false)
}

pub(crate) fn to_torch(tensor: &vibria_model::Tensor, device: Device) -> Tensor {
    let shape: Vec<i64> = tensor.shape().iter().map(|&length| length as i64).collect();
    upload(tensor.values(), device).view(shape.as_slice())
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
