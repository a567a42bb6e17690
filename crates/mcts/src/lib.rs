//! Monte Carlo tree search, PUCT and Gumbel, over any evaluator.
//!
//! [`Search::run`] asks an [`Evaluator`] about one position at a time. For batches, [`Search::gather`] gives
//! the leaves to evaluate and [`Search::apply`] takes the answers.
//!
//! ```
//! use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
//! use vibria_mcts::{Plan, Rollouts, Search, SearchSettings};
//! use vibria_rules::{Connect4, Game, History};
//!
//! let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
//! let mut search = Search::new(SearchSettings::default());
//! search.begin(&History::<Connect4>::parse("121212")?, Plan::best_play(200), &mut random);
//! search.run(&mut Rollouts::new(1), |_| false);
//! assert_eq!(search.decision().map(|decision| Connect4::move_text(decision.chosen)), Some("1".into()));
//! # Ok::<(), vibria_rules::RulesError>(())
//! ```

mod batching;
mod decision;
mod evaluator;
mod gumbel;
mod halving;
mod puct;
mod search;
mod settings;
mod softmax;
#[cfg(test)]
mod tests;
mod tree;

pub use batching::{Gathered, Leaf};
pub use decision::Decision;
pub use evaluator::{Evaluator, Rollouts};
pub use search::Search;
pub use settings::{Algorithm, Plan, SearchSettings};
pub use softmax::softmax;
