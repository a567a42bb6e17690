//! Going on past the games and files that cannot be read.

use crate::FileError;

/// More than these are only counted.
const MAX_NAMED: usize = 5;

/// What some long work has had to leave out.
#[derive(Debug, Default)]
pub struct Faults {
    count: usize,
    named: Vec<FileError>,
}

impl Faults {
    /// What was read, if it could be.
    pub fn sift<T>(&mut self, outcome: Result<T, FileError>) -> Option<T> {
        let error = match outcome {
            Ok(read) => return Some(read),
            Err(error) => error,
        };
        self.count += 1;
        if self.named.len() < MAX_NAMED {
            self.named.push(error);
        }
        None
    }

    /// For work that has found nothing else: the first fault, which is then the reason.
    pub fn first(&self) -> Result<(), FileError> {
        self.named.first().cloned().map_or(Ok(()), Err)
    }

    /// Some lines for the user, if anything was left out.
    pub fn notice(&self) -> Option<String> {
        let what = if self.count == 1 { "game or file" } else { "games or files" };
        let mut text = format!("Skipped {} {what} that cannot be read:", self.count);
        for error in &self.named {
            text += &format!("\n  {error}");
        }
        if self.count > MAX_NAMED {
            text += &format!("\n  and {} more", self.count - MAX_NAMED);
        }
        if self.count > 0 { Some(text) } else { None }
    }
}
