//! A net's strength in plain words, for the progress, `status` and the dashboard.

use vibria_arena::Rung;
use vibria_storage::run::{Rating, Standing};

/// A forecast that goes further than this many times the run so far would be idle.
const MAX_FORECAST: f64 = 100.0;

/// "1450 ± 60 Elo", or after a perfect score "at least 1200 Elo".
pub fn elo(rating: &Rating) -> String {
    if rating.at_least {
        format!("at least {:.0} Elo", rating.lower_bound())
    } else {
        format!("{:.0} ± {:.0} Elo", rating.elo, rating.elo_error)
    }
}

/// The same, with its place on the ladder.
pub fn elo_and_rung(rating: &Rating) -> String {
    let rung = Rung::new(rating.nearest_rung).unwrap_or_default();
    format!("{}, nearest to rung {} ({rung})", elo(rating), rung.number())
}

/// "about level with the classical engine at 0.52 ms a move each (+20 ± 60 Elo)".
pub fn at_equal_time(standing: &Standing) -> String {
    let Standing { ms_per_move, lead, lead_error, at_least, .. } = *standing;
    let decimals = (1.0 - ms_per_move.log10().floor()).clamp(0.0, 4.0) as usize;
    let engine = format!("the classical engine at {ms_per_move:.decimals$} ms a move each");
    let lowest = lead - lead_error;
    if at_least && lowest > 0.0 {
        format!("at least {lowest:.0} Elo ahead of {engine}")
    } else if at_least {
        format!("at most {:.0} Elo behind {engine}", -lowest)
    } else if lead.abs() <= lead_error {
        format!("about level with {engine} ({lead:+.0} ± {lead_error:.0} Elo)")
    } else if lead > 0.0 {
        format!("{lead:.0} ± {lead_error:.0} Elo ahead of {engine}")
    } else {
        format!("{:.0} ± {lead_error:.0} Elo behind {engine}", -lead)
    }
}

/// "up 120 ± 90 Elo in the second half of the run", and when it would catch up at that pace.
pub fn trend(standing: &Standing) -> Option<String> {
    let gain = standing.gain?;
    let error = standing.gain_error?;
    if error == 0.0 {
        return Some("no better net in the second half of the run".into());
    }
    if gain <= error {
        return Some(format!("no clear gain in the second half of the run ({gain:+.0} ± {error:.0} Elo)"));
    }
    let mut text = format!("up {gain:.0} ± {error:.0} Elo in the second half of the run");
    if standing.lead < -standing.lead_error {
        // Each doubling of the run is taken to gain as much as the last did.
        let factor = (-standing.lead / gain).exp2();
        if factor <= MAX_FORECAST {
            text += &format!("; at that pace, level in a run {factor:.1} times as long");
        }
    }
    Some(text)
}

/// Both, as sentences.
pub fn sentences(standing: &Standing) -> Vec<String> {
    let caveat = "Longer searches tend to favour the engine.";
    let mut sentences = vec![format!("The best net is {}. {caveat}", at_equal_time(standing))];
    if let Some(trend) = trend(standing) {
        sentences.push(format!("Trend: {trend}."));
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_claim_no_more_than_the_errors_allow() {
        let words = |lead, gain, at_least| {
            let standing = Standing {
                ms_per_move: 0.523,
                lead,
                lead_error: 60.0,
                at_least,
                gain: Some(gain),
                gain_error: Some(80.0),
            };
            sentences(&standing).join(" ")
        };
        for (text, expected) in [
            (words(200.0, 100.0, false), "200 ± 60 Elo ahead of the classical engine at 0.52 ms a move each"),
            (words(200.0, 100.0, true), "at least 140 Elo ahead"),
            (words(-50.0, 100.0, false), "about level"),
            (words(-200.0, 100.0, false), "level in a run 4.0 times as long"),
            (words(-200.0, 70.0, false), "no clear gain in the second half of the run (+70 ± 80 Elo)."),
        ] {
            assert!(text.contains(expected), "{text}");
        }
    }
}
