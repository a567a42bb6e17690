//! Records as people save them, and as we write them.

use std::io::{self, Read};

use vibria_rules::{Cescacs, Chess, Connect4, Game, Note, Record, Rules};
use vibria_storage::records_in;

const CHESS: &str = "[Event \"Café\"]\n[White \"A\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Nf6\n4. O-O Bc5 1-0\n\n\
                     [Event \"Two\"]\n\n1. d4 d5 1/2-1/2\n";
const CESCACS: &str = "[Variant \"C'escacs\"]\n1. E7-E13, E21-E15\n2. F8-F12, E15×F12:\n*\n\n\
                       [Variant \"C'escacs\"]\n1. EE5-C5, E21-E15\n1-1\n";
const CONNECT4: &str = "[Event \"One\"]\n\n1. 4 4 2. 5 3\n3. 1 1 0-1\n\n[Event \"Two\"]\n\n1. 1 2 2. 2 *\n";

fn read<G: Game>(bytes: &[u8]) -> Result<Vec<Record>, String> {
    let records = records_in(Rules::of::<G>(), bytes).map_err(|error| error.to_string())?;
    records.map(|record| record.map_err(|error| error.to_string())).collect()
}

fn positions<G: Game>(text: impl AsRef<[u8]>) -> Vec<String> {
    let records = read::<G>(text.as_ref())
        .unwrap_or_else(|error| panic!("{error} in:\n{}", String::from_utf8_lossy(text.as_ref())));
    records.iter().map(|record| record.history.to_string()).collect()
}

fn refusal<G: Game>(text: &str) -> String {
    read::<G>(text.as_bytes()).unwrap_err()
}

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let mut all = vec![text.into(), marked.clone().into_bytes()];
    for text in [text, &marked] {
        all.extend(
            [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| text.encode_utf16().flat_map(bytes).collect()),
        );
    }
    all.extend(text.chars().map(|symbol| u8::try_from(symbol).ok()).collect::<Option<Vec<u8>>>());
    all
}

fn retypings(text: &str) -> Vec<String> {
    let without = |unwanted: &dyn Fn(&str) -> bool| {
        text.lines().filter(|line| !unwanted(line)).collect::<Vec<_>>().join("\n")
    };
    let no_results = |text: &str| {
        ["1-0", "0-1", "1/2-1/2", "1-1", "*"]
            .iter()
            .fold(text.to_owned(), |text, result| text.replace(result, ""))
    };
    let in_moves = |change: &dyn Fn(&str) -> String| {
        text.lines()
            .map(|line| if line.starts_with('[') { line.into() } else { change(line) })
            .collect::<Vec<_>>()
            .join("\n")
    };
    let mut all = vec![
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "\n\n"),
        text.replace('\n', " \t\n  "),
        text.replace(' ', "\u{a0} "),
        text.replace('[', "[ ").replace(']', " ]").replace(". ", " . "),
        text.replace(". ", "."),
        text.replace("O-O", "0-0"),
        text.replace("\"]", "”]").replace(" \"", " “").replace('\'', "’"),
        text.replace("\n\n[", "\n\nGame 2\n\n\u{feff}["),
        format!("{text}\u{1a}"),
        without(&|line| line.starts_with('[')),
        without(&|line| line.is_empty()),
        no_results(text),
        no_results(&without(&|line| line.starts_with('['))),
        in_moves(&str::to_lowercase),
        in_moves(&str::to_uppercase),
        in_moves(&|line| line.replace('-', " - ")),
        in_moves(&|line| {
            line.replace("2. ", "{ 1. a4 (\n[Event \"x\"] 0-1 } $1 +- (9. x {)} (1-0)) ; } no\n2. ")
        }),
    ];
    all.extend(['‐', '‑', '–', '—', '−'].map(|hyphen| text.replace('-', &hyphen.to_string())));
    let titles = [
        "My games",
        "Club night, 12/25/2026\n=====",
        "2026-12-25",
        "25.12.2026",
        "1.12.2026, at the club",
        "1. Bundesliga",
        "# Notes",
        "{ Notes }",
        "[Best games]",
        "R1",
    ];
    all.extend(titles.map(|title| format!("{title}\n\n{text}")));
    all
}

