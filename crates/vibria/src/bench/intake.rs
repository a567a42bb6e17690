//! How many games a trainer takes in from workers that do everything but play.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use vibria_selfplay::machine::{Feeding, Resources, quick_games};
use vibria_selfplay::remote::Link;
use vibria_selfplay::remote::message::PlayedGame;
use vibria_selfplay::settings::Settings;
use vibria_selfplay::{Address, Agent, Event, RelayError, TrainError, TrainOptions, train, untrained};
use vibria_storage::run::StoredGame;

use super::stages::play;

const GAMES_A_DELIVERY: usize = 8;
/// For connecting and for the first iteration, which are not measured.
const WARM_UP: Duration = Duration::from_secs(120);

/// What a trainer checked, stored and learned from each second, after its first iteration.
#[derive(Default)]
pub(super) struct IntakeRates {
    pub games: f64,
    pub positions: f64,
}

/// Trains a new run, fed by `workers` connections that send the same few games under new ids and fetch each new net.
///
/// It measures whole iterations from the end of the first, until `time` has passed.
pub(super) fn measure(
    mut options: TrainOptions,
    address: Address,
    workers: usize,
    time: Duration,
) -> Result<IntakeRates, TrainError> {
    let game = options.game;
    let (settings, _) =
        Settings::for_new_run(game.name(), &options.overrides, options.devices.first().is_gpu())?;
    settings.selfplay.start(game.rules())?;
    let links = (0..workers).map(|_| Link::connect(&address)).collect::<Result<Vec<_>, _>>()?;
    let agent =
        Agent::new(game, &untrained(game, &settings).weights, &options.devices, settings.net.precision)?;
    let feeding = Feeding::plan(game, &settings, &agent, Resources::new(1, false))?;
    let (_, mut games) = play(game, &settings, &agent, feeding, Duration::from_secs(1))?;
    if games.is_empty() {
        games = quick_games(game, &settings)?;
    }
    options.nats = Some(address);
    options.plays_games = false;
    options.time = Some(time.saturating_mul(2).saturating_add(WARM_UP));

    let is_over = AtomicBool::new(false);
    let mut first = None;
    let mut rates = IntakeRates::default();
    let on_event = &mut |event: &Event| {
        let Event::Iteration(now) = event else { return };
        let first = first.get_or_insert_with(|| now.clone());
        let seconds = now.seconds - first.seconds;
        rates.games = (now.games - first.games) as f64 / seconds.max(1e-3);
        rates.positions = (now.positions - first.positions) as f64 / seconds.max(1e-3);
        if now.games > first.games && seconds >= time.as_secs_f64() {
            is_over.store(true, Relaxed);
        }
    };
    thread::scope(|scope| {
        for link in &links {
            scope.spawn(|| pretend_to_work(link, &games, &|| is_over.load(Relaxed)));
        }
        let outcome = train(&options, &is_over, on_event);
        is_over.store(true, Relaxed);
        outcome
    })?;
    if rates.games == 0.0 {
        return Err(TrainError::Worker("two iterations did not finish in time to be measured".into()));
    }
    Ok(rates)
}

fn pretend_to_work(link: &Link, games: &[StoredGame], is_over: &dyn Fn() -> bool) -> Result<(), RelayError> {
    let mut revision = String::new();
    let mut games = games.iter().cycle();
    let Some((mut briefing, _)) = link.next_briefing(&mut revision, is_over, &drop)? else { return Ok(()) };
    while !is_over() {
        let mut letters = Vec::new();
        for original in games.by_ref().take(GAMES_A_DELIVERY) {
            let record = StoredGame { id: link.new_id(), ..original.clone() };
            letters
                .push(PlayedGame { game: briefing.game.clone(), version: briefing.version, record }.letter());
        }
        link.deliver(letters, is_over, &drop);
        if let Some((newer, _)) = link.next_briefing(&mut revision, &|| true, &drop)? {
            briefing = newer;
        }
    }
    Ok(())
}
