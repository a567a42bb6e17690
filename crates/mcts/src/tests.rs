use std::collections::HashSet;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_rules::{Cescacs, Connect4, Game, History, Side, TicTacToe, Value, Wdl};

use crate::gumbel::QTransform;
use crate::tree::{ROOT, Tree};
use crate::{
    Algorithm, AnySearch, Evaluator, Gathered, Leaf, Plan, Search, SearchSettings, SearchThread, halving,
    puct, softmax,
};

const ALGORITHMS: [Algorithm; 2] = [Algorithm::Puct, Algorithm::Gumbel];

/// Favours no move, and gives White the same value everywhere.
#[derive(Default)]
struct Uniform {
    for_white: f32,
    logits: Vec<f32>,
}

impl<G: Game> Evaluator<G> for Uniform {
    fn value(&mut self, position: &G) -> Wdl {
        Wdl { value: vibria_rules::WhiteValue(self.for_white).for_side(position.side_to_move()), draw: 0.0 }
    }

    fn policy(&mut self, _: &G, moves: &[G::Move]) -> &[f32] {
        self.logits.resize(moves.len(), 0.0);
        &self.logits
    }
}

fn new_search<G: Game>(algorithm: Algorithm) -> Search<G> {
    Search::new(SearchSettings { algorithm, ..SearchSettings::default() })
}

fn run<G: Game>(search: &mut Search<G>, history: &History<G>, plan: Plan, seed: u64) {
    search.start(history, plan, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
    search.simulate(&mut Uniform::default(), u32::MAX);
}

fn searched<G: Game>(algorithm: Algorithm, position: &str, plan: Plan) -> Search<G> {
    let mut search = new_search(algorithm);
    run(&mut search, &History::parse(position).unwrap(), plan, 1);
    search
}

fn chosen<G: Game>(search: &Search<G>) -> String {
    G::move_text(search.decision().unwrap().chosen.in_position(search.history.position()))
}

fn assert_close(found: impl IntoIterator<Item = f32>, expected: &[f32]) {
    let found: Vec<f32> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?} is not {expected:?}");
}

/// P = (0.5, 0.3, 0.2), N = (2, 1, 0), Q = (0.1, 0.4, none) and v = 0.2, on moves with sparse ids.
fn worked_example() -> Tree<u8> {
    let mut tree = Tree::new();
    tree.expand(ROOT, &[200, 7, 93], &[0.5, 0.3, 0.2]);
    let result = |value| Wdl { value: Value(value), draw: 0.0 };
    tree.nodes[ROOT].own_value = Value(0.2);
    tree.nodes[ROOT].add_visit(result(0.2));
    for _ in 0..2 {
        tree.open_next(ROOT);
    }
    for (edge, value) in [(0, 0.1), (0, 0.1), (1, 0.4)] {
        let child = tree.child(ROOT, edge);
        tree.nodes[child].add_visit(result(-value));
        tree.nodes[ROOT].add_visit(result(value));
    }
    tree
}

#[test]
fn gumbel_reproduces_the_values_of_mctx() {
    let mut search = new_search::<Connect4>(Algorithm::Gumbel);
    search.tree = worked_example();
    let transform = QTransform::at(&search.tree, ROOT, &search.selector.settings);
    let children = search.tree.children(ROOT).map(|(_, child)| Some(child)).chain([None]);
    assert_close([transform.mixed_value], &[0.209375]);
    assert_close(children.map(|child| transform.sigma(child)), &[0.0, 5.2, 1.895833]);
    let (moves, policy): (Vec<u32>, Vec<f32>) =
        search.improved_policy().into_iter().map(|(code, chance)| (code.0, chance)).unzip();
    assert_eq!(moves, [200, 7, 93]);
    assert_close(policy, &[0.008895, 0.967417, 0.023689]);
    assert_eq!(crate::gumbel::select(&search.tree, ROOT, &search.selector.settings), 1);
}

#[test]
fn halving_spreads_visits_as_mctx_does() {
    let check = |considered_moves: usize, simulations: u32, expected: &[(usize, u32)]| {
        let settings =
            SearchSettings { algorithm: Algorithm::Gumbel, considered_moves, ..Default::default() };
        let mut search = Search::<Cescacs>::new(settings);
        run(&mut search, &History::default(), Plan::exploring(simulations, 1.0), 1);
        let mut visits: Vec<u32> = search.tree.children(ROOT).map(|(_, child)| child.visits).collect();
        visits.sort_by(|a, b| b.cmp(a));
        let expected: Vec<u32> = expected.iter().flat_map(|&(moves, visits)| vec![visits; moves]).collect();
        assert_eq!(visits, expected);
    };
    check(16, 32, &[(4, 4), (4, 2), (8, 1)]);
    check(16, 200, &[(2, 49), (2, 21), (4, 9), (8, 3)]);
    check(7, 24, &[(1, 9), (1, 8), (1, 3), (4, 1)]);
    assert!(halving::schedule(1, 5).eq(0..5));
}

