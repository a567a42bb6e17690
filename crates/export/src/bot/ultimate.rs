//! A CodinGame bot for Ultimate Tic-Tac-Toe, written by `vibria export-bot`: PUCT on a self-taught net.
//! It also plays the plain tic-tac-toe of the lowest league. MIT licence.

use std::io::{self, BufRead};
use std::time::{Duration, Instant};

const FIRST_TURN: Duration = Duration::from_millis(600);
const LATER_TURN: Duration = Duration::from_millis(70);
const CPUCT: f32 = 1.0;
const POLICY_TEMPERATURE: f32 = 1.35;
const FPU_REDUCTION: f32 = 0.08;
const CERTAINTY_DAMPING: f32 = 0.8;
const MAX_NODES: usize = 8_000_000;

// The rules. Boards and their cells count from the bottom left, and a move is 9 * board + cell.

const ALL: usize = 0o777;
const LINES: [usize; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];
const TOP_LEFT: usize = 6;
// A lack is the marks that a side needs for a line, or this if it can have none.
const HOPELESS: usize = 4;

// For each set of cells, the lines of which it holds at least one, two and three.
static LINES_HELD: [[u8; 3]; 512] = {
    let mut table = [[0; 3]; 512];
    let mut entry = 0;
    while entry < 512 * 24 {
        let line = entry / 3 % 8;
        if ((entry / 24) & LINES[line]).count_ones() as usize > entry % 3 {
            table[entry / 24][entry % 3] |= 1 << line;
        }
        entry += 1;
    }
    table
};

fn has_line(cells: usize) -> bool {
    LINES_HELD[cells][2] != 0
}

fn lack(own: usize, blocked: usize) -> usize {
    let open = !LINES_HELD[blocked][0];
    HOPELESS - usize::from(open != 0) - LINES_HELD[own].iter().filter(|&&lines| lines & open != 0).count()
}

fn members(mut set: usize) -> impl Iterator<Item = usize> {
    (0..set.count_ones()).map(move |_| {
        let first = set.trailing_zeros() as usize;
        set &= set - 1;
        first
    })
}

// Each pair has the side to move first.
#[derive(Clone, Copy)]
struct Position {
    marks: [[usize; 9]; 2],
    won: [usize; 2],
    closed: usize,
    playable: usize,
}

impl Position {
    const START: Self = Self { marks: [[0; 9]; 2], won: [0; 2], closed: 0, playable: ALL };

    fn empty_cells(&self, board: usize) -> usize {
        ALL & !(self.marks[0][board] | self.marks[1][board])
    }

    fn moves(&self) -> impl Iterator<Item = usize> + '_ {
        members(self.playable)
            .flat_map(|board| members(self.empty_cells(board)).map(move |cell| 9 * board + cell))
    }

    fn play(&mut self, played: usize) {
        let board = played / 9;
        let cell = 1 << (played % 9);
        self.marks[0][board] |= cell;
        self.won[0] |= usize::from(has_line(self.marks[0][board])) << board;
        self.closed |= self.won[0] | usize::from(self.empty_cells(board) == 0) << board;
        self.playable = if self.closed & cell == 0 { cell } else { ALL & !self.closed };
        if has_line(self.won[0]) {
            self.playable = 0;
        }
        self.marks.swap(0, 1);
        self.won.swap(0, 1);
    }

    fn result(&self) -> Option<i8> {
        if self.playable != 0 {
            return None;
        }
        let lead = self.won[0].count_ones() as i8 - self.won[1].count_ones() as i8;
        Some(if has_line(self.won[1]) { -1 } else { lead.signum() })
    }
}

// The features, which are rows of the net's tables. A stake is the other boards that a side needs for a line.

const MARK: usize = 100;
const BOARD: usize = MARK + 162;
const PRIZE: usize = BOARD + 225;
const LINE: usize = PRIZE + 1875;
const POSITION_FEATURES: usize = LINE + 1029;
const PROGRESS: usize = 81;
const GAIN: usize = PROGRESS + 625;
const REPLY: usize = GAIN + 250;
const FREE_REPLY: usize = REPLY + 625;
const MOVE_FEATURES: usize = FREE_REPLY + 5;

fn base_five(digits: &[usize]) -> usize {
    digits.iter().fold(0, |number, digit| 5 * number + digit)
}

struct Survey {
    lacks: [[usize; 2]; 9],
    stakes: [[usize; 2]; 9],
}

