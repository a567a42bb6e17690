//! The signs by which annotators rate moves and positions.

pub(super) const DRAW_OFFER: &str = "(=)";

/// Each sign, and what standard PGN has for it. Any that ends another comes after it.
const GLYPHS: [(&str, &str); 19] = [
    ("+/-", "$16"),
    ("-/+", "$17"),
    ("+/=", "$14"),
    ("=/+", "$15"),
    ("+-", "$18"),
    ("-+", "$19"),
    ("+=", "$14"),
    ("=+", "$15"),
    ("±", "$16"),
    ("∓", "$17"),
    ("⩲", "$14"),
    ("⩱", "$15"),
    ("=", "$10"),
    ("∞", "$13"),
    ("□", "$7"),
    ("◇", "$7"),
    ("TN", "$146"),
    ("N", "$146"),
    (DRAW_OFFER, "{ draw offered }"),
];

pub(super) fn is_rating(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|symbol| "!?".contains(symbol))
}

/// A mark as standard PGN writes it.
pub(super) fn in_pgn(mark: &str) -> &str {
    GLYPHS.iter().find(|glyph| glyph.0 == mark).map_or(mark, |glyph| glyph.1)
}

/// The marks at the end of a word, in order. Signs of check are not among them.
pub(super) fn at_end_of(word: &str) -> Vec<String> {
    let mut marks = Vec::new();
    let mut rest = word.trim_end_matches(':');
    // In C'escacs this is a check from afar.
    while !rest.ends_with("+∞") {
        let before_rating = rest.trim_end_matches(['!', '?']);
        let glyph = GLYPHS.iter().find_map(|glyph| rest.strip_suffix(glyph.0));
        let before = if before_rating.len() < rest.len() { Some(before_rating) } else { glyph };
        let Some(before) = before else { break };
        marks.insert(0, rest[before.len()..].into());
        rest = before;
    }
    marks
}
