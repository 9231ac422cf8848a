//! Diagnostics as the workflow commands with which GitHub Actions annotates a pull request.

use std::env;

use camino::Utf8PathBuf;
use toolc_core::{RenderedDiagnostic, Severity, printable, relative};

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").lines().map(printable).collect::<Vec<_>>().join("%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn annotation(diagnostic: &RenderedDiagnostic) -> String {
    let mut properties = vec![format!("title={}", escape_property(&diagnostic.code))];
    if let Some(at) = &diagnostic.location {
        // GitHub wants paths from the repository's root, wherever the step runs.
        let root = env::var("GITHUB_WORKSPACE").map_or_else(|_| env::current_dir(), |root| Ok(root.into()));
        let root = root.and_then(dunce::canonicalize).ok().and_then(|root| Utf8PathBuf::try_from(root).ok());
        let root = root.filter(|root| at.absolute_path.starts_with(root));
        let file = root.map_or(at.file.clone(), |root| relative(&at.absolute_path, &root));
        properties.push(format!("file={}", escape_property(&file)));
        let mut numbers = vec![("line", at.line), ("endLine", at.end_line)];
        // It takes columns only within one line.
        if at.line == at.end_line {
            numbers.extend([("col", at.column), ("endColumn", at.end_column)]);
        }
        properties.extend(numbers.into_iter().filter_map(|(name, number)| Some(format!("{name}={}", number?))));
    }
    let level = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    let message = if diagnostic.help.is_empty() {
        diagnostic.message.clone()
    } else {
        format!("{}\n{}", diagnostic.message, diagnostic.help)
    };
    format!("::{level} {}::{}", properties.join(","), escape_message(&message))
}
