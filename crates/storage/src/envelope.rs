use serde::{Deserialize, Deserializer, Serialize};

/// Lists grow as they are read and text is borrowed, so a false length can claim no memory.
pub(crate) const ENCODING: bincode::config::Configuration = bincode::config::standard();
/// The magic number, the version and the checksum.
const HEADER_BYTES: usize = 16;
const MAX_TEXT_BYTES: usize = 1 << 16;

/// A format: a magic number, a version and a checksum, then the body in bincode.
#[derive(Debug)]
pub struct Envelope {
    /// What its bytes start with.
    pub magic: &'static [u8; 8],
    /// The one that is written and read.
    pub version: u32,
    /// Anything longer is refused.
    pub max_bytes: u64,
}

/// Why an envelope cannot be opened.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum EnvelopeError {
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("it is from another version of vibria, as its format version is {found}, not {known}")]
    OtherVersion { found: u32, known: u32 },
}

impl Envelope {
    /// The bytes of these contents.
    pub fn seal(&self, contents: &impl Serialize) -> Vec<u8> {
        let body = bincode::serde::encode_to_vec(contents, ENCODING).expect("plain records serialise");
        [self.magic.as_slice(), &self.version.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body]
            .concat()
    }

    /// The contents of these bytes.
    pub fn open<'a, T: Deserialize<'a>>(&self, bytes: &'a [u8]) -> Result<T, EnvelopeError> {
        match bincode::serde::borrow_decode_from_slice(self.body(bytes)?, ENCODING) {
            Ok((contents, used)) if HEADER_BYTES + used == bytes.len() => Ok(contents),
            Ok(_) => Err(EnvelopeError::Damaged("there are bytes after its end".into())),
            Err(error) => Err(EnvelopeError::Damaged(error.to_string())),
        }
    }

    /// Whether `head` begins an envelope like this one whose contents start with the name of this game.
    pub(crate) fn is_for(&self, head: &[u8], game: &str) -> bool {
        let body = head.get(HEADER_BYTES..).unwrap_or_default();
        let name = bincode::serde::borrow_decode_from_slice::<&str, _>(body, ENCODING);
        head.starts_with(self.magic) && name.is_ok_and(|(name, _)| name == game)
    }

    fn body<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], EnvelopeError> {
        let damaged = |cause: &str| Err(EnvelopeError::Damaged(cause.into()));
        let header = bytes.strip_prefix(self.magic).and_then(|rest| {
            let (version, rest) = rest.split_first_chunk()?;
            let (checksum, body) = rest.split_first_chunk()?;
            Some((u32::from_le_bytes(*version), u32::from_le_bytes(*checksum), body))
        });
        match header {
            _ if bytes.len() as u64 > self.max_bytes => damaged("it is longer than its format allows"),
            None => damaged("it does not start as vibria's own do"),
            Some((found, ..)) if found != self.version => {
                Err(EnvelopeError::OtherVersion { found, known: self.version })
            }
            Some((_, checksum, body)) if checksum != crc32fast::hash(body) => {
                damaged("its checksum does not match")
            }
            Some((.., body)) => Ok(body),
        }
    }
}

/// Reads a string that is to be owned. bincode's own way allocates the length claimed before reading.
pub fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match <&str>::deserialize(deserializer)? {
        text if text.len() > MAX_TEXT_BYTES => Err(serde::de::Error::custom("a text is longer than 64 KiB")),
        text => Ok(text.into()),
    }
}
