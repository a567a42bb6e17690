use std::time::{Duration, Instant};

use vibria_players::{Player, Thought, Turn};
use vibria_rules::{Game, History};

/// Lets a player think, and holds it to the turn's time limit, counted from `started`.
pub fn think<G: Game>(
    player: &mut dyn Player<G>,
    history: &History<G>,
    turn: Turn<'_, G>,
    started: Instant,
) -> Thought<G> {
    let (time, interrupted) = (turn.limits.time, turn.should_stop);
    let should_stop = || interrupted() || time.is_some_and(|time| started.elapsed() >= time);
    let mut timed = turn;
    timed.should_stop = &should_stop;
    player.think(history, timed)
}

/// The time for one move, out of what is left on the clock.
pub(crate) fn allot(remaining: Duration, increment: Duration, moves_to_go: Option<u32>) -> Duration {
    /// Kept back for the delay between our answer and the clock stopping.
    const RESERVE: Duration = Duration::from_millis(50);
    const EXPECTED_MOVES: u32 = 30;
    let usable = remaining.saturating_sub(RESERVE);
    let moves = moves_to_go.unwrap_or(EXPECTED_MOVES).clamp(1, EXPECTED_MOVES);
    (usable / moves + increment * 3 / 4).min(usable * 3 / 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_game_with_a_delay_on_every_move_never_runs_out_of_time() {
        let delay = Duration::from_micros(200);
        for (start, increment) in [(1000, 0), (100, 1), (200, 100)] {
            let (mut remaining, increment) = (Duration::from_millis(start), Duration::from_millis(increment));
            for _ in 0..300 {
                let spent = allot(remaining, increment, None) + delay;
                assert!(spent < remaining);
                remaining = remaining - spent + increment;
            }
        }
        assert!(allot(Duration::from_secs(1), Duration::ZERO, Some(1)) < Duration::from_millis(900));
    }
}
