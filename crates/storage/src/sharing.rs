//! Nets that may leave the machine that trained them.

use std::path::Path;

use toml::{Table, Value};
use vibria_model::Checkpoint;

/// The settings that can hold a path, by section and name.
const PATH_SETTINGS: [(&str, &str); 3] =
    [("gate", "openings"), ("selfplay", "tables"), ("teacher", "player")];

/// A net to play with, whose provenance names files but not the folders that they were in.
pub fn for_sharing(checkpoint: &Checkpoint) -> Checkpoint {
    let mut provenance = checkpoint.provenance.clone();
    provenance.teacher = provenance.teacher.as_deref().map(without_folders);
    for source in &mut provenance.learned_from {
        *source = without_folders(source);
    }
    let mut settings: Table = provenance.settings.parse().unwrap_or_default();
    for (section, name) in PATH_SETTINGS {
        if let Some(Value::String(text)) = settings.get_mut(section).and_then(|section| section.get_mut(name))
        {
            *text = without_folders(text);
        }
    }
    provenance.settings = settings.to_string();
    Checkpoint::new(checkpoint.weights.clone(), provenance)
}

/// A path, or `net:` and one, cut down to its last name.
pub fn without_folders(text: &str) -> String {
    let (kind, path) = text.strip_prefix("net:").map_or(("", text), |path| ("net:", path));
    let name = Path::new(path.trim_matches(['\'', '"'])).file_name().unwrap_or_default();
    format!("{kind}{}", name.display())
}
