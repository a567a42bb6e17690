//! Positions for trials.

use vibria_model::nnue::Nnue;
use vibria_model::{Encoding, Inputs, NetSize};
use vibria_net::{Batch, Device, Targets};
use vibria_players::GameHandle;
use vibria_storage::run::StoredGame;

use super::Feeding;
use crate::actor::{Actor, Source, Task};
use crate::agent::Agent;
use crate::error::TrainError;
use crate::replay::ReplayGame;
use crate::settings::Settings;
use crate::snapshot::untrained;

const SAMPLED_GAMES: usize = 16;
const QUICK_SIMULATIONS: u32 = 8;

/// Games by a small untrained net, which take a fraction of a second.
pub fn quick_games(game: GameHandle, settings: &Settings) -> Result<Vec<StoredGame>, TrainError> {
    let mut settings = settings.clone();
    settings.net.architecture = &Nnue;
    settings.net.position_width = NetSize::default().position_width;
    settings.net.move_width = NetSize::default().move_width;
    settings.selfplay.simulations = QUICK_SIMULATIONS;
    settings.selfplay.full_search_share = 1.0;
    settings.selfplay.resign_share = 0.0;
    let agent =
        Agent::new(game, &untrained(game, &settings).weights, &Device::CPU.into(), settings.net.precision)?;
    let tasks = (0..SAMPLED_GAMES as u64).map(|id| Task::Play(id, Source::Student)).collect();
    Ok(Actor::new(game, &settings, Feeding::inline(1), Source::Student, 0)
        .work(tasks, &agent, &|| false)?
        .games)
}

/// The samples of a few games, ready to encode.
pub struct Samples {
    games: Vec<ReplayGame>,
    /// For each, the index of its game and its index there.
    places: Vec<(usize, usize)>,
}

impl Samples {
    /// Takes the first few games that have samples.
    pub fn new(game: GameHandle, stored: &[StoredGame]) -> Self {
        let mut games = Vec::new();
        let mut places = Vec::new();
        for stored in stored.iter().filter(|stored| stored.sample_count() > 0).take(SAMPLED_GAMES) {
            let replayed = ReplayGame::new(game, stored, 0.8).expect("self-play's moves are legal");
            places.extend((0..replayed.sample_count()).map(|sample| (games.len(), sample)));
            games.push(replayed);
        }
        Self { games, places }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// Those with these indices, with their policies.
    pub fn batch(&self, encoding: Encoding, indices: impl Iterator<Item = usize>) -> Batch {
        let mut inputs = Inputs::new(encoding);
        let mut targets = Targets::default();
        for index in indices {
            let (game, sample) = self.places[index];
            self.games[game].add_sample(sample, true, &mut |_| 0, &mut inputs, &mut targets);
        }
        Batch::new(inputs, targets)
    }
}
