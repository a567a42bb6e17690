//! An outside engine's process. Nothing here blocks, and dropping it kills all that it started.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use rustix::process::{Pid, Signal, kill_process_group};

/// A longer line is read as several.
const MAX_LINE_BYTES: u64 = 1 << 16;
/// The time that an engine has to obey `quit`.
const QUIT_TIMEOUT: Duration = Duration::from_millis(100);

pub(super) struct Process {
    child: Child,
    commands: Sender<String>,
    answers: Receiver<String>,
}

impl Process {
    pub fn start(command: &[String]) -> io::Result<Self> {
        // A group of its own catches the children of a wrapper script, and keeps Ctrl-C for us.
        let mut child = Command::new(&command[0])
            .args(&command[1..])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (commands, to_write) = crossbeam_channel::unbounded::<String>();
        thread::spawn(move || to_write.into_iter().try_for_each(|text| input.write_all(text.as_bytes())));
        let (to_read, answers) = crossbeam_channel::bounded(256);
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            let mut line = Vec::new();
            while output
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .is_ok_and(|length| length > 0)
                && to_read.send(String::from_utf8_lossy(&line).into()).is_ok()
            {
                line.clear();
            }
        });
        Ok(Self { child, commands, answers })
    }

    /// An engine that has died shows it when it is next listened to.
    pub fn send(&self, text: &str) {
        let _ = self.commands.send(format!("{text}\n"));
    }

    /// The next line, if one comes within `wait`; or how the engine has ended.
    pub fn listen(&mut self, wait: Duration) -> Result<Option<String>, String> {
        match self.answers.recv_timeout(wait) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                self.kill();
                Err(self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string()))
            }
        }
    }

    fn kill(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.send("quit");
        let deadline = Instant::now() + QUIT_TIMEOUT;
        while self.answers.recv_deadline(deadline).is_ok() && Instant::now() < deadline {}
        self.kill();
        let _ = self.child.wait();
    }
}
