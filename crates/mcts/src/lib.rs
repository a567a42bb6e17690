//! Monte Carlo tree search, PUCT and Gumbel, over any evaluator.
//!
//! [`Search::simulate`] asks an [`Evaluator`] about one position at a time. For batches, [`Search::gather`] gives
//! the leaves to evaluate and [`Search::apply`] takes the answers. [`ModelSearch`] does the same with a learned model
//! in place of the rules.
//!
//! ```
//! use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
//! use vibria_mcts::{AnySearch, Plan, Rollouts, Search, SearchSettings};
//! use vibria_rules::{Connect4, History, MoveCode};
//!
//! let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
//! let mut search = Search::<Connect4>::new(SearchSettings::default());
//! search.begin(&History::<Connect4>::parse("121212")?.into(), Plan::best_play(200), &mut random);
//! search.simulate(&mut Rollouts::new(1), u32::MAX);
//! assert_eq!(search.decision().map(|decision| decision.chosen), Some(MoveCode::of::<Connect4>(0)));
//! # Ok::<(), vibria_rules::RulesError>(())
//! ```

mod any_search;
mod batching;
mod decision;
mod evaluator;
mod gumbel;
mod halving;
mod model_search;
mod move_history;
mod parallel;
mod puct;
mod search;
mod selection;
mod settings;
mod softmax;
#[cfg(test)]
mod tests;
mod tree;

pub use any_search::AnySearch;
pub use batching::{Gathered, Leaf};
pub use decision::{Decision, RootMove, RootStatistics};
pub use evaluator::{Evaluator, Rollouts};
pub use model_search::{ModelLeaf, ModelMove, ModelSearch, Question};
pub use parallel::SearchThread;
pub use search::Search;
pub use settings::{Algorithm, Plan, SearchSettings};
pub use softmax::{log_sum_exp, softmax};
