//! Other spellings of PDTL, and what bad text is told.

use vibria_rules::{Cescacs, Chess, Connect4, Game, Glinski, GrandCescacs, History};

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
fn stale_rights_are_dropped_and_moves_or_a_score_may_follow_a_position() {
    for (text, expected) in [
        ("r3k2r/8/8/8/8/8/8/4K2R w KQkq - 0 1", "r3k2r/8/8/8/8/8/8/4K2R w Kkq - 0 1"),
        ("7k/8/8/8/8/8/8/R2K4 w Q e6 0 1", "7k/8/8/8/8/8/8/R2K4 w - - 0 1"),
        ("4k3/8/8/8/8/8/8/4K2R w H - 0 1 moves e1g1 Kd7", "8/3k4/8/8/8/8/8/5RK1 w - - 2 2"),
        ("7k/8/8/8/8/8/8/KR6 w - - c0 \"White moves first\";", "7k/8/8/8/8/8/8/KR6 w - - 0 1"),
    ] {
        assert_eq!(History::<Chess>::parse(text).unwrap().to_string(), expected);
    }
    for (text, expected) in
        [("4453 2", "4453"), ("4453 -2", "4453"), ("44 0", "44"), ("4 -1", "4"), ("4 4 5", "445")]
    {
        assert_eq!(History::<Connect4>::parse(text).unwrap().to_string(), expected);
    }
}

#[test]
fn a_side_that_could_never_mate_is_known() {
    for (pieces, expected) in [
        ("7k/8/8/8/8/8/r7/1K6", false),
        ("7k/8/8/8/8/8/r7/1KB5", false),
        ("7k/7p/8/8/8/8/8/1KB5", true),
        ("7k/7q/8/8/8/8/8/K1N5", false),
        ("7k/7r/8/8/8/8/8/1KN5", true),
        ("7k/8/8/8/8/8/P7/1K6", true),
    ] {
        let history = History::<Chess>::parse(&format!("{pieces} w - -")).unwrap();
        assert_eq!(history.position().has_mating_material(vibria_rules::Side::White), expected, "{pieces}");
    }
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
    check_refused::<Connect4>("4453 2 1234 56", "ambiguous");
    check_refused::<Connect4>("12121213", "after the end of the game");
}

#[test]
fn a_bad_fen_is_told_why() {
    for (text, cause) in [
        ("7k/8/8/8/8/8/8/K7 w", "6 fields"),
        ("7k/8/8/8/8/8/K7 w - - 0 1", "the text has 7"),
        ("7k/8/8/8/8/8/9/K7 w - - 0 1", "rank 2 has 8 squares and the text covers 9"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "Black has 0 kings"),
        ("8/8/8/8/8/8/8/Kk6 w - - 0 1", "is in check"),
        ("7k/8/8/8/8/8/8/KP6 w - - 0 1", "first or last rank"),
        ("7k/8/8/8/8/8/8/R2K4 w X - 0 1", "castling field"),
        ("7k/8/8/8/8/8/8/K7 w - - 0 1 a1a2", "write 'moves' before them"),
        ("7k/8/8/8/8/8/8/K7 w - - -3 1", "halfmove clock"),
    ] {
        check_refused::<Chess>(text, cause);
    }
    check_refused::<Glinski>("k/3/5/7/9/11/11/11/11/11/5K5 w - - 0 1", "5 fields");
    check_refused::<Glinski>("k/3/5/7/9/P10/11/11/11/11/5K5 w - 0 1", "a6 would have promoted");
    check_refused::<Glinski>("k/3/5/7/9/11/11/2p8/11/11/5K5 w c5 0 1", "does not follow");
}

#[test]
fn no_damaged_position_text_panics() {
    check_damage::<Cescacs>("/25:r1n1/22:4e1p/21:4k2G/14:3P3/13:4P3/3:R2R/1:1K/ b RKR P@G9,11[G13] 0 73");
    check_damage::<GrandCescacs>("/28:k/16:3m3/14:3M3/1:1K/ b K P@E13[F14] 0 73");
    check_damage::<Glinski>("k/3/5/7/9/11/1Pp8/11/11/11/5K5 w c6 0 1");
    check_damage::<Chess>("r3k2r/8/8/1Pp5/8/8/8/R3K2R w KQkq c6 0 1");
}