#[test]
fn puct_follows_its_formula() {
    // The scores are 0.1 + 0.289c, 0.4 + 0.260c and 0.2 − 0.894k + 0.347c.
    let tree = worked_example();
    let select = |cpuct, fpu_reduction, certainty_damping| {
        let settings =
            SearchSettings { cpuct, fpu_reduction, certainty_damping, ..SearchSettings::default() };
        puct::select(&tree, ROOT, &settings, false)
    };
    assert_eq!(select(1.1, 0.2, 0.0), 1);
    assert_eq!(select(2.2, 0.0, 0.0), 1);
    assert_eq!(select(2.4, 0.0, 0.0), 2);
    assert_eq!(select(4.3, 0.2, 0.0), 1);
    assert_eq!(select(4.4, 0.2, 0.0), 2);
    // The node's value of 0.2 scales c by 0.96.
    assert_eq!([select(2.35, 0.0, 0.0), select(2.35, 0.0, 1.0)], [2, 1]);
}

#[test]
fn each_side_finds_and_blocks_a_win_in_one() {
    for algorithm in ALGORITHMS {
        for (position, expected) in [("121212", "1"), ("1212327", "2"), ("12121", "1"), ("127212", "2")] {
            let search = searched::<Connect4>(algorithm, position, Plan::best_play(300));
            assert_eq!(chosen(&search), expected, "{algorithm:?} in {position}");
        }
    }
}

#[test]
fn values_come_back_for_the_side_to_move() {
    for algorithm in ALGORITHMS {
        for (position, expected) in [("startpos", 0.5), ("4", -0.5)] {
            let mut search = new_search::<Connect4>(algorithm);
            let history = History::parse(position).unwrap();
            search.start(&history, Plan::best_play(20), &mut Xoshiro256PlusPlus::seed_from_u64(1));
            search.simulate(&mut Uniform { for_white: 0.5, ..Uniform::default() }, u32::MAX);
            assert_close([search.decision().unwrap().estimate.value.0], &[expected]);
        }
    }
}

#[test]
fn wins_losses_and_draws_are_proven_and_end_the_search() {
    for algorithm in ALGORITHMS {
        for (position, value, plies) in
            [("a1b1b2c3", 1.0, 3), ("a1b1b2c3a3", -1.0, 2), ("b2a1c1a3a2", 0.0, 4)]
        {
            let search = searched::<TicTacToe>(algorithm, position, Plan::best_play(100_000));
            let decision = search.decision().unwrap();
            assert_eq!((decision.estimate.value.0, decision.proven_in), (value, Some(plies)), "{position}");
            assert!(search.simulations() < 100_000);
            assert_close([search.improved_policy().iter().map(|entry| entry.1).sum()], &[1.0]);
        }
    }
}

#[test]
fn a_reused_tree_keeps_its_visits_and_gets_fresh_noise_at_the_root_alone() {
    let is_uniform =
        |tree: &Tree<u8>, node| tree.edges(node).iter().all(|edge| (edge.prior - 1.0 / 7.0).abs() < 1e-6);
    let mut search = new_search::<Connect4>(Algorithm::Puct);
    let mut history = History::default();
    for ply in 0..4 {
        run(&mut search, &history, Plan::exploring(300, 0.0), ply);
        assert_eq!(search.tree.nodes[ROOT].visits > 301, ply > 0);
        assert!(!is_uniform(&search.tree, ROOT));
        assert_close([search.tree.edges(ROOT).iter().map(|edge| edge.prior).sum()], &[1.0]);
        assert!((1..search.tree.nodes.len()).all(|node| is_uniform(&search.tree, node)));
        history.play(search.decision().unwrap().chosen.in_position(history.position()));
    }
    run(&mut search, &history, Plan::exploring(300, 0.0), 9);
    run(&mut search, &history, Plan::best_play(300), 9);
    assert!(is_uniform(&search.tree, ROOT));
}

#[test]
fn successive_searches_draw_new_noise_unless_told_to_play_their_best() {
    for algorithm in ALGORITHMS {
        let mut search = new_search::<Cescacs>(algorithm);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut distinct_choices = |plan| {
            let mut choose = || {
                search.start(&History::default(), plan, &mut random);
                search.simulate(&mut Uniform::default(), u32::MAX);
                chosen(&search)
            };
            (0..20).map(|_| choose()).collect::<HashSet<_>>().len()
        };
        assert!(distinct_choices(Plan::exploring(16, 1.0)) > 10);
        assert_eq!(distinct_choices(Plan::best_play(16)), 1);
    }
}

