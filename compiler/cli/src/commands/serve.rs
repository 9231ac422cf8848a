use std::process::ExitCode;
use std::{io, thread};

use camino::Utf8PathBuf;
use clap::Args;
use toolc_core::{Checks, Goal, Output};

use crate::options::CompileFlags;
use crate::output;
use crate::serve::{Message, Session, read_line};
use crate::watcher::{Wake, Watcher};

/// Answer JSON requests on stdin until it closes, for `toolc/compiler` and the plugins
#[derive(Args)]
#[command(after_help = r#"Examples:
  echo '{"id":1,"method":"build"}' | toolc serve"#)]
pub struct Serve {
    /// Write no artifacts
    #[arg(long)]
    no_write: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

impl Serve {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let goal = Goal { output: if self.no_write { Output::Skip } else { Output::Write }, checks: Checks::Bundled };
        let mut session = Session::new(self.compile.driver(cwd, false), goal);
        send(Message::READY);
        let mut lines = std::iter::from_fn(|| read_line(&mut io::stdin().lock()));
        while session.watch().is_none()
            && let Some(line) = lines.next()
        {
            session.respond(&line, &mut send);
        }
        if let Some(settings) = session.watch() {
            watch(&mut session, lines, settings.poll);
        }
        session.driver.stop_checker();
        ExitCode::SUCCESS
    }
}

fn watch(session: &mut Session, lines: impl Iterator<Item = Vec<u8>> + Send + 'static, poll: bool) {
    let mut watcher = Watcher::new(poll);
    let forward = watcher.messenger();
    thread::spawn(move || lines.map(Some).chain([None]).for_each(forward));
    loop {
        watcher.follow(session.driver);
        match watcher.wait(session.driver) {
            Wake::BuildIsDue => send(session.build_unasked()),
            Wake::RetryIsDue => {
                let built = session.build_unasked();
                // A retry that fails again is not announced.
                if !session.driver.has_failed_writes() {
                    send(built);
                }
            }
            Wake::Message(Some(line)) => {
                // A bundler may ask as soon as a save starts, so wait for the save to end rather than read a
                // half-written file.
                if watcher.settle(session.driver) {
                    send(session.build_unasked());
                }
                session.respond(&line, &mut send);
            }
            Wake::Message(None) => return,
        }
    }
}

fn send(message: Message) {
    output::json_line(&message);
}
