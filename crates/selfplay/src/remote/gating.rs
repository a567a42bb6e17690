//! Gate games on workers. The trainer plays any opening whose scores have not come, so it waits for nobody.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use vibria_arena::{Gauntlet, Rung};
use vibria_model::Checkpoint;
use vibria_net::Devices;
use vibria_players::{Contender, Limits, Playable};
use vibria_relay::{Queue, Relay, RelayError};

use super::message::{GATE_NETS, GateJob, GateScores, Message};
use super::{RETRY, rest};
use crate::engine::Engine;
use crate::seeds;
use crate::settings::Settings;

const MAX_JOBS: usize = 256;

/// The workers, as one gate sees them.
pub(crate) struct GateHelpers<'a> {
    relay: &'a dyn Relay,
    gate: u64,
    scores: BTreeMap<usize, [f64; 2]>,
    is_lost: bool,
}

impl<'a> GateHelpers<'a> {
    /// Offers the workers these openings, with the files of the candidate and the best net.
    pub fn hire(
        relay: &'a dyn Relay,
        nets: [Vec<u8>; 2],
        rung: Rung,
        seed: u64,
        openings: std::ops::Range<usize>,
    ) -> Result<Self, RelayError> {
        relay.clear(Queue::GateJobs)?;
        relay.clear(Queue::GateScores)?;
        for (name, bytes) in GATE_NETS.into_iter().zip(&nets) {
            relay.put(name, bytes)?;
        }
        let gate = seeds::unrepeatable();
        let nets = nets.map(|bytes| crc32fast::hash(&bytes));
        let job = |opening| GateJob {
            gate,
            opening,
            seed,
            baseline_version: Rung::VERSION,
            rung: rung.number(),
            nets,
        };
        let jobs = openings.take(MAX_JOBS).map(|opening| Message::GateJob(job(opening as u16)).letter());
        relay.send(Queue::GateJobs, &mut jobs.collect())?;
        Ok(Self { relay, gate, scores: BTreeMap::new(), is_lost: false })
    }

    /// The candidate's and the best's scores in an opening, if a worker has played it.
    pub fn scores(&mut self, opening: usize) -> Option<[f64; 2]> {
        if !self.is_lost && !self.scores.contains_key(&opening) {
            let taken = self.relay.take(Queue::GateScores, MAX_JOBS, Duration::from_millis(20));
            self.is_lost = taken.is_err();
            let (messages, receipts): (Vec<_>, _) = taken.unwrap_or_default().into_iter().unzip();
            self.relay.confirm(receipts);
            for message in messages {
                if let Ok(Message::GateScores(GateScores { gate, opening, scores })) =
                    Message::from_bytes(&message)
                    && gate == self.gate
                    && scores.iter().all(|score| (0.0..=1.0).contains(score))
                {
                    self.scores.insert(opening.into(), scores);
                }
            }
        }
        self.scores.remove(&opening)
    }
}

impl Drop for GateHelpers<'_> {
    fn drop(&mut self) {
        // The next gate clears it too.
        let _ = self.is_lost || self.relay.clear(Queue::GateJobs).is_ok();
    }
}

/// A worker's side: plays the openings on offer, `threads` at a time. What fails here, the trainer plays itself.
pub(super) fn help<G: Playable>(
    relay: &dyn Relay,
    settings: &Settings,
    (devices, threads): (&Devices, usize),
    should_stop: &(dyn Fn() -> bool + Sync),
) {
    let load = |name: &str, checksum: u32| {
        let bytes =
            relay.get(name, Checkpoint::MAX_BYTES).ok().filter(|bytes| crc32fast::hash(bytes) == checksum)?;
        let engine = Engine::new::<G>(
            &Checkpoint::from_bytes::<G>(&bytes).ok()?.weights,
            devices,
            settings.net.precision,
        );
        Some(Contender::<G>::net(engine.ok()?.gate_net(), Limits::nodes(settings.gate.simulations)))
    };
    let mut loaded = None;
    while !should_stop() {
        let Ok(taken) = relay.take(Queue::GateJobs, threads, Duration::from_millis(500)) else {
            rest(RETRY, should_stop);
            continue;
        };
        let (messages, receipts): (Vec<_>, _) = taken.into_iter().unzip();
        relay.confirm(receipts);
        let jobs = messages.iter().filter_map(|bytes| match Message::from_bytes(bytes) {
            Ok(Message::GateJob(job)) if job.baseline_version == Rung::VERSION => Some(job),
            _ => None,
        });
        let jobs: Vec<_> = jobs.collect();
        let Some(&GateJob { nets: wanted, .. }) = jobs.last() else { continue };
        loaded = loaded
            .filter(|(checksums, _)| *checksums == wanted)
            .or_else(|| Some((wanted, [load(GATE_NETS[0], wanted[0])?, load(GATE_NETS[1], wanted[1])?])));
        let Some((_, nets)) = &loaded else { continue };
        thread::scope(|scope| {
            for job in jobs.iter().filter(|job| job.nets == wanted) {
                scope.spawn(move || play(relay, job, nets, should_stop));
            }
        });
    }
}

fn play<G: Playable>(
    relay: &dyn Relay,
    &GateJob { gate, opening, seed, rung, .. }: &GateJob,
    nets: &[Contender<G>; 2],
    should_stop: &(dyn Fn() -> bool + Sync),
) {
    let (Some(rung), mut gauntlet) = (Rung::new(rung), Gauntlet::new(1, seed, 1)) else { return };
    gauntlet.first_opening = opening.into();
    gauntlet.play(nets.each_ref(), &rung.contender(), should_stop, |pairs| {
        let scores = GateScores { gate, opening, scores: pairs.map(|pair| pair.score()) };
        let _ = relay.send(Queue::GateScores, &mut vec![Message::GateScores(scores).letter()]);
        ControlFlow::Continue(())
    });
}
