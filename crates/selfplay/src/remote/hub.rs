//! The trainer's side. One thread publishes weights and another checks games, so the server never holds up learning.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::Scope;
use std::time::{Duration, Instant};

use crate::relay::{Address, Queue, Receipt, Relay, RelayError};
use crossbeam_channel::{Receiver, Sender, bounded};
use vibria_model::{Checkpoint, Provenance, Weights};
use vibria_players::GameHandle;

use super::intake::{Admission, REMEMBERED_IDS, Refusal, check_message};
use super::message::{BRIEFING, Briefing, Message, PlayedGame, WeightsVersion, weights_object};
use crate::relay::RETRY;
use crate::settings::Settings;
use crate::threads::sleep;
use vibria_storage::run::StoredGame;

/// How many iterations' games can be taken and not yet confirmed.
const UNCONFIRMED_ITERATIONS: u64 = 6;
const GAMES_A_FETCH: usize = 64;
const FETCH_WAIT: Duration = Duration::from_millis(250);
const PUBLISH_POLL: Duration = Duration::from_millis(20);
const WEIGHT_SLOTS: u8 = 4;
/// The same trouble is reported no more often, and workers that are silent for longer are taken to be gone.
const QUIET_TIME: Duration = Duration::from_secs(60);

/// A run's place on the server, and what the hub's threads share.
pub(crate) struct Host<'a> {
    pub relay: Box<dyn Relay>,
    /// How many of the newest stored games the server might deliver again.
    pub doubtful_games: u64,
    /// The ids of those games.
    pub stored_ids: Vec<u64>,
    game: GameHandle,
    settings: &'a Settings,
    /// The newest weights, until they are published.
    unpublished: Mutex<Option<(WeightsVersion, Arc<Weights>)>>,
    /// The server may have lost what was last published.
    must_republish: AtomicBool,
    trouble: Mutex<Option<RelayError>>,
    is_closed: AtomicBool,
}

impl<'a> Host<'a> {
    pub fn connect(game: GameHandle, address: &Address, settings: &'a Settings) -> Result<Self, RelayError> {
        let mut host = Self {
            relay: address.connect()?,
            doubtful_games: 0,
            stored_ids: Vec::new(),
            game,
            settings,
            unpublished: Mutex::default(),
            must_republish: AtomicBool::new(false),
            trouble: Mutex::default(),
            is_closed: AtomicBool::new(false),
        };
        host.relay.claim()?;
        host.doubtful_games = (host.set_up()? + 2 * host.max_unconfirmed()).min(REMEMBERED_IDS as u64);
        Ok(host)
    }

    fn max_unconfirmed(&self) -> u64 {
        UNCONFIRMED_ITERATIONS * self.settings.selfplay.games_per_iteration + GAMES_A_FETCH as u64
    }

    fn set_up(&self) -> Result<u64, RelayError> {
        self.relay.host(self.settings.remote.queued_games.max(self.max_unconfirmed()), self.max_unconfirmed())
    }

    fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    fn report(&self, error: RelayError) {
        *self.trouble.lock().expect("no holder panics") = Some(error);
    }

    fn publish(&self) {
        let mut newest = None;
        let mut is_due = false;
        let mut slot = 0;
        let mut pause = Duration::ZERO;
        while sleep(pause, &|| self.is_closed()) {
            let offered = self.unpublished.lock().expect("no holder panics").take();
            is_due |= self.must_republish.swap(false, Relaxed) || offered.is_some();
            newest = offered.or(newest);
            pause = PUBLISH_POLL;
            let Some((version, weights)) = newest.as_ref().filter(|_| is_due) else { continue };
            let bytes = Checkpoint::new(Weights::clone(weights), Provenance::default()).to_compact_bytes();
            let game = self.settings.game.clone();
            let settings = self.settings.to_toml();
            let briefing = Message::Briefing(Briefing { game, settings, version: *version, slot }).to_bytes();
            match self
                .relay
                .put(&weights_object(slot), &bytes)
                .and_then(|()| self.relay.put(BRIEFING, &briefing))
            {
                Ok(()) => {
                    is_due = false;
                    slot = (slot + 1) % WEIGHT_SLOTS;
                    pause = self.settings.remote.publish_interval.0;
                }
                Err(error) => {
                    self.report(error);
                    pause = RETRY;
                }
            }
        }
    }

