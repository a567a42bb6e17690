//! The trained nets that come with the program. `checkpoints/README.md` says how each was made.

macro_rules! by_game {
    ($game:expr, $($name:literal),*) => {
        match $game {
            $($name => Some(include_bytes!(concat!("../../../checkpoints/", $name, ".safetensors"))),)*
            _ => None,
        }
    };
}

pub(crate) fn shipped_net(game: &str) -> Option<&'static [u8]> {
    by_game!(
        game,
        "cescacs",
        "grand-cescacs",
        "glinski",
        "mccooey",
        "mini-hexchess",
        "chess",
        "ultimate-tictactoe",
        "connect4",
        "tictactoe"
    )
}
