//! A run's figures, as means over its last iterations.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use vibria_engine::units::{compact, shares};
use vibria_storage::run::IterationMetrics;

const RECENT_SECONDS: f64 = 20.0;
const FEW_LIVE_UNITS: f64 = 0.75;

pub(super) struct RecentIterations {
    /// Each after the seconds that it took.
    iterations: VecDeque<(f64, IterationMetrics)>,
    last_ended: Instant,
}

impl RecentIterations {
    pub fn new() -> Self {
        Self { iterations: VecDeque::new(), last_ended: Instant::now() }
    }

    pub fn add(&mut self, metrics: &IterationMetrics) {
        self.iterations.push_back((self.last_ended.elapsed().as_secs_f64(), metrics.clone()));
        self.last_ended = Instant::now();
        self.iterations.retain(|(_, earlier)| metrics.seconds - earlier.seconds <= RECENT_SECONDS);
    }

    pub fn last(&self) -> Option<&IterationMetrics> {
        self.iterations.back().map(|(_, metrics)| metrics)
    }

    /// The line on how many games are played, and by whom.
    pub fn games(&self, total: u64) -> String {
        let seconds: f64 = self.iterations.iter().map(|(seconds, _)| seconds).sum();
        let games = self.sum(|metrics| metrics.new_games);
        let plies = self.sum(|metrics| metrics.plies);
        let mut line =
            format!("games: {total}, {} games/s, {:.0} plies each", compact(games / seconds), plies / games);

        let taught = self.sum(|metrics| metrics.teacher_games);
        if taught > 0.0 {
            line += &format!(", {:.0}% by the teacher", 100.0 * taught / games);
        }
        let remote = self.sum(|metrics| metrics.remote_games);
        if remote > 0.0 {
            line += &format!(", {:.0}% by workers", 100.0 * remote / games);
        }
        let data = self.sum(|metrics| metrics.data_games);
        if data > 0.0 {
            line += &format!(", {:.0}% from --data", 100.0 * data / games);
        }
        let dropped = self.sum(|metrics| metrics.dropped_games.values().sum());
        if dropped > 0.0 {
            line += &format!(", {dropped} dropped");
        }
        let reanalysed = self.sum(|metrics| metrics.reanalysed_games);
        if reanalysed > 0.0 {
            line += &format!(", {} reanalysed/s", compact(reanalysed / seconds));
        }
        line
    }

    pub fn losses(&self) -> String {
        let value = self.mean(|metrics| metrics.value_loss);
        let held_out = self.mean(|metrics| metrics.held_out_value_loss);
        let policy = self.mean(|metrics| metrics.policy_loss);
        format!("losses: value {value} (held out {held_out}), policy {policy}")
    }

    /// None unless so few units are alive that the user should know.
    pub fn dead_units(&self) -> Option<String> {
        let share = self.all().filter_map(|metrics| metrics.live_units).reduce(f64::max)?;
        if share >= FEW_LIVE_UNITS {
            return None;
        }
        Some(format!("live units: only {:.0}%; try a lower optimiser.learning_rate", 100.0 * share))
    }

    pub fn endings(&self) -> String {
        let mut endings = BTreeMap::new();
        for (cause, count) in self.all().flat_map(|metrics| &metrics.endings) {
            *endings.entry(cause).or_default() += count;
        }
        format!("endings: {}", shares(&endings))
    }

    /// None if no resignation has been checked.
    pub fn false_resignations(&self) -> Option<String> {
        let checked = self.sum(|metrics| metrics.resignations_checked);
        if checked == 0.0 {
            return None;
        }
        let wrong = self.sum(|metrics| metrics.false_resignations);
        Some(format!("false resignations: {:.1}% of {checked}", 100.0 * wrong / checked))
    }

    fn all(&self) -> impl Iterator<Item = &IterationMetrics> {
        self.iterations.iter().map(|(_, metrics)| metrics)
    }

    fn sum(&self, count: fn(&IterationMetrics) -> u64) -> f64 {
        self.all().map(count).sum::<u64>() as f64
    }

    fn mean(&self, loss: fn(&IterationMetrics) -> Option<f64>) -> String {
        let losses: Vec<_> = self.all().filter_map(loss).collect();
        if losses.is_empty() {
            return "-".into();
        }
        format!("{:.3}", losses.iter().sum::<f64>() / losses.len() as f64)
    }
}
