//! Keeps `docs/diagnostics.md` equal to the list of codes.

use std::{env, fs};

use crate::Severity;
use crate::diagnostics::Code;
use crate::flavour::B4;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnostics.md");
const COMMAND: &str = "UPDATE_DOCS=1 cargo test -p toolc-core reference";

fn page() -> String {
    let table = |severity| {
        let codes = Code::ALL.iter().filter(|(code, _)| code.severity() == severity);
        let rows = codes.map(|(code, doc)| format!("| `{}` | {} |\n", code.name(B4), doc.trim().replace('|', "\\|")));
        format!("| Code | Cause |\n|---|---|\n{}", rows.collect::<String>())
    };
    format!(
        "# Diagnostics\n\n\
         <!-- Generated from compiler/core/src/diagnostics/codes.rs by `{COMMAND}`. -->\n\n\
         Each diagnostic has a code, a place and a fix. `--json` gives them as data. The codes that start with `B4_` are\n\
         B4's own, and start with `DAWN_` in a Dawn app.\n\n\
         ## Errors\n\nAny error makes the exit status 1.\n\n{}\n\
         ## Warnings\n\nWarnings leave the exit status 0, unless `check` is given `--deny-warnings`.\n\n{}",
        table(Severity::Error),
        table(Severity::Warning)
    )
}

#[test]
fn the_reference_lists_every_code() {
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, page()).unwrap();
    }
    assert!(fs::read_to_string(PAGE).is_ok_and(|text| text == page()), "docs/diagnostics.md is stale: run `{COMMAND}`");
}
