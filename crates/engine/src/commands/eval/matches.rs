//! Plays the matches of one `eval`, which share their openings, their tables and their file of records.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use vibria_arena::{Gauntlet, Pair, Rung, Tally};
use vibria_players::{GameHandle, PlayerFactory};
use vibria_rules::{AnyHistory, Note, Oracle, Side};
use vibria_storage::{RecordFile, read_openings};
use vibria_tables::Tablebase;

use super::Session;
use super::report::MatchReport;
use crate::commands::todays_record;
use crate::memory;
use crate::terminal::{self, printable};

/// A player that is sure to have a limit, and a name that says what the limit is.
pub(super) struct Competitor {
    pub name: String,
    pub factory: PlayerFactory,
    /// The size of its hash table, or 0 if that is not set.
    pub table_megabytes: usize,
}

impl Competitor {
    pub fn rung(game: GameHandle, rung: Rung) -> Self {
        Self { name: rung.to_string(), factory: rung.player(game), table_megabytes: 0 }
    }
}

pub(super) struct MatchRunner<'a> {
    session: &'a Session,
    pairs: usize,
    tables: Option<Tablebase>,
    book: Vec<AnyHistory>,
    start: AnyHistory,
    file: Option<RecordFile>,
}

impl<'a> MatchRunner<'a> {
    pub fn new(session: &'a Session, default_games: u32) -> Result<Self> {
        let arguments = &session.arguments;
        let rules = session.game.rules();
        let mut pairs = arguments.games.unwrap_or(default_games).div_ceil(2) as usize;
        let start = arguments.position.unfinished(session.game)?;
        let mut book = Vec::new();
        if let Some(path) = &arguments.openings {
            book = read_openings(rules, path, pairs)?;
            if arguments.games.is_none() {
                pairs = book.len();
            } else if book.len() < pairs {
                let warning = "so they repeat; games that do too count once in the error";
                writeln!(
                    terminal::stderr(),
                    "There are {} openings for {pairs} pairs of games, {warning}.",
                    book.len()
                )?;
            }
        }
        let tables = arguments.tables.as_deref().map(|folder| Tablebase::open(rules, folder)).transpose()?;
        let file = arguments.record.as_deref().map(RecordFile::open).transpose()?;
        Ok(Self { session, pairs, tables, book, start, file })
    }

    /// The report is for `player`.
    pub fn play_match(&mut self, player: &Competitor, opponent: &Competitor) -> Result<MatchReport> {
        let session = self.session;
        let arguments = &session.arguments;
        let threads_per_game =
            arguments.opponents.iter().map(|spec| spec.threads).fold(arguments.player.threads, usize::max);
        let threads = arguments.threads.count() / threads_per_game;
        let table_megabytes = player.table_megabytes + opponent.table_megabytes;
        memory::check_hash(table_megabytes * threads.clamp(1, self.pairs), 0).map_err(anyhow::Error::msg)?;
        let mut gauntlet = Gauntlet::new(session.game, self.pairs, arguments.seed, threads);
        gauntlet.book = &self.book;
        gauntlet.start = Some(&self.start);
        gauntlet.plies = arguments.plies;
        gauntlet.adjudicator.by_agreement = arguments.adjudicate;
        gauntlet.adjudicator.oracle = self.tables.as_ref().map(|tables| tables as &dyn Oracle);

        let style = ProgressStyle::with_template("{bar:20.cyan/blue} {pos}/{len} {wide_msg}")?;
        let bar =
            ProgressBar::new(2 * self.pairs as u64).with_style(style).with_message(printable(&opponent.name));
        bar.tick();
        let mut tally = Tally::default();
        let mut written = Ok(());
        let interrupt = &session.interrupt;
        gauntlet.play(&player.factory, &opponent.factory, &|| interrupt.load(Relaxed), &mut |pair| {
            if let Some(file) = &mut self.file {
                written = write_pair(file, [&player.name, &opponent.name], tally.games(), pair);
            }
            tally.add(pair);
            let mut message =
                format!("{}: +{} ={} -{}", opponent.name, tally.wins, tally.draws, tally.losses);
            let mut is_decided = false;
            if let Some(sprt) = arguments.sprt {
                message += &format!(", LLR {:.2}", sprt.log_likelihood_ratio(&tally.distinct_scores));
                is_decided = sprt.accepted(&tally.distinct_scores).is_some();
            }
            bar.set_message(printable(&message));
            bar.set_position(tally.games());
            if is_decided || written.is_err() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        bar.finish_and_clear();
        written?;
        Ok(MatchReport::new(session.game.rules(), &player.name, &opponent.name, &tally, arguments.sprt))
    }
}

/// The first of `names` is White in the first game.
fn write_pair(file: &mut RecordFile, names: [&str; 2], games_before: u64, pair: &Pair) -> Result<()> {
    for (side, result) in Side::BOTH.into_iter().zip(&pair.0) {
        let index = side as usize;
        let mut record =
            todays_record(result.history.clone(), "vibria eval", [names[index], names[1 - index]]);
        record.set_tag("Round", (games_before + 1 + index as u64).to_string());
        record.set_termination(result.termination(), result.cause);
        if let Some((_, reason)) = &result.forfeit {
            record.closing_notes.push(Note::Remark(format!("Forfeit: {reason}")));
        }
        record.set_result(result.value.for_white(side));
        file.add(&record)?;
    }
    Ok(())
}
