use std::fmt::{self, Display, Formatter};

use super::result::{UNFINISHED, result_spelt};
use super::{Note, Record, RecordStyle, marks};
use crate::text::plain;
use crate::{AnyHistory, Side};

const LINE_WIDTH: usize = 79;
/// The tags that every record has, before its result.
pub(super) const ROSTER: [&str; 6] = ["Event", "Site", "Date", "Round", "White", "Black"];

impl Record {
    /// Sets the date, given as year, month and day joined by hyphens.
    pub fn set_date(&mut self, date: &str) {
        self.set_tag("Date", self.date_text(date));
    }

    fn date_text(&self, date: &str) -> String {
        if self.is_ctl() { date.into() } else { date.replace('-', ".") }
    }

    fn write_tags(&self, output: &mut Formatter<'_>) -> fmt::Result {
        let rules = self.history.rules();
        let mut write = |name: &str, value: &str| writeln!(output, "[{name} \"{}\"]", escaped(value));
        if self.is_ctl() {
            write("Variant", rules.title)?;
        }
        for name in ROSTER {
            let unknown = if name == "Date" { self.date_text("????-??-??") } else { "?".into() };
            write(name, self.tag(name).unwrap_or(&unknown))?;
        }
        // A forfeit, such as 0-0, has no value but is still the record's result.
        let other = self.tag("Result").filter(|&text| result_spelt(text).is_none() && text.len() > 1);
        write("Result", other.filter(|_| self.result() == UNFINISHED).unwrap_or(self.result()))?;
        if rules.record_style == RecordStyle::Pgn {
            write("Variant", rules.name)?;
        }
        let is_written =
            |name: &str| ROSTER.iter().chain(&["Result"]).any(|listed| listed.eq_ignore_ascii_case(name));
        for (name, value) in self.tags.iter().filter(|tag| !is_written(&tag.0)) {
            write(name, value)?;
        }
        if let Some(first) = self.history.first_position_text() {
            if !self.is_ctl() {
                write("SetUp", "1")?;
            }
            write(if self.is_ctl() { "PDTL" } else { "FEN" }, &first)?;
        }
        Ok(())
    }

    /// The game after this many plies.
    fn history_at(&self, plies: usize) -> AnyHistory {
        let mut history = self.history.clone();
        history.truncate(plies);
        history
    }

    /// PGN's moves and notes after the first `skipped` plies, in the pieces that stay on one line.
    pub(super) fn pgn_phrases(&self, skipped: usize) -> Vec<String> {
        let mut game = self.history_at(skipped);
        let mut phrases = Vec::new();
        let mut needs_number = true;
        for note in self.notes_after(skipped) {
            add_pgn_note(&mut phrases, note);
        }
        for played in self.history.moves().into_iter().skip(skipped) {
            let number = game.move_number();
            let text = game.recorded_text(played);
            match (game.side_to_move(), phrases.last_mut()) {
                (Side::White, _) => phrases.push(format!("{number}. {text}")),
                (_, Some(pair)) if !needs_number => pair.extend([" ", &text]),
                _ => phrases.push(format!("{number}... {text}")),
            }
            game.play(played);
            needs_number = false;
            for (index, note) in self.notes_after(game.plies()).enumerate() {
                match (note, phrases.last_mut()) {
                    (Note::Mark(mark), Some(rated)) if index == 0 && marks::is_rating(mark) => *rated += mark,
                    _ => {
                        add_pgn_note(&mut phrases, note);
                        needs_number = true;
                    }
                }
            }
        }
        for note in &self.closing_notes {
            add_pgn_note(&mut phrases, note);
        }
        phrases
    }

