//! The store and the queues on JetStream.

use std::collections::HashSet;
use std::error::Error;
use std::sync::Mutex;
use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::object_store::{self, ObjectStore};
use async_nats::jetstream::stream::{self, DiscardPolicy, RetentionPolicy};
use async_nats::jetstream::{self, Context};
use async_nats::{HeaderMap, header};
use tokio::io::AsyncReadExt;
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;
use tokio_stream::StreamExt;

use super::connection::Connection;
use super::{Address, Letter, Queue, Receipt, Relay, RelayError};

/// How long the server may stay silent.
const TIMEOUT: Duration = Duration::from_secs(5);
/// A message that is not confirmed within this time is delivered again.
const REDELIVERY: Duration = Duration::from_secs(15);
const CONSUMER: &str = "takers";

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

pub(crate) struct JetStream {
    context: Context,
    connection: Connection,
    run: String,
    /// Whether an upload may have left chunks of no object. It is held during one, so that none is swept halfway.
    has_litter: Mutex<bool>,
    /// Its own thread answers the server's pings between calls.
    runtime: Runtime,
}

impl JetStream {
    pub fn connect(address: &Address) -> Result<Self, RelayError> {
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime =
            runtime.map_err(|error| RelayError::Refused(format!("cannot start a thread: {error}")))?;
        let connection = runtime.block_on(Connection::open(&address.url))?;
        let context = runtime.block_on(async { jetstream::new(connection.client.clone()) });
        Ok(Self { context, connection, run: address.run.clone(), has_litter: Mutex::new(true), runtime })
    }

    fn attempt<T>(&self, action: &str, work: impl Future<Output = Outcome<T>>) -> Result<T, RelayError> {
        self.runtime.block_on(work).map_err(|error| {
            let cause = self.connection.why_lost().unwrap_or_else(|| error.to_string());
            RelayError::Unavailable(format!("cannot {action} on {}: {cause}", self.connection.server))
        })
    }

    /// A queue's stream and its subject have the same name.
    fn name(&self, queue: Queue) -> String {
        let kind = match queue {
            Queue::Games => "games",
            Queue::GateJobs => "jobs",
            Queue::GateScores => "scores",
        };
        format!("vibria-{kind}-{}", self.run)
    }

    fn bucket(&self) -> String {
        format!("vibria-{}", self.run)
    }

    async fn store(&self) -> Outcome<ObjectStore> {
        Ok(soon(self.context.get_object_store(self.bucket())).await??)
    }

    /// Deletes the chunks that belong to no object.
    async fn sweep(&self) -> Outcome<()> {
        let chunks = |object: &str| format!("$O.{}.C.{object}", self.bucket());
        let stream = self.context.get_stream(format!("OBJ_{}", self.bucket())).await?;
        let mut in_use = HashSet::new();
        let mut objects = self.store().await?.list().await?;
        while let Some(object) = objects.next().await {
            in_use.insert(chunks(&object?.nuid));
        }
        let mut subjects = stream.info_with_subjects(chunks("*")).await?;
        while let Some(entry) = subjects.next().await {
            let (subject, _) = entry?;
            if !in_use.contains(&subject) {
                stream.purge().filter(subject).await?;
            }
        }
        Ok(())
    }

    async fn open(&self, queue: Queue, capacity: i64, max_unconfirmed: i64) -> Outcome<u64> {
        let mut config = stream::Config {
            name: self.name(queue),
            subjects: vec![self.name(queue)],
            retention: RetentionPolicy::WorkQueue,
            discard: DiscardPolicy::New,
            max_messages: capacity,
            ..stream::Config::default()
        };
        let stream = self.context.get_or_create_stream(config.clone()).await?;
        // A limit below what the queue holds would delete acknowledged games.
        config.max_messages = capacity.max(stream.cached_info().state.messages as i64);
        if config.max_messages != stream.cached_info().config.max_messages {
            self.context.update_stream(config).await?;
        }
        // A killed server may keep messages that it knows to be confirmed.
        if let Ok(old) = stream.consumer_info(CONSUMER).await
            && old.ack_floor.stream_sequence >= stream.cached_info().state.first_sequence.max(1)
        {
            stream.purge().sequence(old.ack_floor.stream_sequence + 1).await?;
        }
        // A new consumer gets at once whatever a dead trainer had taken.
        let _ = stream.delete_consumer(CONSUMER).await;
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.into()),
            ack_wait: REDELIVERY,
            max_ack_pending: max_unconfirmed,
            max_waiting: 10_000,
            ..pull::Config::default()
        };
        stream.create_consumer(consumer).await?;
        let state = stream.get_info().await?.state;
        Ok((state.last_sequence + 1).saturating_sub(state.first_sequence))
    }
}

async fn soon<T>(work: impl IntoFuture<Output = T>) -> Outcome<T> {
    Ok(timeout(TIMEOUT, work).await.map_err(|_| "it does not answer")?)
}

