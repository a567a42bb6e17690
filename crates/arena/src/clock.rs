//! Time management: from a clock to the time for one move.

use std::time::{Duration, Instant};

use vibria_players::{Clock, Player, Thought, Turn};
use vibria_rules::{Game, History};

/// What a move is assumed to cost beyond its search, in pipes and in whoever runs the match.
pub(crate) const MOVE_OVERHEAD: Duration = Duration::from_millis(10);
/// A clock is always shared among this many moves, so it never runs out.
const EXPECTED_MOVES: u32 = 25;

/// Lets a player think, and holds it to the turn's time limit and clock, counted from `started`.
pub fn think<G: Game>(
    player: &mut dyn Player<G>,
    history: &History<G>,
    turn: Turn<'_, G>,
    started: Instant,
) -> Thought<G> {
    think_timed(player, history, turn, MOVE_OVERHEAD, &|| Some(started.elapsed()))
}

/// Like [`think`], where `elapsed` gives none until the player's own time begins.
pub(crate) fn think_timed<G: Game>(
    player: &mut dyn Player<G>,
    history: &History<G>,
    turn: Turn<'_, G>,
    overhead: Duration,
    elapsed: &dyn Fn() -> Option<Duration>,
) -> Thought<G> {
    if player.keeps_time() {
        return player.think(history, turn);
    }
    let (usual, longest) = turn.limits.clock.map(|clock| allot(clock, overhead)).unzip();
    let deadline = turn.limits.time.into_iter().chain(longest).min();
    let interrupted = turn.should_stop;
    let should_stop = || interrupted() || deadline.is_some_and(|deadline| elapsed() >= Some(deadline));
    let time_used = || {
        usual.and_then(|usual| Some(elapsed()?.as_secs_f32() / usual.as_secs_f32().max(1e-6))).unwrap_or(0.0)
    };
    let mut timed = turn;
    timed.should_stop = &should_stop;
    timed.time_used = &time_used;
    player.think(history, timed)
}

/// The time for an ordinary move, and the most for a hard one.
fn allot(Clock { remaining, increment, moves_to_go, .. }: Clock, overhead: Duration) -> (Duration, Duration) {
    let moves = moves_to_go.unwrap_or(EXPECTED_MOVES).clamp(1, EXPECTED_MOVES);
    let to_come = remaining.saturating_add(increment.saturating_mul(moves - 1));
    let usual = to_come.saturating_sub(overhead * (moves + 2)) / moves;
    let affordable = remaining.saturating_sub(2 * overhead) / 4 * if moves == 1 { 3 } else { 2 };
    (usual.min(affordable), usual.saturating_mul(3).min(affordable))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_game_of_hard_moves_with_a_delay_on_each_never_runs_out_of_time() {
        for (start, increment, delay) in [(1000, 0, 0.5), (100, 1, 1.0), (1000, 10, 9.0), (200, 100, 10.0)] {
            let mut clock = Clock::new(Duration::from_millis(start), Duration::from_millis(increment));
            for _ in 0..300 {
                let spent = allot(clock, MOVE_OVERHEAD).1 + Duration::from_secs_f64(delay / 1e3);
                assert!(spent < clock.remaining);
                clock.remaining = clock.remaining - spent + clock.increment;
            }
        }
    }

    #[test]
    fn an_increment_is_spent_and_so_is_most_of_the_time_for_a_last_move() {
        let mut clock = Clock::new(Duration::from_secs(10), Duration::from_secs(1));
        assert!(allot(clock, MOVE_OVERHEAD).0 > Duration::from_millis(1300));
        clock.moves_to_go = Some(1);
        assert!((7000..9000).contains(&allot(clock, MOVE_OVERHEAD).1.as_millis()));
    }
}
