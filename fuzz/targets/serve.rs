//! Any bytes as the input of `toolc serve`, on the example app. Each line must get one reply, of one line.
#![no_main]

#[path = "../../compiler/cli/src/serve/mod.rs"]
#[allow(dead_code, reason = "the handshake and the watcher's part are not fuzzed")]
mod serve;

use std::cell::RefCell;

use serve::{Message, Session, read_line};
use toolc_core::{Driver, Goal, Options};

const APP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/example");

/// The bytes from 0xf0 up stand for these, so that a run needs no corpus to get past the parser.
const PHRASES: [&str; 13] = [
    "{\"id\":1,\"method\":\"build\"}\n",
    "{\"method\":\"inputs\"}\n",
    "{\"method\":\"apply\",\"paths\":[\"",
    "\"]}\n",
    "{\"method\":\"load\",\"specifier\":\"b4:route",
    "\"}\n",
    "{\"method\":\"watch\",\"poll\":true}\n",
    "{\"id\":",
    "\",\"",
    "/support",
    "/src/tools/refund.ts",
    "/.b4/routes",
    "\\u0000",
];

thread_local! {
    static DRIVER: RefCell<Driver> =
        RefCell::new(Driver::new(Options { cwd: APP.into(), workspace: false, checker: false, cache: false }));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    DRIVER.with_borrow_mut(|driver| {
        let phrases: Vec<_> = PHRASES.into_iter().chain([driver.cwd().as_str()]).collect();
        let phrase = |byte: u8| phrases.get(usize::from(byte.checked_sub(0xf0)?));
        let input = bytes.iter().flat_map(|&byte| phrase(byte).map_or(vec![byte], |text| text.as_bytes().to_vec()));
        let mut input = std::io::Cursor::new(input.collect::<Vec<_>>());
        let mut session = Session::new(driver, Goal::CHECK);
        while let Some(line) = read_line(&mut input) {
            let mut replies = 0;
            session.respond(&line, &mut |message| {
                assert!(!serde_json::to_string(&message).unwrap().contains('\n'));
                replies += usize::from(matches!(message, Message::Result { .. } | Message::Error { .. }));
            });
            assert_eq!(replies, 1);
        }
    });
});
