//! The one way from a player's text to a player, and from a path to a net.

use std::path::Path;
use std::sync::Arc;

use vibria_model::{Checkpoint, EvaluationError, Net, Weights};
use vibria_rules::Oracle;
use vibria_storage::{net_file, read_within};
use vibria_tables::{Book, Tablebase};

use crate::lookup::LookupPlayer;
use crate::slipping::SlippingPlayer;
use crate::varied::VariedPlayer;
use crate::{GameHandle, PlayerError, PlayerFactory, PlayerKind, PlayerSpec};

/// Makes a net that needs libtorch ready to play. Only a program that links libtorch has one.
pub type ToDevice = fn(&Weights, &NetPlacement) -> Result<Net, String>;

/// Where and how a player evaluates a net that needs libtorch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetPlacement {
    /// The name of a device.
    pub device: String,
    /// The name of a precision.
    pub precision: String,
    /// The most leaves that it evaluates at once.
    pub batch_size: usize,
}

impl Default for NetPlacement {
    fn default() -> Self {
        Self { device: "auto".into(), precision: "auto".into(), batch_size: 32 }
    }
}

/// Loads players and nets.
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    /// Gives the checkpoint that a player's text names, or why it cannot be read.
    pub read: &'a (dyn Fn(&str) -> Result<Vec<u8>, String> + Sync),
    /// None in a program that has no libtorch.
    pub to_device: Option<ToDevice>,
}

impl Loader<'static> {
    /// A loader for which a net's name is the path of a checkpoint, or of a run folder.
    pub fn of_files(to_device: Option<ToDevice>) -> Self {
        Self { read: &read_net_file, to_device }
    }
}

fn read_net_file(path: &str) -> Result<Vec<u8>, String> {
    let path = Path::new(path);
    read_within(&net_file(path), Checkpoint::MAX_BYTES).map_err(|error| {
        if path.is_dir() { format!("it is not a run folder ({error})") } else { error.cause }
    })
}

impl Loader<'_> {
    /// The player that `spec` names, with its book and tables. An outside engine is started once, to see that it works.
    pub fn player(&self, game: GameHandle, spec: &PlayerSpec) -> Result<PlayerFactory, PlayerError> {
        let mut book = None;
        let mut oracle: Option<Arc<dyn Oracle>> = None;
        if let Some(path) = &spec.book {
            book = Some(Arc::new(Book::open(game.rules(), path.as_ref()).map_err(PlayerError::invalid)?));
        }
        if let Some(folder) = &spec.tables {
            oracle =
                Some(Arc::new(Tablebase::open(game.rules(), folder.as_ref()).map_err(PlayerError::invalid)?));
        }
        let mut factory = self.searcher(game, spec)?;
        let own_seed = spec.seed.unwrap_or(0);
        if let Some(margin) = spec.variety {
            factory = PlayerFactory::new(spec.limits, move |seed| {
                Box::new(VariedPlayer::new(game, factory.player(seed), margin, own_seed, seed))
            });
        }
        if let Some(share) = spec.slips {
            factory = PlayerFactory::new(spec.limits, move |seed| {
                Box::new(SlippingPlayer::new(factory.player(seed), share, own_seed, seed))
            });
        }
        if book.is_none() && oracle.is_none() {
            return Ok(factory);
        }
        Ok(PlayerFactory::new(spec.limits, move |seed| {
            Box::new(LookupPlayer::new(factory.player(seed), book.clone(), oracle.clone(), seed))
        }))
    }

    /// The same, without any book, tables, variety or slips that `spec` names.
    pub fn searcher(&self, game: GameHandle, spec: &PlayerSpec) -> Result<PlayerFactory, PlayerError> {
        match &spec.kind {
            PlayerKind::Random => Ok(PlayerFactory::random()),
            PlayerKind::Minimax => Ok(PlayerFactory::new(spec.limits, move |_| game.minimax())),
            PlayerKind::AlphaBeta => Ok(PlayerFactory::alphabeta_as(game, spec, None)),
            PlayerKind::Rollouts => Ok(PlayerFactory::rollouts_as(game, spec)),
            PlayerKind::Net(path) => {
                let net = self.net(game, path.as_deref(), &spec.placement)?;
                Ok(PlayerFactory::net_as(game, spec, net))
            }
            PlayerKind::Hybrid(path) => {
                let weights = self.checkpoint(game, path.as_deref())?.weights;
                let Some(net) = weights.inline_net() else {
                    let found = weights.spec().architecture.name();
                    return Err(PlayerError::invalid(format!(
                        "{spec}: hybrid needs a sparse net, and this is a {found}"
                    )));
                };
                Ok(PlayerFactory::alphabeta_as(game, spec, Some(net)))
            }
            #[cfg(unix)]
            PlayerKind::Uci(engine) => crate::outside::factory(spec, engine),
            #[cfg(not(unix))]
            PlayerKind::Uci(_) => {
                Err(PlayerError::invalid(format!("{spec}: an outside engine cannot play here")))
            }
        }
    }

    /// The net that a player searches with, if it has one.
    pub fn net_of(&self, game: GameHandle, spec: &PlayerSpec) -> Result<Option<Net>, PlayerError> {
        match &spec.kind {
            PlayerKind::Net(path) | PlayerKind::Hybrid(path) => {
                self.net(game, path.as_deref(), &spec.placement).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The checkpoint at `path`, or the shipped one.
    pub fn checkpoint(&self, game: GameHandle, path: Option<&str>) -> Result<Checkpoint, PlayerError> {
        let refuse = |cause| PlayerError::net(game, path, cause);
        let checkpoint = match (path, game.shipped_net()) {
            (Some(path), _) => Checkpoint::from_bytes(&(self.read)(path).map_err(refuse)?, &game.encodings()),
            (None, Some(bytes)) => Checkpoint::from_bytes(bytes, &game.encodings()),
            (None, None) => {
                let advice = format!("'train' makes one, to name as in net:runs/{}", game.name());
                return Err(refuse(format!("none comes with this program; {advice}")));
            }
        };
        checkpoint.map_err(|error| refuse(error.to_string()))
    }

    /// The net at `path`, or the shipped one. A batched net is tried on a full batch, which warms it up.
    pub fn net(
        &self,
        game: GameHandle,
        path: Option<&str>,
        placement: &NetPlacement,
    ) -> Result<Net, PlayerError> {
        let refuse = |cause| PlayerError::net(game, path, cause);
        let weights = self.checkpoint(game, path)?.weights;
        if let Some(net) = weights.inline_net() {
            return Ok(Net::Inline(net));
        }
        let Some(to_device) = self.to_device else {
            let kind = weights.spec().architecture.name();
            return Err(refuse(format!("it is a {kind}, which needs libtorch; the vibria program plays it")));
        };
        let net = to_device(&weights, placement).map_err(refuse)?;
        let (inputs, _) = game.encode(&game.rules().start(), net.encoding(), placement.batch_size);
        match net.evaluate(&inputs) {
            Ok(_) => Ok(net),
            Err(error @ EvaluationError::OutOfMemory(_)) => {
                Err(refuse(format!("{error}; lower the player's batch=")))
            }
            Err(error) => Err(refuse(error.to_string())),
        }
    }
}
