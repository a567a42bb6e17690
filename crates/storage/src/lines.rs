//! Text files as people save them.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most bytes in a line.
const MAX_LINE_BYTES: usize = 1 << 20;

/// The lines of a text in UTF-8, UTF-16 or Latin-1, ended by LF, CRLF or CR. They are read as they are asked for.
///
/// A line of more than 1 MB is an error, and so is a NUL within one. Nothing follows an error.
pub struct Lines<'a> {
    source: Option<Box<dyn BufRead + 'a>>,
    follows_return: bool,
    decode: fn(Vec<u8>) -> String,
}

impl<'a> Lines<'a> {
    /// Reads the first bytes, to find the encoding.
    pub fn new(mut source: impl Read + 'a) -> io::Result<Self> {
        let mut start = Vec::new();
        source.by_ref().take(4).read_to_end(&mut start)?;
        // With no byte-order mark, UTF-16 shows by the zeros in its first characters.
        let unmarked = match start[..] {
            [1..=255, 0, 1..=255, 0] => Some(UTF_16LE),
            [0, 1..=255, 0, 1..=255] => Some(UTF_16BE),
            _ => None,
        };
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(unmarked)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(io::Cursor::new(start).chain(source));
        Ok(Self {
            source: Some(Box::new(BufReader::new(decoded))),
            follows_return: false,
            decode: utf8_or_latin1,
        })
    }

    /// The lines of a text that is decoded already. The WebAssembly needs no other, and so no tables of encodings.
    pub fn of_text(text: &'a str) -> Self {
        let decode = |bytes| String::from_utf8(bytes).expect("a line of a text is text");
        Self { source: Some(Box::new(text.as_bytes())), follows_return: false, decode }
    }

    fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(source) = &mut self.source else { return Ok(None) };
        let mut line = Vec::new();
        loop {
            let bytes = source.fill_buf()?;
            if bytes.is_empty() {
                return Ok(if line.is_empty() { None } else { Some(line) });
            }
            if std::mem::take(&mut self.follows_return) && bytes[0] == b'\n' {
                source.consume(1);
                continue;
            }
            let length = bytes.iter().position(|byte| b"\n\r".contains(byte)).unwrap_or(bytes.len());
            let end = bytes.get(length).copied();
            line.extend(&bytes[..length]);
            source.consume(length + usize::from(end.is_some()));
            match end {
                _ if line.len() > MAX_LINE_BYTES => {
                    return Err(io::Error::other("the line is longer than the limit of 1 MB"));
                }
                Some(end) => {
                    self.follows_return = end == b'\r';
                    return Ok(Some(line));
                }
                None => {}
            }
        }
    }
}

impl Iterator for Lines<'_> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        let line = self.read().transpose()?.map(self.decode).and_then(trimmed);
        if line.is_err() {
            self.source = None;
        }
        Some(line)
    }
}

fn utf8_or_latin1(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into())
}

fn trimmed(text: String) -> io::Result<String> {
    // Joined files have a byte-order mark in the middle, DOS files end with a Ctrl-Z, and C's strings with a zero.
    let text = text.trim_matches(['\u{feff}', '\u{1a}', '\0']);
    if text.contains('\0') {
        return Err(io::Error::other("it is not text, as it holds a zero byte"));
    }
    Ok(text.into())
}