impl Survey {
    fn new(position: &Position) -> Self {
        let mut survey = Self { lacks: [[HOPELESS; 2]; 9], stakes: [[HOPELESS; 2]; 9] };
        for side in 0..2 {
            let mut hopeless = ALL;
            for board in members(ALL & !position.won[1 - side]) {
                survey.lacks[board][side] =
                    lack(position.marks[side][board], position.marks[1 - side][board]);
                hopeless ^= usize::from(survey.lacks[board][side] != HOPELESS) << board;
            }
            for line in LINES.into_iter().filter(|line| line & hopeless == 0) {
                let needed = ((line & !position.won[side]).count_ones() as usize).saturating_sub(1);
                for board in members(line) {
                    survey.stakes[board][side] = survey.stakes[board][side].min(needed);
                }
            }
        }
        survey
    }

    fn state(&self, board: usize) -> usize {
        match self.lacks[board] {
            [0, _] => 0,
            [_, 0] => 1,
            [HOPELESS, HOPELESS] => 2,
            [own, theirs] => 3 + usize::from(own == 1) + 2 * usize::from(theirs == 1),
        }
    }

    fn position_features(&self, position: &Position, mut add: impl FnMut(usize)) {
        add((10 * position.won[0].count_ones() + position.won[1].count_ones()) as usize);
        let access = 1 + usize::from(position.playable.count_ones() > 1);
        for board in 0..9 {
            let lacks = base_five(&self.lacks[board]);
            add(BOARD + 25 * board + lacks);
            if position.closed >> board & 1 == 0 {
                let prize = 25 * lacks + base_five(&self.stakes[board]);
                add(PRIZE + 3 * prize + access * (position.playable >> board & 1));
                for side in 0..2 {
                    for cell in members(position.marks[side][board]) {
                        add(MARK + 81 * side + 9 * board + cell);
                    }
                }
            }
        }
        for (line, kind) in LINES.into_iter().zip([0, 2, 0, 0, 2, 0, 1, 1]) {
            let first = line.trailing_zeros() as usize;
            let last = line.ilog2() as usize;
            let ends = [self.state(first), self.state(last)];
            let middle = self.state((first + last) / 2);
            add(LINE + 343 * kind + 49 * middle + 7 * ends[0].min(ends[1]) + ends[0].max(ends[1]));
        }
    }

    fn move_features(&self, position: &Position, candidate: usize) -> [usize; 4] {
        let board = candidate / 9;
        let target = candidate % 9;
        let own = position.marks[0][board] | 1 << target;
        let theirs = position.marks[1][board];
        let before = self.lacks[board];
        let after = [lack(own, theirs), lack(theirs, own)];
        let closed = position.closed | usize::from(after[0] == 0 || own | theirs == ALL) << board;
        let lacks = |other: usize| if other == board { after } else { self.lacks[other] };
        let reply = if closed >> target & 1 == 0 {
            REPLY + 25 * base_five(&lacks(target)) + base_five(&self.stakes[target])
        } else {
            let exposed = members(ALL & !closed).filter(|&other| lacks(other)[1] == 1);
            FREE_REPLY + exposed.map(|other| self.stakes[other][1].min(3)).min().unwrap_or(HOPELESS)
        };
        let gain = 10 * base_five(&self.stakes[board]) + 2 * after[0] + usize::from(after[1] > before[1]);
        [candidate, PROGRESS + base_five(&[before[0], after[0], before[1], after[1]]), GAIN + gain, reply]
    }
}

// The net.

const WIDTH: usize = 16;
const MOVE_WIDTH: usize = 16;

// Reads WEIGHTS, six bits to a character. A row is a step, and Rice codes of its multiples.
struct Unpacker {
    place: usize,
}

impl Unpacker {
    fn number(&mut self, bits: usize) -> usize {
        let mut number = 0;
        for bit in 0..bits {
            number |= usize::from((WEIGHTS.as_bytes()[self.place / 6] - b'#') >> (self.place % 6) & 1) << bit;
            self.place += 1;
        }
        number
    }

    fn row<const N: usize>(&mut self) -> [f32; N] {
        let step_code = self.number(6);
        if step_code == 0 {
            return [0.0; N];
        }
        let step = (2.0 - step_code as f32 / 4.0).exp2();
        let rice = self.number(4);
        [(); N].map(|()| {
            let mut high = 0;
            while self.number(1) == 1 {
                high += 1;
            }
            let number = (high << rice | self.number(rice)) as i32;
            step * (number >> 1 ^ -(number & 1)) as f32
        })
    }

    fn rows<const N: usize>(&mut self, count: usize) -> Vec<[f32; N]> {
        (0..count).map(|_| self.row()).collect()
    }
}

fn add<const N: usize>(sums: &mut [f32; N], row: &[f32; N], factor: f32) {
    for lane in 0..N {
        sums[lane] += factor * row[lane];
    }
}

