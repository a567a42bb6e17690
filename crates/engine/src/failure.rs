//! Every failure ends as one line on standard error, and an exit status.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::{env, fmt};

use console::style;

use crate::terminal;

/// A mistake in the command line itself, which exits with status 2.
#[derive(Debug)]
struct BadUsage(String);

impl fmt::Display for BadUsage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadUsage {}

/// The error for a mistake in the command line.
pub fn bad_usage(cause: impl fmt::Display) -> anyhow::Error {
    BadUsage(cause.to_string()).into()
}

/// Whether [`bad_usage`] made the error.
pub fn is_bad_usage(error: &anyhow::Error) -> bool {
    error.is::<BadUsage>()
}

pub(crate) fn report(command: impl FnOnce() -> anyhow::Result<()>) -> ExitCode {
    // libtorch's errors arrive as panics that carry kilobytes of C++ trace.
    static FIRST_PANIC: OnceLock<String> = OnceLock::new();
    if env::var_os("VIBRIA_TRACE").is_none() {
        panic::set_hook(Box::new(|panic| drop(FIRST_PANIC.set(panic.to_string()))));
    }
    let outcome = panic::catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|_| {
        let cause: String =
            FIRST_PANIC.get().map_or("", String::as_str).replace('\n', " ").chars().take(240).collect();
        anyhow::bail!("internal failure, please report it (VIBRIA_TRACE=1 shows more): {cause}")
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader such as `head` has simply seen enough.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = write!(io::stderr(), "{} ", style("error:").red().bold().for_stderr());
    let _ = writeln!(terminal::stderr(), "{error}");
    ExitCode::from(if is_bad_usage(&error) { 2 } else { 1 })
}
