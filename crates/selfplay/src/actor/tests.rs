use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use vibria_model::{BatchedNet, Encoding, EvaluationError, Evaluations, GridBatch, InputKind, Pending};
use vibria_net::Device;
use vibria_players::{Limits, built_in_game};
use vibria_rules::{Wdl, mix};
use vibria_storage::run::StoredGame;

use super::*;
use crate::machine::Resources;
use crate::settings::Overrides;
use crate::snapshot::untrained;

pub fn settings(game: &str, assignments: &[&str]) -> Settings {
    let mut overrides = Overrides::default();
    for text in assignments {
        overrides.add_assignment("test", text).unwrap();
    }
    Settings::for_new_run(game, &overrides, false).unwrap().0
}

fn game_of(settings: &Settings) -> GameHandle {
    built_in_game(&settings.game).unwrap()
}

fn untrained_agent(settings: &Settings) -> Agent {
    let game = game_of(settings);
    Agent::new(game, &untrained(game, settings).weights, &Device::CPU.into(), settings.net.precision).unwrap()
}

fn new_games(count: u64) -> Vec<Task> {
    (0..count).map(|id| Task::Play(id, Source::Student)).collect()
}

/// Does all the tasks, and gives the games in order of id.
fn finish(settings: &Settings, agent: &Agent, mut tasks: Vec<Task>) -> Result<FinishedGames, TrainError> {
    let feeding = Feeding::plan(game_of(settings), settings, agent, Resources::new(1, false))?;
    let mut actor = Actor::new(game_of(settings), settings, feeding, Source::Student, 0);
    let mut total = FinishedGames::default();
    while actor.unfinished() + tasks.len() > 0 {
        let done = actor.work(std::mem::take(&mut tasks), agent, &|| false)?;
        total.games.extend(done.games);
        total.reanalysed.extend(done.reanalysed);
        total.work += done.work;
    }
    for games in [&mut total.games, &mut total.reanalysed] {
        games.sort_by_key(|game| game.id);
    }
    Ok(total)
}

pub fn played(settings: &Settings, count: u64) -> FinishedGames {
    finish(settings, &untrained_agent(settings), new_games(count)).unwrap()
}

/// Its outputs depend on the salt and on all of a position's input, and on nothing else.
struct Fake {
    encoding: Encoding,
    salt: u64,
    sizes: Mutex<Vec<usize>>,
    out: Arc<AtomicUsize>,
    fails_with: Option<EvaluationError>,
}

impl Fake {
    fn new(settings: &Settings) -> Self {
        let encoding = game_of(settings).encodings().newest(InputKind::Planes);
        Self { encoding, salt: 0, sizes: Mutex::default(), out: Arc::default(), fails_with: None }
    }
}

impl BatchedNet for Fake {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn submit(&self, batch: &GridBatch) -> Result<Pending, EvaluationError> {
        self.sizes.lock().unwrap().push(batch.len());
        let unit = |hash: u64| (mix(hash) >> 48) as f32 / 65_536.0;
        let mut chances = Vec::new();
        let mut logits = Vec::new();
        for (planes, &count) in
            batch.planes().chunks(batch.planes().len() / batch.len()).zip(batch.move_counts())
        {
            let hash = planes.iter().fold(self.salt, |hash, &byte| hash.wrapping_mul(257) ^ u64::from(byte));
            chances.extend([unit(hash) / 2.0, 0.5, 0.5 - unit(hash) / 2.0]);
            logits.extend((0..count as u64).map(|index| unit(mix(hash) ^ index)));
        }
        let out = Arc::clone(&self.out);
        let failure = self.fails_with.clone();
        let positions = batch.len();
        out.fetch_add(1, Relaxed);
        Ok(Box::new(move || {
            out.fetch_sub(1, Relaxed);
            failure.map_or_else(|| Evaluations::new(positions, [chances, logits].concat()), Err)
        }))
    }
}

fn agent(fake: Fake) -> Agent {
    Agent::Batched(vec![Arc::new(fake)])
}

