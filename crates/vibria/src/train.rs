//! The `train` command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Result, ensure};
use clap::Args;
use vibria_engine::arguments::ThreadsArgument;
use vibria_engine::arguments::whole_number;
use vibria_engine::terminal::{self, shell_path, shell_word};
use vibria_engine::{Program, interrupt, memory, strength};
use vibria_players::PlayerSpec;
use vibria_selfplay::{Event, InitialNet, Summary, TrainOptions, dry_run, train};
use vibria_storage::run::RunFolder;

use crate::arguments::{DeviceArgument, SettingsArguments, address, blame, parse_time};
use crate::progress::Progress;
use crate::tensorboard::TensorBoard;

const MAX_UNREAD_EVENTS: usize = 10_000;

#[derive(Args)]
pub(crate) struct Train {
    /// The game, by default that of --config, --run or --data, or else the first
    game: Option<String>,
    /// The run folder; a run already in it goes on [default: runs/GAME]
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// How much longer to train [default: the preset's default_time, which is 30m for cescacs or 2h on a GPU]
    #[arg(long, value_parser = parse_time)]
    time: Option<Duration>,
    /// How many more iterations to do; 0 writes an untrained net
    #[arg(long, value_name = "N", value_parser = whole_number::<u64>(0..=1_000_000_000))]
    iterations: Option<u64>,
    /// Stop within the budget as soon as the best net is shown to have this rating
    #[arg(long, value_name = "ELO", value_parser = parse_elo, allow_negative_numbers = true)]
    until: Option<f64>,
    /// Try every stage with these settings, in seconds, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    threads: ThreadsArgument,
    #[command(flatten)]
    device: DeviceArgument,
    /// Do not check a GPU's results against the CPU's first
    #[arg(long)]
    skip_check: bool,
    /// Start by learning from this player's games: alphabeta[,nodes=N] or net:PATH
    #[arg(long, value_name = "PLAYER")]
    teacher: Option<String>,
    /// Start a new run from this net's weights: net for the shipped one, or net:PATH
    #[arg(long, value_name = "NET")]
    init: Option<InitialNet>,
    /// Learn from this run's games or file of records, before any self-play. May be repeated
    #[arg(long, value_name = "SOURCE")]
    data: Vec<PathBuf>,
    /// How often to go through --data [default: 1, or with --no-selfplay until the budget is spent]
    #[arg(long, value_name = "N", requires = "data", value_parser = whole_number::<u64>(1..=1_000_000))]
    epochs: Option<u64>,
    /// Begin every game of a new run here: the game's position text, and any moves after the word 'moves'
    #[arg(long, value_name = "TEXT")]
    position: Option<String>,
    /// Decides every random choice of a new run
    #[arg(long, value_name = "N", value_parser = whole_number::<i64>(0..=i64::MAX))]
    seed: Option<i64>,
    /// Let workers join through this NATS server, by the name of the run's folder
    #[arg(long, value_name = "URL")]
    nats: Option<String>,
    /// Play no games here: learn only from --data, or from workers
    #[arg(long)]
    no_selfplay: bool,
    #[command(flatten)]
    settings: SettingsArguments,
}

impl Train {
    pub fn run(self, program: Program) -> Result<()> {
        let options = self.options(program)?;
        let interrupt = interrupt::flag()?;
        if self.dry_run {
            return rehearse(&options, &interrupt);
        }
        let mut tensorboard = TensorBoard::new(RunFolder::new(&options.folder).tensorboard());
        // A reader of the progress that stalls, as a pager does, must not hold up the run.
        let (events, unread) = mpsc::sync_channel(MAX_UNREAD_EVENTS);
        let outcome = thread::scope(|scope| {
            scope.spawn(|| Progress::new(&options).follow(unread));
            let events = events;
            train(&options, &interrupt, &mut |event| {
                let _ = events.try_send(event.clone());
                if let Err(notice) = tensorboard.record(event) {
                    let _ = events.try_send(Event::Notice(notice));
                }
            })
        });
        Ok(print_summary(&options, &outcome.map_err(blame)?)?)
    }