    fn fetch(&self, arrivals: &Sender<Arrival>) -> Option<()> {
        let rules = self.game.rules();
        let start = self.settings.selfplay.checked_start(rules).first_position_text();
        let check = |bytes: &[u8]| {
            let played = check_message(rules, bytes)?;
            if played.record.start == start { Ok(played) } else { Err("another start") }
        };
        while !self.is_closed() {
            match self.relay.take(Queue::Games, GAMES_A_FETCH, FETCH_WAIT) {
                Ok(taken) => {
                    for (bytes, receipt) in taken {
                        arrivals.send((check(&bytes), receipt)).ok()?;
                    }
                }
                Err(error) => {
                    self.report(error);
                    // The server may come back without its queues.
                    while sleep(RETRY, &|| self.is_closed()) && self.set_up().is_err() {}
                    self.must_republish.store(true, Relaxed);
                }
            }
        }
        Some(())
    }
}

type Arrival = (Result<PlayedGame, Refusal>, Receipt);

/// The scheduler's end of those threads. They end when it is dropped.
pub(crate) struct Hub<'h, 'a> {
    pub host: &'h Host<'a>,
    arrivals: Receiver<Arrival>,
    admission: Admission,
    /// The games that are admitted and not yet on disk. The server keeps them until they are.
    unstored: HashMap<u64, Receipt>,
    dropped: BTreeMap<String, u64>,
    causes_told: HashSet<Refusal>,
    news: Vec<String>,
    last_arrival: Option<Instant>,
    last_complaint: Option<Instant>,
}

impl<'h, 'a> Hub<'h, 'a> {
    pub fn start(scope: &'h Scope<'h, '_>, host: &'h Host<'a>) -> Self {
        let (sender, arrivals) = bounded(2 * host.settings.selfplay.games_per_iteration as usize);
        scope.spawn(move || host.publish());
        scope.spawn(move || host.fetch(&sender));
        let mut admission = Admission::new(WeightsVersion::default(), host.settings.remote.oldest_weights.0);
        for &id in &host.stored_ids {
            admission.remember(id);
        }
        Self {
            host,
            arrivals,
            admission,
            unstored: HashMap::new(),
            dropped: BTreeMap::new(),
            causes_told: HashSet::new(),
            news: Vec::new(),
            last_arrival: None,
            last_complaint: None,
        }
    }

    /// Has these weights published, unless they already are.
    pub fn offer(&mut self, version: WeightsVersion, weights: &Arc<Weights>) {
        if (version.run, version.iteration) != (self.admission.newest.run, self.admission.newest.iteration) {
            self.admission.newest = version;
            *self.host.unpublished.lock().expect("no holder panics") = Some((version, Arc::clone(weights)));
        }
    }

    /// Up to `room` of the games that have arrived and pass every check.
    pub fn games(&mut self, room: usize) -> Vec<StoredGame> {
        let mut games = Vec::new();
        let mut refused = Vec::new();
        while games.len() < room
            && let Ok((checked, receipt)) = self.arrivals.try_recv()
        {
            self.last_arrival = Some(Instant::now());
            // A game is delivered again if its iteration is slow to fill.
            if let Ok(played) = &checked
                && let Some(held) = self.unstored.get_mut(&played.record.id)
            {
                *held = receipt;
                continue;
            }
            match checked.and_then(|played| {
                self.admission.admit(played.version, played.record.id).map(|()| played.record)
            }) {
                Ok(game) => {
                    self.unstored.insert(game.id, receipt);
                    games.push(game);
                }
                Err(cause) => {
                    self.count_dropped(cause);
                    refused.push(receipt);
                }
            }
        }
        self.host.relay.confirm(refused);
        games
    }

    fn count_dropped(&mut self, cause: Refusal) {
        *self.dropped.entry(cause.into()).or_default() += 1;
        if self.causes_told.insert(cause) {
            self.news.push(format!("Dropped a worker's game ({cause}). The metrics count any more like it."));
        }
    }

    /// Lets the server forget games that are now on disk.
    pub fn confirm(&mut self, ids: &[u64]) {
        self.host.relay.confirm(ids.iter().filter_map(|id| self.unstored.remove(id)).collect());
    }

    pub fn has_workers(&self) -> bool {
        self.last_arrival.is_some_and(|time| time.elapsed() < QUIET_TIME)
    }

    /// The games dropped since the last call, by cause.
    pub fn take_dropped(&mut self) -> BTreeMap<String, u64> {
        mem::take(&mut self.dropped)
    }

    pub fn take_news(&mut self) -> Vec<String> {
        let trouble = self.host.trouble.lock().expect("no holder panics").take();
        if let Some(error) = trouble
            && self.last_complaint.is_none_or(|time| time.elapsed() > QUIET_TIME)
        {
            self.last_complaint = Some(Instant::now());
            self.news.push(format!("Trying again: {error}."));
        }
        mem::take(&mut self.news)
    }
}

impl Drop for Hub<'_, '_> {
    fn drop(&mut self) {
        self.host.is_closed.store(true, Relaxed);
    }
}
