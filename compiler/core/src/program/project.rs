//! One app, as queries see it. The driver keeps these inputs current.

use camino::Utf8PathBuf;

use crate::disk::{Dir, File};
use crate::flavour::Flavour;
use crate::program::tsconfig::TsConfig;

#[salsa::input]
pub(crate) struct Project {
    #[returns(deref)]
    pub(crate) root: Utf8PathBuf,
    #[returns(copy)]
    pub(crate) flavour: &'static Flavour,
    pub(crate) tsconfig: TsConfig,
    /// Every folder under `appDir` that has an `index.ts`, by pathname.
    pub(crate) route_dirs: Vec<Dir>,
    /// The files of the program that may change a type without being imported, by path.
    pub(crate) ambient_files: Vec<File>,
    /// Raised when the package resolver's cache is dropped, since that cache hides what it read from salsa.
    #[returns(copy)]
    pub(crate) packages_epoch: u64,
}
