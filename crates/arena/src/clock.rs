//! Time management: from a clock to the time for one move.

use std::time::{Duration, Instant};

use vibria_players::{Clock, Player, SearchRequest, SearchResult};
use vibria_rules::AnyHistory;

/// What a move is assumed to cost beyond its search, in pipes and in whoever runs the match.
pub const MOVE_OVERHEAD: Duration = Duration::from_millis(10);
/// A clock is always shared among this many moves, so it never runs out.
const EXPECTED_MOVES: u32 = 25;
/// However short it is, it is shared among no more than this many.
const MAX_EXPECTED_MOVES: u32 = 200;
/// The hard limit, as a multiple of the soft one.
const HARD_LIMIT_FACTOR: u32 = 3;

/// Lets a player search, and holds it to the request's time limit and clock, counted from `started`.
pub fn search_in_time(
    player: &mut dyn Player,
    history: &AnyHistory,
    request: &SearchRequest<'_>,
    started: Instant,
) -> SearchResult {
    search_with_timer(player, history, request, MOVE_OVERHEAD, &|| Some(started.elapsed()))
}

/// Like [`search_in_time`], where `elapsed` gives none until the player's own time begins.
pub fn search_with_timer(
    player: &mut dyn Player,
    history: &AnyHistory,
    request: &SearchRequest<'_>,
    overhead: Duration,
    elapsed: &dyn Fn() -> Option<Duration>,
) -> SearchResult {
    if player.keeps_time() {
        return player.search(history, request);
    }
    let (soft_limit, hard_limit) = request.limits.clock.map(|clock| allot(clock, overhead)).unzip();
    let deadline = request.limits.time.into_iter().chain(hard_limit).min();
    let should_stop =
        || (request.should_stop)() || deadline.is_some_and(|deadline| elapsed() >= Some(deadline));
    let time_used = || {
        let Some(soft_limit) = soft_limit else { return 0.0 };
        elapsed().unwrap_or_default().as_secs_f32() / soft_limit.as_secs_f32().max(1e-6)
    };
    player.search(history, &SearchRequest { should_stop: &should_stop, time_used: &time_used, ..*request })
}

/// The soft limit, which is the time for an ordinary move, and the hard one.
fn allot(Clock { remaining, increment, moves_to_go }: Clock, overhead: Duration) -> (Duration, Duration) {
    let moves = moves_to_go.unwrap_or(EXPECTED_MOVES).clamp(1, EXPECTED_MOVES);
    let to_come = remaining.saturating_add(increment.saturating_mul(moves - 1));
    // A long overhead is a bound on the worst delay, and keeping it for every move would leave nothing to think with.
    let max_reserve = (to_come / 2).max(MOVE_OVERHEAD * (moves + 2));
    let share = to_come.saturating_sub((overhead * (moves + 2)).min(max_reserve)) / moves;
    let min_share = remaining.saturating_sub(2 * overhead) / MAX_EXPECTED_MOVES;
    // No move takes more than half of the clock, or three quarters if it is the last before more time is given.
    let quarters = if moves == 1 { 3 } else { 2 };
    let affordable = remaining.saturating_sub(2 * overhead) / 4 * quarters;
    let within_bounds = |time: Duration| time.max(min_share).min(affordable);
    (within_bounds(share), within_bounds(share.saturating_mul(HARD_LIMIT_FACTOR)))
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
    fn a_long_overhead_leaves_a_fair_share_of_a_short_clock() {
        for seconds in [1, 3, 5] {
            let clock = Clock::new(Duration::from_secs(seconds), Duration::ZERO);
            assert!(allot(clock, Duration::from_millis(200)).0 >= allot(clock, MOVE_OVERHEAD).0 / 2);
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