impl Relay for JetStream {
    /// A trainer answers on a subject of its run. Unlike a lock, that ends with its connection however it dies.
    fn claim(&self) -> Result<(), RelayError> {
        let subject = format!("vibria-trainer-{}", self.run);
        let client = self.connection.client.clone();
        let is_taken = self.attempt("claim the run", async {
            if let Ok(Ok(_)) = soon(client.request(subject.clone(), "".into())).await {
                return Ok(true);
            }
            let mut questions = client.subscribe(subject).await?;
            soon(client.flush()).await??;
            tokio::spawn(async move {
                while let Some(question) = questions.next().await {
                    if let Some(asker) = question.reply {
                        let _ = client.publish(asker, "".into()).await;
                    }
                }
            });
            Ok(false)
        })?;
        if is_taken {
            return Err(RelayError::Refused(format!(
                "another trainer has the run '{}' on {}; stop it, or choose a folder of another name with --run",
                self.run, self.connection.server
            )));
        }
        Ok(())
    }

    fn host(&self, capacity: u64, max_unconfirmed: u64) -> Result<u64, RelayError> {
        self.attempt("set up JetStream (nats-server -js)", async {
            if self.store().await.is_err() {
                let config =
                    object_store::Config { bucket: self.bucket(), ..object_store::Config::default() };
                soon(self.context.create_object_store(config)).await??;
            }
            let open = |queue| soon(self.open(queue, capacity as i64, max_unconfirmed as i64));
            open(Queue::GateJobs).await??;
            open(Queue::GateScores).await??;
            open(Queue::Games).await?
        })
    }

    fn put(&self, name: &str, mut bytes: &[u8]) -> Result<(), RelayError> {
        let mut has_litter = self.has_litter.lock().expect("no holder panics");
        let outcome = self.attempt("store weights", async {
            if *has_litter {
                // Litter is no reason to withhold the weights.
                *has_litter = !matches!(soon(self.sweep()).await, Ok(Ok(())));
            }
            Ok(self.store().await?.put(name, &mut bytes).await.map(drop)?)
        });
        *has_litter |= outcome.is_err();
        outcome
    }

    fn revision(&self, name: &str) -> Result<String, RelayError> {
        let action = format!("find the run '{}'", self.run);
        self.attempt(&action, async { Ok(soon(self.store().await?.info(name)).await??.nuid) })
    }

    fn get(&self, name: &str, max_bytes: u64) -> Result<Vec<u8>, RelayError> {
        self.attempt("fetch weights", async {
            let mut object = soon(self.store().await?.get(name)).await??;
            let mut bytes = Vec::new();
            while soon(object.read_buf(&mut bytes)).await?? > 0 {
                if bytes.len() as u64 > max_bytes {
                    return Err(format!("'{name}' is longer than the limit of {max_bytes} bytes").into());
                }
                bytes.reserve(1 << 17);
            }
            Ok(bytes)
        })
    }

    fn send(&self, queue: Queue, letters: &mut Vec<Letter>) -> Result<(), RelayError> {
        let mut accepted = Vec::new();
        let outcome = self.attempt("queue messages", async {
            let mut answers = Vec::new();
            let mut outcome = Ok(());
            for Letter { id, bytes } in letters.iter() {
                let mut headers = HeaderMap::new();
                headers.insert(header::NATS_MESSAGE_ID, id.as_str());
                let publishing =
                    self.context.publish_with_headers(self.name(queue), headers, bytes.clone().into());
                answers.push(soon(publishing).await??);
            }
            for answer in answers {
                // After one failure, waiting in full for each of the others could take minutes.
                let wait = if outcome.is_ok() { TIMEOUT } else { Duration::from_millis(10) };
                let answer: Outcome<_> = async { Ok(timeout(wait, answer).await??) }.await;
                accepted.push(answer.is_ok());
                outcome = outcome.and(answer.map(drop));
            }
            outcome
        });
        let mut accepted = accepted.into_iter();
        letters.retain(|_| accepted.next() != Some(true));
        outcome
    }

    fn take(
        &self,
        queue: Queue,
        count: usize,
        wait: Duration,
    ) -> Result<Vec<(Vec<u8>, Receipt)>, RelayError> {
        self.attempt("read a queue", async {
            let consumer: PullConsumer =
                soon(self.context.get_consumer_from_stream(CONSUMER, self.name(queue))).await??;
            // The server's own `max_request_batch` shows here.
            let count = match consumer.cached_info().config.max_batch {
                limit @ 1.. => count.min(limit as usize),
                _ => count,
            };
            let mut batch = soon(consumer.batch().max_messages(count).expires(wait).messages()).await??;
            let mut taken = Vec::new();
            while let Ok(Some(message)) = timeout(wait + TIMEOUT, batch.next()).await {
                let message = message?;
                let receipt = message.reply.as_ref().map(|subject| Receipt(subject.to_string()));
                taken.extend(receipt.map(|receipt| (message.payload.to_vec(), receipt)));
            }
            Ok(taken)
        })
    }

    fn confirm(&self, receipts: Vec<Receipt>) {
        let confirming = async {
            for Receipt(subject) in &receipts {
                self.connection.client.publish(subject.clone(), "+ACK".into()).await.ok()?;
            }
            self.connection.client.flush().await.ok()
        };
        if !receipts.is_empty() {
            let _ = self.runtime.block_on(async { timeout(Duration::from_secs(1), confirming).await });
        }
    }

    fn clear(&self, queue: Queue) -> Result<(), RelayError> {
        self.attempt("empty a queue", async {
            Ok(soon(self.context.get_stream_no_info(self.name(queue)).await?.purge()).await?.map(drop)?)
        })
    }
}
