//! Shows a training run: a live panel on a terminal, and plain lines anywhere else.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::time::{Duration, Instant};

use console::{Term, style, truncate_str};
use indicatif::{ProgressBar, ProgressStyle};
use vibria_arena::Rung;
use vibria_selfplay::{
    Bottleneck, Event, GateMetrics, IterationMetrics, RatingMetrics, Speed, Stage, Start, TrainOptions,
    Verdict,
};

use crate::units::{clock, compact, shares};

const REDRAW_INTERVAL: Duration = Duration::from_millis(200);
const LINE_INTERVAL: Duration = Duration::from_secs(10);
/// Rates, losses and endings are means over the iterations of this many seconds.
const RECENT_SECONDS: f64 = 20.0;
const BAR_STEPS: u64 = 1000;

pub(crate) struct Progress<'a> {
    game: &'static str,
    options: &'a TrainOptions,
    /// Hidden unless standard error is a terminal.
    panel: ProgressBar,
    start: Option<Start>,
    started: Instant,
    next_update: Instant,
    /// Each with the seconds since the one before.
    recent: VecDeque<(f64, IterationMetrics)>,
    last_iteration_at: Instant,
    speed: Option<Speed>,
    best: Option<RatingMetrics>,
}

impl<'a> Progress<'a> {
    pub fn new(game: &'static str, options: &'a TrainOptions) -> Self {
        let style = ProgressStyle::with_template("\n{bar:30.cyan/blue} {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let panel = ProgressBar::new(BAR_STEPS).with_style(style);
        let now = Instant::now();
        Self {
            game,
            options,
            panel,
            start: None,
            started: now,
            next_update: now,
            recent: VecDeque::new(),
            last_iteration_at: now,
            speed: None,
            best: None,
        }
    }

    pub fn show(&mut self, event: &Event) {
        match event {
            Event::Started(start) => self.begin(start),
            Event::Iteration(metrics) => self.remember(metrics),
            Event::Notice(notice) => self.print(notice),
            Event::Speed(speed) => self.speed = Some(*speed),
            Event::Gate(gate) => {
                self.best = gate.best;
                self.print(&describe_gate(gate));
            }
            Event::Tick(stage) if Instant::now() >= self.next_update => self.update(*stage),
            _ => {}
        }
    }

    /// Takes the panel down, and leaves its last figures in the log.
    pub fn finish(&self) {
        self.panel.finish_and_clear();
        if !self.recent.is_empty() {
            self.print(&self.figures().join(" | "));
        }
    }

    fn begin(&mut self, start: &Start) {
        if start.has_new_baseline {
            self.print("The alpha-beta baseline has changed since this run was rated, so its gates start the ladder afresh.");
        }
        let TrainOptions { folder, threads, devices, iterations, time, .. } = self.options;
        let game = self.game;
        let folder = folder.display();
        let size = compact(start.parameters as f64);
        let net = format!("a {} of {size} weights", start.architecture);
        self.print(&match (start.games, &start.teacher) {
            (0, None) => format!("Training {game} from nothing in {folder}, with {net}."),
            (0, Some(teacher)) => {
                format!("Training {game} in {folder}, with {net}. Its first games are by {teacher}.")
            }
            (games, _) => format!(
                "Resuming {game} in {folder} after {} iterations and {games} games.",
                start.iterations
            ),
        });
        if let Some(preset) = &start.preset {
            self.print(&format!("Settings: {}, because {}.", preset.name, preset.reason));
        }
        let limits = [
            start.time.map(|time| humantime::format_duration(time).to_string()),
            iterations.map(|count| format!("{count} iterations")),
        ];
        let budget = limits.into_iter().flatten().collect::<Vec<_>>().join(" or ");
        let origin = if time.is_none() && iterations.is_none() { " (the default; see --time)" } else { "" };
        self.print(&format!(
            "Budget: {budget}{origin}. Threads: {threads}. Device: {devices}. Ctrl-C saves and exits."
        ));
        if let Some(address) = &self.options.nats {
            self.print(&format!("Workers can join with: vibria worker --nats URL --run {}", address.run));
        }
        self.start = Some(start.clone());
        self.best = start.best;
        self.started = Instant::now();
        self.last_iteration_at = Instant::now();
        self.next_update = self.started + if self.panel.is_hidden() { LINE_INTERVAL } else { Duration::ZERO };
    }

    fn remember(&mut self, metrics: &IterationMetrics) {
        self.recent.push_back((self.last_iteration_at.elapsed().as_secs_f64(), metrics.clone()));
        self.last_iteration_at = Instant::now();
        self.recent.retain(|(_, earlier)| metrics.seconds - earlier.seconds <= RECENT_SECONDS);
    }

    fn update(&mut self, stage: Stage) {
        let elapsed = self.started.elapsed().as_secs_f64();
        let done = self.share_done();
        let left = if done > 0.0 { clock(elapsed / done - elapsed) } else { "?".into() };
        if self.panel.is_hidden() {
            self.next_update = Instant::now() + LINE_INTERVAL;
            return self.print(&format!("{left} left | {}", self.figures().join(" | ")));
        }
        self.next_update = Instant::now() + REDRAW_INTERVAL;
        let activity = match stage {
            Stage::Gating => ", gating",
            Stage::Finishing => ", last gate",
            _ => "",
        };
        let width = usize::from(Term::stderr().size().1);
        let lines: Vec<_> =
            self.figures().iter().map(|line| truncate_str(line, width, "…").into_owned()).collect();
        self.panel.set_position((done * BAR_STEPS as f64) as u64);
        self.panel.set_message(format!("{}, {left} left{activity}\n{}", clock(elapsed), lines.join("\n")));
    }

    fn share_done(&self) -> f64 {
        let Some(start) = &self.start else { return 0.0 };
        let by_time = start.time.map_or(0.0, |time| self.started.elapsed().div_duration_f64(time));
        let iterations = self.recent.back().map_or(0, |(_, last)| last.iteration - start.iterations);
        by_time
            .max(self.options.iterations.map_or(0.0, |wanted| iterations as f64 / wanted.max(1) as f64))
            .min(1.0)
    }

    fn figures(&self) -> Vec<String> {
        let speed = self.speed.iter().flat_map(describe_speed);
        let Some((_, last)) = self.recent.back() else {
            return [format!(
                "{} the first games",
                if self.options.plays_games { "playing" } else { "waiting for" }
            )]
            .into_iter()
            .chain(speed)
            .collect();
        };
        let recent = || self.recent.iter().map(|(_, metrics)| metrics);
        let sum = |count: fn(&IterationMetrics) -> u64| recent().map(count).sum::<u64>() as f64;
        let mean = |loss: fn(&IterationMetrics) -> Option<f64>| match recent().filter_map(loss).count() {
            0 => "-".into(),
            count => format!("{:.3}", recent().filter_map(loss).sum::<f64>() / count as f64),
        };
        let mut endings = BTreeMap::new();
        for (cause, count) in recent().flat_map(|metrics| &metrics.endings) {
            *endings.entry(cause).or_default() += count;
        }
        let seconds = self.recent.iter().map(|entry| entry.0).sum::<f64>();
        let games = sum(|m| m.new_games);
        let checked = sum(|m| m.resignations_checked);

        let mut played = format!(
            "games: {}, {} games/s, {:.0} plies each",
            last.games,
            compact(games / seconds),
            sum(|m| m.plies) / games
        );
        let taught = sum(|m| m.teacher_games);
        let refreshed = sum(|m| m.refreshed_games);
        if taught > 0.0 {
            played.push_str(&format!(", {:.0}% by the teacher", 100.0 * taught / games));
        }
        let remote = sum(|m| m.remote_games);
        let dropped = sum(|m| m.dropped_games.values().sum());
        if remote > 0.0 {
            played.push_str(&format!(", {:.0}% by workers", 100.0 * remote / games));
        }
        if dropped > 0.0 {
            played.push_str(&format!(", {dropped} dropped"));
        }
        if refreshed > 0.0 {
            played.push_str(&format!(", {} reanalysed/s", compact(refreshed / seconds)));
        }
        let losses = [mean(|m| m.value_loss), mean(|m| m.held_out_value_loss), mean(|m| m.policy_loss)];
        let lines = [
            Some(format!("losses: value {} (held out {}), policy {}", losses[0], losses[1], losses[2])),
            Some(format!("endings: {}", shares(&endings))),
            (checked > 0.0).then(|| {
                format!(
                    "false resignations: {:.1}% of {checked}",
                    100.0 * sum(|m| m.false_resignations) / checked
                )
            }),
            self.best.map(|rating| format!("best: {}", describe_rating(&rating))),
        ];
        [played].into_iter().chain(speed).chain(lines.into_iter().flatten()).collect()
    }

    fn print(&self, line: &str) {
        // A closed log is no reason to stop training.
        let _ = self.panel.suspend(|| writeln!(io::stderr(), "{line}"));
    }
}

fn describe_speed(speed: &Speed) -> Vec<String> {
    let bottleneck = match speed.bottleneck {
        Bottleneck::Learning => "learning",
        Bottleneck::Evaluation => "evaluation",
        _ => "search",
    };
    let batching = speed.batching.map(|batching| {
        format!(
            "net: {} evaluations/s, mean batch {:.0}, {:.0}% cached, {} games in flight",
            compact(batching.evaluations_per_s),
            batching.mean_batch_size,
            100.0 * batching.cache_hit_share,
            batching.games_in_flight
        )
    });
    let search =
        format!("speed: {} simulations/s, bottleneck: {bottleneck}", compact(speed.simulations_per_s));
    [search].into_iter().chain(batching).collect()
}

pub(crate) fn describe_rating(rating: &RatingMetrics) -> String {
    let rung = Rung::new(rating.nearest_rung).unwrap_or_default();
    format!("{:.0} ± {:.0} Elo, nearest to rung {} ({rung})", rating.elo, rating.elo_error, rung.number())
}

fn describe_gate(gate: &GateMetrics) -> String {
    let shown = match gate.verdict {
        Verdict::Better => style("better").green(),
        Verdict::Worse => style("worse").red(),
        _ => style("undecided").yellow(),
    };
    let fate = if gate.promoted { "promoted" } else { "rejected" };
    let rating = gate
        .candidate
        .map_or("unrated".into(), |rating| format!("{:.0} ± {:.0} Elo", rating.elo, rating.elo_error));
    let evidence = match gate.gate_games {
        0 => "no time for a game".into(),
        games => format!("{:.2} to {:.2} in {games} games", gate.candidate_score, gate.best_score),
    };
    format!(
        "{:>5} gate at rung {}, {evidence}: {}, {fate}, {rating}",
        clock(gate.seconds),
        gate.rung,
        shown.for_stderr()
    )
}
