//! The games that a program offers: the built-in ones, or one that is brought from outside.

use std::marker::PhantomData;

use anyhow::Result;
use vibria_players::{GameName, GameTask, Playable};
use vibria_rules::text::is_same_name;

use crate::failure::bad_usage;

pub(crate) trait Games {
    /// The default comes first.
    fn names() -> Vec<&'static str>;

    /// Runs `task` for the game with this name, or for the default.
    fn run<T>(name: Option<String>, task: impl GameTask<Output = Result<T>>) -> Result<T>;
}

pub(crate) struct BuiltIn;

impl Games for BuiltIn {
    fn names() -> Vec<&'static str> {
        GameName::ALL.iter().map(|game| game.as_str()).collect()
    }

    fn run<T>(name: Option<String>, task: impl GameTask<Output = Result<T>>) -> Result<T> {
        name.map_or(Ok(GameName::default()), |name| name.parse()).map_err(bad_usage)?.run(task)
    }
}

pub(crate) struct Only<G>(PhantomData<G>);

impl<G: Playable> Games for Only<G> {
    fn names() -> Vec<&'static str> {
        vec![G::NAME]
    }

    fn run<T>(name: Option<String>, task: impl GameTask<Output = Result<T>>) -> Result<T> {
        match name.filter(|name| !is_same_name(name, G::NAME)) {
            Some(other) => Err(bad_usage(format!("unknown game '{other}'; this program plays {}", G::NAME))),
            None => task.run::<G>(),
        }
    }
}
