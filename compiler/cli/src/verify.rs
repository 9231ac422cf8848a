//! The `--verify` flag of `check`.

use clap::Args;
use toolc_core::{Build, Driver, Verification};

use crate::output::count;
use crate::progress::Progress;

#[derive(Args)]
pub struct VerifyFlag {
    /// Also ask TypeScript's checker for every schema that toolc derived itself, and report any difference
    #[arg(long)]
    verify: bool,
}

impl VerifyFlag {
    /// Adds the differences to `build`, if the flag is given.
    pub fn run(&self, driver: &Driver, build: &mut Build, progress: Progress) -> Option<Verification> {
        self.verify
            .then(|| progress.show(|| "Asking TypeScript's checker about every tool".into(), || driver.verify(build)))
    }
}

pub fn summary(&Verification { compared, different, skipped }: &Verification) -> String {
    let skipped = if skipped > 0 { format!("; {skipped} had nothing to compare") } else { String::new() };
    format!("Compared both engines on {}: {}{skipped}", count(compared, "tool"), count(different, "difference"))
}
