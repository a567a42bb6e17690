//! A gate's duel on workers. The trainer plays any opening whose score has not come, so it waits for nobody.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use crate::relay::{Queue, Relay, RelayError};
use vibria_arena::{Gauntlet, Rung};
use vibria_model::Checkpoint;
use vibria_net::Devices;
use vibria_players::{GameHandle, PlayerFactory};
use vibria_rules::AnyHistory;

use super::message::{GATE_NETS, GateJob, GateScore, Message};
use crate::agent::Agent;
use crate::relay::RETRY;
use crate::seeds;
use crate::settings::Settings;
use crate::threads::{ShouldStop, sleep};

const MAX_JOBS: usize = 256;
const SCORES_WAIT: Duration = Duration::from_millis(20);
const JOBS_WAIT: Duration = Duration::from_millis(500);

/// The workers, as one gate sees them.
pub(crate) struct GateHelpers<'a> {
    relay: &'a dyn Relay,
    gate: u64,
    scores: BTreeMap<usize, f64>,
    is_lost: bool,
}

impl<'a> GateHelpers<'a> {
    /// Offers the workers these openings, with the candidate and the best net.
    pub fn hire(
        relay: &'a dyn Relay,
        nets: &[Checkpoint; 2],
        seed: u64,
        openings: std::ops::Range<usize>,
    ) -> Result<Self, RelayError> {
        relay.clear(Queue::GateJobs)?;
        relay.clear(Queue::GateScores)?;
        let files = nets.each_ref().map(Checkpoint::to_bytes);
        for (name, bytes) in GATE_NETS.into_iter().zip(&files) {
            relay.put(name, bytes)?;
        }
        let gate = seeds::unrepeatable();
        let nets = files.map(|bytes| crc32fast::hash(&bytes));
        let job = |opening| GateJob { gate, opening, seed, baseline_version: Rung::VERSION, nets };
        let jobs = openings
            .take(MAX_JOBS)
            .flat_map(u16::try_from)
            .map(|opening| Message::GateJob(job(opening)).letter(gate, opening));
        relay.send(Queue::GateJobs, &mut jobs.collect())?;
        Ok(Self { relay, gate, scores: BTreeMap::new(), is_lost: false })
    }

    /// The candidate's score in an opening, if a worker has played it.
    pub fn score(&mut self, opening: usize) -> Option<f64> {
        if !self.is_lost && !self.scores.contains_key(&opening) {
            let taken = self.relay.take(Queue::GateScores, MAX_JOBS, SCORES_WAIT);
            self.is_lost = taken.is_err();
            let (messages, receipts): (Vec<_>, _) = taken.unwrap_or_default().into_iter().unzip();
            self.relay.confirm(receipts);
            for message in messages {
                if let Ok(Message::GateScore(GateScore { gate, opening, score })) =
                    Message::from_bytes(&message)
                    && gate == self.gate
                    && (0.0..=1.0).contains(&score)
                {
                    self.scores.insert(opening.into(), score);
                }
            }
        }
        self.scores.remove(&opening)
    }
}

impl Drop for GateHelpers<'_> {
    fn drop(&mut self) {
        if !self.is_lost {
            // The next gate clears it too.
            let _ = self.relay.clear(Queue::GateJobs);
        }
    }
}

/// A worker's side: plays the openings on offer, `threads` at a time. What fails here, the trainer plays itself.
pub(super) fn help(
    game: GameHandle,
    relay: &dyn Relay,
    settings: &Settings,
    devices: &Devices,
    threads: usize,
    should_stop: ShouldStop<'_>,
) {
    let load = |name: &str, checksum: u32| {
        let bytes = relay.get(name, Checkpoint::MAX_BYTES).ok()?;
        if crc32fast::hash(&bytes) != checksum {
            return None;
        }
        let weights = Checkpoint::from_bytes(&bytes, &game.encodings()).ok()?.weights;
        let agent = Agent::new(game, &weights, devices, settings.net.precision).ok()?;
        Some(agent.gate_player(game, settings))
    };
    let start = &settings.selfplay.checked_start(game.rules());
    let mut checksums = [0; 2];
    let mut nets = None;
    while !should_stop() {
        let Ok(jobs) = take_jobs(relay, threads) else {
            sleep(RETRY, should_stop);
            continue;
        };
        let Some(newest) = jobs.last() else { continue };
        if nets.is_none() || checksums != newest.nets {
            checksums = newest.nets;
            nets = load(GATE_NETS[0], checksums[0]).zip(load(GATE_NETS[1], checksums[1]));
        }
        let Some((candidate, best)) = &nets else { continue };
        thread::scope(|scope| {
            for job in jobs.iter().filter(|job| job.nets == checksums) {
                scope.spawn(move || play(game, start, relay, job, [candidate, best], should_stop));
            }
        });
    }
}

fn take_jobs(relay: &dyn Relay, count: usize) -> Result<Vec<GateJob>, RelayError> {
    let (messages, receipts): (Vec<_>, _) =
        relay.take(Queue::GateJobs, count, JOBS_WAIT)?.into_iter().unzip();
    relay.confirm(receipts);
    let mut jobs = Vec::new();
    for bytes in messages {
        if let Ok(Message::GateJob(job)) = Message::from_bytes(&bytes)
            && job.baseline_version == Rung::VERSION
        {
            jobs.push(job);
        }
    }
    Ok(jobs)
}

fn play(
    game: GameHandle,
    start: &AnyHistory,
    relay: &dyn Relay,
    job: &GateJob,
    [candidate, best]: [&PlayerFactory; 2],
    should_stop: ShouldStop<'_>,
) {
    let gauntlet = Gauntlet {
        first_opening: job.opening.into(),
        start: Some(start),
        ..Gauntlet::new(game, 1, job.seed, 1)
    };
    gauntlet.play(candidate, best, should_stop, &mut |pair| {
        let score = GateScore { gate: job.gate, opening: job.opening, score: pair.score() };
        let _ =
            relay.send(Queue::GateScores, &mut vec![Message::GateScore(score).letter(job.gate, job.opening)]);
        ControlFlow::Continue(())
    });
}
