use multiversion::multiversion;

const LANES: usize = 8;

/// Turns logits into probabilities, after dividing them by `temperature`. None comes out as zero.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn softmax(logits: &mut [f32], temperature: f32) {
    let top = reduce(logits, f32::MIN, |a, b| if b > a { b } else { a });
    let scale = temperature.recip();
    for logit in logits.iter_mut() {
        *logit = exp((*logit - top) * scale);
    }
    let normaliser = reduce(logits, 0.0, |a, b| a + b).recip();
    for weight in logits.iter_mut() {
        *weight *= normaliser;
    }
}

/// What to take from each logit to leave the logarithm of its probability.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn log_sum_exp(logits: &[f32]) -> f32 {
    let top = reduce(logits, f32::MIN, |a, b| if b > a { b } else { a });
    let (chunks, rest) = logits.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += exp(chunk[lane] - top);
        }
    }
    for (sum, logit) in sums.iter_mut().zip(rest) {
        *sum += exp(logit - top);
    }
    top + sums.iter().sum::<f32>().ln()
}

/// A fold in several lanes, since the compiler may not reorder a plain one into vector instructions.
#[inline(always)]
fn reduce(numbers: &[f32], neutral: f32, combine: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (chunks, rest) = numbers.as_chunks::<LANES>();
    let mut lanes = [neutral; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], chunk[lane]);
        }
    }
    lanes.iter().chain(rest).copied().fold(neutral, combine)
}

/// e^x for x ≤ 0 to five digits, and never below e^−60. Unlike `f32::exp`, it vectorises.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if x > -60.0 { x } else { -60.0 };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let series =
        [24.0, 6.0, 2.0, 1.0, 1.0].iter().fold(1.0 / 120.0, |sum, factorial| sum * rest + 1.0 / factorial);
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_sum_exp_turns_logits_into_the_logarithms_of_softmax_s_probabilities() {
        for count in [1, LANES, 2 * LANES + 3] {
            let logits: Vec<_> = (0..count).map(|index| 100.0 + 3.0 * (index as f32).sin()).collect();
            let mut probabilities = logits.clone();
            softmax(&mut probabilities, 1.0);
            for (logit, probability) in logits.iter().zip(probabilities) {
                assert!((logit - log_sum_exp(&logits) - probability.ln()).abs() < 1e-3);
            }
        }
    }
}
