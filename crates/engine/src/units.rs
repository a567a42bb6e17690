//! Numbers and names as people like to read them.

use std::collections::BTreeMap;

/// Three significant digits: 950, 12.3k, 4.56M.
pub fn compact(number: f64) -> String {
    let Some((size, suffix)) = [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|unit| number >= unit.0)
    else {
        return format!("{number:.0}");
    };
    let decimals = 2usize.saturating_sub((number / size).log10() as usize);
    format!("{:.decimals$}{suffix}", number / size)
}

/// 4:05, or 1:02:03.
pub fn clock(seconds: f64) -> String {
    let seconds = seconds.max(0.0).round() as u64;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

/// "checkmate 70%, repetition 30%", the commonest first. Shares that round to nothing are left out.
pub fn shares(counts: &BTreeMap<impl AsRef<str>, u64>) -> String {
    let total = counts.values().sum::<u64>() as f64;
    let mut percentages: Vec<_> =
        counts.iter().map(|(name, &count)| (name.as_ref(), 100.0 * count as f64 / total)).collect();
    percentages.sort_by(|a, b| b.1.total_cmp(&a.1));
    let shown = percentages.iter().filter(|share| share.1 > 0.5);
    shown.map(|(name, percentage)| format!("{name} {percentage:.0}%")).collect::<Vec<_>>().join(", ")
}
