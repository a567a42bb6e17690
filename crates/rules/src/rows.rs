//! One row of a board as FEN and its relatives write it: a letter for a piece, a number for empty cells.

pub(crate) fn write_row(symbols: &[Option<char>]) -> String {
    let write_run = |run: &[Option<char>]| run[0].map_or_else(|| run.len().to_string(), String::from);
    symbols.chunk_by(|a, b| a.is_none() && b.is_none()).map(write_run).collect()
}

/// Each letter with its place in the row, and the number of cells that the text covers.
pub(crate) fn read_row(text: &str) -> (Vec<(usize, char)>, usize) {
    let mut symbols = Vec::new();
    let mut covered = 0;
    let mut run = 0;
    for symbol in text.chars() {
        if let Some(digit) = symbol.to_digit(10) {
            run = (10 * run + digit as usize).min(999);
        } else {
            symbols.push((covered + run, symbol));
            covered = covered + run + 1;
            run = 0;
        }
    }
    (symbols, covered + run)
}
