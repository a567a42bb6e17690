//! What must hold for any bytes given to each parser. The fuzz targets and `tests/parsing.rs` share it.

use vibria_arena::serve_uci;
use vibria_model::{Checkpoint, SparseNet, Weights};
use vibria_players::{GameName, GameTask, Net, Playable};
use vibria_rules::{Game, History, Record, Records, TicTacToe, mix, perft};
use vibria_selfplay::fuzzing;

pub struct Parser {
    /// Whether the parser accepts the bytes. It panics if they show a fault.
    pub accepts: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

const SHARD: &[u8] = include_bytes!("../../tests/data/formats-1/sparse/games/000001.games");

pub const POSITIONS: Parser =
    Parser { accepts: |bytes| Text::Position.check(bytes), seeds: || Text::Position.seeds() };
pub const MOVES: Parser = Parser { accepts: |bytes| Text::Move.check(bytes), seeds: || Text::Move.seeds() };
pub const RECORDS: Parser =
    Parser { accepts: |bytes| Text::Record.check(bytes), seeds: || Text::Record.seeds() };
pub const SETTINGS: Parser = Parser {
    accepts: |bytes| fuzzing::settings("tictactoe", bytes),
    seeds: || {
        let teacher =
            "seed = 3\n[teacher]\nplayer = \"alphabeta,nodes=9\"\n[training]\nhorizon = \"1h 5m\"\n";
        vec![include_bytes!("../../configs/tictactoe.toml").into(), teacher.into()]
    },
};
pub const CHECKPOINTS: Parser = Parser {
    accepts: check_checkpoint,
    seeds: || {
        vec![
            include_bytes!("../../tests/data/formats-1/sparse.safetensors").into(),
            include_bytes!("../../tests/data/formats-1/resnet.safetensors").into(),
        ]
    },
};
pub const SHARDS: Parser =
    Parser { accepts: |bytes| fuzzing::shard::<TicTacToe>(&resealed(bytes)), seeds: || vec![SHARD.into()] };
pub const MESSAGES: Parser = Parser {
    accepts: |bytes| fuzzing::message::<TicTacToe>(&resealed(bytes)),
    seeds: || fuzzing::messages_of(SHARD),
};
pub const UCI: Parser = Parser {
    accepts: check_uci,
    seeds: || {
        let sessions = [
            "uci\nsetoption name MultiPV value 3\nisready\nposition startpos moves b2 a1\ngo nodes 5 searchmoves c3\n",
            "ucinewgame\nposition fen b2a1 moves c3\ngo wtime 90 btime 90 winc 1 binc 1 movestogo 3\ngo depth 2\n",
            "setoption name Move Overhead value 5\ngo ponder movetime 9\nponderhit\ngo infinite\nstop\nquit\n",
        ];
        sessions.map(Vec::from).into()
    },
};

/// With the checksum made right, so that the parser behind it is reached.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let Some((header, body)) = bytes.split_at_checked(16) else { return bytes.into() };
    [&header[..12], &crc32fast::hash(body).to_le_bytes(), body].concat()
}

fn check_checkpoint(bytes: &[u8]) -> bool {
    let Ok(checkpoint) = Checkpoint::from_bytes::<TicTacToe>(bytes) else { return false };
    let again = Checkpoint::from_bytes::<TicTacToe>(&checkpoint.to_bytes::<TicTacToe>()).unwrap();
    assert!(again.weights == checkpoint.weights);
    if let Weights::Sparse(weights) = &checkpoint.weights {
        let policy = Net::Sparse(SparseNet::new(weights).into()).policy(&TicTacToe::start()).unwrap();
        assert!(policy.iter().all(|entry| (0.0..=1.001).contains(&entry.1)));
    }
    true
}

/// Every `go` before `quit` gets one `bestmove`, whatever else is said.
fn check_uci(bytes: &[u8]) -> bool {
    let mut output = Vec::new();
    let no_files = |_: &str| Err("no files".into());
    serve_uci::<TicTacToe>(&"random".parse().unwrap(), &no_files, "fuzz", bytes, &mut output).unwrap();
    let input = String::from_utf8_lossy(bytes);
    let output = String::from_utf8(output).unwrap();
    let obeyed = input.split('\n').take_while(|line| line.trim() != "quit");
    let searches = obeyed.filter(|line| line.split_whitespace().next() == Some("go")).count();
    assert_eq!(output.lines().filter(|line| line.starts_with("bestmove ")).count(), searches, "{output}");
    !output.contains("error")
}

/// An input's first byte picks the game. For a move, its second says how far a random game has got.
#[derive(Clone, Copy)]
enum Text {
    Position,
    Move,
    Record,
}

impl Text {
    fn check(self, bytes: &[u8]) -> bool {
        let [game, plies, rest @ ..] = bytes else { return false };
        GameName::ALL[usize::from(*game) % GameName::ALL.len()].run(Check(self, *plies, rest))
    }

    fn seeds(self) -> Vec<Vec<u8>> {
        let starts = (0..).zip(GameName::ALL).flat_map(|game| [0, 3, 90].map(|plies| (game, plies)));
        starts
            .map(|((number, game), plies)| {
                [&[number, plies], game.run(Seed(self, plies)).as_bytes()].concat()
            })
            .collect()
    }
}

/// An unfinished game of up to `plies` moves.
fn random_game<G: Game>(plies: u8) -> History<G> {
    let mut history = History::<G>::default();
    for ply in 0..plies {
        let moves = history.position().legal_moves();
        let next = moves[mix(u64::from(plies) << 8 | u64::from(ply)) as usize % moves.len()];
        if history.position().after(next).ending().is_none() {
            history.play(next);
        }
    }
    history
}

struct Seed(Text, u8);

impl GameTask for Seed {
    type Output = String;

    fn run<G: Playable>(self) -> String {
        let history = random_game::<G>(self.1);
        match self.0 {
            Text::Position => history.to_string(),
            Text::Move => history.position().recorded_text(history.position().legal_moves()[0]),
            Text::Record => {
                let mut record = Record::new(history);
                record.set_tag("Event", "A \"test\"");
                record.comments.push((0, "A comment".into()));
                record.to_string()
            }
        }
    }
}

struct Check<'a>(Text, u8, &'a [u8]);

impl GameTask for Check<'_> {
    type Output = bool;

    fn run<G: Playable>(self) -> bool {
        let text = String::from_utf8_lossy(self.2);
        match self.0 {
            Text::Position => History::<G>::parse(&text).map(|history| check_position(&history)).is_ok(),
            Text::Move => {
                let position = random_game::<G>(self.1).position().clone();
                let found = position.read_move(&text).or_else(|_| position.parse_move(&text));
                found.map(|found| assert!(position.legal_moves().contains(&found))).is_ok()
            }
            Text::Record => Records::<G>::new(self.2).is_ok_and(|mut records| {
                records.all(|record| record.map(|record| check_record(&record)).is_ok())
            }),
        }
    }
}

/// It reads back as it is written, and can be played on from.
fn check_position<G: Game>(history: &History<G>) {
    assert_eq!(History::<G>::parse(&history.to_string()).unwrap().position(), history.position());
    let _ = (history.ending(), perft(history.position(), 2));
}

fn check_record<G: Game>(record: &Record<G>) {
    let text = record.to_string();
    let again = Records::<G>::new(text.as_bytes()).unwrap().next().unwrap().unwrap();
    assert_eq!(again.history.position(), record.history.position(), "{text}");
}