fn dot<const N: usize>(first: &[f32; N], second: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (first, second) in first.chunks_exact(8).zip(second.chunks_exact(8)) {
        for lane in 0..8 {
            sums[lane] += first[lane] * second[lane];
        }
    }
    sums.iter().sum()
}

// Lane 0 is linear.
fn activate<const N: usize>(sums: [f32; N]) -> [f32; N] {
    let mut outputs = sums.map(|sum| sum.max(0.0));
    outputs[0] = sums[0];
    outputs
}

fn softmax(logits: &mut [f32], temperature: f32) {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for logit in logits.iter_mut() {
        *logit = ((*logit - highest) / temperature).exp();
        total += *logit;
    }
    for weight in logits {
        *weight /= total;
    }
}

struct Net {
    position_rows: Vec<[f32; WIDTH]>,
    move_rows: Vec<[f32; MOVE_WIDTH]>,
    bias: [f32; WIDTH],
    value_head: Vec<[f32; WIDTH]>,
    value_bias: [f32; 3],
    context: Vec<[f32; MOVE_WIDTH]>,
    policy_head: [f32; MOVE_WIDTH],
}

impl Net {
    fn new() -> Self {
        let mut weights = Unpacker { place: 0 };
        Self {
            position_rows: weights.rows(POSITION_FEATURES),
            move_rows: weights.rows(MOVE_FEATURES),
            bias: weights.row(),
            value_head: weights.rows(3),
            value_bias: weights.row(),
            context: weights.rows(WIDTH),
            policy_head: weights.row(),
        }
    }

    fn hidden(&self, position: &Position, survey: &Survey) -> [f32; WIDTH] {
        let mut sums = self.bias;
        survey.position_features(position, |feature| add(&mut sums, &self.position_rows[feature], 1.0));
        activate(sums)
    }

    fn value(&self, position: &Position) -> f32 {
        let hidden = self.hidden(position, &Survey::new(position));
        let mut chances =
            [0, 1, 2].map(|result| dot(&hidden, &self.value_head[result]) + self.value_bias[result]);
        softmax(&mut chances, 1.0);
        chances[0] - chances[2]
    }

    fn policy(&self, position: &Position, temperature: f32) -> Vec<f32> {
        let survey = Survey::new(position);
        let mut context = [0.0; MOVE_WIDTH];
        for (input, row) in self.hidden(position, &survey).into_iter().zip(&self.context) {
            add(&mut context, row, input);
        }
        let mut logits = Vec::with_capacity(81);
        for candidate in position.moves() {
            let mut sums = context;
            for feature in survey.move_features(position, candidate) {
                add(&mut sums, &self.move_rows[feature], 1.0);
            }
            logits.push(dot(&activate(sums), &self.policy_head));
        }
        softmax(&mut logits, temperature);
        logits
    }
}

// The search. A node's value and proof are for its own side to move.

#[derive(Clone, Copy, Default)]
struct Node {
    visits: u32,
    value: f32,
    prior: f32,
    first_child: u32,
    child_count: u8,
    played: u8,
    proof: Option<i8>,
}

impl Node {
    fn children(&self) -> std::ops::Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }
}

struct Search {
    net: Net,
    nodes: Vec<Node>,
    root: usize,
    position: Position,
}

impl Search {
    fn new() -> Self {
        // Growing a long list in the middle of a turn would take too long.
        let mut nodes = Vec::with_capacity(MAX_NODES);
        nodes.push(Node::default());
        Self { net: Net::new(), nodes, root: 0, position: Position::START }
    }

    fn play(&mut self, played: usize) {
        self.position.play(played);
        let kept =
            self.nodes[self.root].children().find(|&child| usize::from(self.nodes[child].played) == played);
        match kept {
            Some(child) if self.nodes.len() < MAX_NODES / 2 => self.root = child,
            _ => {
                self.nodes.clear();
                self.nodes.push(Node::default());
                self.root = 0;
            }
        }
    }

    fn best_move(&mut self, deadline: Instant) -> usize {
        loop {
            for _ in 0..16 {
                self.simulate(self.root, self.position);
            }
            let is_full = self.nodes.len() + 16 * 81 > MAX_NODES;
            if is_full || self.nodes[self.root].proof.is_some() || Instant::now() >= deadline {
                break;
            }
        }
        let root = self.nodes[self.root];
        let merit = |child: &&Node| match child.proof {
            Some(result) if root.proof == Some(-result) => (2, child.visits),
            Some(1) => (0, child.visits),
            _ => (1, child.visits),
        };
        usize::from(self.nodes[root.children()].iter().max_by_key(merit).unwrap().played)
    }

