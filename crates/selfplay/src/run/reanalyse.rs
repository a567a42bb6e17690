//! Choosing the stored games to search again.

use rand::RngExt;
use rand::seq::SliceRandom;
use vibria_storage::run::{RunFolder, Shard, StoredGame};

use crate::seeds::{self, Purpose};
use crate::settings::Settings;
use crate::trainer::Trainer;

/// The games to reanalyse beside the next iteration's. They come from the shards, so the replay buffer need not
/// keep what only this needs. Searching a position again costs about what it did the first time.
pub(super) fn games_to_reanalyse(
    trainer: &Trainer<'_>,
    folder: &RunFolder,
    settings: &Settings,
) -> Vec<StoredGame> {
    let share = settings.replay.reanalyse_share;
    let newest = trainer.counters.iterations;
    if share == 0.0 || newest == 0 {
        return Vec::new();
    }
    // A shard that is gone or damaged only has nothing to offer.
    let read = |iteration| Shard::read(&folder.shard(iteration), &settings.game).unwrap_or_default();
    let mut random = seeds::random(settings.seed, Purpose::ReanalysisChoice, newest);
    let mut positions_left = share / (1.0 - share) * read(newest).sample_count() as f64;

    let mut iterations: Vec<u64> = (trainer.oldest_iteration_in_buffer()..=newest).collect();
    iterations.shuffle(&mut random);
    let mut chosen = Vec::new();
    for iteration in iterations {
        let mut games = read(iteration).games;
        games.retain(|game| game.sample_count() > 0 && trainer.has_game(game.id));
        games.shuffle(&mut random);
        for game in games {
            // The last game is taken by chance, so that the share is right on average.
            let positions = game.sample_count() as f64;
            if positions_left < positions * random.random::<f64>() {
                return chosen;
            }
            positions_left -= positions;
            chosen.push(game);
        }
    }
    chosen
}
