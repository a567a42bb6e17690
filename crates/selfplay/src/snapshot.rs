//! A run's net at one moment.

use std::sync::Arc;

use vibria_model::{Checkpoint, Provenance, Weights};
use vibria_players::GameHandle;

use crate::agent::Agent;
use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::state::Counters;

/// The net that a run starts from. It has the game's newest encoding.
pub fn untrained(game: GameHandle, settings: &Settings) -> Checkpoint {
    let spec = settings.net.spec();
    let encoding = game.encodings().newest(spec.architecture.input_kind());
    let mut random = seeds::random(settings.seed, Purpose::Weights, 0);
    Checkpoint::new(Weights::random(spec, encoding, &mut random), first_provenance(settings))
}

/// What every checkpoint of a run says of its origin.
fn first_provenance(settings: &Settings) -> Provenance {
    Provenance {
        settings: settings.to_toml(),
        teacher: settings.teacher.player.spec().map(ToString::to_string),
        ..Provenance::default()
    }
}

/// The weights as they stood after an iteration, ready to play with and to store.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub counters: Counters,
    pub core_seconds: f64,
    pub agent: Agent,
    pub weights: Arc<Weights>,
    pub learned_from: Vec<String>,
}

impl Snapshot {
    /// Whether its weights are as random as they were made.
    pub fn is_untrained(&self) -> bool {
        self.counters.steps == 0 && self.learned_from.is_empty()
    }

    pub fn checkpoint(&self, settings: &Settings) -> Checkpoint {
        let provenance = Provenance {
            games: self.counters.games,
            steps: self.counters.steps,
            core_seconds: self.core_seconds,
            learned_from: self.learned_from.clone(),
            ..first_provenance(settings)
        };
        Checkpoint::new(Weights::clone(&self.weights), provenance)
    }
}
