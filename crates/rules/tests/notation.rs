//! Other spellings of PDTL, and what bad text is told.

use vibria_rules::{Cescacs, Connect4, Game, History};

fn check_reads_as(pieces: &str, written: &str, canonical: &str) {
    let history = History::<Cescacs>::parse(&format!("{pieces} {written}")).unwrap();
    assert_eq!(history.to_string(), format!("{pieces} {canonical}"));
}

fn check_refused<G: Game>(text: &str, cause: &str) {
    let message = History::<G>::parse(text).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn other_spellings_are_read() {
    let castled = "/27:1k/3:R2R/1:1K/";
    check_reads_as(castled, "w KR- - 3 ?", "w KR - 3 1");
    check_reads_as(castled, "w -k - 3 -", "w k - 3 1");
    check_reads_as(castled, "w -- - 3", "w - - 3 1");
    check_reads_as("/28:k/15:4P3/0:K/", "b - G15@13 0 9", "b - P@G13[G15] 0 9");
    check_reads_as("/28:k/13:4P3/0:K/", "b - G13@9-11 0 9", "b - P@G9,11[G13] 0 9");
    check_reads_as("/28:k/15:3p4/14:3P3/0:K/", "b - F14 0 9", "b - E15@F14 0 9");
}

#[test]
fn a_bad_position_is_told_why() {
    for (text, cause) in [
        ("", "6 fields"),
        ("/28:k/0:K/ x - - 0 1", "side to move is 'x'"),
        ("/28:k/ w - - 0 1", "White has 0 kings"),
        ("/28:k/13:q7/0:K/ w - - 0 1", "'q' on line 13"),
        ("/28:k/13:R8/0:K/ w - - 0 1", "line 13 has 8 hexes and the text covers 9"),
        ("/28:k/0:K/0:R/ w - - 0 1", "line 0 is given twice"),
        ("/29:k/0:K/ w - - 0 1", "a line from 0 to 28"),
        ("/28:k/14:3R3/0:K/ w - - 0 1", "Black is in check"),
        ("/28:k/1:1K/ w KR - 0 1", "need a rook on i3"),
        ("/28:k/0:K/ w é - 0 1", "rights field"),
        ("/28:k/0:K/ b - P@G13[G15] 0 1", "does not follow from a pawn step"),
        ("/28:k/15:3p4/0:K/ b - P@G11[G15] 0 1", "special capture is"),
        ("/28:k/15:3pp3/14:3P3/0:K/ b - F14 0 9", "special capture is"),
        ("/28:k/0:K/ w - - -1 1", "halfmove clock"),
    ] {
        check_refused::<Cescacs>(text, cause);
    }
    check_refused::<Connect4>("4444444", "move 7, at '4', is not legal");
    check_refused::<Connect4>("12121213", "after the end of the game");
}

#[test]
fn no_damaged_position_text_panics() {
    let text = "/25:r1n1/22:4e1p/21:4k2G/14:3P3/13:4P3/3:R2R/1:1K/ b RKR P@G9,11[G13] 0 73";
    let mut accepted = 0;
    for place in 0..text.len() {
        for replacement in ["", "0", "9", "K", "k", "P", "-", "@", " ", "/", "é", ","] {
            let damaged = format!("{}{replacement}{}", &text[..place], &text[place + 1..]);
            if let Ok(history) = History::<Cescacs>::parse(&damaged) {
                accepted += usize::from(vibria_rules::perft(history.position(), 2) > 0);
            }
        }
    }
    assert!(accepted > 20);
}

#[test]
fn an_illegal_move_is_shown_the_nearest_legal_ones() {
    let message = Cescacs::start().parse_move("g7g15").unwrap_err().to_string();
    assert!(message.starts_with("'g7g15' is not a legal move") && message.contains("g7g13"), "{message}");
}
