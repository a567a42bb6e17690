//! A search on a net's learned model, joined to the batches that evaluate it.

use vibria_mcts::{AnySearch, Gathered, ModelLeaf, ModelMove, ModelSearch, Question, SearchSettings};
use vibria_model::{Encoding, MoveAddress};

use crate::{Answer, BatchedSearch, GameHandle, Questions};

pub(crate) struct OnModel {
    game: GameHandle,
    encoding: Encoding,
    search: ModelSearch<MoveAddress>,
    leaves: Vec<ModelLeaf>,
    /// The root's legal moves, while it is being evaluated.
    root_moves: Vec<ModelMove<MoveAddress>>,
}

impl OnModel {
    pub fn new(game: GameHandle, settings: SearchSettings, encoding: Encoding) -> Self {
        Self {
            game,
            encoding,
            search: ModelSearch::new(settings),
            leaves: Vec::new(),
            root_moves: Vec::new(),
        }
    }
}

impl BatchedSearch for OnModel {
    fn tree(&mut self) -> &mut dyn AnySearch {
        &mut self.search
    }

    fn gather(&mut self, leaf: usize, questions: &mut Questions) -> Gathered {
        if self.leaves.len() <= leaf {
            self.leaves.resize_with(leaf + 1, ModelLeaf::default);
        }
        let leaf = &mut self.leaves[leaf];
        let gathered = self.search.gather(leaf);
        if gathered != Gathered::Leaf {
            return gathered;
        }
        match self.search.question(leaf) {
            Question::Step(state, address) => questions.steps.push(state, address),
            Question::Root(history) => {
                let codes = self.game.add_planes(history, self.encoding, &mut questions.positions);
                let (_, addresses) = questions.positions.last();
                for (code, &action) in codes.into_iter().zip(addresses) {
                    self.root_moves.push(ModelMove { action, code: Some(code) });
                }
            }
        }
        Gathered::Leaf
    }

    fn apply(&mut self, leaf: usize, answer: Answer<'_>) {
        let proposed = answer.proposed.iter().map(|&action| ModelMove { action, code: None });
        let moves = self.root_moves.drain(..).chain(proposed).zip(answer.logits.iter().copied());
        self.search.apply(&self.leaves[leaf], answer.state, answer.wdl, moves);
    }
}