fn check_as_people_save<G: Game>(text: &str) {
    let expected = positions::<G>(text);
    assert_eq!(expected.len(), 2);
    for retyped in retypings(text).iter().map(String::as_str).chain([text]) {
        for bytes in encodings(retyped) {
            assert_eq!(positions::<G>(bytes), expected, "{retyped}");
        }
    }
}

#[test]
fn games_read_the_same_however_they_were_saved() {
    assert_eq!(
        positions::<Chess>(CHESS)[0],
        "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQ1RK1 w kq - 6 5"
    );
    assert_eq!(positions::<Connect4>(CONNECT4), ["445311", "122"]);
    check_as_people_save::<Chess>(CHESS);
    check_as_people_save::<Cescacs>(&CESCACS.replace("EE5-C5", "EE5-D8"));
    check_as_people_save::<Connect4>(CONNECT4);
    for bytes in encodings(CHESS) {
        assert_eq!(read::<Chess>(&bytes).unwrap()[0].tag("event"), Some("Café"));
    }
}

#[test]
fn moves_need_no_numbers_and_numbers_no_dots() {
    for text in ["e4 e5 Nf3", "1 e4 e5 2 Nf3", "1. e4 1... e5 2.Nf3!? *", "1.e4\n1. ... e5\n2. Nf3"] {
        assert_eq!(positions::<Chess>(text), positions::<Chess>("1. e4 e5 2. Nf3"), "{text}");
    }
}

#[test]
fn positions_are_listed_one_to_a_line() {
    let text = "Endgames\n# Two\n7k/8/8/8/8/8/8/KR6 w - - bm Rb8; c0 \"x; hmvc 9\"; hmvc 120; fmvn 70;\n\n\
                7k/8/8/8/8/8/8/KR6 b – – 3 4 ; 17\n";
    assert_eq!(positions::<Chess>(text), ["7k/8/8/8/8/8/8/KR6 w - - 120 70", "7k/8/8/8/8/8/8/KR6 b - - 3 4"]);
    assert_eq!(positions::<Connect4>("Openings\n44\nstartpos ; 7\n"), ["44", "startpos"]);
    assert!(refusal::<Connect4>("48\n44\n").starts_with("line 1: '48' is not a connect4 position"));
    assert!(refusal::<Connect4>("44\nfour\n").starts_with("line 2: 'four'"));
    assert!(refusal::<Chess>("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP w KQkq -\nstartpos").starts_with("line 1:"));
}

#[test]
fn a_fault_is_reported_with_its_line() {
    for (text, expected) in [
        ("1. e4 e5\n2. Nf4 Nc6", "line 2: move 2 of White: 'Nf4' is not a legal move; the nearest are Nf3"),
        ("1. e5 e6\n\n[Event \"?\"]\n1. e4", "line 1: move 1 of White: 'e5'"),
        (
            "1. d4 d5 2. Nf3 e6\n\n3. Nd2",
            "line 3: move 3 of White: 'Nd2' is ambiguous; it could be Nbd2 or Nfd2",
        ),
        ("1. e4 -- 2. d4", "line 1: move 1 of Black: '--'"),
        ("1. e4\n{ never closed\n1-0", "line 2: the comment that begins here has no }"),
        ("1. e4 (1. d4\n\n[Event \"?\"]", "line 3: the variation of line 1 has no )"),
        ("[Event \"?\n1. e4", "line 1: '[Event \"?' is not a tag"),
        ("[Variant \"Chess960\"]", "line 1: this is a game of 'Chess960', not of chess"),
        ("[Event \"?\"]\n[FEN \"8/8\"]", "line 2: '8/8' is not a chess position"),
        ("e4 e5\nd4 d5\nc4 c5", "line 1: it is ambiguous whether these lines are one game or one each"),
        ("FEN \"7k/8/8/8/8/8/4P3/K7 w - -\"]\n1. e4", "line 1: '\"7k/8/8/8/8/8/4P3/K7"),
        ("Dear Anna,\nhow are you?", "line 2: there is text, but no chess game or position"),
        ("\u{7f}ELF\0\0\u{3}", "line 1: it is not text"),
    ] {
        assert!(refusal::<Chess>(text).starts_with(expected), "{}", refusal::<Chess>(text));
    }
    assert!(
        refusal::<Cescacs>(CESCACS)
            .starts_with("line 7: move 1 of White: 'EE5-C5' is not a legal move; the nearest are EE5-")
    );
}

