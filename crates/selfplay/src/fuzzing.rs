//! The private parsers, for property tests and fuzzers. Each says whether it accepts the bytes.

use vibria_model::Encode;

use crate::remote::check_message;
use crate::replay::{Example, ReplayGame};
use crate::settings::Settings;
use crate::shard::{Shard, StoredGame};

/// Accepted settings must survive being stored.
pub fn settings(game: &str, bytes: &[u8]) -> bool {
    let Ok(settings) = Settings::of_saved_bytes(game, bytes) else { return false };
    assert_eq!(Settings::of_trainer(game, &settings.to_toml()).as_ref(), Ok(&settings));
    true
}

/// An accepted shard's samples must be ready to learn from.
pub fn shard<G: Encode>(bytes: &[u8]) -> bool {
    Shard::from_bytes(bytes).is_ok_and(|shard| shard.games.iter().all(|game| targets::<G>(game).is_some()))
}

/// An accepted game must give no target that could make a net diverge.
pub fn message<G: Encode>(bytes: &[u8]) -> bool {
    let Ok(played) = check_message::<G>(bytes) else { return false };
    assert!(
        targets::<G>(&played.record)
            .is_some_and(|targets| targets.iter().all(|chance| (0.0..1.1).contains(chance)))
    );
    true
}

/// A message for each game of a shard, as seeds.
pub fn messages_of(shard: &[u8]) -> Vec<Vec<u8>> {
    use crate::remote::message::{Edition, Message, PlayedGame};
    let Ok(Shard { game, games, .. }) = Shard::from_bytes(shard) else { return Vec::new() };
    let records = games.into_iter().map(|record| StoredGame { id: StoredGame::FIRST_REMOTE_ID, ..record });
    records
        .map(|record| {
            Message::Game(PlayedGame { game: game.clone(), edition: Edition::default(), record }).to_bytes()
        })
        .collect()
}

fn targets<G: Encode>(stored: &StoredGame) -> Option<Vec<f32>> {
    let game = ReplayGame::<G>::new(stored, 0.8).ok()?;
    let mut example = Example::new();
    let mut targets = Vec::new();
    for sample in 0..stored.sample_count() as usize {
        game.rebuild(sample, |count| count - 1, &mut example);
        targets.extend(example.target.policy.iter().chain(&example.target.wdl));
    }
    Some(targets)
}
