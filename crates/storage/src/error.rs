use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a file or folder cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")))]
pub struct FileError {
    /// Which.
    pub path: PathBuf,
    /// Where in a text, counted from 1.
    pub line: Option<usize>,
    /// Why not.
    pub cause: String,
    /// Whether it is one of vibria's own files, and no longer as it was written.
    pub is_damaged: bool,
}

impl FileError {
    /// An error about the whole file.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.into(), line: None, cause: cause.to_string(), is_damaged: false }
    }

    /// A fault on a line, counted from 1.
    pub fn at_line(path: &Path, line: usize, cause: impl Display) -> Self {
        Self { line: Some(line), ..Self::new(path, cause) }
    }
}

/// Names the file in the error of an operation on it.
pub trait InFile<T> {
    /// The same result, with any error as one about `path`.
    fn in_file(self, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Display> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T, FileError> {
        self.map_err(|cause| FileError::new(path, cause))
    }
}
