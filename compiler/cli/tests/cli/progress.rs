//! Progress on a real pseudo-terminal. A build is made long by holding the app's lock, which it must wait for.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::FromRawFd;
use std::process::{Child, Stdio};
use std::ptr::null_mut;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::support::App;

const ERASE_LINE: &str = "\x1b[2K";

struct Terminal {
    output: Receiver<Vec<u8>>,
    child: Child,
    seen: Vec<u8>,
}

/// The side that shows the output, and the side that a program writes to.
fn open_terminal() -> [File; 2] {
    let (mut ends, mut size) = ([0; 2], libc::winsize { ws_row: 24, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 });
    let [screen, program] = &mut ends;
    // SAFETY: the pointers are valid for the call, and each descriptor that it opens gets one owner.
    unsafe {
        assert_eq!(libc::openpty(screen, program, null_mut(), null_mut(), &raw mut size), 0);
        // Only the copies are closed on `exec`, so that the children of other tests don't keep the terminal open.
        ends.map(|end| File::from_raw_fd(end).try_clone().unwrap())
    }
}

impl Terminal {
    /// Only stderr is the terminal.
    fn start(app: &App, arguments: &[&str], ci: &str) -> Terminal {
        let ([mut screen, stderr], (sender, output)) = (open_terminal(), mpsc::channel());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        let mut command = app.command(arguments);
        command.env("TERM", "xterm").env("CI", ci).stdout(Stdio::null()).stderr(stderr);
        Terminal { output, child: command.spawn().unwrap(), seen: Vec::new() }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.seen).into()
    }

    /// Returns whether the terminal is still open.
    fn read(&mut self) -> bool {
        let bytes = self.output.recv_timeout(Duration::from_secs(90));
        assert_ne!(bytes, Err(RecvTimeoutError::Timeout), "nothing came after {:?}", self.text());
        bytes.map(|bytes| self.seen.extend(bytes)).is_ok()
    }

    #[track_caller]
    fn until(&mut self, text: &str) {
        while !self.text().contains(text) {
            assert!(self.read(), "{text:?} never showed in {:?}", self.text());
        }
    }

    /// Waits for the command to succeed, and gives all that it has shown.
    fn finish(mut self) -> String {
        while self.read() {}
        assert!(self.child.wait().unwrap().success());
        self.text()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn lock(app: &App) -> File {
    fs::create_dir_all(app.path(".b4/cache")).unwrap();
    let lock = File::create(app.path(".b4/cache/lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn long_work_shows_on_a_terminal_and_nowhere_else() {
    let app = App::new();
    let lock = lock(&app);
    let mut silent = [Terminal::start(&app, &["typegen"], "true"), Terminal::start(&app, &["typegen", "--json"], "")];
    let piped = app.command(&["typegen"]).env("CI", "").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut shown = [Terminal::start(&app, &["typegen"], ""), Terminal::start(&app, &["watch"], "")];
    shown.iter_mut().for_each(|terminal| terminal.until("Updating the artifacts"));
    // The log tells of the wait later than progress would have shown.
    silent.iter_mut().chain(&mut shown).for_each(|terminal| terminal.until("waiting"));
    drop(lock);

    let [typegen, watch] = shown;
    drop(watch);
    let text = typegen.finish();
    assert!(text.ends_with(ERASE_LINE), "it is cleared: {text:?}");
    let before_log = text[..text.find("waiting").unwrap()].rsplit(ERASE_LINE).next().unwrap();
    assert!(!before_log.contains("Updating"), "the log has its own line: {text:?}");
    let piped = String::from_utf8(piped.wait_with_output().unwrap().stderr).unwrap();
    for text in silent.map(Terminal::finish).into_iter().chain([piped]) {
        assert!(!text.contains("Updating") && !text.contains(ERASE_LINE), "{text:?}");
    }
}
