//! A net on its way through the gate: setting up its turns, and the line of metrics that tells how it fared.

use rand::seq::IndexedRandom;
use vibria_storage::run::GateMetrics;

use super::context::Context;
use crate::gate::{Decision, Gate, Turn};
use crate::relay::Relay;
use crate::seeds::{self, Purpose};
use crate::snapshot::Snapshot;
use crate::state::RunState;

/// A game waits for a GPU nearly all the time, and the games' small batches share passes, so many are played at once.
const GPU_OPENINGS_AT_ONCE: usize = 32;

pub(super) struct Candidate {
    pub snapshot: Snapshot,
    /// The run as it stood, so that it could resume from this net. None once that has been stored.
    pub unstored_state: Option<RunState>,
    /// Those of its duel that workers have played.
    pub remote_games: u64,
}

/// The time and the cores for one turn of a gate.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub threads: usize,
    pub seconds: f64,
    pub is_last: bool,
}

impl Candidate {
    pub fn new(snapshot: Snapshot, unstored_state: Option<RunState>) -> Self {
        Self { snapshot, unstored_state, remote_games: 0 }
    }

    pub fn iteration(&self) -> u64 {
        self.snapshot.counters.iterations
    }

    /// Its next turn against `best`. `relay` leads to workers, if there are any.
    pub fn gate<'a>(
        &self,
        context: &'a Context<'a>,
        best: &Snapshot,
        relay: Option<&'a dyn Relay>,
        Allowance { threads, seconds, is_last }: Allowance,
    ) -> Gate<'a> {
        let Context { game, settings, ref gate_openings, .. } = *context;
        let mut random = seeds::random(settings.seed, Purpose::Gate, self.iteration());
        let book: Vec<_> = gate_openings.sample(&mut random, settings.gate.max_openings).cloned().collect();
        // Workers know only the random openings.
        let relay = relay.filter(|_| book.is_empty());
        Gate {
            game,
            turn: Turn {
                game: game.name(),
                settings: &settings.gate,
                candidate: self.iteration(),
                max_openings: if book.is_empty() { settings.gate.max_openings } else { book.len() },
                threads: if context.plays_on_gpus() { GPU_OPENINGS_AT_ONCE } else { threads },
                seconds,
                is_last,
                is_best_untrained: best.is_untrained(),
            },
            candidate: self.snapshot.agent.gate_player(game, settings),
            best: best.agent.gate_player(game, settings),
            workers: relay
                .map(|relay| (relay, [self.snapshot.checkpoint(settings), best.checkpoint(settings)])),
            book,
            start: settings.selfplay.checked_start(game.rules()),
            run_seed: settings.seed,
            cores: threads,
        }
    }

    /// `state` has all its games.
    pub fn metrics(&self, context: &Context<'_>, state: &RunState, decision: Decision) -> GateMetrics {
        let record = &state.gates;
        let game = context.game.name();
        let ladder = &record.ladder;
        let ratings = ladder.ratings(game);
        let duel = ladder.duel(self.iteration());
        let rung = ladder.last_rung(self.iteration()).unwrap_or_default();
        GateMetrics {
            baseline_version: record.baseline_version,
            iteration: self.iteration(),
            games: state.counters.games,
            seconds: context.budget.seconds(),
            core_seconds: Some(self.snapshot.core_seconds),
            rung: rung.number(),
            opponent: rung.to_string(),
            ladder_games: ladder.rung_games(self.iteration()),
            gate_games: duel.games,
            remote_games: self.remote_games,
            candidate_score: duel.score,
            best_score: 1.0 - duel.score,
            lead: decision.lead.map(|lead| lead.difference),
            lead_error: decision.lead.map(|lead| lead.error),
            verdict: decision.verdict,
            promoted: decision.promoted,
            waiting: record.is_open,
            candidate: ratings.of(self.iteration()),
            best: ratings.of(record.best),
            first: ratings.of(0),
            equal_time: record.standing(game, self.snapshot.core_seconds),
            rung_elos: ratings.of_rungs(),
        }
    }
}
