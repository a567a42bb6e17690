//! The `drift` command: how far a learned model strays from the real game, by depth.

mod measure;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use serde_json::json;
use vibria_model::Net;
use vibria_players::NetPlacement;
use vibria_storage::run::{RunFolder, Shard};

use self::measure::{Depth, add_game};
use crate::arguments::whole_number;
use crate::{Program, terminal};

/// Games are followed until they have this many plies in all.
const POSITIONS: usize = 5000;

#[derive(Args)]
pub struct Drift {
    /// A run of a MuZero net. Its best net follows its newest games
    run: PathBuf,
    /// The most moves to follow from a real position
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = whole_number::<usize>(1..=100))]
    depth: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Drift {
    pub(super) fn run(self, program: Program) -> Result<()> {
        let run = RunFolder::new(&self.run);
        let game = program.game(&run.game()?)?;
        let net = program.loader.net(game, Some(&self.run.to_string_lossy()), &NetPlacement::default())?;
        let net = match net {
            Net::Batched(net) if net.dynamics().is_some() => net,
            _ => bail!(
                "{}: its net has no model of the game; 'train --preset muzero' makes one",
                self.run.display()
            ),
        };

        let mut depths = vec![Depth::default(); self.depth];
        let mut positions = 0;
        for path in run.shards_of(game.rules())?.iter().rev() {
            if positions >= POSITIONS {
                break;
            }
            for stored in Shard::read(path, game.name())?.games {
                if positions < POSITIONS {
                    let history = stored.history(game.rules()).map_err(anyhow::Error::msg)?;
                    add_game(game, net.as_ref(), &history, &mut depths)?;
                    positions += history.plies();
                }
            }
        }
        depths.retain(|depth| depth.value_error.count > 0);
        let text = if self.json { json_of(game.name(), &depths) } else { table_of(&depths) };
        Ok(writeln!(terminal::stdout(), "{text}")?)
    }
}

fn json_of(game: &str, depths: &[Depth]) -> String {
    let mut rows = Vec::new();
    for (index, depth) in depths.iter().enumerate() {
        let [value_error, same_move, illegal_share, ends_seen, false_ends] = depth.means();
        rows.push(json!({
            "depth": index + 1,
            "positions": depth.value_error.count,
            "value_error": value_error,
            "same_move": same_move,
            "illegal_share": illegal_share,
            "ends_seen": ends_seen,
            "false_ends": false_ends,
        }));
    }
    json!({ "game": game, "depths": rows }).to_string()
}

fn table_of(depths: &[Depth]) -> String {
    let mut text = String::from(
        "What the net foresees after some moves, beside what it makes of the real position.\n\n",
    );
    text += "  Depth  Positions  Value error  Same move  Illegal policy  Ends seen  False ends";
    for (index, depth) in depths.iter().enumerate() {
        let [value_error, shares @ ..] = depth.means();
        text +=
            &format!("\n{:>7}{:>11}{:>13.3}", index + 1, depth.value_error.count, value_error.unwrap_or(0.0));
        for (share, width) in shares.into_iter().zip([11, 16, 11, 12]) {
            text +=
                &format!("{:>width$}", share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share)));
        }
    }
    text
}
