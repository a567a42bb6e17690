use std::fmt::{self, Display, Formatter};

use super::{Record, RecordStyle};
use crate::text::plain;
use crate::{Side, WhiteValue};

const LINE_WIDTH: usize = 79;
/// The tags that every record has, before its result.
const ROSTER: [&str; 6] = ["Event", "Site", "Date", "Round", "White", "Black"];

impl Record {
    fn style(&self) -> RecordStyle {
        self.history.rules().record_style
    }

    fn result_text(&self, result: WhiteValue) -> &'static str {
        let [win, partial_win, draw, partial_loss, loss] = match self.style() {
            RecordStyle::Ctl => ["3-0", "2-1", "1-1", "1-2", "0-3"],
            _ => ["1-0", "3/4-1/4", "1/2-1/2", "1/4-3/4", "0-1"],
        };
        match result.0 {
            1.0.. => win,
            ..=-1.0 => loss,
            0.0 => draw,
            ..0.0 => partial_loss,
            _ => partial_win,
        }
    }

    /// Sets the result of a game that no rule ended, such as one that was resigned.
    pub fn set_result(&mut self, result: WhiteValue) {
        self.set_tag("Result", self.result_text(result));
    }

    /// Sets the date, given as year, month and day joined by hyphens.
    pub fn set_date(&mut self, date: &str) {
        self.set_tag(
            "Date",
            if self.style() == RecordStyle::Ctl { date.into() } else { date.replace('-', ".") },
        );
    }

    /// The result as records spell it, or `*` if there is none.
    pub fn result(&self) -> &str {
        self.value().map_or("*", |value| self.result_text(value))
    }

    /// The result that the rules give, or else the one that is stated.
    pub fn value(&self) -> Option<WhiteValue> {
        let mover = self.history.side_to_move();
        let partial = if self.style() == RecordStyle::Ctl { 1.0 / 3.0 } else { 0.5 };
        let stated =
            self.tag("Result").map(|text| if ["½-½", "1/2"].contains(&text) { "1/2-1/2" } else { text });
        let all = [1.0, partial, 0.0, -partial, -1.0].map(WhiteValue);
        let by_rule = self.history.ending().map(|ending| ending.value.for_white(mover));
        by_rule.or(all.into_iter().find(|&value| Some(self.result_text(value)) == stated))
    }

    fn write_tags(&self, output: &mut Formatter<'_>) -> fmt::Result {
        let is_ctl = self.style() == RecordStyle::Ctl;
        let mut write = |name: &str, value: &str| writeln!(output, "[{name} \"{}\"]", escaped(value));
        if is_ctl {
            write("Variant", self.history.rules().title)?;
        }
        for name in ROSTER {
            write(
                name,
                self.tag(name).unwrap_or(if name == "Date" && !is_ctl { "????.??.??" } else { "?" }),
            )?;
        }
        write("Result", self.result())?;
        if self.style() == RecordStyle::Pgn {
            write("Variant", self.history.rules().name)?;
        }
        let is_written =
            |name: &str| ROSTER.iter().chain(&["Result"]).any(|listed| listed.eq_ignore_ascii_case(name));
        for (name, value) in self.tags.iter().filter(|tag| !is_written(&tag.0)) {
            write(name, value)?;
        }
        if let Some(first) = self.history.first_position_text() {
            if !is_ctl {
                write("SetUp", "1")?;
            }
            write(if is_ctl { "PDTL" } else { "FEN" }, &first)?;
        }
        Ok(())
    }

    /// The moves, comments and result, in the pieces that stay on one line.
    fn phrases(&self) -> Vec<String> {
        let is_ctl = self.style() == RecordStyle::Ctl;
        let mut game = self.history.beginning();
        let mut phrases = Vec::<String>::new();
        let mut comments = self.comments.iter().peekable();
        let moves = self.history.moves();
        for ply in 0..=moves.len() {
            let mut is_interrupted = ply == 0;
            while let Some((_, text)) = comments.next_if(|comment| comment.0 <= ply) {
                phrases.push(format!("{{ {} }}", on_one_line(text).replace('}', ")")));
                is_interrupted = true;
            }
            let Some(&played) = moves.get(ply) else { break };
            let number = game.move_number();
            let mut text = game.recorded_text(played);
            if is_ctl && ply + 1 == moves.len() && !text.ends_with('#') {
                text.push(':');
            }
            match (game.side_to_move(), phrases.last_mut()) {
                (Side::White, _) => phrases.push(format!("{number}. {text}")),
                (_, Some(pair)) if !is_interrupted => pair.extend([if is_ctl { ", " } else { " " }, &text]),
                _ => phrases.push(format!("{number}{} {text}", if is_ctl { ". …," } else { "..." })),
            }
            game.play(played);
        }
        phrases.push(self.result().into());
        phrases
    }
}

impl Display for Record {
    fn fmt(&self, output: &mut Formatter<'_>) -> fmt::Result {
        self.write_tags(output)?;
        if self.style() == RecordStyle::Ctl {
            return writeln!(output, "{}", self.phrases().join("\n"));
        }
        let mut width = LINE_WIDTH;
        for phrase in self.phrases() {
            let fits = width + 1 + phrase.len() <= LINE_WIDTH;
            width = phrase.len() + if fits { width + 1 } else { 0 };
            write!(output, "{}{phrase}", if fits { ' ' } else { '\n' })?;
        }
        writeln!(output)
    }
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