fn check_batching_changes_no_game(game: &str, count: u64, search: &str) {
    let play = |batching: [&str; 2]| {
        let settings = settings(game, &[search, "selfplay.most_plies=40", batching[0], batching[1]]);
        finish(&settings, &agent(Fake::new(&settings)), new_games(count)).unwrap()
    };
    let alone = play(["batching.batch_size=1", "batching.cache_megabytes=0"]);
    let together = play(["batching.batch_size=4", "batching.cache_megabytes=1"]);
    assert!(alone.games.len() as u64 == count && alone.games == together.games);
    assert!(alone.work.cache_hits == 0 && together.work.cache_hits > 0);
    assert_eq!(alone.work.evaluations, together.work.evaluations + together.work.cache_hits);
    assert_eq!(together.work.simulations, together.games.iter().map(|game| game.simulations).sum::<u64>());
}

#[test]
fn neither_batching_nor_the_cache_changes_a_game() {
    check_batching_changes_no_game("connect4", 30, "search.algorithm=gumbel");
    check_batching_changes_no_game("connect4", 30, "search.algorithm=puct");
    check_batching_changes_no_game("cescacs", 10, "search.algorithm=gumbel");
}

#[test]
fn thousands_of_games_fill_every_batch_and_one_is_always_with_the_net() {
    let settings = settings("connect4", &[]);
    let fake = Arc::new(Fake::new(&settings));
    let net = fake.clone() as Arc<dyn BatchedNet>;
    let mut actor = BatchedGames::new(game_of(&settings), &settings, 1024, Feeding::inline(1));
    let mut finished = 0;
    actor.add(new_games(100_000));
    while finished < 1000 {
        finished += actor.work(&net, Duration::ZERO, &|| false).unwrap().games.len();
        assert_eq!(fake.out.load(Relaxed), 1);
    }
    assert!(fake.sizes.lock().unwrap().iter().all(|&size| size == 1024));
}

#[test]
fn staggered_games_end_at_an_even_pace_and_the_first_bring_samples() {
    let settings = settings("cescacs", &["selfplay.most_plies=30", "selfplay.simulations=8"]);
    let net = Arc::new(Fake::new(&settings)) as Arc<dyn BatchedNet>;
    let feeding = Feeding { staggers: true, ..Feeding::inline(1) };
    let mut actor = BatchedGames::new(game_of(&settings), &settings, 50, feeding);
    actor.add(new_games(100));
    let mut samples = Vec::new();
    while actor.unfinished() > 0 {
        let games = actor.work(&net, Duration::ZERO, &|| false).unwrap().games;
        assert!(games.len() <= 10, "{} ended at once", games.len());
        samples.extend(games.iter().filter(|game| game.turns.len() == 30).map(StoredGame::sample_count));
    }
    assert_eq!([samples.iter().min(), samples.iter().max()], [Some(&11), Some(&30)]);
}

#[test]
fn one_game_does_not_wait_for_a_large_batch_to_fill() {
    let done = played(&settings("connect4", &["net.architecture=resnet", "batching.batch_size=4096"]), 1);
    assert!(done.games.len() == 1 && done.work.evaluations == done.work.batches);
}

#[test]
fn games_in_flight_carry_on_with_new_weights_and_without_the_old_answers() {
    let settings = settings("connect4", &["batching.batch_size=1", "selfplay.random_plies=0"]);
    let feeding = Feeding { cache_megabytes: 1, ..Feeding::inline(1) };
    let [old, new] =
        [1, 2].map(|salt| Arc::new(Fake { salt, ..Fake::new(&settings) }) as Arc<dyn BatchedNet>);
    let mut actor = BatchedGames::new(game_of(&settings), &settings, 1, feeding);
    let mut games = Vec::new();
    actor.add(new_games(4));
    for _ in 0..20 {
        games.extend(actor.work(&old, Duration::ZERO, &|| false).unwrap().games);
    }
    while actor.unfinished() > 0 {
        games.extend(actor.work(&new, Duration::ZERO, &|| false).unwrap().games);
    }
    games.sort_by_key(|game| game.id);
    let [by_old, by_new] =
        [old, new].map(|net| finish(&settings, &Agent::Batched(vec![net]), new_games(4)).unwrap().games);
    assert!(games[0] != by_old[0] && games[0] != by_new[0]);
    assert!(games[2..] == by_new[2..]);
}

