//! A record's moves as a tree, whose branches are its variations.
//!
//! The tree is a list, since nested JSON would be as deep as the game is long. Its first node stands for the position
//! before any move. A parent comes before its children, and the first child continues its line.

use serde::{Deserialize, Serialize};
use vibria_rules::{AnyHistory, Note, Record};

use crate::request::MAX_PLIES;

/// As deep as a record may nest them.
const MAX_NESTING: usize = 100;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Node {
    parent: Option<usize>,
    /// The move in coordinates.
    text: String,
    /// The same as records spell it.
    recorded: String,
    /// What is said before a variation's first move.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    preface: Vec<TreeNote>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<TreeNote>,
}

/// A [`Note`]. A variation stays one if it cannot be a branch.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", content = "text", rename_all = "lowercase")]
pub(crate) enum TreeNote {
    Mark(String),
    Comment(String),
    Remark(String),
    Variation(String),
}

impl From<&Note> for TreeNote {
    fn from(note: &Note) -> Self {
        match note.clone() {
            Note::Mark(text) => Self::Mark(text),
            Note::Comment(text) => Self::Comment(text),
            Note::Remark(text) => Self::Remark(text),
            Note::Variation(text) => Self::Variation(text),
        }
    }
}

impl From<&TreeNote> for Note {
    fn from(note: &TreeNote) -> Self {
        match note.clone() {
            TreeNote::Mark(text) => Self::Mark(text),
            TreeNote::Comment(text) => Self::Comment(text),
            TreeNote::Remark(text) => Self::Remark(text),
            TreeNote::Variation(text) => Self::Variation(text),
        }
    }
}

pub(crate) fn of_record(record: &Record) -> Vec<Node> {
    let mut nodes =
        vec![Node { notes: record.notes_after(0).map(TreeNote::from).collect(), ..Node::default() }];
    add_line(&mut nodes, 0, record, record.history.beginning());
    nodes
}

/// Adds the moves of `record` that come after `history`, which is the game at `parent`.
fn add_line(nodes: &mut Vec<Node>, mut parent: usize, record: &Record, mut history: AnyHistory) {
    for played in record.history.moves().into_iter().skip(history.plies()) {
        let place = nodes.len();
        let text = history.move_text(played);
        nodes.push(Node {
            parent: Some(parent),
            text,
            recorded: history.recorded_text(played),
            ..Node::default()
        });
        for note in record.notes_after(history.plies() + 1) {
            let is_branch =
                matches!(note, Note::Variation(text) if add_branch(nodes, parent, &history, text));
            if !is_branch {
                nodes[place].notes.push(note.into());
            }
        }
        history.play(played);
        parent = place;
    }
}

/// Says whether the variation could be added. It must be legal, and start with a move that `parent` lacks.
fn add_branch(nodes: &mut Vec<Node>, parent: usize, history: &AnyHistory, text: &str) -> bool {
    let Some(variation) = Record::of_variation(history.clone(), text) else { return false };
    let first_move = history.move_text(variation.history.moves()[history.plies()]);
    if nodes[parent..].iter().any(|node| node.parent == Some(parent) && node.text == first_move) {
        return false;
    }
    let first = nodes.len();
    add_line(nodes, parent, &variation, history.clone());
    nodes[first].preface = variation.notes_after(history.plies()).map(TreeNote::from).collect();
    true
}

/// The record of a tree that grows from the end of `history`.
pub(crate) fn to_record(history: AnyHistory, nodes: &[Node]) -> Result<Record, String> {
    let Some(root) = nodes.first() else { return Ok(Record::new(history)) };
    let mut children = vec![Vec::new(); nodes.len()];
    for (place, node) in nodes.iter().enumerate().skip(1) {
        let parent =
            node.parent.filter(|&parent| parent < place).ok_or("a move must come after its parent")?;
        children[parent].push(place);
    }
    let tree = Tree { nodes, children };
    let mut record = Record::new(history);
    add_notes(&mut record, &root.notes);
    tree.play_on(&mut record, 0, 0)?;
    Ok(record)
}

