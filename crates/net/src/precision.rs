use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tch::Kind;

use crate::{Device, NetError, cuda};

/// The numbers that a residual tower computes with. Weights are stored and updated in f32 whatever it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// The fastest that the device has instructions for.
    #[default]
    Auto,
    /// 32 bits.
    F32,
    /// 16 bits, with the range of f32.
    Bf16,
    /// 16 bits in play. Gradients would fall below its range, so learning is in f32.
    F16,
}

impl Precision {
    /// What this means on a device. It is never `Auto`.
    pub fn on(self, device: Device) -> Self {
        match (self, device.card()) {
            (Self::Auto, Some(card)) => Self::of_card(cuda::generation(card)),
            (Self::Auto, None) if processor_has_bf16() => Self::Bf16,
            (Self::Auto, None) => Self::F32,
            _ => self,
        }
    }

    /// Tensor cores came with generation 7, and bf16 with 8.
    fn of_card(generation: Option<i32>) -> Self {
        match generation {
            Some(8..) => Self::Bf16,
            Some(7) => Self::F16,
            _ => Self::F32,
        }
    }

    pub(crate) fn kind_in_play(self, device: Device) -> Kind {
        match self.on(device) {
            Self::Bf16 => Kind::BFloat16,
            Self::F16 => Kind::Half,
            _ => Kind::Float,
        }
    }

    pub(crate) fn kind_in_learning(self, device: Device) -> Kind {
        if self.on(device) == Self::Bf16 { Kind::BFloat16 } else { Kind::Float }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Auto => "auto",
            Self::F32 => "f32",
            Self::Bf16 => "bf16",
            Self::F16 => "f16",
        })
    }
}

impl FromStr for Precision {
    type Err = NetError;

    fn from_str(name: &str) -> Result<Self, NetError> {
        let mut all = [Self::Auto, Self::F32, Self::Bf16, Self::F16].into_iter();
        all.find(|known| known.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| NetError::UnknownPrecision(name.into()))
    }
}

fn processor_has_bf16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