#[test]
fn a_full_device_or_a_nan_stops_play_with_the_setting_to_change() {
    for (error, advice) in [
        (EvaluationError::OutOfMemory("cuda:1".into()), "lower batching.batch_size"),
        (EvaluationError::NotFinite, "lower optimiser.learning_rate"),
    ] {
        let settings = settings("connect4", &[]);
        let fake = Fake { fails_with: Some(error), ..Fake::new(&settings) };
        let message = finish(&settings, &agent(fake), new_games(1)).err().unwrap().to_string();
        assert!(message.ends_with(advice), "{message}");
    }
}

#[test]
fn reanalysing_renews_every_sample_and_keeps_the_moves() {
    let settings = settings("connect4", &["selfplay.full_search_share=0.5"]);
    let games = played(&settings, 10).games;
    let games: Vec<_> = games.into_iter().filter(|game| game.sample_count() > 0).collect();
    let mut other = settings.clone();
    other.seed += 1;
    for agent in [agent(Fake::new(&settings)), untrained_agent(&other)] {
        let done = finish(&settings, &agent, games.iter().cloned().map(Task::Reanalyse).collect()).unwrap();
        assert!(done.games.is_empty() && done.reanalysed.len() == games.len());
        let mut changed = 0;
        for (old, new) in games.iter().zip(&done.reanalysed) {
            assert_eq!(
                (old.id, &old.opening, old.result, old.turns.len()),
                (new.id, &new.opening, new.result, new.turns.len())
            );
            for (old, new) in old.turns.iter().zip(&new.turns) {
                assert!(old.move_code == new.move_code && old.policy.is_empty() == new.policy.is_empty());
                assert!(!old.policy.is_empty() || old == new);
                changed += u64::from(old != new);
            }
        }
        assert!(changed > games.iter().map(StoredGame::sample_count).sum::<u64>() * 2 / 3);
    }
}

#[test]
fn alphabeta_teaches_varied_games_with_values_for_the_mover() {
    let settings = settings("connect4", &["selfplay.random_plies=0", "teacher.random_share=0.2"]);
    let games = finish(&settings, &Agent::AlphaBeta(Limits::nodes(200)), new_games(20)).unwrap().games;
    let moves = |game: &StoredGame| game.turns.iter().map(|turn| turn.move_code).collect::<Vec<_>>();
    assert!(games.iter().map(moves).collect::<std::collections::HashSet<_>>().len() > 15);
    let won: Vec<_> = games.iter().filter(|game| game.cause == "four in a line").collect();
    assert!(
        won.len() > 10
            && won.iter().all(|game| Wdl::from(game.turns.last().unwrap().estimate).value.0 == 1.0)
    );
    assert!(games.iter().all(|game| game.by_teacher && game.sample_count() == game.turns.len() as u64));
}

#[test]
fn hybrid_plays_its_share_of_the_games_once_its_turn_has_come() {
    let shares = ["selfplay.hybrid_share=0.5", "selfplay.hybrid_after_games=20", "selfplay.hybrid_nodes=50"];
    let settings = settings("connect4", &shares);
    let games = played(&settings, 120).games;
    assert_eq!(games, played(&settings, 120).games);
    let by_hybrid: Vec<_> = games.iter().filter(|game| game.is_by_hybrid()).collect();
    assert!((35..=65).contains(&by_hybrid.len()), "{}", by_hybrid.len());
    for game in by_hybrid {
        assert!(game.id >= 20);
        assert!((4..=8).contains(&game.opening.len()));
        game.history(game_of(&settings).rules()).unwrap();
        for turn in &game.turns {
            assert_eq!(turn.policy, [(turn.move_code, u16::MAX)]);
            assert!(Wdl::from(turn.estimate).probabilities().iter().all(|&chance| chance > -1e-6));
        }
    }
}