#[test]
fn gumbel_leaves_the_priors_free_of_noise() {
    let search = searched::<Connect4>(Algorithm::Gumbel, "startpos", Plan::exploring(16, 1.0));
    assert_close(search.improved_policy().into_iter().map(|entry| entry.1), &[1.0 / 7.0; 7]);
}

#[test]
fn a_single_legal_move_or_none_is_no_trouble() {
    for algorithm in ALGORITHMS {
        assert_eq!(
            chosen(&searched::<TicTacToe>(algorithm, "b2a1c1a3a2c2b1b3", Plan::exploring(8, 1.0))),
            "c3"
        );
        assert!(searched::<Connect4>(algorithm, "1212121", Plan::best_play(8)).decision().is_none());
    }
}

#[test]
fn one_board_with_two_histories_gets_each_ones_result() {
    let mut shuffled = History::<Cescacs>::parse("/28:k/13:7r/0:K/ w - - 0 1").unwrap();
    for text in "f0f2 f28f26 f2f0 f26f28".split(' ') {
        shuffled.play_text(text).unwrap();
    }
    let mut search = new_search(Algorithm::Puct);
    for (history, expected) in [(&shuffled, 0.0), (&History::new(*shuffled.position()), -0.8)] {
        search.start(history, Plan::best_play(2000), &mut Xoshiro256PlusPlus::seed_from_u64(1));
        search.simulate(&mut Uniform { for_white: -0.8, ..Uniform::default() }, u32::MAX);
        assert!((search.decision().unwrap().estimate.value.0 - expected).abs() < 0.05);
    }
}

#[test]
fn an_endless_search_stops_when_its_tree_is_full() {
    let search = searched::<Cescacs>(Algorithm::Puct, "startpos", Plan::best_play(u32::MAX));
    assert!(search.tree.is_full() && search.decision().is_some());
}

#[test]
fn priors_survive_extreme_logits_and_follow_their_temperature() {
    let mut extreme = [1000.0, -1000.0, 0.0];
    softmax::softmax(&mut extreme, 1.0);
    assert!(extreme.iter().all(|&prior| prior > 0.0));
    assert_close(extreme, &[1.0, 0.0, 0.0]);

    let mut logits: Vec<f32> = (0..19).map(|step| step as f32).collect();
    let total: f32 = logits.iter().map(|logit| (logit / 2.0).exp()).sum();
    let expected: Vec<f32> = logits.iter().map(|logit| (logit / 2.0).exp() / total).collect();
    softmax::softmax(&mut logits, 2.0);
    assert_close(logits, &expected);
}

#[test]
fn simulations_that_end_in_a_known_result_can_be_stopped_too() {
    let mut search = new_search::<TicTacToe>(Algorithm::Puct);
    search.start(
        &History::parse("b2a1c1").unwrap(),
        Plan::best_play(100),
        &mut Xoshiro256PlusPlus::seed_from_u64(1),
    );
    let mut pauses = 0;
    while search.simulate(&mut Uniform::default(), 1) {
        pauses += 1;
    }
    assert_eq!(pauses, search.simulations());
}

/// Searches with up to `batch` leaves out at once, and gives the size of each batch.
fn run_in_batches<G: Game>(search: &mut Search<G>, position: &str, plan: Plan, batch: usize) -> Vec<usize> {
    search.start(&History::parse(position).unwrap(), plan, &mut Xoshiro256PlusPlus::seed_from_u64(1));
    let mut evaluator = Uniform::default();
    let mut leaves = Vec::new();
    let mut sizes = Vec::new();
    loop {
        while leaves.len() < batch {
            let mut leaf = Leaf::default();
            match search.gather(&mut leaf) {
                Gathered::Leaf => leaves.push(leaf),
                Gathered::Terminal => {}
                Gathered::Collision => break,
                Gathered::Done => return sizes,
            }
        }
        assert!(!leaves.is_empty(), "it is blocked with nothing out");
        sizes.push(leaves.len());
        for leaf in leaves.drain(..) {
            search.apply(
                &leaf,
                evaluator.value(leaf.position()),
                evaluator.policy(leaf.position(), leaf.moves()),
            );
        }
    }
}

#[test]
fn one_leaf_at_a_time_is_the_same_search_as_inline() {
    for algorithm in ALGORITHMS {
        let mut search = new_search::<Connect4>(algorithm);
        run_in_batches(&mut search, "12121", Plan::exploring(200, 1.0), 1);
        let inline = searched::<Connect4>(algorithm, "12121", Plan::exploring(200, 1.0));
        assert_eq!(
            (search.tree.nodes.len(), search.improved_policy()),
            (inline.tree.nodes.len(), inline.improved_policy())
        );
    }
}

