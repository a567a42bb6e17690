//! Takes a worker's games to the server on a thread of its own, so that play never waits for an acknowledgement.

use crossbeam_channel::{Receiver, Sender, bounded};

use super::link::Link;
use crate::relay::{Letter, RelayError};

/// When this many games are waiting, as when the server's queue is full, the actors pause.
const MAX_WAITING: usize = 128;

pub(super) fn channel() -> (Sender<Letter>, Receiver<Letter>) {
    bounded(MAX_WAITING)
}

/// Returns once the last actor has left and its games have had a try.
pub(super) fn carry(
    link: &Link,
    letters: &Receiver<Letter>,
    should_stop: &dyn Fn() -> bool,
    on_trouble: &dyn Fn(RelayError),
) {
    for first in letters {
        let waiting = [first].into_iter().chain(letters.try_iter().take(MAX_WAITING));
        if !link.deliver(waiting.collect(), should_stop, on_trouble) {
            break;
        }
    }
    // The server is away and the worker is leaving, so no actor may be left waiting.
    letters.iter().for_each(drop);
}
