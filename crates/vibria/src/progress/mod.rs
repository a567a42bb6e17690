//! Shows a training run: a live panel on a terminal, and plain lines anywhere else.

mod recent;

use std::io::Write;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use console::{Term, style, truncate_str};
use indicatif::{ProgressBar, ProgressStyle};
use vibria_engine::strength;
use vibria_engine::terminal;
use vibria_engine::units::{clock, compact};
use vibria_selfplay::{Event, Stage, Start, TrainOptions};
use vibria_storage::run::{Bottleneck, GateMetrics, Rating, Speed, Standing, Verdict};

use self::recent::RecentIterations;

const REDRAW_INTERVAL: Duration = Duration::from_millis(200);
const LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

pub(crate) struct Progress<'a> {
    options: &'a TrainOptions,
    /// Hidden unless standard error is a terminal.
    panel: ProgressBar,
    start: Option<Start>,
    started: Instant,
    next_update: Instant,
    recent: RecentIterations,
    speed: Option<Speed>,
    best: Option<Rating>,
    equal_time: Option<Standing>,
}

impl<'a> Progress<'a> {
    pub fn new(options: &'a TrainOptions) -> Self {
        let style = ProgressStyle::with_template("\n{bar:30.cyan/blue} {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let panel = ProgressBar::new(BAR_STEPS).with_style(style);
        let now = Instant::now();
        Self {
            options,
            panel,
            start: None,
            started: now,
            next_update: now,
            recent: RecentIterations::new(),
            speed: None,
            best: None,
            equal_time: None,
        }
    }

    /// Shows events until there are no more.
    pub fn follow(mut self, events: Receiver<Event>) {
        for event in events {
            self.show(&event);
        }
        self.finish();
    }

    fn show(&mut self, event: &Event) {
        match event {
            Event::Started(start) => self.begin(start),
            Event::Iteration(metrics) => {
                self.recent.add(metrics);
                // A short run can end before the first report of speed.
                self.speed = self.speed.or(metrics.speed);
            }
            Event::Notice(notice) => self.print(notice),
            Event::Speed(speed) => self.speed = Some(*speed),
            Event::Gate(gate) => {
                self.best = gate.best;
                self.equal_time = gate.equal_time;
                self.print(&describe_gate(gate));
            }
            Event::Tick(stage) if Instant::now() >= self.next_update => self.update(*stage),
            Event::Tick(_) => {}
        }
    }

    /// Takes the panel down, and leaves its last figures in the log.
    fn finish(&self) {
        self.panel.finish_and_clear();
        if self.recent.last().is_some() {
            self.print(&self.figures().join(" | "));
        }
    }

    fn begin(&mut self, start: &Start) {
        if start.has_new_baseline {
            self.print("The alpha-beta baseline has changed since this run was rated, so its gates start the ladder afresh.");
        }
        let TrainOptions { folder, threads, time, until, init, data, .. } = self.options;
        let devices = &start.devices;
        let iterations = start.iterations_left;
        let game = self.options.game.name();
        let folder = folder.display();
        let size = compact(start.parameters as f64);
        let net = format!("a {} of {size} weights", start.net);
        self.print(&match (start.games, &start.teacher) {
            (0, None) if init.is_some() || !data.is_empty() => {
                let net_source = init.iter().map(ToString::to_string);
                let sources: Vec<_> =
                    net_source.chain(data.iter().map(|path| path.display().to_string())).collect();
                format!("Training {game} from {} in {folder}, with {net}.", sources.join(" and "))
            }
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
        let goal = until
            .map(|elo| format!(", or until the best net is shown to have {elo} Elo"))
            .unwrap_or_default();
        self.print(&format!(
            "Budget: {budget}{origin}{goal}. Threads: {threads}. Device: {devices}. Ctrl-C saves and exits."
        ));
        if let Some(address) = &self.options.nats {
            self.print(&format!(
                "Workers can join with: vibria worker --nats URL --run {}",
                terminal::shell_path(address.run.as_ref())
            ));
        }
        self.start = Some(start.clone());
        self.best = start.best;
        self.equal_time = start.equal_time;
        self.started = Instant::now();
        self.recent = RecentIterations::new();
        self.next_update = self.started + if self.panel.is_hidden() { LINE_INTERVAL } else { Duration::ZERO };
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
            Stage::Learning => "",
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
        let done = self.recent.last().map_or(0, |last| last.iteration - start.iterations);
        let by_iterations = start.iterations_left.map_or(0.0, |wanted| done as f64 / wanted.max(1) as f64);
        by_time.max(by_iterations).min(1.0)
    }

    fn figures(&self) -> Vec<String> {
        let mut lines = vec![match self.recent.last() {
            Some(last) => self.recent.games(last.games),
            None if self.options.plays_games => "playing the first games".into(),
            None => "waiting for the first games".into(),
        }];
        if let Some(speed) = &self.speed
            && self.recent.last().is_none_or(|last| last.data_games == 0)
        {
            lines.extend(describe_speed(speed));
        }
        if self.recent.last().is_some() {
            lines.push(self.recent.losses());
            lines.extend(self.recent.dead_units());
            lines.push(self.recent.endings());
            lines.extend(self.recent.false_resignations());
            if let Some(rating) = &self.best {
                lines.push(format!("best: {}", strength::elo_and_rung(rating)));
            }
            if let Some(standing) = &self.equal_time {
                lines.push(format!("equal time: {}", strength::at_equal_time(standing)));
                lines.extend(strength::trend(standing).map(|trend| format!("trend: {trend}")));
            }
        }
        lines
    }

    fn print(&self, line: &str) {
        // A closed log is no reason to stop training.
        let _ = self.panel.suspend(|| writeln!(terminal::stderr(), "{line}"));
    }
}

fn describe_speed(speed: &Speed) -> Vec<String> {
    let bottleneck = match speed.bottleneck {
        Bottleneck::Learning => "learning",
        Bottleneck::Evaluation => "evaluation",
        Bottleneck::Search => "search",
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

fn describe_gate(gate: &GateMetrics) -> String {
    let shown = match gate.verdict {
        Verdict::Better => style("better").green(),
        Verdict::Worse => style("worse").red(),
        Verdict::Undecided => style("undecided").yellow(),
    };
    let fate = if gate.promoted {
        "promoted"
    } else if gate.waiting {
        "waiting for more games"
    } else {
        "rejected"
    };
    let rating = gate.candidate.as_ref().map_or("unrated".into(), strength::elo);
    let opening = format!("{:>5} gate at iteration {}", clock(gate.seconds), gate.iteration);
    match gate.gate_games {
        0 if gate.waiting => format!("{opening}, no time to meet the best net: {fate}, {rating}"),
        0 => format!("{opening}, which is the best net: {rating}"),
        games => {
            let evidence = format!("{:.2} in {games} games with the best", gate.candidate_score);
            format!("{opening}, {evidence}: {}, {fate}, {rating}", shown.for_stderr())
        }
    }
}