/// The same text for ever.
struct Endless(&'static str);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.as_bytes().read(buffer)
    }
}

#[test]
fn an_endless_file_streams_or_meets_a_limit() {
    let records =
        |repeated| records_in(Rules::of::<Chess>(), "1. e4 ".as_bytes().chain(Endless(repeated))).unwrap();
    assert_eq!(records("*\n1. d4 ").take(1000).filter(Result::is_ok).count(), 1000);
    for (repeated, limit) in
        [("((((", "limit of 1 MB"), ("(\n", "limit of 100"), ("{ a long comment }\n", "limit of 8 MB")]
    {
        assert!(records(repeated).next().unwrap().unwrap_err().cause.ends_with(limit));
    }
}

fn check_text_stays_text<G: Game>() {
    for text in ["O\"Neil \"] [FEN \"x", "C:\\", "” ] 1. e4 1-0", "{ ( ; % é × 名", "\\\"]"] {
        let mut record = Record::new(Rules::of::<G>().start());
        let first = record.history.legal_moves()[0];
        record.history.play(first);
        record.set_tag("White", text);
        record.notes = vec![(0, Note::Comment(text.into())), (1, Note::Comment(text.into()))];
        let read = read::<G>(record.to_string().as_bytes()).unwrap();
        assert_eq!((read.len(), read[0].tag("White"), &read[0].notes), (1, Some(text), &record.notes));
        assert_eq!(read[0].history.moves(), record.history.moves());
    }
}

#[test]
fn names_and_comments_stay_text() {
    check_text_stays_text::<Chess>();
    check_text_stays_text::<Cescacs>();
    let mut record = Record::new(Rules::of::<Chess>().start());
    record.set_tag("White", "two\nlines");
    record.add_note(0, Note::Comment("} 1. e4 {".into()));
    assert_eq!(positions::<Chess>(record.to_string()), [record.history.to_string()]);
}

#[test]
fn each_game_is_written_in_its_own_style() {
    let roster = "[Event \"?\"]\n[Site \"?\"]\n[Date \"????-??-??\"]\n[Round \"?\"]\n\
                  [White \"?\"]\n[Black \"?\"]\n[Result \"*\"]\n";
    let cescacs = read::<Cescacs>(b"1. e7e13 e21e15 2. e5e9").unwrap()[0].to_string();
    assert_eq!(cescacs, format!("[Variant \"C'escacs\"]\n{roster}1. E7-E13, E21-E15\n2. EE5-E9:\n*\n"));
    let chess = read::<Chess>(b"[Result \"1-0\"] 1. f3 e5 2. g4 {oops} d8h4").unwrap()[0].to_string();
    assert!(chess.ends_with("[Result \"0-1\"]\n\n1. f3 e5 2. g4 { oops } 2... Qh4# 0-1\n"), "{chess}");
}

/// Each record's moves, notes and result, as we write them.
fn rewritten<G: Game>(text: &str) -> Vec<String> {
    let records = records_in(Rules::of::<G>(), text.as_bytes()).unwrap();
    let body = |record: Record| {
        let text = record.to_string();
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('[')).collect::<Vec<_>>().join("|")
    };
    records.map(|record| record.map_or_else(|error| format!("fault in line {}", error.line), body)).collect()
}

