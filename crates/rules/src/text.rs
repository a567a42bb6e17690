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

/// A number as people and programs write it: `10000`, `10_000`, `1e4` or `.5`.
pub fn read_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let text: String = text.trim().chars().map(plain).filter(|&symbol| symbol != '_').collect();
    text.parse().ok().or_else(|| text.parse::<f64>().ok()?.to_string().parse().ok())
}

/// A yes or a no, in any of the usual words and any case.
pub fn read_switch(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Some(true),
        "off" | "false" | "no" | "0" => Some(false),
        _ => None,
    }
}
