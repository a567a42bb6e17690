//! The devices, by name.

use std::fmt;
use std::str::FromStr;

use vibria_model::InputKind;

use crate::{Libtorch, NetError};

const AUTO: &str = "auto";

/// Where libtorch computes. One can only be had if it is really there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(pub(crate) tch::Device);

impl Device {
    /// The processor.
    pub const CPU: Self = Self(tch::Device::Cpu);

    /// Whether it works while the cores do something else.
    pub fn is_gpu(self) -> bool {
        self.0.is_cuda()
    }

    /// Its number, if it is a GPU.
    pub(crate) fn card(self) -> Option<usize> {
        match self.0 {
            tch::Device::Cuda(index) => Some(index),
            _ => None,
        }
    }
}

/// Every GPU, or the CPU on a machine with no card.
fn best_devices() -> Result<Vec<Device>, NetError> {
    match Libtorch::gpu_count() {
        Ok(count) => Ok((0..count).map(|index| Device(tch::Device::Cuda(index))).collect()),
        Err(none) if none.has_card => Err(NetError::UnusableCard(none.cause)),
        Err(_) => Ok(vec![Device::CPU]),
    }
}

impl FromStr for Device {
    type Err = NetError;

    /// Reads `auto`, `cpu`, `cuda` or `cuda:N`.
    fn from_str(name: &str) -> Result<Self, NetError> {
        let index = match name {
            AUTO => return Ok(best_devices()?[0]),
            "cpu" => return Ok(Self::CPU),
            "cuda" => Some(0),
            _ => name.strip_prefix("cuda:").and_then(|index| index.parse().ok()),
        };
        let index: usize = index.ok_or_else(|| NetError::UnknownDevice(name.into()))?;
        let cause = match Libtorch::gpu_count() {
            Ok(count) if index < count => return Ok(Self(tch::Device::Cuda(index))),
            Ok(1) => "the only GPU is cuda:0".into(),
            Ok(count) => format!("the GPUs are cuda:0 to cuda:{}", count - 1),
            Err(none) => none.cause,
        };
        Err(NetError::MissingDevice { name: name.into(), cause })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.card() {
            Some(index) => write!(formatter, "cuda:{index}"),
            None => formatter.write_str("cpu"),
        }
    }
}

/// One device or more. The first is the one that learns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Devices {
    all: Vec<Device>,
    /// Whether the user left the choice to us.
    is_automatic: bool,
}

impl Devices {
    /// The one that learns.
    pub fn first(&self) -> Device {
        self.all[0]
    }

    /// All of them, in the order given.
    pub fn all(&self) -> &[Device] {
        &self.all
    }

    /// Whether none is the CPU.
    pub fn are_gpus(&self) -> bool {
        self.all.iter().all(|device| device.is_gpu())
    }

    /// The devices for a net that reads this kind of input. A sparse net's step is too small to gain from a GPU,
    /// so it gets one only if that was named.
    pub fn for_net(&self, kind: InputKind) -> Self {
        if self.is_automatic && kind == InputKind::Features { Device::CPU.into() } else { self.clone() }
    }
}

impl From<Device> for Devices {
    fn from(device: Device) -> Self {
        Self { all: vec![device], is_automatic: false }
    }
}

impl FromStr for Devices {
    type Err = NetError;

    /// Reads names between commas. `auto` alone is every GPU, or the CPU on a machine with no card.
    fn from_str(names: &str) -> Result<Self, NetError> {
        if names == AUTO {
            return Ok(Self { all: best_devices()?, is_automatic: true });
        }
        let all = names.split(',').map(|name| name.trim().parse()).collect::<Result<_, _>>()?;
        Ok(Self { all, is_automatic: false })
    }
}

impl fmt::Display for Devices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.all.iter().map(Device::to_string).collect::<Vec<_>>().join(","))
    }
}
