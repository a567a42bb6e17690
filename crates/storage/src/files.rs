use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// A file's bytes, unless there are more than `max_bytes`.
pub fn read_within(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    let too_long = || io::Error::other(format!("it is longer than the limit of {} GiB", max_bytes >> 30));
    let length = file.metadata()?.len();
    if length > max_bytes {
        return Err(too_long());
    }
    bytes.try_reserve_exact(length as usize)?;
    // A pipe has no length to look at.
    if file.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(too_long());
    }
    Ok(bytes)
}

/// Replaces a file, so that after a crash at any moment it is whole: either the old one or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = unfinished(path);
    let write = || {
        fs::create_dir_all(folder)?;
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        File::open(folder)?.sync_all()
    };
    // On a full disk, half a file only makes matters worse.
    write().inspect_err(|_| _ = fs::remove_file(&draft))
}

/// The name of a file while it is being written.
pub fn unfinished(path: &Path) -> PathBuf {
    path.with_extension("partial")
}
