use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use serde::Serialize;
use tabwriter::TabWriter;
use toolc_core::diff::Change;
use toolc_core::providers::Rules;
use toolc_core::scanning::{Os, System};
use toolc_core::{RenderedDiagnostic, Severity, printable};
use toolc_scan::{Revision, Tool};

use crate::options::{FORMATS, Format};
use crate::output::{self, count};
use crate::progress::Progress;
use crate::providers;

/// List the tools of any repository, without installing or running it
#[derive(Args)]
#[command(after_help = "Examples:
  toolc scan                                       Every tool below this folder, with its tokens
  toolc scan packages/server --json                With each description and schema
  toolc scan --provider openai --max-tokens 20000  Exit 1 if OpenAI would refuse a tool, or they take more
  toolc scan --base origin/main --format github    In CI: annotate what a pull request breaks")]
pub struct Scan {
    /// Folders or files to scan, in place of the whole folder
    #[arg(value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// How to print diagnostics
    #[arg(long, default_value = "human", conflicts_with = "json")]
    format: Format,
    /// Fail if this model API would refuse a tool. May be repeated, and needs Node
    #[arg(long, value_name = "NAME", value_parser = FORMATS, value_delimiter = ',')]
    provider: Vec<String>,
    /// Fail if the tools take more tokens than this in all
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    /// Fail if a tool has a breaking change since this git revision
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Exit 1 on a warning too, such as an incomplete tool, unless a `// toolc-ignore CODE` comment accepts it
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Serialize)]
struct ScanJson<'a> {
    tools: &'a [Tool],
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a [Change]>,
    diagnostics: &'a [RenderedDiagnostic],
}

impl Scan {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        self.scan(&cwd).unwrap_or_else(|message| output::bad_usage(&message))
    }

    fn scan(self, cwd: &Utf8Path) -> Result<ExitCode, String> {
        let real = |path: &Utf8Path| Os.real_path(path).map_err(|error| format!("cannot open {path}: {error}"));
        let cwd = real(cwd)?;
        let paths = self.paths.iter().map(|path| real(&cwd.join(path))).collect::<Result<Vec<_>, _>>()?;
        let paths = if paths.is_empty() { vec![cwd.clone()] } else { paths };
        let base = self.base.map(|name| Revision::open(&cwd, &name)).transpose()?.map(Arc::new);
        let mut rules = (!self.provider.is_empty()).then(Rules::start);
        let progress = Progress::unless(self.json);
        let scan = |system: Arc<dyn System>, action: &str| {
            let files = AtomicUsize::new(0);
            let status = || format!("{action}: {} read", count(files.load(Ordering::Relaxed), "file"));
            // The system frees its memory at exit much sooner than it could.
            Box::leak(Box::new(progress.show(status, || toolc_scan::scan(system, &cwd, &paths, &files))))
        };
        let (scan, old) = (scan(Arc::new(Os), "Scanning"), base.clone().map(|base| scan(base, "Scanning the base")));
        let changes = old.zip(base.as_ref()).map(|(old, base)| scan.check_against(old, base));
        base.and_then(|base| base.caveat()).inspect(|caveat| output::remark(printable(caveat)));
        self.max_tokens.into_iter().for_each(|most| scan.check_tokens(most));
        let (mut diagnostics, comments) = scan.diagnostics();
        if let Some(rules) = &mut rules {
            let review = || providers::review(&self.provider, comments, |formats| scan.check_providers(rules, formats));
            diagnostics.extend(progress.show(|| providers::STATUS.into(), review));
        }
        self.format.print(&diagnostics);
        if self.json {
            output::json(&ScanJson { tools: &scan.tools, changes: changes.as_deref(), diagnostics: &diagnostics });
        } else {
            output::line(table(&scan.tools, scan.tokens()));
            if let Some(changes) = &changes {
                output::line("");
                super::diff::print(changes);
            }
        }
        Ok(output::status(diagnostics.iter().any(|it| self.deny_warnings || it.severity == Severity::Error)))
    }
}

fn table(tools: &[Tool], tokens: usize) -> String {
    if tools.is_empty() {
        return "no tools".into();
    }
    let mut table = TabWriter::new(Vec::new());
    _ = writeln!(table, "tool\tplace\ttokens");
    for Tool { name, file, line, tokens, is_complete, .. } in tools {
        let remark = if *is_complete { "" } else { "  incomplete" };
        _ = writeln!(table, "{}\t{}:{line}\t{tokens:>6}{remark}", printable(name), printable(file));
    }
    let (incomplete, bound) = match tools.iter().filter(|tool| !tool.is_complete).count() {
        0 => (String::new(), ""),
        number => (format!(", {number} of them incomplete"), "at least "),
    };
    let rows = String::from_utf8(table.into_inner().unwrap_or_default()).unwrap_or_default();
    let (tools, tokens) = (count(tools.len(), "tool"), count(tokens, "token"));
    format!("{rows}\n{tools}{incomplete}, in {bound}{tokens} (o200k; other models count differently)")
}
