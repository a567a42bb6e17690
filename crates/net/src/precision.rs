use serde::{Deserialize, Serialize};
use tch::Kind;

use crate::Device;

/// The numbers that a residual tower computes with. Weights are stored and updated in f32 whatever it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// bf16 on a GPU and on a processor that has instructions for it, and f32 elsewhere.
    #[default]
    Auto,
    /// 32 bits.
    F32,
    /// 16 bits, with the range of f32.
    Bf16,
}

impl Precision {
    /// Whether this means bf16 on a device.
    pub fn is_bf16(self, device: Device) -> bool {
        self == Self::Bf16 || self == Self::Auto && (device.is_gpu() || processor_has_bf16())
    }

    pub(crate) fn kind(self, device: Device) -> Kind {
        if self.is_bf16(device) { Kind::BFloat16 } else { Kind::Float }
    }
}

fn processor_has_bf16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
