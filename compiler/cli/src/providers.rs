//! The `--provider` flag of `check` and `scan`.

use toolc_core::scanning::Code;
use toolc_core::{RenderedDiagnostic, apply_ignores};

use crate::options::FORMATS;

pub const STATUS: &str = "Applying the providers' rules";

/// What `check` finds for the providers `asked`, less what comments accept. `comments` are those not yet judged.
pub fn review(
    asked: &[String],
    mut comments: Vec<RenderedDiagnostic>,
    mut check: impl FnMut(&[String]) -> Vec<RenderedDiagnostic>,
) -> Vec<RenderedDiagnostic> {
    if asked.is_empty() {
        return Vec::new();
    }
    let mut found = check(asked);
    comments.retain(|it| it.ignore.is_some_and(|(_, code)| code == Code::ProviderCaveat));
    if !comments.is_empty() {
        // A comment may be for a provider that another run asks about, so it is idle only if none has a caveat there.
        let others = Vec::from_iter(FORMATS.map(String::from).into_iter().filter(|it| !asked.contains(it)));
        found.extend(check(&others).into_iter().filter(|it| it.is_accepted()).chain(comments));
    }
    apply_ignores(&mut found, |_| true);
    found
}
