use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub const TOOLC: &str = env!("CARGO_BIN_EXE_toolc");

pub fn tool(field: &str) -> String {
    format!("/** A tool. */\nexport default (input: {{ {field}: string }}) => 1\n")
}

/// An app in the folder `app`, with room beside it.
pub struct App {
    folder: TempDir,
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl App {
    /// Has the route `/a` with the tool `t`.
    pub fn new() -> App {
        let app = App { folder: tempfile::Builder::new().prefix("toolc é ").tempdir().unwrap() };
        app.write("package.json", r#"{ "type": "module" }"#);
        app.add_route("a", "first");
        app
    }

    pub fn add_route(&self, name: &str, field: &str) {
        self.write(&format!("src/app/{name}/tools/t.ts"), tool(field));
        self.write(&format!("src/app/{name}/index.ts"), "export const workflow = () => 1\n");
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("app").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Empty if there is none.
    pub fn manifest(&self, slug: &str) -> String {
        fs::read_to_string(self.path(&format!(".b4/routes/{slug}/tools.json"))).unwrap_or_default()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(TOOLC);
        command.args(arguments).current_dir(self.path(""));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Returns after the first build.
    pub fn watch(&self, flags: &[&str]) -> Watch {
        self.follow(self.command(&["watch", "--json"]).args(flags))
    }

    /// Starts a command that prints an event for each build, and returns after the first.
    pub fn follow(&self, command: &mut Command) -> Watch {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (sender, events) = mpsc::channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let watch = Watch { child, events };
        watch.until(|_| true);
        watch
    }
}

pub struct Watch {
    pub child: Child,
    events: Receiver<Value>,
}

impl Watch {
    /// Waits for a build after which `is_done` holds.
    #[track_caller]
    pub fn until(&self, is_done: impl Fn(&Value) -> bool) -> Value {
        loop {
            let event = self.events.recv_timeout(Duration::from_secs(90)).expect("the awaited build never came");
            if is_done(&event) {
                return event;
            }
        }
    }

    #[track_caller]
    pub fn until_manifest_has(&self, app: &App, slug: &str, text: &str) {
        self.until(|_| app.manifest(slug).contains(text));
    }

    #[cfg(unix)]
    #[track_caller]
    pub fn until_error(&self, code: &str) {
        self.until(|event| event["diagnostics"].as_array().unwrap().iter().any(|report| report["code"] == code));
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
