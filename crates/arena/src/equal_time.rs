//! How high on the ladder alpha-beta is when it has as long for a move as some other player.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use vibria_players::{GameHandle, PlayerFactory, SearchRequest};
use vibria_rules::AnyHistory;

use crate::Rung;

const POSITIONS: usize = 12;
/// Searches end early near the end of a game, so only this much of it is used.
const SHARE_OF_GAME: f64 = 0.6;

/// It holds only for the machine that measured it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EqualTime {
    /// The player's time for a move.
    pub milliseconds: f64,
    /// The number of the rung that takes as long, with a fraction if it lies between two.
    pub height: f64,
}

impl EqualTime {
    /// The nodes that alpha-beta searches in that time.
    pub fn nodes(&self) -> f64 {
        Rung::BASE_NODES as f64 * self.height.exp2()
    }

    /// Times `player`, and then one rung after another, on positions from a finished game.
    pub fn measure(
        game: GameHandle,
        player: &PlayerFactory,
        played: &AnyHistory,
        should_stop: &dyn Fn() -> bool,
    ) -> Option<Self> {
        let mut positions = vec![played.clone(); POSITIONS];
        for (index, position) in positions.iter_mut().enumerate() {
            position.truncate((SHARE_OF_GAME * (index * played.plies()) as f64) as usize / POSITIONS);
        }
        let milliseconds = median_milliseconds(player, &positions, should_stop)?;
        let mut time_below = milliseconds;
        for rung in Rung::all().skip(1) {
            let time = median_milliseconds(&rung.player(game), &positions, should_stop)?;
            if time >= milliseconds {
                // Alpha-beta always searches a little, so nothing lies between random play and the first rung.
                let mut height = f64::from(rung.number());
                if time_below < milliseconds {
                    height -= (time / milliseconds).ln() / (time / time_below).ln();
                }
                return Some(Self { milliseconds, height });
            }
            time_below = time;
        }
        Some(Self { milliseconds, height: Rung::TOP.number().into() })
    }
}

/// The median is not upset by a busy machine. There is none if it is stopped.
fn median_milliseconds(
    factory: &PlayerFactory,
    positions: &[AnyHistory],
    should_stop: &dyn Fn() -> bool,
) -> Option<f64> {
    let mut player = factory.player(0);
    let request = SearchRequest { should_stop, ..SearchRequest::new(factory.limits) };
    // The first search also pays for the player's memory.
    player.search(&positions[0], &request);
    let mut times = Vec::new();
    for position in positions {
        player.new_game(0);
        let started = Instant::now();
        player.search(position, &request);
        times.push(1e3 * started.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    if should_stop() { None } else { Some(times[times.len() / 2]) }
}
