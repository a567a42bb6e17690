//! Arithmetic on rows of numbers, for the hand-written kernels. It is inlined there, and takes their instruction set.
//!
//! Every row's length is a multiple of 8.

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f32], row: &[f32], factor: f32) {
    for (sum, number) in sums.iter_mut().zip(row) {
        *sum += factor * number;
    }
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 4];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..4 {
            sums[lane] += a[lane] * b[lane] + a[lane + 4] * b[lane + 4];
        }
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// Adds to `sums` the table's row for each feature, or with `twin` 1 for each feature's twin.
#[inline(always)]
pub(crate) fn sum_rows(table: &[f32], features: &[u16], twin: usize, sums: &mut [f32]) {
    #[inline(always)]
    fn part<const N: usize>(
        table: &[f32],
        features: &[u16],
        twin: usize,
        sums: &mut [f32],
        first: usize,
    ) -> usize {
        let mut held = [0.0; N];
        held.copy_from_slice(&sums[first..][..N]);
        for &feature in features {
            let row = &table[(usize::from(feature) ^ twin) * sums.len() + first..][..N];
            for lane in 0..N {
                held[lane] += row[lane];
            }
        }
        sums[first..][..N].copy_from_slice(&held);
        N
    }
    // As many at a time as fit in the registers.
    let mut first = 0;
    while first < sums.len() {
        first += match sums.len() - first {
            64.. => part::<64>(table, features, twin, sums, first),
            32.. => part::<32>(table, features, twin, sums, first),
            _ => part::<8>(table, features, twin, sums, first),
        };
    }
}

/// The reverse of [`sum_rows`]: adds `numbers` to each of those rows.
#[inline(always)]
pub(crate) fn add_to_rows(table: &mut [f32], features: &[u16], twin: usize, numbers: &[f32]) {
    #[inline(always)]
    fn part<const N: usize>(
        table: &mut [f32],
        features: &[u16],
        twin: usize,
        numbers: &[f32],
        first: usize,
    ) -> usize {
        let mut held = [0.0; N];
        held.copy_from_slice(&numbers[first..][..N]);
        for &feature in features {
            let row = &mut table[(usize::from(feature) ^ twin) * numbers.len() + first..][..N];
            for lane in 0..N {
                row[lane] += held[lane];
            }
        }
        N
    }
    let mut first = 0;
    while first < numbers.len() {
        first += match numbers.len() - first {
            64.. => part::<64>(table, features, twin, numbers, first),
            32.. => part::<32>(table, features, twin, numbers, first),
            _ => part::<8>(table, features, twin, numbers, first),
        };
    }
}
