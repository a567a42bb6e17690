//! The settings of a warm start.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use vibria_players::{PlayerKind, PlayerSpec};

use crate::seeds::{self, Purpose};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Teacher {
    pub player: TeacherSpec,
    pub games: u64,
    pub fade_games: u64,
    pub random_share: f64,
}

impl Teacher {
    /// The teacher plays no game with this id or a later one.
    pub fn end(&self) -> u64 {
        self.player.spec().map_or(0, |_| self.games + self.fade_games)
    }

    /// Whether the teacher plays the game with this id.
    pub fn plays(&self, id: u64, run_seed: u64) -> bool {
        let Some(games_left) = self.end().checked_sub(id).filter(|&left| left > 0) else { return false };
        let chance = (games_left as f64 / self.fade_games as f64).min(1.0);
        seeds::random(run_seed, Purpose::Teacher, id).random_bool(chance)
    }
}

/// `none`, or a player that can teach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TeacherSpec(Option<PlayerSpec>);

impl TeacherSpec {
    pub fn spec(&self) -> Option<&PlayerSpec> {
        self.0.as_ref()
    }

    /// Changes the path of its net, if it has one.
    pub(super) fn change_path(&mut self, change: fn(&str) -> String) {
        if let Some(PlayerSpec { kind: PlayerKind::Net(Some(path)), .. }) = &self.0 {
            self.0 = Some(PlayerSpec::text_of_net(&change(path)).parse().expect("any path can be quoted"));
        }
    }
}

impl TryFrom<String> for TeacherSpec {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == "none" {
            return Ok(Self(None));
        }
        let spec = text.parse::<PlayerSpec>().map_err(|error| error.to_string())?;
        let is_limit =
            |setting: &str| ["depth", "nodes", "ms"].iter().any(|key| setting.trim().starts_with(key));
        match spec.kind {
            PlayerKind::Net(_) if spec.has_settings() => Err(
                "a net teaches with the run's own search, so it takes no settings; see selfplay.simulations"
                    .into(),
            ),
            PlayerKind::AlphaBeta if text.split(',').skip(1).any(|setting| !is_limit(setting)) => {
                Err("alphabeta teaches at full strength, so it takes only depth, nodes and ms".into())
            }
            PlayerKind::AlphaBeta | PlayerKind::Net(Some(_)) => Ok(Self(Some(spec))),
            _ => Err("a teacher is alphabeta, net:PATH or none".into()),
        }
    }
}

impl From<TeacherSpec> for String {
    fn from(teacher: TeacherSpec) -> Self {
        teacher.0.map_or("none".into(), |spec| spec.to_string())
    }
}
