//! A worker's connection: the newest weights come in, and games go out.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::relay::{Address, Letter, MAX_MESSAGE_BYTES, Queue, Relay, RelayError};
use vibria_model::Checkpoint;

use super::message::{BRIEFING, Briefing, Message, weights_object};
use crate::relay::RETRY;
use crate::seeds;
use crate::threads::sleep;
use vibria_storage::run::StoredGame;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// A connection to a run's trainer, through the server.
pub struct Link {
    pub(super) relay: Box<dyn Relay>,
    next_id: AtomicU64,
    acknowledged: AtomicU64,
}

impl Link {
    /// Connects to the server, which need not have the run yet.
    pub fn connect(address: &Address) -> Result<Self, RelayError> {
        // Ids count on from a random one, so workers need not agree on them.
        let first_id = StoredGame::FIRST_REMOTE_ID | seeds::unrepeatable() >> 2;
        Ok(Self { relay: address.connect()?, next_id: first_id.into(), acknowledged: 0.into() })
    }

    /// An id for a game.
    pub fn new_id(&self) -> u64 {
        self.next_id.fetch_add(1, Relaxed)
    }

    /// The games that the server has taken.
    pub fn acknowledged(&self) -> u64 {
        self.acknowledged.load(Relaxed)
    }

    /// Waits for a briefing other than the `known` revision, and gives it with its weights. None if stopped.
    pub fn next_briefing(
        &self,
        known: &mut String,
        should_stop: &dyn Fn() -> bool,
        on_trouble: &dyn Fn(RelayError),
    ) -> Result<Option<(Briefing, Vec<u8>)>, RelayError> {
        loop {
            match self.fetch(known) {
                Ok(None) => {}
                Err(error @ RelayError::Unavailable(_)) => on_trouble(error),
                found => return found,
            }
            if !sleep(POLL_INTERVAL, should_stop) {
                return Ok(None);
            }
        }
    }

    fn fetch(&self, known: &mut String) -> Result<Option<(Briefing, Vec<u8>)>, RelayError> {
        let revision = self.relay.revision(BRIEFING)?;
        if revision == *known {
            return Ok(None);
        }
        let unreadable =
            |cause| RelayError::Refused(format!("the trainer's settings cannot be read: {cause}"));
        let message = Message::from_bytes(&self.relay.get(BRIEFING, MAX_MESSAGE_BYTES as u64)?);
        let Message::Briefing(briefing) = message.map_err(|error| unreadable(error.to_string()))? else {
            return Err(unreadable("they are another kind of message".into()));
        };
        let weights = self.relay.get(&weights_object(briefing.slot), Checkpoint::MAX_BYTES)?;
        *known = revision;
        Ok(Some((briefing, weights)))
    }

    /// Returns once the server has all the games, so a full queue or a lost server pauses the caller.
    /// Says whether it has, or was stopped first.
    pub fn deliver(
        &self,
        mut unsent: Vec<Letter>,
        should_stop: &dyn Fn() -> bool,
        on_trouble: &dyn Fn(RelayError),
    ) -> bool {
        let mut was_refused = false;
        while !unsent.is_empty() {
            // One game is enough to find out whether there is room again.
            let later = unsent.split_off(if was_refused { 1 } else { unsent.len() });
            let count = unsent.len();
            let outcome = self.relay.send(Queue::Games, &mut unsent);
            self.acknowledged.fetch_add((count - unsent.len()) as u64, Relaxed);
            unsent.extend(later);
            was_refused = outcome.map_err(on_trouble).is_err();
            if was_refused && !sleep(RETRY, should_stop) {
                return false;
            }
        }
        true
    }
}
