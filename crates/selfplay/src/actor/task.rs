//! What an actor is given, and what it gives back.

use vibria_storage::run::StoredGame;

use crate::speed::Work;

/// Who searches for a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The net in training.
    Student,
    /// The player that it starts by learning from.
    Teacher,
}

/// One game's worth of work.
#[derive(Debug, PartialEq)]
pub enum Task {
    /// Play the game with this id.
    Play(u64, Source),
    /// Search this game's samples again.
    Reanalyse(StoredGame),
}

/// What an actor has to show for a turn of work.
#[derive(Default)]
pub struct FinishedGames {
    /// The new games.
    pub games: Vec<StoredGame>,
    /// The old ones, with new targets.
    pub reanalysed: Vec<StoredGame>,
    /// What they cost.
    pub work: Work,
}