#[test]
fn virtual_loss_fills_batches_with_new_leaves_and_leaves_no_trace() {
    let mut search = new_search::<Cescacs>(Algorithm::Puct);
    let sizes = run_in_batches(&mut search, "startpos", Plan::best_play(1000), 16);
    assert!(sizes.len() < 70, "{sizes:?}");
    assert_eq!((search.simulations(), search.tree.nodes.len()), (1000, 1001));
    assert!(search.tree.nodes.iter().all(|node| node.virtual_losses == 0 && node.mean.value.0 == 0.0));
}

#[test]
fn in_batches_each_side_finds_and_blocks_a_win_in_one() {
    for algorithm in ALGORITHMS {
        for (position, expected) in [("121212", "1"), ("12121", "1"), ("1212327", "2"), ("121232", "2")] {
            let mut search = new_search::<Connect4>(algorithm);
            run_in_batches(&mut search, position, Plan::best_play(400), 16);
            assert_eq!(chosen(&search), expected, "{position}");
        }
    }
    let mut finished = new_search::<Connect4>(Algorithm::Puct);
    assert!(run_in_batches(&mut finished, "1212121", Plan::best_play(400), 16).is_empty());
}

fn searched_in_parallel<G: Game>(position: &str, simulations: u32, thread_count: usize) -> Search<G> {
    let settings = SearchSettings { history_weight: 4.0, ..SearchSettings::default() };
    let mut search = Search::new(settings);
    let mut threads: Vec<_> =
        (0..thread_count).map(|_| SearchThread::new(&settings, Box::new(Uniform::default()))).collect();
    let plan = Plan::best_play(simulations);
    search.start(&History::parse(position).unwrap(), plan, &mut Xoshiro256PlusPlus::seed_from_u64(1));
    search.simulate(threads[0].evaluator(), 1);
    assert!(!search.simulate_in_parallel(&mut threads, u32::MAX, &|| false));
    search
}

#[test]
fn threads_make_exactly_the_simulations_asked_for_and_leave_a_whole_tree() {
    let search = searched_in_parallel::<Cescacs>("startpos", 5000, 3);
    assert_eq!((search.simulations(), search.tree.nodes[ROOT].visits), (5000, 5001));
    for (id, node) in search.tree.nodes.iter().enumerate() {
        let below: u32 = search.tree.children(id).map(|(_, child)| child.visits).sum();
        assert_eq!(node.virtual_losses, 0);
        assert!(node.proof.is_some() || node.visits == below + 1);
    }
}

#[test]
fn threads_find_and_block_a_win_and_stop_at_a_proof() {
    for (position, expected) in [("121212", "1"), ("12121", "1"), ("1212327", "2"), ("121232", "2")] {
        assert_eq!(chosen(&searched_in_parallel::<Connect4>(position, 400, 2)), expected, "{position}");
    }
    let solved = searched_in_parallel::<TicTacToe>("b2a1", u32::MAX, 2);
    assert_eq!(solved.tree.nodes[ROOT].proof.unwrap().value, Value::DRAW);
}

/// Whoever has a disc at the foot of the last column is better.
struct LikesLastColumn(Uniform);

impl Evaluator<Connect4> for LikesLastColumn {
    fn value(&mut self, position: &Connect4) -> Wdl {
        let corner = Connect4::start().landing_cell(6);
        let has_corner = |side| f32::from(position.discs(side) & corner != 0);
        self.0.for_white = 0.5 * (has_corner(Side::White) - has_corner(Side::Black));
        self.0.value(position)
    }

    fn policy(&mut self, position: &Connect4, moves: &[u8]) -> &[f32] {
        self.0.policy(position, moves)
    }
}

#[test]
fn a_move_that_did_well_in_one_search_starts_the_next_with_a_higher_prior() {
    let likeliest_prior = |history_weight: f32| {
        let mut search = Search::new(SearchSettings { history_weight, ..SearchSettings::default() });
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for simulations in [300, 1] {
            search.start(&History::<Connect4>::default(), Plan::best_play(simulations), &mut random);
            search.simulate(&mut LikesLastColumn(Uniform::default()), u32::MAX);
        }
        search.tree.edges(ROOT)[0]
    };
    assert_close([likeliest_prior(0.0).prior], &[1.0 / 7.0]);
    let learned = likeliest_prior(10.0);
    assert!(learned.game_move == 6 && learned.prior > 1.2 / 7.0, "{learned:?}");
}
