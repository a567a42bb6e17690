//! Between libtorch's tensors and plain ones.

use tch::kind::Element;
use tch::{Device, Kind, Tensor};
use vibria_model::Tensors;

use crate::NetError;

/// Copies numbers to a device. From pinned memory the copy takes its place in a GPU's queue, and the host goes on.
/// libtorch keeps its pinned buffers, and reuses each once its copy is done.
pub(crate) fn upload<T: Element>(values: &[T], device: Device) -> Tensor {
    let on_host = Tensor::from_slice(values);
    if !device.is_cuda() {
        return on_host;
    }
    on_host.internal_pin_memory(device).to_device_(device, T::KIND, true, false)
}

pub(crate) fn to_torch(tensor: &vibria_model::Tensor, device: Device) -> Tensor {
    let shape: Vec<i64> = tensor.shape().iter().map(|&length| length as i64).collect();
    upload(tensor.values(), device).view(shape.as_slice())
}

/// Plain copies of some tensors. They leave a GPU together, since each copy waits for it.
pub(crate) fn to_plain<'a>(named: impl IntoIterator<Item = (impl Into<String>, &'a Tensor)>) -> Tensors {
    let (names, tensors): (Vec<_>, Vec<_>) = named.into_iter().unzip();
    let mut parts: Vec<_> = tensors.iter().map(|tensor| tensor.detach().reshape([-1])).collect();
    if tensors.iter().any(|tensor| tensor.device().is_cuda()) {
        let lengths: Vec<i64> = parts.iter().map(|part| part.size()[0]).collect();
        parts = Tensor::cat(&parts, 0).to(Device::Cpu).split_with_sizes(lengths, 0);
    }
    let mut plain = Tensors::new();
    for ((name, tensor), part) in names.into_iter().zip(tensors).zip(parts) {
        let shape = tensor.size().into_iter().map(|length| length as usize).collect();
        plain.insert(name.into(), vibria_model::Tensor::new(shape, values_of(&part)));
    }
    plain
}

pub(crate) fn values_of(tensor: &Tensor) -> Vec<f32> {
    let mut values = vec![0.0; tensor.numel()];
    tensor.detach().to(Device::Cpu).contiguous().copy_data(&mut values, tensor.numel());
    values
}

/// A tensor of a saved optimiser, which must have the shape of `parameter`.
pub(crate) fn restore(saved: &Tensors, key: String, parameter: &Tensor) -> Result<Tensor, NetError> {
    let tensor = saved.get(&key).map(|tensor| to_torch(tensor, parameter.device()));
    tensor.filter(|tensor| tensor.size() == parameter.size()).ok_or(NetError::MismatchedOptimiser(key))
}

/// The numbers of a tensor on the CPU, where they lie. No other view of them may be written to meanwhile.
#[allow(unsafe_code)]
pub(crate) fn numbers(tensor: &Tensor) -> &[f32] {
    assert_is_plain(tensor);
    // SAFETY: the tensor has this many floats in a row, and keeps them for as long as it is borrowed.
    unsafe { std::slice::from_raw_parts(tensor.data_ptr().cast(), tensor.numel()) }
}

/// The same, to change. No other view of them may be used meanwhile.
#[allow(unsafe_code)]
pub(crate) fn numbers_mut(tensor: &mut Tensor) -> &mut [f32] {
    assert_is_plain(tensor);
    // SAFETY: as above. The callers are kernels that call nothing in libtorch, on tensors that share no memory.
    unsafe { std::slice::from_raw_parts_mut(tensor.data_ptr().cast(), tensor.numel()) }
}

fn assert_is_plain(tensor: &Tensor) {
    assert!(tensor.device() == Device::Cpu && tensor.kind() == Kind::Float);
    assert!(tensor.is_contiguous() && tensor.numel() > 0);
}