#[test]
fn games_are_read_as_people_mean_them() {
    for (text, expected) in [
        ("[FEN 4k3/8/8/8/8/8/4P3/4K3 w - - 0 1]\n[Event x]\n1. Kd1", vec!["1. Kd1 *"]),
        (
            "1. e4 *\nSicilian: 1. e4 c5\nC00 French 1.e4 e6",
            vec!["1. e4 *", "{ Sicilian } 1. e4 c5 *", "{ C00 French } 1. e4 e6 *"],
        ),
        ("Game 1: e4 e5\nSicilian: e4 c5", vec!["{ Game 1 } 1. e4 e5 *", "{ Sicilian } 1. e4 c5 *"]),
        ("Games with 1. e4\n\n1) e4 e5 2) Nf3 1:0", vec!["1. e4 e5 2. Nf3 1-0"]),
        ("e4 e5\ne4 c5\nd4", vec!["1. e4 e5 *", "1. e4 c5 *", "1. d4 *"]),
        ("e4 e5\nNf3 Nc6\nBb5 a6", vec!["1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 *"]),
        ("e4 e5 Nf3 resigns", vec!["1. e4 e5 2. Nf3 { resigns } 1-0"]),
        ("1. e4 e5 2. Nf3 and White resigned", vec!["1. e4 e5 2. Nf3 { and White resigned } 0-1"]),
        ("1. e4 0.5-0.5 by agreement", vec!["1. e4 { by agreement } 1/2-1/2"]),
        ("[Result \"0-0\"]\n\n0-0\n\n[Event \"B\"]\n1. d4 1-0", vec!["*", "1. d4 1-0"]),
        (
            "1. e4!? e5± 2. Nf3N Nc6 = 3. Bb5+= $1 *",
            vec!["1. e4!? e5 $16 2. Nf3 $146 2... Nc6 $10 3. Bb5 $14 $1 *"],
        ),
        (
            "1. e4 a6 2. e5 d5 3. exd6ep (3. -- ; none\n) *",
            vec!["1. e4 a6 2. e5 d5 3. exd6 (3. -- { none }) *"],
        ),
        (
            "1. d4 1-0 {Time}\n{Sadly}\n\n{Two}\n1. c4",
            vec!["1. d4 { Time } { Sadly } 1-0", "{ Two } 1. c4 *"],
        ),
        (
            "1. Nc3 Nc6 2. Nb1 Nb8 3. Nc3 Nc6 4. Nb1 Nb8 1-0",
            vec!["1. Nc3 Nc6 2. Nb1 Nb8 3. Nc3 Nc6 4. Nb1 Nb8 1-0"],
        ),
        ("1. d4 -- 2. c4\n3. e4 0-1\n1. c4", vec!["fault in line 1", "1. c4 *"]),
        ("1. d4 {open\n\n[Event \"B\"]\n1. c4", vec!["fault in line 3", "1. c4 *"]),
        ("1. d4 (1. e4\n[Event \"B\"]\n1. c4", vec!["fault in line 2", "1. c4 *"]),
    ] {
        assert_eq!(rewritten::<Chess>(text), expected, "{text}");
    }
    assert_eq!(read::<Chess>(b"[Result \"0-0\"] 0-0").unwrap()[0].to_string().matches("\"0-0\"").count(), 1);
    let labelled =
        "Mate in one: 7k/8/6K1/8/8/8/8/R7 w - - ; id one\0\nfen 7k/8/6K1/8/8/8/8/R7 w - - moves Ra8#\0";
    assert_eq!(
        positions::<Chess>(labelled),
        ["7k/8/6K1/8/8/8/8/R7 w - - 0 1", "R6k/8/6K1/8/8/8/8/8 b - - 1 1"]
    );
}

#[test]
fn a_ctl_pgn_keeps_its_authors_forms() {
    let text = "1. E7-E13 ?!, E21-E15\n{ @W: bold }\n{: @B: best }\n($[1] 1. G7-G13\n.{ or this }\n)\n\
                2. EE5-E9 (=):\n1-0\n{ The end }";
    assert_eq!(rewritten::<Cescacs>(text), [text.replace('\n', "|")]);
    let moved = rewritten::<Cescacs>("1. e7e13 {bold} e21e15 2. e5e9");
    assert_eq!(moved, ["1. E7-E13, E21-E15|{ @W: bold }|2. EE5-E9:|*"]);
}
