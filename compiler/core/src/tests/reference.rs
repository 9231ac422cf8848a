//! Keeps `docs/diagnostics.md` equal to the list of codes.

use std::{env, fs};

use crate::Severity;
use crate::diagnostics::{Code, listed};
use crate::flavour::B4;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnostics.md");
const COMMAND: &str = "UPDATE_DOCS=1 cargo test -p toolc-core reference";

const IGNORING: &str = r#"## Accepting a warning

A comment accepts a warning that you have weighed, so that no command or plugin reports it and `--deny-warnings` passes.

```ts
// toolc-ignore no-description the name says it all
export default (input: {
  /** @min 1 */
  count: number // toolc-ignore ignored-tag: another generator reads it
}) => input.count
```

- On a line of its own, it applies to the next line of code, and may stand on either side of a doc comment. After code, it applies to that line. The warning must start there, and one about a whole file counts as on the first line.
- Commas join several codes, and the rest is your reason. One comment in a shared type serves every tool that reaches it.
- A comment that can have no effect is the warning `bad-ignore`, and one that accepts nothing is `idle-ignore`. Only a run without errors that looks for a code calls its comments idle: `typegen` leaves `no-description` to `check`, and `check` leaves `left-out` to `build`. Under `--provider`, a comment is idle if no provider has a caveat there. Outside the app's folder, only `--workspace` judges it.

No comment accepts an error or a warning about a guard. It can accept these:
"#;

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
         ## Warnings\n\nWarnings leave the exit status 0, unless `check` is given `--deny-warnings`.\n\n{}\n{IGNORING}\n{}.\n",
        table(Severity::Error),
        table(Severity::Warning),
        listed(&Code::IGNORABLE.map(Code::bare_name)),
    )
}

#[test]
fn the_reference_lists_every_code() {
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, page()).unwrap();
    }
    assert!(fs::read_to_string(PAGE).is_ok_and(|text| text == page()), "docs/diagnostics.md is stale: run `{COMMAND}`");
}
