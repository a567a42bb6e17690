//! How much more memory this process can have.

use std::fs;
use std::path::Path;

/// In bytes: the least that the machine, a control group or a limit on the process leaves. Only Linux tells.
pub fn at_hand() -> u64 {
    let kibibytes = |file, label| number(Path::new(file), label).map(|count| count * 1024);
    let below_limit = |label, used| {
        Some(
            number(Path::new("/proc/self/limits"), label)?
                .saturating_sub(kibibytes("/proc/self/status", used)?),
        )
    };
    let bounds = [
        kibibytes("/proc/meminfo", "MemAvailable:"),
        below_limit("Max address space", "VmSize:"),
        below_limit("Max data size", "VmData:"),
        left_in_control_groups(),
    ];
    bounds.into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// Fails unless there is room for hash tables of so many megabytes, once those `freed` are gone.
pub(crate) fn check_hash(megabytes: usize, freed: usize) -> Result<(), String> {
    if megabytes <= freed {
        return Ok(());
    }
    let room = (at_hand() >> 20) + freed as u64;
    if megabytes as u64 > room {
        return Err(format!(
            "the hash tables need {megabytes} MB of memory, and {room} MB are at hand; lower hash"
        ));
    }
    Ok(())
}

/// Cached files do not count as used, since the system gives that memory back.
fn left_in_control_groups() -> Option<u64> {
    let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
    let left = |line: &str| {
        let (root, limit, used, group) = match line.split_once(':')?.1.split_once(':')? {
            ("", group) => ("/sys/fs/cgroup", "memory.max", "anon ", group),
            ("memory", group) => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ", group),
            _ => return None,
        };
        let folders =
            Path::new(group.trim_start_matches('/')).ancestors().map(|group| Path::new(root).join(group));
        let left_in = |folder: &Path| {
            Some(number(&folder.join(limit), "")?.saturating_sub(number(&folder.join("memory.stat"), used)?))
        };
        folders.filter_map(|folder| left_in(&folder)).min()
    };
    memberships.lines().filter_map(left).min()
}

/// The number after the label that starts a line of the file.
fn number(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