    // Most leaves are never visited again, so the policy waits for a node's second visit.
    fn simulate(&mut self, id: usize, mut position: Position) -> f32 {
        if self.nodes[id].visits == 0 {
            self.nodes[id].proof = position.result();
        }
        let result = if let Some(result) = self.nodes[id].proof {
            f32::from(result)
        } else if self.nodes[id].visits == 0 {
            self.net.value(&position)
        } else {
            if self.nodes[id].child_count == 0 {
                self.expand(id, &position);
            }
            let child = self.select(id);
            position.play(self.nodes[child].played.into());
            let result = -self.simulate(child, position);
            if self.nodes[child].proof.is_some() {
                self.try_to_prove(id);
            }
            result
        };
        let node = &mut self.nodes[id];
        node.visits += 1;
        node.value += (result - node.value) / node.visits as f32;
        node.value = node.proof.map_or(node.value, f32::from);
        result
    }

    fn expand(&mut self, id: usize, position: &Position) {
        let priors = self.net.policy(position, POLICY_TEMPERATURE);
        self.nodes[id].first_child = self.nodes.len() as u32;
        self.nodes[id].child_count = priors.len() as u8;
        for (played, prior) in position.moves().zip(priors) {
            self.nodes.push(Node { played: played as u8, prior, ..Node::default() });
        }
    }

    fn select(&self, id: usize) -> usize {
        let parent = &self.nodes[id];
        let children = &self.nodes[parent.children()];
        let scale = 1.0 - CERTAINTY_DAMPING * parent.value * parent.value;
        let exploration = scale * CPUCT * (parent.visits as f32 - 0.99).sqrt();
        let tried: f32 = children.iter().filter(|child| child.visits > 0).map(|child| child.prior).sum();
        let untried_value = parent.value - scale * FPU_REDUCTION * tried.sqrt();
        let mut best = 0;
        let mut best_score = f32::MIN;
        for (index, child) in children.iter().enumerate() {
            let value = if child.visits > 0 { -child.value } else { untried_value };
            let score = value + exploration * child.prior / (1 + child.visits) as f32;
            if score > best_score && child.proof != Some(1) {
                best = index;
                best_score = score;
            }
        }
        parent.first_child as usize + best
    }

    fn try_to_prove(&mut self, id: usize) {
        let children = &self.nodes[self.nodes[id].children()];
        let best = children.iter().filter_map(|child| child.proof).map(|result| -result).max();
        if best == Some(1) || children.iter().all(|child| child.proof.is_some()) {
            self.nodes[id].proof = best;
        }
    }
}

// Plain tic-tac-toe, by minimax: the result for the side to move, and its best cell.
fn solve_plain(own: usize, theirs: usize) -> (i8, usize) {
    if has_line(theirs) {
        return (-1, 0);
    }
    let empty = members(ALL & !(own | theirs));
    empty.map(|cell| (-solve_plain(theirs, own | 1 << cell).0, cell)).max().unwrap_or((0, 0))
}

// The protocol. Its rows count from the top.

fn move_at(line: &str) -> Option<usize> {
    let mut numbers = line.split_whitespace().map(|word| word.parse::<usize>().ok());
    let rank = 8 - numbers.next()??;
    let file = numbers.next()??;
    Some(9 * (rank / 3 * 3 + file / 3) + rank % 3 * 3 + file % 3)
}

fn main() {
    let started = Instant::now();
    let mut search = Search::new();
    let loading = started.elapsed();
    let mut lines = io::stdin().lock().lines().map_while(Result::ok);
    let mut time = FIRST_TURN.saturating_sub(loading);
    let mut may_be_plain = true;
    while let Some(line) = lines.next() {
        let deadline = Instant::now() + time;
        let last = move_at(&line);
        let count: usize = lines.next().and_then(|line| line.trim().parse().ok()).expect("a count of moves");
        let legal: Vec<_> = lines.by_ref().take(count).filter_map(|line| move_at(&line)).collect();
        if let Some(played) = last {
            search.play(played);
        }

        // The league is not sent, but the plain game stays on the top left board.
        may_be_plain &= legal.iter().chain(&last).all(|cell| cell / 9 == TOP_LEFT);
        let chosen = if may_be_plain {
            let [own, theirs] = search.position.marks;
            9 * TOP_LEFT + solve_plain(own[TOP_LEFT], theirs[TOP_LEFT]).1
        } else {
            search.best_move(deadline)
        };
        let board = chosen / 9;
        let cell = chosen % 9;
        println!("{} {}", 8 - (board / 3 * 3 + cell / 3), board % 3 * 3 + cell % 3);
        search.play(chosen);
        time = LATER_TURN;
    }
}

const WEIGHTS: &str = "";
