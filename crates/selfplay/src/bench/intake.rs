//! How many games a trainer takes in from workers that do everything but play.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use vibria_players::Playable;
use vibria_relay::{Address, RelayError};

use super::play;
use crate::engine::Engine;
use crate::remote::Link;
use crate::run::untrained;
use crate::settings::Settings;
use crate::shard::StoredGame;
use crate::{Event, TrainError, TrainOptions, train};

const GAMES_A_DELIVERY: usize = 8;
/// For connecting and for the first iteration, which are not measured.
const PATIENCE: Duration = Duration::from_secs(120);

/// What a trainer checked, stored and learned from each second, after its first iteration.
#[derive(Clone, Copy, Debug, Default)]
pub struct IntakeRates {
    /// Games.
    pub games: f64,
    /// Their positions.
    pub positions: f64,
}

/// Trains a new run, fed by `workers` connections that send the same few games under new ids and fetch each new net.
///
/// It measures whole iterations from the end of the first, until the time of `options` has passed.
pub fn bench_intake<G: Playable>(
    options: &TrainOptions,
    address: &Address,
    workers: usize,
) -> Result<IntakeRates, TrainError> {
    let (settings, _) = Settings::for_new_run(G::NAME, &options.overrides, options.devices.first().is_gpu())?;
    let links = (0..workers).map(|_| address.connect().map(Link::new)).collect::<Result<Vec<_>, _>>()?;
    let engine =
        Engine::new::<G>(&untrained::<G>(&settings).weights, &options.devices, settings.net.precision)?;
    let mut games = play::<G>(&engine, &settings, 1, Duration::from_secs(1))?.1;
    if games.is_empty() {
        games = super::quick_games::<G>(&settings);
    }
    let measured = options.time.unwrap_or_default();
    let time = Some(measured.saturating_mul(2).saturating_add(PATIENCE));
    let options = TrainOptions { nats: Some(address.clone()), plays_games: false, time, ..options.clone() };
    let is_over = AtomicBool::new(false);
    let mut first = None;
    let mut rates = IntakeRates::default();
    thread::scope(|scope| {
        for link in &links {
            scope.spawn(|| pretend_to_work(link, &games, &|| is_over.load(Relaxed)));
        }
        let outcome = train::<G>(&options, &is_over, &mut |event| {
            let Event::Iteration(now) = event else { return };
            let (seconds, games, positions) = *first.get_or_insert((now.seconds, now.games, now.positions));
            let rate = |count: u64| count as f64 / (now.seconds - seconds).max(1e-3);
            rates =
                IntakeRates { games: rate(now.games - games), positions: rate(now.positions - positions) };
            is_over.fetch_or(now.games > games && now.seconds - seconds >= measured.as_secs_f64(), Relaxed);
        });
        is_over.store(true, Relaxed);
        let too_slow = || TrainError::Worker("two iterations did not finish in time to be measured".into());
        outcome.and_then(|_| (rates.games > 0.0).then_some(rates).ok_or_else(too_slow))
    })
}

fn pretend_to_work(link: &Link, games: &[StoredGame], is_over: &dyn Fn() -> bool) -> Result<(), RelayError> {
    let mut revision = String::new();
    let mut games = games.iter().cycle();
    let Some((mut briefing, _)) = link.next_briefing(&mut revision, is_over, &drop)? else { return Ok(()) };
    while !is_over() {
        let copies = games
            .by_ref()
            .take(GAMES_A_DELIVERY)
            .map(|game| StoredGame { id: link.new_id(), ..game.clone() });
        link.deliver((&briefing.game, briefing.edition), copies.collect(), is_over, &drop);
        briefing = link.next_briefing(&mut revision, &|| true, &drop)?.map_or(briefing, |newer| newer.0);
    }
    Ok(())
}
