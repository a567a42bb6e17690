//! What the matches of one `eval` share: the openings, the file of records, and the progress bar.

use std::io::{self, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use vibria_arena::{Gauntlet, Pair, Tally, read_openings};
use vibria_players::Playable;
use vibria_rules::{Game, History, Side};
use vibria_tables::Tablebase;

use super::report::MatchReport;
use super::{Entry, Eval};
use crate::records::{self, RecordFile};

pub(super) struct Venue<'a, G: Game> {
    eval: &'a Eval,
    openings: usize,
    tables: Option<Tablebase<G>>,
    book: Vec<History<G>>,
    file: Option<RecordFile>,
    interrupt: &'a AtomicBool,
}

impl<'a, G: Playable> Venue<'a, G> {
    pub fn new(eval: &'a Eval, default_games: u32, interrupt: &'a AtomicBool) -> Result<Self> {
        let mut openings = eval.games.unwrap_or(default_games).div_ceil(2) as usize;
        let book = eval.openings.as_deref().map_or(Ok(Vec::new()), |path| read_openings(path, openings))?;
        if (1..openings).contains(&book.len()) {
            if eval.games.is_none() {
                openings = book.len();
            } else {
                let warning = "so they repeat; if games do too, the error is larger than stated";
                writeln!(
                    io::stderr(),
                    "There are {} openings for {openings} pairs of games, {warning}.",
                    book.len()
                )?;
            }
        }
        Ok(Self {
            eval,
            openings,
            tables: eval.tables.as_deref().map(Tablebase::open).transpose()?,
            book,
            file: eval.record.as_deref().map(RecordFile::open).transpose()?,
            interrupt,
        })
    }

    /// The player being measured comes first.
    pub fn play_match(&mut self, [player, opponent]: [&Entry<G>; 2]) -> Result<MatchReport> {
        let name = player.name.as_str();
        let opponent_name = opponent.name.as_str();
        let sprt = self.eval.sprt;
        let Self { eval, openings, tables, book, file, interrupt } = self;
        let threads_per_game =
            eval.opponents.iter().map(|spec| spec.threads).fold(eval.player.threads, usize::max);
        let mut gauntlet = Gauntlet::new(*openings, eval.seed, eval.threads.count() / threads_per_game);
        gauntlet.book = book;
        gauntlet.umpire.hears_players = eval.adjudicate;
        gauntlet.umpire.oracle = tables.as_ref().map(|tables| tables as _);
        let style = ProgressStyle::with_template("{bar:20.cyan/blue} {pos}/{len} {wide_msg}")?;
        let bar = ProgressBar::new(2 * gauntlet.openings as u64)
            .with_style(style)
            .with_message(opponent_name.to_owned());
        bar.tick();
        let mut tally = Tally::default();
        let mut written = Ok(());
        gauntlet.play_recorded(
            [&player.contender],
            &opponent.contender,
            &|| interrupt.load(Relaxed),
            |[(pair, games)]| {
                if let Some(file) = file {
                    written = write_pair(file, [name, opponent_name], tally.games(), &pair, games);
                }
                tally.add(&pair);
                let evidence =
                    sprt.map(|test| format!(", LLR {:.2}", test.log_likelihood_ratio(&tally.scores)));
                let Tally { wins, draws, losses, .. } = tally;
                bar.set_message(format!(
                    "{opponent_name}: +{wins} ={draws} -{losses}{}",
                    evidence.unwrap_or_default()
                ));
                bar.set_position(tally.games());
                let is_decided = sprt.is_some_and(|test| test.accepted(&tally.scores).is_some());
                if is_decided || written.is_err() { Break(()) } else { Continue(()) }
            },
        );
        bar.finish_and_clear();
        written.map(|()| MatchReport::new(G::NAME, name, opponent_name, &tally, sprt))
    }
}

fn write_pair<G: Game>(
    file: &mut RecordFile,
    names: [&str; 2],
    games_before: u64,
    pair: &Pair,
    games: [History<G>; 2],
) -> Result<()> {
    for ((side, history), result) in Side::BOTH.into_iter().zip(games).zip(&pair.0) {
        let seat = side as usize;
        let mut record = records::of_today(history, "vibria eval", [names[seat], names[1 - seat]]);
        record.set_tag("Round", (games_before + 1 + seat as u64).to_string());
        record.set_tag("Termination", result.cause);
        record.comments.extend(
            result.forfeit.iter().map(|reason| (record.history.moves().len(), format!("Forfeit: {reason}"))),
        );
        record.set_result(result.value.for_white(side));
        file.add(&record)?;
    }
    Ok(())
}
