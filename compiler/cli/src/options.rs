//! The flags that several commands share.

use camino::Utf8PathBuf;
use clap::Args;
use toolc_core::{Driver, Options};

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
