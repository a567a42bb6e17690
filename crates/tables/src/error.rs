use vibria_storage::FileError;

/// Why an endgame table cannot be made or used.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    /// The game has no such table.
    #[error("{0}")]
    NoSuchTable(String),
    /// A file or folder cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// Building a table would take more memory than there is.
    #[error("{table} needs about {} MB of memory, and {} MB are at hand", needed.div_ceil(1_000_000), available / 1_000_000)]
    TooBig {
        /// Which.
        table: String,
        /// In bytes.
        needed: u64,
        /// In bytes.
        available: u64,
    },
    /// The system would not start the threads.
    #[error("cannot start the threads: {0}")]
    Threads(String),
}
