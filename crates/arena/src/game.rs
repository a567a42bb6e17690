use std::time::{Duration, Instant};

use vibria_alphabeta::Heuristics;
use vibria_players::{Assessment, Forfeit, Limits, Player, Turn};
use vibria_rules::{BySide, Ending, Game, History, Side, Value, mix};

use crate::adjudication::Adjudicator;
use crate::{Umpire, think};

/// A game still going after this many plies is a draw.
const MAX_PLIES: usize = 1000;

/// A finished game, as the player being measured saw it.
#[derive(Clone, Debug)]
pub struct GameResult {
    /// That player's result.
    pub value: Value,
    /// The rule that ended the game.
    pub cause: &'static str,
    /// What the loser did, if it forfeited.
    pub forfeit: Option<String>,
    /// Equal for games with the same moves.
    pub fingerprint: u64,
    /// The time that the player, and then its opponent, spent thinking.
    pub thinking: [Duration; 2],
    /// The moves that each of them chose.
    pub moves: [u32; 2],
}

pub(crate) struct Seat<G: Game> {
    pub player: Box<dyn Player<G>>,
    pub limits: Limits,
}

/// Plays on from `opening`, the first seat taking `side`. Gives the result and the game, or nothing if it is stopped.
pub(crate) fn play<G: Heuristics>(
    mut seats: [&mut Seat<G>; 2],
    side: Side,
    opening: &History<G>,
    seed: u64,
    umpire: &Umpire<'_, G>,
    should_stop: &dyn Fn() -> bool,
) -> Option<(GameResult, History<G>)> {
    for (seat, salt) in seats.iter_mut().zip(0..) {
        seat.player.new_game(mix(seed ^ BySide([0, 2])[side] ^ salt));
    }
    let mut history = opening.clone();
    let mut thinking = [Duration::ZERO; 2];
    let mut moves = [0; 2];
    let mut limits = [seats[0].limits, seats[1].limits];
    let mut forfeit = None;
    let mut adjudicator = Adjudicator::default();
    let mut agreed = None;
    let ending = loop {
        let too_long = if history.moves().len() >= opening.moves().len() + MAX_PLIES {
            Some(Ending::draw("move limit"))
        } else {
            None
        };
        if let Some(ending) =
            history.ending().or_else(|| umpire.ruling(history.position(), agreed)).or(too_long)
        {
            break ending;
        }
        let seat = usize::from(history.position().side_to_move() != side);
        let started = Instant::now();
        let mut turn = Turn::new(limits[seat]);
        turn.should_stop = should_stop;
        turn.opponents_clock = limits[1 - seat].clock;
        let thought = think(seats[seat].player.as_mut(), &history, turn, started);
        let chosen = thought.best();
        let spent = started.elapsed();
        if should_stop() {
            return None;
        }
        thinking[seat] += spent;
        moves[seat] += 1;
        if let Some(fault) = thought.forfeit.or_else(|| charge(&mut limits[seat], spent).err()) {
            forfeit = Some(fault.reason);
            break Ending::loss(fault.cause);
        }
        history.play(chosen?);
        agreed = adjudicator.hear(thought.assessment.map(Assessment::expected_result::<G>));
    };
    let result = GameResult {
        value: ending.value.for_white(history.position().side_to_move()).for_side(side),
        cause: ending.cause,
        forfeit,
        fingerprint: history.moves().iter().fold(history.first_position().key(), |hash, &played| {
            mix(hash ^ u64::from(G::move_code(played)))
        }),
        thinking,
        moves,
    };
    Some((result, history))
}

/// Takes a move's time off a player's clock, if it has one, and adds the increment.
fn charge(limits: &mut Limits, spent: Duration) -> Result<(), Forfeit> {
    let Some(clock) = &mut limits.clock else { return Ok(()) };
    let late = || {
        Forfeit::new(
            "loss on time",
            format!("it took {spent:.1?} for a move, with {:.1?} left", clock.remaining),
        )
    };
    clock.remaining = clock.remaining.checked_sub(spent).ok_or_else(late)? + clock.increment;
    Ok(())
}