fn add_notes(record: &mut Record, notes: &[TreeNote]) {
    for note in notes {
        record.add_note(record.history.plies(), note.into());
    }
}

struct Tree<'a> {
    nodes: &'a [Node],
    children: Vec<Vec<usize>>,
}

impl Tree<'_> {
    /// Continues `record`, which has come as far as the node at `place`, to the end of that line.
    fn play_on(&self, record: &mut Record, mut place: usize, nesting: usize) -> Result<(), String> {
        if nesting > MAX_NESTING {
            return Err(format!("variations are nested deeper than the limit of {MAX_NESTING}"));
        }
        while let Some((&next, others)) = self.children[place].split_first() {
            let mut variations = Vec::new();
            for &other in others {
                let mut variation = Record::new(record.history.clone());
                self.play(&mut variation, other)?;
                self.play_on(&mut variation, other, nesting + 1)?;
                variations.push(variation.to_variation(record.history.plies()));
            }
            self.play(record, next)?;
            for variation in variations {
                record.add_note(record.history.plies(), variation);
            }
            place = next;
        }
        Ok(())
    }

    fn play(&self, record: &mut Record, place: usize) -> Result<(), String> {
        if record.history.plies() >= MAX_PLIES {
            return Err(format!("the game is longer than the limit of {MAX_PLIES} plies"));
        }
        let node = &self.nodes[place];
        let legal_move = record.history.read_move(&node.text).map_err(|error| error.to_string())?;
        add_notes(record, &node.preface);
        record.history.play(legal_move);
        add_notes(record, &node.notes);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use vibria_rules::{Cescacs, Chess, Records, Rules};
    use vibria_storage::Lines;

    use super::*;

    fn read(rules: &'static Rules, text: &str) -> Record {
        Records::new(rules, Lines::of_text(text)).next().unwrap().unwrap()
    }

    /// The text must become this many moves, and be written as it was.
    fn check(rules: &'static Rules, text: &str, moves: usize) {
        let record = read(rules, text);
        let nodes = of_record(&record);
        assert_eq!(nodes.len() - 1, moves, "{text}");
        let written = to_record(rules.start(), &nodes).unwrap().to_string();
        assert_eq!(written, record.to_string());
    }

    #[test]
    fn variations_become_branches_and_are_written_back() {
        let chess = Rules::of::<Chess>();
        check(chess, "{ Start } 1. e4! { Best } (1. d4 d5 (1... Nf6 $14) 2. c4) (1. c4) 1... e5 *", 7);
        check(chess, "1. e4 e5 ({ Or } 1... c5 { the Sicilian } 2. Nf3) 2. Nf3 *", 5);

        let cescacs = Rules::of::<Cescacs>();
        let text = "1. E7-E13, E21-E15\n{ @W: Bold }\n({ Or }\n1. G7-G13, G21-G15\n(1. …, G21-G17))\n(1. …, E21-E17)\n*";
        check(cescacs, text, 6);
    }

    #[test]
    fn a_variation_that_cannot_be_a_branch_keeps_its_text() {
        let chess = Rules::of::<Chess>();
        check(chess, "1. e4 (1. Ke2) 1... e5 (a remark in brackets) *", 2);
        check(chess, "1. e4 (1. e4 c5) *", 1);
    }

    #[test]
    fn a_tree_that_is_none_is_refused() {
        let refusal = |json: &str| {
            let nodes: Vec<Node> = serde_json::from_str(json).unwrap();
            to_record(Rules::of::<Chess>().start(), &nodes).unwrap_err()
        };
        let after_root = |node: &str| format!(r#"[{{"text":"","recorded":""}},{node}]"#);
        assert!(refusal(&after_root(r#"{"parent":1,"text":"e2e4","recorded":""}"#)).contains("its parent"));
        assert!(
            refusal(&after_root(r#"{"parent":0,"text":"e2e5","recorded":""}"#)).contains("not a legal move")
        );
    }
}
