//! Fuzz targets, one for each parser. `scripts/fuzz` runs them.

pub mod parsers;

use std::fs;
use std::path::Path;

/// Starts a target's corpus with inputs that its parser accepts.
pub fn write_seeds(target: &str, parser: &parsers::Parser) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    for (number, seed) in (parser.seeds)().iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
}

#[macro_export]
macro_rules! target {
    ($parser:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::write_seeds(env!("CARGO_BIN_NAME"), &$crate::parsers::$parser),
            |bytes: &[u8]| {
                ($crate::parsers::$parser.accepts)(bytes);
            }
        );
    };
}
