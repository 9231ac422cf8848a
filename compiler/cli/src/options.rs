//! The flags that several commands share.

use camino::Utf8PathBuf;
use clap::{Args, ValueEnum};
use toolc_core::{Driver, Options, RenderedDiagnostic};

use crate::{github, output};

#[derive(Args)]
pub struct CompileFlags {
    /// Report the types that need TypeScript's checker as errors, and never start Node
    #[arg(long)]
    pub no_checker: bool,
    /// Neither read nor write caches
    #[arg(long)]
    pub no_cache: bool,
}

#[derive(Args)]
pub struct WorkspaceFlag {
    /// Take every app below the folder that .gitignore does not hide
    #[arg(long)]
    pub workspace: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// With code frames, on stderr
    Human,
    /// Also as annotations of GitHub Actions, on stdout
    Github,
}

impl Format {
    pub fn print(self, diagnostics: &[RenderedDiagnostic]) {
        output::diagnostics(diagnostics);
        if self == Format::Github {
            diagnostics.iter().map(github::annotation).for_each(output::line);
        }
    }
}

impl CompileFlags {
    /// The driver is never dropped: the system frees its memory at exit much sooner than it could.
    pub fn driver(&self, cwd: Utf8PathBuf, workspace: bool) -> &'static mut Driver {
        let options = Options { cwd, workspace, checker: !self.no_checker, cache: !self.no_cache };
        Box::leak(Box::new(Driver::new(options)))
    }
}

/// The names in `runtime/providers/rules.ts`.
pub const FORMATS: [&str; 8] =
    ["openai", "openai-strict", "openai-responses", "anthropic", "anthropic-strict", "gemini", "gemini-openapi", "mcp"];
