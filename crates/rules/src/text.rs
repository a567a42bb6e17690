//! Text as people type it.

/// The ASCII character that a word processor replaced with `symbol`, or `symbol` itself.
pub fn plain(symbol: char) -> char {
    match symbol {
        '\u{2010}'..='\u{2015}' | '−' | '﹣' | '－' => '-',
        '“' | '”' | '„' => '"',
        '‘' | '’' => '\'',
        '\u{200b}' | '\u{feff}' => ' ',
        _ if symbol.is_whitespace() => ' ',
        _ => symbol,
    }
}

/// Whether two names differ only in case, spaces, punctuation or the accent of Gliński.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| {
        name.to_lowercase().replace('ń', "n").replace(|symbol: char| !symbol.is_alphanumeric(), "")
    };
    letters(a) == letters(b)
}