    /// The same as the lines of a `.ctl-pgn`: each pair of moves, then its comments, then its variations.
    pub(super) fn ctl_lines(&self, skipped: usize, ends_game: bool) -> Vec<String> {
        let mut game = self.history_at(skipped);
        let mut lines: Vec<_> = self.notes_after(skipped).map(|note| ctl_note(note, "")).collect();
        let mut pair = String::new();
        let mut comments = Vec::new();
        let mut variations = Vec::new();
        for played in self.history.moves().into_iter().skip(skipped) {
            let mover = game.side_to_move();
            let is_pair = mover == Side::White || !pair.is_empty();
            if pair.is_empty() {
                pair = format!("{}. {}", game.move_number(), if mover == Side::White { "" } else { "…" });
            }
            pair += if mover == Side::White { "" } else { ", " };
            pair += &game.recorded_text(played);
            game.play(played);
            let is_last = game.plies() == self.history.plies();
            for note in self.notes_after(game.plies()) {
                match note {
                    Note::Mark(mark) => pair.extend([" ", mark]),
                    Note::Variation(_) => variations.push(ctl_note(note, "")),
                    _ if mover == Side::White && !is_last => comments.push(ctl_note(note, "@W: ")),
                    Note::Remark(_) if mover == Side::Black && is_pair => {
                        comments.push(ctl_note(note, "@B: "))
                    }
                    _ => comments.push(ctl_note(note, "")),
                }
            }
            if is_last && ends_game && !pair.rsplit(", ").next().is_some_and(|last| last.contains('#')) {
                // A colon would become part of a NAG.
                pair += if pair.rsplit(' ').next().is_some_and(|last| last.starts_with('$')) {
                    " :"
                } else {
                    ":"
                };
            }
            if is_last || mover == Side::Black {
                lines.push(std::mem::take(&mut pair));
                lines.append(&mut comments);
                lines.append(&mut variations);
            }
        }
        lines
    }
}

impl Display for Record {
    fn fmt(&self, output: &mut Formatter<'_>) -> fmt::Result {
        self.write_tags(output)?;
        if self.is_ctl() {
            let mut lines = self.ctl_lines(0, true);
            lines.push(self.result().into());
            lines.extend(self.closing_notes.iter().map(|note| ctl_note(note, "")));
            return writeln!(output, "{}", lines.join("\n"));
        }
        let mut phrases = self.pgn_phrases(0);
        phrases.push(self.result().into());
        let mut width = LINE_WIDTH;
        for phrase in phrases {
            let length = phrase.chars().count();
            // A reader would skip a line that starts with a per cent sign.
            let fits = width + 1 + length <= LINE_WIDTH || phrase.starts_with('%');
            width = length + if fits { width + 1 } else { 0 };
            write!(output, "{}{phrase}", if fits { ' ' } else { '\n' })?;
        }
        writeln!(output)
    }
}

fn add_pgn_note(phrases: &mut Vec<String>, note: &Note) {
    let text = match note {
        Note::Mark(mark) => marks::in_pgn(mark).into(),
        Note::Comment(text) | Note::Remark(text) => format!("{{ {} }}", comment_text(text)),
        Note::Variation(text) => format!("({})", on_one_line(text)),
    };
    // A command such as [%clk 0:05:00] stays whole, as not every reader allows it a line break.
    let mut is_in_command = false;
    for word in text.split_whitespace() {
        match phrases.last_mut() {
            Some(command) if is_in_command && command.len() + word.len() < LINE_WIDTH => {
                command.extend([" ", word])
            }
            _ => phrases.push(word.into()),
        }
        is_in_command = (is_in_command || word.starts_with("[%")) && !word.contains(']');
    }
}

/// `side` says whose move a comment is about.
fn ctl_note(note: &Note, side: &str) -> String {
    match note {
        Note::Mark(mark) => mark.clone(),
        Note::Comment(text) => format!("{{ {side}{} }}", comment_text(text)),
        Note::Remark(text) => format!("{{: {side}{} }}", comment_text(text)),
        Note::Variation(text) => {
            let lines: Vec<_> = text.lines().map(on_one_line).collect();
            // A comment must end its line.
            format!("({}{})", lines.join("\n"), if text.ends_with('}') { "\n" } else { "" })
        }
    }
}

fn comment_text(text: &str) -> String {
    on_one_line(text).replace('}', ")")
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn escaped(value: &str) -> String {
    let value = on_one_line(value);
    let mut text = String::new();
    for (place, symbol) in value.char_indices() {
        // A typographic quote would end the value only before a bracket.
        let closes = plain(symbol) == '"' && value[place + symbol.len_utf8()..].trim_start().starts_with(']');
        if closes || "\\\"".contains(symbol) {
            text.push('\\');
        }
        text.push(symbol);
    }
    text
}
