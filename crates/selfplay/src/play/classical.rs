//! Games that alpha-beta plays for a net to learn from.

use std::time::Instant;

use rand::RngExt;
use rand::seq::IndexedRandom;
use vibria_arena::think;
use vibria_players::{Assessment, Contender, Limits, Playable, Player, Turn};
use vibria_rules::{Value, Wdl};

use super::new_game::NewGame;
use super::{Finding, Harvest, Task};
use crate::settings::Settings;
use crate::shard::{CERTAIN, StoredGame};

/// The policy target of the teacher's move. The others share the rest, since many are as good.
const BEST_MOVE_SHARE: f32 = 0.6;

pub(super) struct ClassicalLane<'a, G: Playable> {
    settings: &'a Settings,
    player: Box<dyn Player<G>>,
    limits: Limits,
}

impl<'a, G: Playable> ClassicalLane<'a, G> {
    pub fn new(settings: &'a Settings, limits: Limits) -> Self {
        Self { settings, player: Contender::alphabeta(limits).player(0), limits }
    }

    pub fn work(&mut self, tasks: Vec<Task>, should_stop: &dyn Fn() -> bool) -> Harvest {
        let play = |task| match task {
            Task::Play(id, _) => self.play(id, should_stop),
            Task::Refresh(_) => unreachable!("only the student refreshes games"),
        };
        Harvest { games: tasks.into_iter().map_while(play).collect(), ..Harvest::default() }
    }

    fn play(&mut self, id: u64, should_stop: &dyn Fn() -> bool) -> Option<StoredGame> {
        let mut game = NewGame::<G>::new(id, true, self.settings);
        self.player.new_game(0);
        loop {
            let mut turn = Turn::new(self.limits);
            turn.should_stop = should_stop;
            let thought = think(self.player.as_mut(), &game.history, turn, Instant::now());
            let best = thought.best().filter(|_| !should_stop())?;
            // Alpha-beta would play one game over and over, and never show what a blunder costs.
            let strays = game.random.random_bool(self.settings.teacher.random_share);
            let chosen =
                if strays { *game.history.position().legal_moves().choose(&mut game.random)? } else { best };
            let policy = vec![(G::move_code(best), (BEST_MOVE_SHARE * CERTAIN) as u16)];
            let finding =
                Finding { chosen, estimate: chances::<G>(thought.assessment), policy, simulations: 0 };
            if let Some(finished) = game.play(&self.settings.selfplay, finding) {
                return Some(finished);
            }
        }
    }
}

/// A score says nothing of draws, and the searches use only the value.
fn chances<G: Playable>(assessment: Option<Assessment>) -> Wdl {
    Wdl { value: assessment.map_or(Value::DRAW, Assessment::expected_result::<G>), draw: 0.0 }
}
