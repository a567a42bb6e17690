//! Lines of text that can be looked at before they are taken.

use std::collections::VecDeque;
use std::io;

pub(super) struct Lookahead<'a> {
    lines: Box<dyn Iterator<Item = io::Result<String>> + 'a>,
    ahead: VecDeque<io::Result<String>>,
    /// Of the last line taken, counted from 1.
    pub number: usize,
}

impl<'a> Lookahead<'a> {
    pub fn new(lines: impl Iterator<Item = io::Result<String>> + 'a) -> Self {
        Self { lines: Box::new(lines), ahead: VecDeque::new(), number: 0 }
    }

    pub fn take(&mut self) -> io::Result<Option<String>> {
        let line = self.ahead.pop_front().or_else(|| self.lines.next());
        self.number += usize::from(line.is_some());
        line.transpose()
    }

    /// The line that comes after `skipped` others, unless the text ends or fails before it.
    pub fn peek(&mut self, skipped: usize) -> Option<&str> {
        while self.ahead.len() <= skipped {
            self.ahead.push_back(self.lines.next()?);
        }
        self.ahead[skipped].as_deref().ok()
    }
}
