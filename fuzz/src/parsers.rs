//! What must hold for any bytes given to each parser. The fuzz targets and `tests/parsing.rs` share it.

use std::fs;

use vibria_engine::{UCI_COMMANDS, serve_uci};
use vibria_mcts::softmax;
use vibria_model::{Checkpoint, InputKind, Inputs, Net};
use vibria_net::Targets;
use vibria_players::{BUILT_IN_GAMES, GameHandle, Loader, built_in_game};
use vibria_rules::{AnyHistory, Chess, MiniHexchess, Note, Oracle, Record, Rules, mix};
use vibria_selfplay::remote::check_message;
use vibria_selfplay::remote::message::{Message, PlayedGame, WeightsVersion};
use vibria_selfplay::replay::ReplayGame;
use vibria_selfplay::settings::{Overrides, Settings};
use vibria_storage::records_in;
use vibria_storage::run::{Shard, StoredGame};
use vibria_tables::{Book, Tablebase};

pub struct Parser {
    /// Whether the parser accepts the bytes. It panics if they show a fault.
    pub accepts: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

const SHARD: &[u8] = include_bytes!("../../tests/data/formats-1/sparse/games/000001.games");
const PACKED_SHARD: &[u8] = include_bytes!("../../tests/data/formats-2/nnue/games/000001.games");

pub const POSITIONS: Parser =
    Parser { accepts: |bytes| Text::Position.check(bytes), seeds: || Text::Position.seeds() };
pub const MOVES: Parser = Parser { accepts: |bytes| Text::Move.check(bytes), seeds: || Text::Move.seeds() };
pub const RECORDS: Parser =
    Parser { accepts: |bytes| Text::Record.check(bytes), seeds: || Text::Record.seeds() };
pub const SETTINGS: Parser = Parser {
    accepts: check_settings,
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
            include_bytes!("../../tests/data/formats-2/nnue.safetensors").into(),
            include_bytes!("../../tests/data/formats-3/quiet.safetensors").into(),
        ]
    },
};
pub const SHARDS: Parser = Parser { accepts: check_shard, seeds: || vec![SHARD.into(), PACKED_SHARD.into()] };
pub const MESSAGES: Parser = Parser { accepts: check_game_message, seeds: game_messages };
pub const BOOKS: Parser = Parser {
    accepts: check_book,
    seeds: || vec![include_bytes!("../../tests/data/formats-1/chess.book").into()],
};
pub const TABLES: Parser = Parser {
    accepts: check_table,
    seeds: || vec![include_bytes!("../../tests/data/formats-1/tables/mini-hexchess-KRvK.table").into()],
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

fn tictactoe() -> GameHandle {
    built_in_game("tictactoe").unwrap()
}

/// Accepted settings must survive being stored.
fn check_settings(bytes: &[u8]) -> bool {
    let mut overrides = Overrides::default();
    if overrides.add_saved("fuzz", bytes).is_err() {
        return false;
    }
    let Ok((settings, _)) = Settings::for_new_run("tictactoe", &overrides, false) else { return false };
    assert_eq!(Settings::of_trainer("tictactoe", &settings.to_toml()), Ok(settings));
    true
}

fn check_checkpoint(bytes: &[u8]) -> bool {
    let game = tictactoe();
    let Ok(checkpoint) = Checkpoint::from_bytes(bytes, &game.encodings()) else { return false };
    let again = Checkpoint::from_bytes(&checkpoint.to_bytes(), &game.encodings()).unwrap();
    assert!(again.weights == checkpoint.weights);
    if let Some(net) = checkpoint.weights.inline_net() {
        let (inputs, _) = game.encode(&game.rules().start(), net.encoding(), 1);
        let mut priors = Net::Inline(net).evaluate(&inputs).unwrap().logits().to_vec();
        softmax(&mut priors, 1.0);
        assert!(priors.iter().all(|prior| (0.0..=1.001).contains(prior)));
    }
    true
}

/// An accepted shard's samples must be ready to learn from.
fn check_shard(bytes: &[u8]) -> bool {
    Shard::from_bytes(&resealed(bytes))
        .is_ok_and(|shard| shard.games.iter().all(|game| targets(game).is_some()))
}

/// An accepted book has only legal moves and possible scores.
fn check_book(bytes: &[u8]) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, resealed(bytes)).unwrap();
    let Ok(book) = Book::open(Rules::of::<Chess>(), file.path()) else { return false };
    let start = Rules::of::<Chess>().start();
    for known in book.moves(&start) {
        assert!(start.legal_moves().contains(&known.game_move));
        assert!(known.weight() >= 0.0 && known.score().is_none_or(|score| (0.0..=1.0).contains(&score)));
    }
    true
}

/// An accepted table gives only possible results. It counts as accepted if it knows a position.
fn check_table(bytes: &[u8]) -> bool {
    let rules = Rules::of::<MiniHexchess>();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mini-hexchess-KRvK.table"), resealed(bytes)).unwrap();
    let Ok(tables) = Tablebase::open(rules, folder.path()) else { return false };
    let position = rules.parse("k/3/5/7/7/7/2R1K2 w - 0 1").unwrap();
    let mut known = 0;
    for next in position.legal_moves() {
        if let Some(outcome) = (&tables as &dyn Oracle).outcome_after(&position.after(next)) {
            assert!((-1.0..=1.0).contains(&outcome.value.0));
            known += 1;
        }
    }
    known > 0
}

