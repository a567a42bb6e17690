/// Up to `count` of the `candidates`, the most like `typed` first: for "did you mean" messages.
pub fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>, count: usize) -> Vec<S> {
    // Comparing costs the product of the lengths, and no candidate is long.
    let typed = typed.chars().take(80).collect::<String>().to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::normalized_damerau_levenshtein(&typed, &candidate) + strsim::jaro_winkler(&typed, &candidate)
    };
    let mut ranked: Vec<_> = candidates.into_iter().map(|text| (likeness(text.as_ref()), text)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(count).map(|(_, text)| text).collect()
}
