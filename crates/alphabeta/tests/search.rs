//! The search against known tactics and endings, and its limits.

use std::cell::Cell;

use vibria_alphabeta::{
    HandCrafted, Heuristics, Report, Score, SearchLimits, SearchSettings, Searcher, Technique,
};
use vibria_rules::{Cescacs, Chess, Connect4, Game, Glinski, History, Value};

fn search<G: Heuristics>(history: &History<G>, limits: &SearchLimits<'_, G>) -> Report<G> {
    Searcher::default().search(history, limits)
}

fn best<G: Game>(report: &Report<G>) -> G::Move {
    report.lines[0].moves[0]
}

#[test]
fn it_mates_and_does_not_settle_for_stalemate() {
    let history = History::<Cescacs>::parse("/28:k/24:2K2/19:R7/ w - - 0 60").unwrap();
    let report = search(&history, &SearchLimits::depth(3));
    assert_eq!(report.lines[0].score, Score::WinIn(1));
    assert_eq!(history.position().after(best(&report)).ending().unwrap().cause, "checkmate");
}

#[test]
fn it_finds_a_mate_in_three_with_any_one_technique_switched_and_on_several_threads() {
    let history = History::<Chess>::parse("r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1").unwrap();
    for (&technique, threads) in Technique::ALL.iter().zip([1, 3].into_iter().cycle()) {
        let mut settings = SearchSettings::new(Chess::TECHNIQUES);
        settings.techniques = settings.techniques.with(technique, !settings.techniques.has(technique));
        settings.threads = threads;
        let report =
            Searcher::new(settings, &|| Box::new(HandCrafted)).search(&history, &SearchLimits::depth(12));
        assert_eq!(report.lines[0].score, Score::WinIn(5), "{technique:?}");
        assert_eq!(Chess::move_text(best(&report)), "f6a6");
    }
}

#[test]
fn a_side_with_only_pawns_may_not_pass() {
    let pass = |text| History::<Chess>::parse(text).unwrap().position().after_null_move();
    assert_eq!(pass("8/8/3k4/3p4/3P4/3K4/8/7n w - - 0 1"), None);
    assert!(pass("8/8/3k4/3p4/3P4/3K4/8/7n b - - 0 1").is_some());
}

#[test]
fn an_exchange_counts_hidden_attackers_and_stops_when_it_no_longer_pays() {
    let exchange = |text, played| {
        let position = History::<Chess>::parse(text).unwrap().position().clone();
        position.see(position.parse_move(played).unwrap())
    };
    assert_eq!(exchange("3r3k/8/8/3p4/8/8/3R4/7K w - - 0 1", "d2d5"), 100 - 500);
    assert_eq!(exchange("3r3k/8/8/3p4/8/8/3R4/3R3K w - - 0 1", "d2d5"), 100);
    assert_eq!(exchange("8/8/4k3/3p4/8/8/3R4/3R3K w - - 0 1", "d2d5"), 100);
    let hex = *History::<Cescacs>::parse("/28:k/18:p6/15:p7/7:R7/0:K/ w - - 0 1").unwrap().position();
    assert_eq!(hex.see(hex.parse_move("p7p15").unwrap()), 100 - 1000);
}

#[test]
fn quiescence_sees_the_recapture() {
    let play = |line_18: &str| {
        let history =
            History::<Cescacs>::parse(&format!("/28:k/18:{line_18}/15:p7/7:R7/0:K/ w - - 0 1")).unwrap();
        let capture = [history.position().parse_move("p7p15").unwrap()];
        let mut limits = SearchLimits::depth(1);
        limits.search_moves = &capture;
        search(&history, &limits).lines[0].score
    };
    assert!(matches!(play("3p3"), Score::Estimate(500..)));
    assert!(matches!(play("p6"), Score::Estimate(..0)));
}

fn assert_mates_a_bare_king<G: Heuristics>(text: &str, nodes: u64) {
    let mut history = History::<G>::parse(text).unwrap();
    let mut searcher = Searcher::default();
    while history.ending().is_none() {
        history.play(best(&searcher.search(&history, &SearchLimits::nodes(nodes))));
    }
    assert_eq!(history.ending().unwrap().value, Value::LOSS, "{text} ended as {history}");
}

