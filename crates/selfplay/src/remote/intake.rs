//! Which of the workers' games the trainer takes. Each refusal has a cause that the metrics count.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use vibria_rules::{MoveCode, Rules, Wdl};
use vibria_storage::EnvelopeError;

use super::message::{Message, PlayedGame, WeightsVersion};
use vibria_storage::run::{PROBABILITY_ONE, StoredGame, StoredTurn, StoredWdl};

pub(super) type Refusal = &'static str;

/// Far more than can ever be waiting to be confirmed.
pub(super) const REMEMBERED_IDS: usize = 100_000;

const MAX_SIMULATIONS: u64 = 1 << 40;
/// How far rounding can take a sum of probabilities beyond 1.
const ROUNDING: f32 = 0.05;

/// The game in a message, if self-play could have made it. Only the search's opinions go unchecked.
pub fn check_message(rules: &Rules, bytes: &[u8]) -> Result<PlayedGame, Refusal> {
    let played = match Message::from_bytes(bytes) {
        Ok(Message::Game(played)) => played,
        Ok(Message::PackedGame(packed)) => packed.unpack().ok_or("damaged")?,
        Err(EnvelopeError::OtherVersion { .. }) => return Err("another version"),
        _ => return Err("damaged"),
    };
    if played.game != rules.name {
        return Err("another game");
    }
    if is_sound(rules, &played.record) { Ok(played) } else { Err("illegal") }
}

fn is_sound(rules: &Rules, game: &StoredGame) -> bool {
    let is_plausible = game.is_remote()
        && !game.by_teacher
        && game.simulations < MAX_SIMULATIONS
        && is_wdl(game.result)
        && game.turns.iter().all(|turn| is_wdl(turn.estimate));
    let mut is_in_order = true;
    let replayed = game.replay(rules, &mut |history, turn| {
        is_in_order &= history.ending().is_none();
        if let Some(turn) = turn {
            is_in_order &= is_policy(turn, &history.legal_moves());
        }
    });
    let Ok(history) = replayed else { return false };
    let ends_as_told = match history.ending() {
        Some(ending) => {
            game.ended_by_rule && game.cause == ending.cause && game.result == Wdl::exact(ending.value).into()
        }
        None => {
            !game.ended_by_rule
                && [StoredGame::RESIGNATION, StoredGame::MOVE_LIMIT].contains(&game.cause.as_str())
        }
    };
    is_plausible && is_in_order && ends_as_told
}

fn is_wdl(stored: StoredWdl) -> bool {
    let Wdl { value, draw } = stored.into();
    draw >= -ROUNDING && draw + value.0.abs() <= 1.0 + ROUNDING
}

fn is_policy(turn: &StoredTurn, legal_moves: &[MoveCode]) -> bool {
    let mut total = 0.0;
    for (index, &(code, probability)) in turn.policy.iter().enumerate() {
        let is_repeated = turn.policy[..index].iter().any(|&(earlier, _)| earlier == code);
        if is_repeated || !legal_moves.contains(&MoveCode(code)) {
            return false;
        }
        total += f32::from(probability);
    }
    turn.policy.is_empty() || (1.0..(1.0 + ROUNDING) * PROBABILITY_ONE).contains(&total)
}

/// The checks that depend on where the run stands.
pub(super) struct Admission {
    pub newest: WeightsVersion,
    oldest_weights: Duration,
    seen: HashSet<u64>,
    in_order: VecDeque<u64>,
}

impl Admission {
    pub fn new(newest: WeightsVersion, oldest_weights: Duration) -> Self {
        Self { newest, oldest_weights, seen: HashSet::new(), in_order: VecDeque::new() }
    }

    pub fn admit(&mut self, version: WeightsVersion, id: u64) -> Result<(), Refusal> {
        // However slow the iterations, a game may begin during one and end during the next.
        let is_old = self.newest.iteration.saturating_sub(version.iteration) > 1
            && self.newest.seconds.saturating_sub(version.seconds) > self.oldest_weights.as_secs();
        if version.run != self.newest.run {
            return Err("another run");
        }
        if self.seen.contains(&id) {
            return Err("duplicate");
        }
        if is_old {
            return Err("old weights");
        }
        self.remember(id);
        Ok(())
    }

    pub fn remember(&mut self, id: u64) {
        if self.seen.insert(id) {
            self.in_order.push_back(id);
        }
        if self.in_order.len() > REMEMBERED_IDS
            && let Some(oldest) = self.in_order.pop_front()
        {
            self.seen.remove(&oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use vibria_rules::{Connect4, TicTacToe, Value};

    use super::*;
    use crate::actor::tests::{played, settings};

    #[test]
    fn a_game_is_refused_for_each_thing_that_self_play_cannot_do() {
        let message = |mut record: StoredGame, change: fn(&mut StoredGame)| {
            record.id += StoredGame::FIRST_REMOTE_ID;
            change(&mut record);
            Message::Game(PlayedGame { game: "connect4".into(), version: WeightsVersion::default(), record })
                .to_bytes()
        };
        let games = played(&settings("connect4", &[]), 20).games;
        assert!(
            games
                .iter()
                .all(|game| check_message(Rules::of::<Connect4>(), &message(game.clone(), |_| {})).is_ok())
        );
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
            assert_eq!(
                check_message(Rules::of::<Connect4>(), &message(games[0].clone(), fault)),
                Err("illegal")
            );
        }
        let mut bytes = message(games[0].clone(), |_| {});
        assert_eq!(check_message(Rules::of::<TicTacToe>(), &bytes), Err("another game"));
        assert_eq!(check_message(Rules::of::<Connect4>(), &bytes[..40]), Err("damaged"));
        bytes[8] += 1;
        assert_eq!(check_message(Rules::of::<Connect4>(), &bytes), Err("another version"));
    }

    #[test]
    fn packing_keeps_every_game_of_self_play_sound() {
        for name in ["cescacs", "mini-hexchess", "tictactoe"] {
            let rules = vibria_players::built_in_game(name).unwrap().rules();
            for mut record in played(&settings(name, &["selfplay.simulations=4"]), 20).games {
                record.id += StoredGame::FIRST_REMOTE_ID;
                let plies = record.turns.len();
                let letter =
                    PlayedGame { game: name.into(), version: WeightsVersion::default(), record }.letter();
                assert_eq!(
                    check_message(rules, &letter.bytes).map(|played| played.record.turns.len()),
                    Ok(plies)
                );
            }
        }
    }

    #[test]
    fn a_game_is_admitted_once_if_its_weights_are_recent_and_of_this_run() {
        let version = |run, iteration, seconds| WeightsVersion { run, iteration, seconds };
        let mut admission = Admission::new(version(1, 50, 1000), Duration::from_secs(300));
        assert_eq!(admission.admit(version(2, 50, 1000), 1), Err("another run"));
        assert_eq!(admission.admit(version(1, 48, 699), 1), Err("old weights"));
        assert_eq!(admission.admit(version(1, 9, 700), 1), Ok(()));
        assert_eq!(admission.admit(version(1, 49, 0), 2), Ok(()));
        assert_eq!(admission.admit(version(1, 50, 1000), 1), Err("duplicate"));
    }
}
