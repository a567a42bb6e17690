//! One game between two players.

use std::time::{Duration, Instant};

use vibria_players::{Forfeit, GameHandle, Limits, Player, PlayerFactory, SearchRequest};
use vibria_rules::{AnyHistory, Ending, Side, Termination, Value, mix};

use crate::adjudication::Agreement;
use crate::{Adjudicator, search_in_time};

/// A game still going after this many plies is a draw.
const MAX_PLIES: usize = 1000;
const LOSS_ON_TIME: &str = "loss on time";

/// A finished game, as the player being measured saw it.
#[derive(Clone, Debug)]
pub struct GameResult {
    /// The game.
    pub history: AnyHistory,
    /// That player's result.
    pub value: Value,
    /// The rule that ended the game.
    pub cause: &'static str,
    /// Who forfeited, if either did: 0 for the player and 1 for its opponent. Then what it did.
    pub forfeit: Option<(usize, String)>,
    /// The time that the player, and then its opponent, spent thinking.
    pub thinking: [Duration; 2],
    /// The moves that each of them chose.
    pub moves: [u32; 2],
}

impl GameResult {
    /// How it ended, in the terms of PGN.
    pub fn termination(&self) -> Termination {
        match self.cause {
            LOSS_ON_TIME => Termination::TimeForfeit,
            "illegal move" => Termination::RulesInfraction,
            _ if self.forfeit.is_some() => Termination::Abandoned,
            _ if self.history.ending().is_some() => Termination::Normal,
            _ => Termination::Adjudication,
        }
    }
}

/// Equal for games with the same moves.
pub fn fingerprint(history: &AnyHistory) -> u64 {
    let mut hash = history.beginning().key();
    for played in history.moves() {
        hash = mix(hash ^ u64::from(played.0));
    }
    hash
}

/// A player on one thread, with its limits.
pub(crate) struct Seat {
    player: Box<dyn Player>,
    limits: Limits,
}

impl Seat {
    pub fn new(factory: &PlayerFactory) -> Self {
        Self { player: factory.player(0), limits: factory.limits }
    }
}

/// What the games of one opening share.
pub(crate) struct GameSetup<'a> {
    pub game: GameHandle,
    pub opening: &'a AnyHistory,
    pub seed: u64,
    pub adjudicator: Adjudicator<'a>,
    pub should_stop: &'a dyn Fn() -> bool,
}

impl GameSetup<'_> {
    /// Plays on from the opening, the first seat taking `side`. Gives nothing if it is stopped.
    pub fn play(&self, mut seats: [&mut Seat; 2], side: Side) -> Option<GameResult> {
        for (index, seat) in seats.iter_mut().enumerate() {
            seat.player.new_game(mix(self.seed ^ (2 * side as u64) ^ index as u64));
        }
        let mut history = self.opening.clone();
        let mut limits = [seats[0].limits, seats[1].limits];
        let mut thinking = [Duration::ZERO; 2];
        let mut moves = [0; 2];
        let mut forfeit = None;
        let mut agreement = Agreement::default();
        let ending = loop {
            if let Some(ending) = self.ending(&history, &agreement) {
                break ending;
            }
            let seat = usize::from(history.side_to_move() != side);
            let request = SearchRequest {
                should_stop: self.should_stop,
                opponents_clock: limits[1 - seat].clock,
                ..SearchRequest::new(limits[seat])
            };
            let started = Instant::now();
            let result = search_in_time(seats[seat].player.as_mut(), &history, &request, started);
            let spent = started.elapsed();
            if (self.should_stop)() {
                return None;
            }
            thinking[seat] += spent;
            moves[seat] += 1;
            if let Some(fault) =
                result.forfeit.clone().or_else(|| charge_clock(&mut limits[seat], spent).err())
            {
                forfeit = Some((seat, fault.reason));
                let is_draw =
                    fault.cause == LOSS_ON_TIME && !history.has_mating_material(!history.side_to_move());
                break if is_draw { Ending::draw(fault.cause) } else { Ending::loss(fault.cause) };
            }
            history.play(result.best_move()?);
            agreement.add(result.eval.map(|eval| eval.expected_result(self.game)));
        };
        let value = ending.value.for_white(history.side_to_move()).for_side(side);
        Some(GameResult { history, value, cause: ending.cause, forfeit, thinking, moves })
    }

    fn ending(&self, history: &AnyHistory, agreement: &Agreement) -> Option<Ending> {
        let ending = history.ending().or_else(|| self.adjudicator.ending(history, agreement));
        if ending.is_none() && history.plies() >= self.opening.plies() + MAX_PLIES {
            return Some(Ending::draw("move limit"));
        }
        ending
    }
}

/// Takes a move's time off a player's clock, if it has one, and adds the increment.
fn charge_clock(limits: &mut Limits, spent: Duration) -> Result<(), Forfeit> {
    let Some(clock) = &mut limits.clock else { return Ok(()) };
    if spent > clock.remaining {
        let reason = format!("it took {spent:.1?} for a move, with {:.1?} left", clock.remaining);
        return Err(Forfeit::new(LOSS_ON_TIME, reason));
    }
    clock.remaining = clock.remaining - spent + clock.increment;
    Ok(())
}
