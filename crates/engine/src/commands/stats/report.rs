//! The findings, as text and as JSON. Errors are half the width of a 95% interval.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use crate::units::shares;

#[derive(Serialize)]
pub(super) struct Report {
    pub game: &'static str,
    #[serde(skip)]
    pub sides: [&'static str; 2],
    pub games: u64,
    pub distinct_games: u64,
    #[serde(skip)]
    pub is_distinct_exact: bool,
    /// These have no result, and count in no score.
    pub unfinished: u64,
    pub white_wins: u64,
    pub draws: u64,
    pub black_wins: u64,
    pub white_score: Option<f64>,
    pub white_score_error: Option<f64>,
    pub draw_share: Option<f64>,
    pub plies: Lengths,
    pub endings: BTreeMap<String, u64>,
    pub variety: Vec<Variety>,
    pub first_moves: Vec<FirstMove>,
    #[serde(rename = "piece_values", serialize_with = "by_letter", skip_serializing_if = "Vec::is_empty")]
    pub pieces: Vec<Piece>,
}

#[derive(Serialize)]
pub(super) struct Lengths {
    mean: f64,
    shortest: usize,
    lower_quartile: usize,
    median: usize,
    upper_quartile: usize,
    longest: usize,
    /// The games of each length.
    #[serde(skip)]
    pub counts: BTreeMap<usize, u64>,
}

#[derive(Serialize)]
pub(super) struct Variety {
    pub plies: usize,
    pub positions: u64,
    #[serde(skip)]
    pub is_exact: bool,
}

#[derive(Serialize)]
pub(super) struct FirstMove {
    #[serde(rename = "move")]
    pub text: String,
    pub games: u64,
    pub white_score: f64,
    pub white_score_error: f64,
}

#[derive(Serialize)]
pub(super) struct Piece {
    #[serde(skip)]
    pub letter: char,
    pub name: &'static str,
    pub value: Option<f64>,
    pub error: Option<f64>,
}

fn by_letter<S: Serializer>(pieces: &[Piece], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pieces.iter().map(|piece| (piece.letter, piece)))
}

impl Lengths {
    pub fn new(counts: BTreeMap<usize, u64>) -> Self {
        let games: u64 = counts.values().sum();
        let plies: u64 = counts.iter().map(|(&length, count)| length as u64 * count).sum();
        let quantile = |share: f64| {
            let mut so_far = 0;
            for (&length, count) in &counts {
                so_far += count;
                if so_far as f64 >= share * games as f64 {
                    return length;
                }
            }
            0
        };
        Self {
            mean: plies as f64 / games as f64,
            shortest: quantile(0.0),
            lower_quartile: quantile(0.25),
            median: quantile(0.5),
            upper_quartile: quantile(0.75),
            longest: quantile(1.0),
            counts,
        }
    }
}

fn about(count: u64, is_exact: bool) -> String {
    if is_exact { count.to_string() } else { format!("about {count}") }
}

impl Report {
    fn write_results(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [white, black] = self.sides;
        let Some((score, error)) = self.white_score.zip(self.white_score_error) else { return Ok(()) };
        let percentage = |count: u64| 100.0 * count as f64 / (self.games - self.unfinished) as f64;
        writeln!(output, "  score     {score:.3} ± {error:.3} for {white}")?;
        writeln!(
            output,
            "  results   {white} wins {:.1}%, draws {:.1}%, {black} wins {:.1}%",
            percentage(self.white_wins),
            percentage(self.draws),
            percentage(self.black_wins)
        )
    }

    fn write_tables(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.first_moves.is_empty() {
            writeln!(output, "\n  First move      Games  {}'s score", self.sides[0])?;
        }
        for FirstMove { text, games, white_score, white_score_error } in &self.first_moves {
            writeln!(output, "  {text:<12}{games:>9}  {white_score:.3} ± {white_score_error:.3}")?;
        }
        if !self.pieces.is_empty() {
            writeln!(output, "\n  Piece           Pawns")?;
        }
        for Piece { letter, name, value, error } in &self.pieces {
            match value.zip(*error) {
                Some((value, error)) => writeln!(output, "  {letter} {name:<12}{value:>7.2} ± {error:.2}")?,
                None => writeln!(output, "  {letter} {name:<14}the games do not tell")?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        let distinct = about(self.distinct_games, self.is_distinct_exact);
        write!(output, "{}: {} games, {distinct} distinct", self.game, self.games)?;
        if self.unfinished > 0 {
            write!(output, ", {} with no result", self.unfinished)?;
        }
        writeln!(output)?;
        self.write_results(output)?;
        let Lengths { mean, median, lower_quartile, upper_quartile, .. } = self.plies;
        writeln!(
            output,
            "  plies     mean {mean:.1}, median {median}, and half from {lower_quartile} to {upper_quartile}"
        )?;
        writeln!(output, "  endings   {}", shares(&self.endings))?;
        let mut counts = Vec::new();
        for Variety { plies, positions, is_exact } in
            self.variety.iter().filter(|variety| variety.positions > 0)
        {
            counts.push(format!("{} after {plies}", about(*positions, *is_exact)));
        }
        if !counts.is_empty() {
            writeln!(output, "  openings  different positions: {} plies", counts.join(", "))?;
        }
        self.write_tables(output)?;
        write!(output, "\nErrors are 95% intervals.")
    }
}
