//! Runs an embedded script in a Node child, and exchanges lines of JSON with it.
//!
//! The script arrives on stdin: a command line is too short for it on Windows, and a temp file would be a write.
//! The other end is `compiler/node/serve.ts`, which ends the child and its own children when stdin closes. So nothing
//! outlives this process, however it ends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reads as many bytes as its argument says, and imports them.
const LOADER: &str = "const s=Buffer.alloc(+process.argv[1]);\
    for(let n=0;n<s.length;)n+=require('node:fs').readSync(0,s,n,s.length-n)||process.exit(1);\
    import('data:text/javascript;base64,'+s.toString('base64'))";

/// Starts each reply. Any other line only shows that the child is alive.
const REPLY_MARK: &str = "toolc-reply ";

/// How long a child may take to end by itself.
const GRACE: Duration = Duration::from_secs(1);

pub struct Node {
    child: Child,
    input: Option<Sender<Vec<u8>>>,
    lines: Receiver<Vec<u8>>,
    stderr: Receiver<String>,
}

#[derive(Debug)]
pub enum NodeError {
    Start(io::Error),
    /// The child ended, or its reply made no sense. Holds what is known of the reason.
    Died(String),
    Silent(Duration),
}

impl fmt::Display for NodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(error) if error.kind() == io::ErrorKind::NotFound => {
                write!(formatter, "`node` is not on the PATH")
            }
            Self::Start(error) => write!(formatter, "`node` did not start: {error}"),
            Self::Died(reason) => write!(formatter, "Node stopped: {reason}"),
            Self::Silent(time) => write!(formatter, "Node gave no answer for {} s", time.as_secs_f64()),
        }
    }
}

impl Node {
    /// Starts `script`, an ES module from `compiler/core/embedded` that calls `serve`.
    pub fn start(script: &str) -> Result<Node, NodeError> {
        let mut command = Command::new("node");
        command.args(["--input-type=commonjs", "--eval", LOADER, &script.len().to_string()]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A group of its own lets the child end its children with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(NodeError::Start)?;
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
        Ok(Node { child, input: Some(input), lines, stderr })
    }

    /// Sends one request and waits for its reply, for as long as the child shows progress every `patience`.
    ///
    /// After an error the child is of no further use.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize, patience: Duration) -> Result<T, NodeError> {
        let garbled = |error| NodeError::Died(format!("a message was malformed: {error}"));
        let mut line = serde_json::to_vec(request).map_err(garbled)?;
        line.push(b'\n');
        if let Some(input) = &self.input {
            _ = input.send(line);
        }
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
        self.input = None;
        let deadline = Instant::now() + GRACE;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        _ = self.child.kill();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.stop();
    }
}