#[test]
fn it_mates_a_bare_king() {
    assert_mates_a_bare_king::<Chess>("8/8/8/4k3/8/8/8/R3K3 w - - 0 1", 10_000);
    assert_mates_a_bare_king::<Chess>("8/8/8/4k3/8/8/8/2B1KB2 w - - 0 1", 20_000);
    assert_mates_a_bare_king::<Glinski>("1/3/5/7/9/5k5/11/11/11/11/3R2K4 w - 0 1", 20_000);
    assert_mates_a_bare_king::<Cescacs>("/14:3k3/1:D1/0:K/ w - - 0 1", 20_000);
    assert_mates_a_bare_king::<Cescacs>("/14:3k3/1:R1/0:K/ w - - 0 1", 50_000);
}

#[test]
fn one_board_with_two_histories_gets_each_ones_result() {
    let mut shuffled = History::<Cescacs>::parse("/28:k/13:7r/0:K/ w - - 0 1").unwrap();
    for text in "f0f2 f28f26 f2f0 f26f28".split(' ') {
        shuffled.play_text(text).unwrap();
    }
    assert_eq!(search(&shuffled, &SearchLimits::depth(3)).lines[0].score, Score::Estimate(0));
    let fresh = search(&History::new(*shuffled.position()), &SearchLimits::depth(3));
    assert!(matches!(fresh.lines[0].score, Score::Estimate(points) if points < -500));
}

#[test]
fn every_limit_holds_and_still_gives_a_move() {
    let start = History::<Cescacs>::default();
    for nodes in [0, 1, 50, 5000] {
        let report = search(&start, &SearchLimits::nodes(nodes));
        assert_eq!(report.nodes, nodes);
        assert!(start.position().legal_moves().contains(&best(&report)));
    }
    assert_eq!(search(&start, &SearchLimits::depth(3)).depth, 3);

    let polls = Cell::new(0);
    let should_stop = || polls.replace(polls.get() + 1) == 9;
    let limits = SearchLimits { should_stop: &should_stop, ..SearchLimits::default() };
    assert!(!search(&start, &limits).lines[0].moves.is_empty());
    assert_eq!(polls.get(), 10);
}

#[test]
fn several_lines_begin_with_different_moves_and_come_best_first() {
    let mut limits = SearchLimits::depth(4);
    limits.multipv = 9;
    let report = search(&History::<Connect4>::parse("121212").unwrap(), &limits);
    let mut firsts: Vec<_> = report.lines.iter().map(|line| line.moves[0]).collect();
    assert_eq!(firsts[..2], [0, 1]);
    assert_eq!((report.lines[0].score, report.lines[6].score), (Score::WinIn(1), Score::LossIn(2)));
    firsts.sort_unstable();
    assert_eq!(firsts, [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_cleared_searcher_plays_like_a_new_one() {
    let start = History::<Cescacs>::default();
    let mut searcher = Searcher::default();
    let first = searcher.search(&start, &SearchLimits::depth(6));
    searcher.clear();
    let second = searcher.search(&start, &SearchLimits::depth(6));
    assert_eq!((&first.lines[0].moves, first.nodes), (&second.lines[0].moves, second.nodes));
}

#[test]
fn threats_by_both_sides_do_not_carry_the_search_past_its_depth() {
    let mut limits = SearchLimits::depth(2);
    limits.nodes = Some(1000);
    assert_eq!(search(&History::<Connect4>::parse("1717").unwrap(), &limits).depth, 2);
}

#[test]
fn several_lines_stay_in_order_wherever_the_search_is_cut_short() {
    for nodes in (2000..6000).step_by(250) {
        let mut limits = SearchLimits::nodes(nodes);
        limits.multipv = 3;
        let lines = search(&History::<Chess>::default(), &limits).lines;
        let points = |score| if let Score::Estimate(points) = score { -points } else { panic!("{score:?}") };
        assert!(lines.len() == 3 && lines.is_sorted_by_key(|line| points(line.score)), "{lines:?}");
    }
}
