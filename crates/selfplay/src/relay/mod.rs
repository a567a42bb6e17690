//! One run's share of a message broker: a store of named objects, and three work queues. It sees only bytes.
//!
//! Every call blocks, and gives up within seconds if the server is silent. The connection mends itself.

#[cfg(feature = "nats")]
mod connection;
#[cfg(feature = "nats")]
mod jetstream;

use std::fmt;
use std::time::Duration;

/// The most bytes in a message. NATS allows 1 MiB by default, headers included.
pub const MAX_MESSAGE_BYTES: usize = 1_000_000;

/// The wait before asking a server again.
pub const RETRY: Duration = Duration::from_secs(1);

/// Where a run is to be found. Its `Debug` form leaves out the URL, which may hold a password.
#[derive(Clone)]
pub struct Address {
    #[cfg_attr(not(feature = "nats"), allow(dead_code))]
    url: String,
    /// The run's name on the server.
    pub run: String,
}

impl Address {
    /// The run with this name on the server at `url`.
    pub fn new(url: &str, run: &str) -> Result<Self, RelayError> {
        let is_plain = run.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=64).contains(&run.len()) {
            let rule = "use up to 64 letters, digits, hyphens and underscores";
            return Err(RelayError::Refused(format!("'{run}' cannot name a run on a NATS server: {rule}")));
        }
        Ok(Self { url: url.into(), run: run.into() })
    }

    /// Connects, with the credentials in the URL or else those in the environment.
    pub(crate) fn connect(&self) -> Result<Box<dyn Relay>, RelayError> {
        #[cfg(feature = "nats")]
        return Ok(Box::new(jetstream::JetStream::connect(self)?));
        #[cfg(not(feature = "nats"))]
        Err(RelayError::Refused("this program was built without the nats feature".into()))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Address").field("run", &self.run).finish_non_exhaustive()
    }
}

/// Why the broker did not do something. No message holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RelayError {
    /// Trying again will not help.
    #[error("{0}")]
    Refused(String),
    /// It may work later.
    #[error("{0}")]
    Unavailable(String),
}

/// A queue whose messages each go to one taker, again and again until it confirms them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// From workers to the trainer.
    Games,
    /// From the trainer to workers.
    GateJobs,
    /// From workers to the trainer.
    GateScores,
}

/// A message to send.
#[cfg_attr(not(feature = "nats"), allow(dead_code))]
pub struct Letter {
    /// The server drops a message whose id it has seen lately, so sending one again is safe.
    pub id: String,
    /// Up to [`MAX_MESSAGE_BYTES`] bytes.
    pub bytes: Vec<u8>,
}

/// What confirms one delivery.
#[derive(Debug)]
pub struct Receipt(#[cfg_attr(not(feature = "nats"), allow(dead_code))] String);

/// A connection to one run's store and queues.
pub trait Relay: Send + Sync {
    /// Makes this connection the run's trainer for as long as it lasts, unless another one is.
    fn claim(&self) -> Result<(), RelayError>;

    /// Creates what is missing, and offers every unconfirmed message again. Only the trainer calls it.
    ///
    /// Each queue holds `capacity` messages, of which `max_unconfirmed` can be out at once. The answer is how
    /// many games ago the oldest one still queued came in. A killed server can bring back confirmed ones.
    fn host(&self, capacity: u64, max_unconfirmed: u64) -> Result<u64, RelayError>;

    /// Stores or replaces an object.
    fn put(&self, name: &str, bytes: &[u8]) -> Result<(), RelayError>;

    /// A text that changes whenever the object does.
    fn revision(&self, name: &str) -> Result<String, RelayError>;

    /// An object of no more than `max_bytes`.
    fn get(&self, name: &str, max_bytes: u64) -> Result<Vec<u8>, RelayError>;

    /// Sends messages, and leaves in `letters` those that the server has not acknowledged.
    fn send(&self, queue: Queue, letters: &mut Vec<Letter>) -> Result<(), RelayError>;

    /// Waits for `count` messages, and after `wait` gives those that there are.
    fn take(&self, queue: Queue, count: usize, wait: Duration)
    -> Result<Vec<(Vec<u8>, Receipt)>, RelayError>;

    /// Removes messages from their queues. If this is lost, they are only delivered again.
    fn confirm(&self, receipts: Vec<Receipt>);

    /// Empties a queue.
    fn clear(&self, queue: Queue) -> Result<(), RelayError>;
}