/// An accepted game must give no target that could make a net diverge.
fn check_game_message(bytes: &[u8]) -> bool {
    let Ok(played) = check_message(tictactoe().rules(), &resealed(bytes)) else { return false };
    let targets = targets(&played.record).unwrap();
    assert!(
        targets.policy.iter().chain(targets.wdl.as_flattened()).all(|chance| (0.0..1.1).contains(chance))
    );
    true
}

fn game_messages() -> Vec<Vec<u8>> {
    let Shard { game, games, .. } = Shard::from_bytes(SHARD).unwrap();
    let message = |record| {
        let record = StoredGame { id: StoredGame::FIRST_REMOTE_ID, ..record };
        Message::Game(PlayedGame { game: game.clone(), version: WeightsVersion::default(), record })
            .to_bytes()
    };
    let mut messages: Vec<_> = games.iter().cloned().map(message).collect();
    let record = StoredGame { id: StoredGame::FIRST_REMOTE_ID, ..games[0].clone() };
    messages.push(PlayedGame { game, version: WeightsVersion::default(), record }.letter().bytes);
    messages
}

fn targets(stored: &StoredGame) -> Option<Targets> {
    let game = ReplayGame::new(tictactoe(), stored, 0.8).ok()?;
    let mut inputs = Inputs::new(tictactoe().encodings().newest(InputKind::Features));
    let mut targets = Targets::default();
    for sample in 0..game.sample_count() {
        game.add_sample(sample, true, &mut |count| count - 1, &mut inputs, &mut targets);
    }
    Some(targets)
}

/// Every `go` before `quit` gets one `bestmove`, whatever else is said.
fn check_uci(bytes: &[u8]) -> bool {
    let mut output = Vec::new();
    let no_files = Loader { read: &|_| Err("no files".into()), to_device: None };
    serve_uci(tictactoe(), &"random".parse().unwrap(), no_files, &mut &*bytes, &mut output).unwrap();
    let input = String::from_utf8_lossy(bytes);
    let output = String::from_utf8(output).unwrap();
    let input = input.replace('\u{feff}', " ");
    let commands =
        input.split('\n').flat_map(|line| line.split_whitespace().find(|word| UCI_COMMANDS.contains(word)));
    let searches =
        commands.take_while(|&command| command != "quit").filter(|&command| command == "go").count();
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
        let rules = BUILT_IN_GAMES[usize::from(*game) % BUILT_IN_GAMES.len()].rules();
        let text = String::from_utf8_lossy(rest);
        match self {
            Self::Position => rules.parse(&text).map(|history| check_position(&history)).is_ok(),
            Self::Move => {
                let history = random_game(rules, *plies);
                let found = history.read_move(&text).or_else(|_| history.parse_move(&text));
                found.map(|found| assert!(history.legal_moves().contains(&found))).is_ok()
            }
            Self::Record => records_in(rules, rest).is_ok_and(|mut records| {
                records.all(|record| record.map(|record| check_record(&record)).is_ok())
            }),
        }
    }

    fn seeds(self) -> Vec<Vec<u8>> {
        let mut seeds = Vec::new();
        for (number, game) in (0..).zip(BUILT_IN_GAMES) {
            for plies in [0, 3, 90] {
                let text = self.seed(random_game(game.rules(), plies));
                seeds.push([&[number, plies], text.as_bytes()].concat());
            }
        }
        seeds
    }

    fn seed(self, history: AnyHistory) -> String {
        match self {
            Self::Position => history.to_string(),
            Self::Move => history.recorded_text(history.legal_moves()[0]),
            Self::Record => {
                let mut record = Record::new(history);
                record.set_tag("Event", "A \"test\"");
                record.add_note(0, Note::Comment("A comment".into()));
                record.add_note(record.history.plies(), Note::Variation("1. a1?! { or } (1. b2 $1)".into()));
                record.to_string()
            }
        }
    }
}

/// An unfinished game of up to `plies` moves.
fn random_game(rules: &Rules, plies: u8) -> AnyHistory {
    let mut history = rules.start();
    for ply in 0..plies {
        let moves = history.legal_moves();
        let next = moves[mix(u64::from(plies) << 8 | u64::from(ply)) as usize % moves.len()];
        if history.position_after(next).ending().is_none() {
            history.play(next);
        }
    }
    history
}

/// It reads back as it is written, and can be played on from.
fn check_position(history: &AnyHistory) {
    assert_same_position(&history.rules().parse(&history.to_string()).unwrap(), history);
    let _ = (history.ending(), history.perft(2));
}

fn check_record(record: &Record) {
    let text = record.to_string();
    let again = records_in(record.history.rules(), text.as_bytes()).unwrap().next().unwrap().unwrap();
    assert_same_position(&again.history, &record.history);
}

fn assert_same_position(found: &AnyHistory, expected: &AnyHistory) {
    assert_eq!((found.key(), found.to_string()), (expected.key(), expected.to_string()));
}
