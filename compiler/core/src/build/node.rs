//! Runs an embedded script in a Node child, and exchanges lines of JSON with it.
//!
//! The script arrives on stdin: a command line is too short for it on Windows, and a temp file would be a write.
//! The other end is `compiler/node/serve.ts`, which ends when stdin closes. A child that is busy would not notice that,
//! so on Unix a shell waits beside it and ends its whole process group, however this process ends. Windows ends the
//! child's own children with it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reads as many bytes as its first argument says, and runs them.
const LOADER: &str = "const s=Buffer.alloc(+process.argv[1]);\
    for(let n=0;n<s.length;)n+=require('node:fs').readSync(0,s,n,s.length-n)||process.exit(1);\
    new Function('require',s.toString())(require)";

/// Starts each reply. Any other line only shows that the child is alive.
const REPLY_MARK: &str = "toolc-reply ";

/// How long to wait for the end of a dead child's stderr, which its own children may hold open.
const GRACE: Duration = Duration::from_secs(1);

pub struct Node {
    child: Child,
    /// The shell that ends the child's process group when its stdin closes.
    lifeline: Option<Child>,
    input: Sender<Vec<u8>>,
    lines: Receiver<Vec<u8>>,
    stderr: Receiver<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum NodeError {
    #[error("`node` is not on the PATH")]
    Missing,
    #[error("`node` did not start: {0}")]
    Start(io::Error),
    /// The child ended, or its reply made no sense. Holds what is known of the reason.
    #[error("Node stopped: {0}")]
    Died(String),
    #[error("Node gave no answer for {} s", .0.as_secs_f64())]
    Silent(Duration),
}

impl Node {
    /// Starts `script`, a bundle from `compiler/core/embedded` that calls `serve`. Its second argument is this binary.
    pub fn start(script: &str) -> Result<Node, NodeError> {
        let mut command = Command::new("node");
        command.args(["--experimental-vm-modules", "--no-warnings", "--input-type=commonjs", "--eval", LOADER]);
        command.arg(script.len().to_string()).args(std::env::current_exe());
        // Reading those certificates can double the time that Node takes to start, and no script opens a connection.
        command.env_remove("NODE_EXTRA_CA_CERTS");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let is_missing = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
        let mut child =
            command.spawn().map_err(|it| if is_missing(&it) { NodeError::Missing } else { NodeError::Start(it) })?;
        let lifeline = lifeline(&child);
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(mut stderr_pipe)) = pipes else { unreachable!("all are piped") };

        // Each pipe has a thread, so that a child that neither reads nor writes can't block the caller.
        let (input, to_write) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || to_write.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        let (line_sender, lines) = mpsc::channel();
        let stdout = BufReader::new(stdout).split(b'\n');
        thread::spawn(move || stdout.map_while(Result::ok).try_for_each(|line| line_sender.send(line)));
        let (stderr_sender, stderr) = mpsc::channel();
        thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = stderr_pipe.read_to_end(&mut bytes);
            stderr_sender.send(String::from_utf8_lossy(&bytes).into_owned())
        });
        _ = input.send(script.into());
        Ok(Node { child, lifeline, input, lines, stderr })
    }

    /// Sends one request and waits for its reply, for as long as the child shows progress every `patience`.
    ///
    /// After an error the child is of no further use.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize, patience: Duration) -> Result<T, NodeError> {
        let garbled = |error| NodeError::Died(format!("a message was malformed: {error}"));
        let mut line = serde_json::to_vec(request).map_err(garbled)?;
        line.push(b'\n');
        _ = self.input.send(line);
        loop {
            match self.lines.recv_timeout(patience) {
                Ok(line) => {
                    if let Some(reply) = line.strip_prefix(REPLY_MARK.as_bytes()) {
                        return serde_json::from_slice(reply).map_err(garbled);
                    }
                }
                Err(RecvTimeoutError::Timeout) => return Err(NodeError::Silent(patience)),
                Err(RecvTimeoutError::Disconnected) => return Err(NodeError::Died(self.last_words())),
            }
        }
    }

    fn last_words(&mut self) -> String {
        let status = self.stop();
        let stderr = self.stderr.recv_timeout(GRACE).unwrap_or_default();
        let mut lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        match lines.clone().find(|line| line.to_lowercase().contains("error")).or_else(|| lines.next()) {
            Some(line) => line.chars().take(300).collect(),
            None => status,
        }
    }

    /// Ends the child, and says how it ended.
    fn stop(&mut self) -> String {
        _ = self.child.kill();
        // Waiting closes its stdin first.
        _ = self.lifeline.take().map(|mut shell| shell.wait());
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

#[cfg(unix)]
fn lifeline(child: &Child) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "read line; kill -s KILL 0"]).process_group(child.id().try_into().ok()?);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

#[cfg(not(unix))]
fn lifeline(_: &Child) -> Option<Child> {
    None
}

impl Drop for Node {
    fn drop(&mut self) {
        self.stop();
    }
}