    fn options(&self, program: Program) -> Result<TrainOptions> {
        let overrides = self.settings.overrides()?;
        let stored_game = self.run.as_deref().and_then(|run| RunFolder::new(run).game().ok());
        let data_game = self.data.first().and_then(|run| RunFolder::new(run).game().ok());
        let game = program.game_or_default(
            self.game.as_deref().or(overrides.game()).or(stored_game.or(data_game).as_deref()),
        )?;
        let folder = self.run.clone().unwrap_or_else(|| Path::new("runs").join(game.name()));
        let mut options = TrainOptions::new(game, folder);
        options.overrides = overrides;
        if let Some(seed) = self.seed {
            options.overrides.add_assignment("--seed", &format!("seed={seed}"))?;
        }
        if let Some(position) = &self.position {
            options.overrides.add_assignment("--position", &format!("selfplay.position={position}"))?;
        }
        if let Some(teacher) = &self.teacher {
            options.overrides.add_assignment("--teacher", &format!("teacher.player={teacher}"))?;
        }
        options.init.clone_from(&self.init);
        options.data.clone_from(&self.data);
        options.epochs = self.epochs;
        options.time = self.time;
        options.iterations = self.iterations;
        options.until = self.until;
        options.threads = self.threads.count();
        options.devices = self.device.devices()?;
        options.proves_gpus = !self.skip_check;
        options.memory = memory::at_hand();
        options.nats = self.nats.as_ref().map(|url| address(url, &options.folder)).transpose()?;
        options.plays_games = !self.no_selfplay;
        Ok(options)
    }
}

fn parse_elo(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|elo: &f64| elo.is_finite()).ok_or("expected a rating, such as 1500")
}

fn rehearse(options: &TrainOptions, interrupt: &AtomicBool) -> Result<()> {
    let mut output = terminal::stdout();
    let mut printed = Ok(());
    let is_whole =
        dry_run(options, interrupt, &mut |stage| printed = writeln!(output, "{stage}")).map_err(blame)?;
    printed?;
    ensure!(is_whole, "the dry run was interrupted");
    if options.nats.is_some() {
        writeln!(output, "Workers: not tried, as that would write to the server.")?;
    }
    Ok(writeln!(output, "The dry run passed, and wrote nothing.")?)
}

fn print_summary(options: &TrainOptions, summary: &Summary) -> io::Result<()> {
    let mut output = terminal::stdout();
    let game = options.game.name();
    let folder = options.folder.display().to_string();
    let program = env::var("VIBRIA_COMMAND").ok().or_else(|| env::args_os().next()?.into_string().ok());
    let program = shell_word(program.as_deref().unwrap_or("vibria"));
    let player = PlayerSpec::text_of_net(&folder);
    let player = shell_word(&player);
    let resume = format!("{program} train --run {}", shell_path(&options.folder));

    writeln!(output, "Saved {folder}: {} iterations, {} games.", summary.iterations, summary.games)?;
    for sentence in describe_strength(options, summary) {
        writeln!(output, "{sentence}")?;
    }
    writeln!(output, "\n  Play it:     {program} play {game} {player}")?;
    writeln!(output, "  Measure it:  {program} eval {game} {player} alphabeta --ms 20")?;
    if summary.has_unjudged_net {
        writeln!(output, "  Gate it:     {resume} --iterations 0")?;
    }
    writeln!(output, "  Train on:    {resume}")
}

fn describe_strength(options: &TrainOptions, summary: &Summary) -> Vec<String> {
    let origin = match summary.best_iteration {
        0 => "still the one that it started with".into(),
        iteration => format!("from iteration {iteration}"),
    };
    let mut sentences = vec![match &summary.best {
        Some(rating) => format!("Its best net is {origin}: {}.", strength::elo_and_rung(rating)),
        None => format!("Its best net is {origin}, and has not been rated."),
    }];
    sentences.extend(summary.equal_time.iter().flat_map(strength::sentences));
    if summary.has_unjudged_net {
        sentences.push("The newest net has not had the games that it needs to replace the best.".into());
    }
    if let Some(wanted) = options.until
        && summary.best.is_none_or(|best| best.elo < wanted)
    {
        sentences.push(format!("The run has not reached {wanted} Elo."));
    }
    sentences
}
