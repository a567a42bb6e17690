//! Which of the workers' games the trainer takes. Each refusal has a cause that the metrics count.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use vibria_rules::{Game, Wdl};
use vibria_storage::EnvelopeError;

use super::message::{Edition, Message, PlayedGame};
use crate::shard::{CERTAIN, Chances, StoredGame, StoredTurn};

pub(super) type Refusal = &'static str;

/// Far more than can ever be waiting to be confirmed.
pub(super) const REMEMBERED_IDS: usize = 100_000;

/// The game in a message, if self-play could have made it. Only the search's opinions go unchecked.
pub(crate) fn check_message<G: Game>(bytes: &[u8]) -> Result<PlayedGame, Refusal> {
    match Message::from_bytes(bytes) {
        Ok(Message::Game(played)) if played.game != G::NAME => Err("another game"),
        Ok(Message::Game(played)) => is_sound::<G>(&played.record).then_some(played).ok_or("illegal"),
        Err(EnvelopeError::OtherVersion { .. }) => Err("another version"),
        _ => Err("damaged"),
    }
}

fn is_sound<G: Game>(game: &StoredGame) -> bool {
    let is_plausible = game.is_remote()
        && !game.by_teacher
        && game.simulations < 1 << 40
        && are_chances(game.result)
        && game.turns.iter().all(|turn| are_chances(turn.estimate));
    let mut is_in_order = true;
    let history = game.replay::<G>(|history, legal, turn| {
        is_in_order &= history.ending().is_none() && turn.is_none_or(|turn| is_policy::<G>(turn, legal));
    });
    let ends_as_told = history.is_ok_and(|history| match history.ending() {
        Some(ending) => {
            game.ended_by_rule && game.cause == ending.cause && game.result == Wdl::exact(ending.value).into()
        }
        None => {
            !game.ended_by_rule
                && [StoredGame::RESIGNATION, StoredGame::MOVE_LIMIT].contains(&game.cause.as_str())
        }
    });
    is_plausible && is_in_order && ends_as_told
}

fn are_chances(chances: Chances) -> bool {
    const ROUNDING: f32 = 0.01;
    let Wdl { value, draw } = chances.into();
    draw >= -ROUNDING && draw + value.0.abs() <= 1.0 + ROUNDING
}

fn is_policy<G: Game>(turn: &StoredTurn, legal: &[G::Move]) -> bool {
    let codes: Vec<u32> = legal.iter().map(|&candidate| G::move_code(candidate)).collect();
    let total: f32 = turn.policy.iter().map(|entry| f32::from(entry.1)).sum();
    let is_new_and_legal = |(place, &(code, _)): (usize, &(u32, u16))| {
        codes.contains(&code) && turn.policy[..place].iter().all(|earlier| earlier.0 != code)
    };
    turn.policy.is_empty()
        || (1.0..1.01 * CERTAIN).contains(&total) && turn.policy.iter().enumerate().all(is_new_and_legal)
}

/// The checks that depend on where the run stands.
pub(super) struct Doorkeeper {
    pub newest: Edition,
    oldest_weights: Duration,
    seen: HashSet<u64>,
    in_order: VecDeque<u64>,
}

impl Doorkeeper {
    pub fn new(newest: Edition, oldest_weights: Duration) -> Self {
        Self { newest, oldest_weights, seen: HashSet::new(), in_order: VecDeque::new() }
    }

    pub fn admit(&mut self, edition: Edition, id: u64) -> Result<(), Refusal> {
        // However slow the iterations, a game may begin during one and end during the next.
        let is_old = self.newest.iteration.saturating_sub(edition.iteration) > 1
            && self.newest.seconds.saturating_sub(edition.seconds) > self.oldest_weights.as_secs();
        match () {
            () if edition.run != self.newest.run => Err("another run"),
            () if self.seen.contains(&id) => Err("duplicate"),
            () if is_old => Err("old weights"),
            () => {
                self.remember(id);
                Ok(())
            }
        }
    }

    pub fn remember(&mut self, id: u64) {
        if self.seen.insert(id) {
            self.in_order.push_back(id);
        }
        if self.in_order.len() > REMEMBERED_IDS {
            self.in_order.pop_front().inspect(|oldest| _ = self.seen.remove(oldest));
        }
    }
}

#[cfg(test)]
mod tests {
    use vibria_rules::{Connect4, TicTacToe, Value};

    use super::*;
    use crate::play::tests::{played, settings};

    #[test]
    fn a_game_is_refused_for_each_thing_that_self_play_cannot_do() {
        let message = |mut record: StoredGame, change: fn(&mut StoredGame)| {
            record.id += StoredGame::FIRST_REMOTE_ID;
            change(&mut record);
            Message::Game(PlayedGame { game: "connect4".into(), edition: Edition::default(), record })
                .to_bytes()
        };
        let games = played::<Connect4>(&settings::<Connect4>(&[]), 20).games;
        assert!(games.iter().all(|game| check_message::<Connect4>(&message(game.clone(), |_| {})).is_ok()));
        let faults: [fn(&mut StoredGame); 9] = [
            |game| game.id = 5,
            |game| game.turns[0].move_code = 7,
            |game| game.turns[0].policy[0].0 = 7,
            |game| game.turns[0].policy = vec![(game.turns[0].move_code, 9); 2],
            |game| game.turns[0].policy.iter_mut().for_each(|entry| entry.1 = 0),
            |game| game.turns[0].estimate = Wdl::exact(Value(f32::NAN)).into(),
            |game| game.result = Wdl::exact(Value::WIN).into(),
            |game| game.cause = "\x1b[2J".into(),
            |game| _ = game.turns.pop(),
        ];
        for fault in faults {
            assert_eq!(check_message::<Connect4>(&message(games[0].clone(), fault)), Err("illegal"));
        }
        let mut bytes = message(games[0].clone(), |_| {});
        assert_eq!(check_message::<TicTacToe>(&bytes), Err("another game"));
        assert_eq!(check_message::<Connect4>(&bytes[..40]), Err("damaged"));
        bytes[8] += 1;
        assert_eq!(check_message::<Connect4>(&bytes), Err("another version"));
    }

    #[test]
    fn a_game_is_admitted_once_if_its_weights_are_recent_and_of_this_run() {
        let edition = |run, iteration, seconds| Edition { run, iteration, seconds };
        let mut door = Doorkeeper::new(edition(1, 50, 1000), Duration::from_secs(300));
        assert_eq!(door.admit(edition(2, 50, 1000), 1), Err("another run"));
        assert_eq!(door.admit(edition(1, 48, 699), 1), Err("old weights"));
        assert_eq!(door.admit(edition(1, 9, 700), 1), Ok(()));
        assert_eq!(door.admit(edition(1, 49, 0), 2), Ok(()));
        assert_eq!(door.admit(edition(1, 50, 1000), 1), Err("duplicate"));
    }
}
