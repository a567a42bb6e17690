//! The `worker` command.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use vibria_engine::arguments::ThreadsArgument;
use vibria_engine::terminal;
use vibria_engine::{Program, interrupt, memory};
use vibria_selfplay::{Worker, WorkerEvent, WorkerOptions};

use crate::arguments::{DeviceArgument, address, parse_time};

const COMPLAINT_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Args)]
pub(crate) struct Work {
    /// The NATS server that the trainer uses
    #[arg(long, value_name = "URL")]
    nats: String,
    /// The name of the trainer's run folder
    #[arg(long, value_name = "NAME")]
    run: PathBuf,
    /// How long to work [default: until it is stopped]
    #[arg(long, value_parser = parse_time)]
    time: Option<Duration>,
    #[command(flatten)]
    threads: ThreadsArgument,
    #[command(flatten)]
    device: DeviceArgument,
    /// Do not check a GPU's results against the CPU's first
    #[arg(long)]
    skip_check: bool,
}

impl Work {
    pub fn run(self, program: Program) -> Result<()> {
        let mut options = WorkerOptions::new(address(&self.nats, &self.run)?);
        options.threads = self.threads.count();
        options.devices = self.device.devices()?;
        options.proves_gpus = !self.skip_check;
        options.memory = memory::at_hand();
        let resources = format!("Threads: {}. Device: {}. Ctrl-C exits.", options.threads, options.devices);
        let interrupt = interrupt::flag()?;
        let started = Instant::now();
        let last_complaint = Mutex::new(None);
        let should_stop =
            || interrupt.load(Relaxed) || self.time.is_some_and(|time| started.elapsed() >= time);
        let on_event = |event| show(event, &last_complaint);
        let mut games = 0;
        if let Some(worker) = Worker::join(options, &should_stop, &on_event)? {
            let game = program.game(&worker.game().escape_debug().to_string())?;
            log(&format!("Playing {} for {}. {resources}", game.name(), self.run.display()));
            games = worker.work(game, &should_stop, &on_event)?;
        }
        Ok(writeln!(terminal::stdout(), "Delivered {games} games.")?)
    }
}

fn show(event: WorkerEvent, last_complaint: &Mutex<Option<Instant>>) {
    match (event, last_complaint.lock()) {
        (WorkerEvent::Waiting(cause), Ok(mut last))
            if last.is_none_or(|time| time.elapsed() > COMPLAINT_INTERVAL) =>
        {
            *last = Some(Instant::now());
            log(&format!("Waiting: {cause}."));
        }
        (WorkerEvent::Progress { games, iteration, .. }, _) => {
            log(&format!("games delivered: {games} | weights of iteration {iteration}"));
        }
        _ => {}
    }
}

fn log(line: &str) {
    // A closed log is no reason to stop working.
    let _ = writeln!(terminal::stderr(), "{line}");
}
