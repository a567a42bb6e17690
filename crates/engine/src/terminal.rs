//! Printing. Text from a file, a path or another program must stay text, so every command prints through here.

use std::borrow::Cow;
use std::io::{self, Stderr, Stdout, Write};
use std::path::Path;

/// A stream that passes on no character that a terminal would obey, but for line ends and tabs.
pub struct Printable<W>(pub W);

impl<W: Write> Write for Printable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        let is_unsafe = |symbol: char| symbol.is_control() && symbol != '\n' && symbol != '\t';
        self.0.write_all(text.replace(is_unsafe, "\u{fffd}").as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// For results.
pub fn stdout() -> Printable<Stdout> {
    Printable(io::stdout())
}

/// For progress and errors.
pub fn stderr() -> Printable<Stderr> {
    Printable(io::stderr())
}

/// A name on one line, with no character that a terminal would obey or a picture refuse.
pub fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}

/// A word as a shell needs it, for a command that is suggested to the user.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    if word.contains(char::is_control) {
        return format!("$'{}'", word.as_bytes().escape_ascii()).into();
    }
    shlex::try_quote(word).expect("only a NUL cannot be quoted")
}

/// The same for a path, which must not look like a flag.
pub fn shell_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_word(&format!("{}{text}", if text.starts_with('-') { "./" } else { "" })).into()
}