fn check_damage<G: Game>(text: &str) {
    let mut accepted = 0;
    for place in 0..text.len() {
        for replacement in ["", "0", "9", "K", "k", "P", "-", "@", " ", "/", "é", ","] {
            let damaged = format!("{}{replacement}{}", &text[..place], &text[place + 1..]);
            if let Ok(history) = History::<G>::parse(&damaged) {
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

/// Each case is a position, a move in coordinates, how records spell it, and other spellings that mean it.
fn check_spellings<G: Game>(cases: &[(&str, &str, &str, &str)]) {
    for &(position, coordinates, recorded, others) in cases {
        let history = History::<G>::parse(position).unwrap();
        let position = history.position();
        let legal = history.position().parse_move(coordinates).unwrap();
        assert_eq!(position.recorded_text(legal), recorded);
        for text in others.split_whitespace().chain([recorded]) {
            assert_eq!(position.read_move(text), Ok(legal), "{text}");
        }
    }
}

#[test]
fn moves_in_the_notation_of_the_author_of_cescacs() {
    check_spellings::<Cescacs>(&[
        ("startpos", "e5d8", "EE5-D8", "ee5‐d8 E5-D8 E5D8!?"),
        ("/28:k/15:3p4/12:3N3/0:K/ b - - 0 1", "e15f12", "E15×NF12", "E15*F12 e15xnf12"),
        ("/28:k/13:4P3/12:3p3/0:K/ b - P@G9,11[G13] 0 1", "f12g9", "F12@@G9", "F12@G9"),
        ("/28:k/15:3p4/14:3P3/0:K/ b - E15@F14 0 9", "e15f14", "E15@F14", ""),
        ("/22:1P5/11:7k/0:K/ w - - 0 1", "b22b24r", "B22-B24=R", "b22b24=r"),
        ("/24:P4/11:7k/0:K/ w - - 0 1", "b24b24r", "B24=R", "b24=r"),
        ("/28:k/3:R2R/1:1K/ w RKR - 0 1", "krk-ii", "KRK-II", "krk‐ii"),
        ("/28:k/13:3R4/1:1K/ w - - 0 1", "e13f14", "RE13-F14+∞", "RE13-F14+ RE13-F14^+"),
    ]);
    assert!(Cescacs::start().read_move("NE5-D8").is_err());
}

#[test]
fn moves_on_the_smaller_boards_in_algebraic_notation() {
    check_spellings::<Glinski>(&[
        ("startpos", "g4g5", "g4g5", "g5 G5 Pg5 g4-g5"),
        ("startpos", "e1c3", "e1c3", "Qc3 qc3 Qe1-c3 Qec3"),
        ("startpos", "b1b2", "b1b2", "b2"),
        ("startpos moves g4g5", "d9f8", "d9f8", "Ndf8 Nd9f8"),
        ("startpos moves e4e6", "f7e6", "f7e6", "fxe6 fe6 f7e6xP f7xe6 f7xPe6"),
        ("1/1P1/5/7/9/11/11/11/11/k10/5K5 w - 0 1", "f10f11q", "f10f11q", "f11=Q f11Q+ f10-f11/Q"),
    ]);
    let message = History::<Glinski>::parse("startpos moves g5 Nf8").unwrap_err().to_string();
    assert!(message.contains("ambiguous"), "{message}");
    assert!(History::<Glinski>::parse("startpos moves e6 f7e6xQ").is_err());
}

const TWO_ON_B: &str = "4k3/6P1/8/8/8/2n5/1P1B4/R3K2R w KQ - 0 1";

#[test]
fn moves_in_standard_algebraic_notation() {
    check_spellings::<Chess>(&[
        ("startpos", "g1f3", "Nf3", "Nf3N Nf3± Nf3+= nf3 NF3 Ng1-f3 ♘f3 Ngf3 G1F3 g1-f3"),
        ("startpos", "b2b4", "b4", "B4 B2B4 Pb4"),
        (TWO_ON_B, "b2c3", "bxc3", "bc3 b2xc3"),
        (TWO_ON_B, "d2c3", "Bxc3", "Bc3 B:c3"),
        (TWO_ON_B, "e1g1", "O-O", "0-0 o-o O–O"),
        (TWO_ON_B, "g7g8q", "g8=Q+", "g8Q g8=q g7g8=Q g8(Q) g8/Q"),
        ("8/7k/8/Q7/8/8/8/Q3Q2K w - - 0 1", "a1e5", "Qa1e5", ""),
        ("7k/8/8/8/8/8/1K1B4/8 w - - 0 1", "b2c3", "Kc3", "b2c3 B2C3"),
        ("8/7k/8/R7/8/8/8/R5K1 w - - 0 1", "a1a3", "R1a3", ""),
    ]);
}

#[test]
fn a_move_with_two_meanings_is_refused_with_both() {
    let history = History::<Chess>::parse(TWO_ON_B).unwrap();
    let message = |text| history.position().read_move(text).unwrap_err().to_string();
    assert_eq!(message("BXC3"), "'BXC3' is ambiguous; it could be bxc3 or Bxc3");
    assert!(message("g8").contains("ambiguous") && message("g8").contains("g8=N"));
}
