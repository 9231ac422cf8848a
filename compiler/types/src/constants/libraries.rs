//! Values that come from the libraries which are known by name.

use toolc_syntax::Name;

use super::{Evaluator, Kind, Library, Subject, Value};
use crate::{FileId, Site};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The library that `file` belongs to, as a module.
    pub(super) fn library(&self, file: FileId, site: Site) -> Option<Value<'v>> {
        if self.subject != Subject::Tool {
            return None;
        }
        if let Some((_, library)) = self.last_package.get().filter(|last| last.0 == file) {
            return Some(Value { site, kind: Kind::Library(library, Name::default()) });
        }
        // A survey tells a framework by its import, since it need not be installed.
        let library = Library::of(self.host.package(file)?).filter(|it| !it.is_framework() || self.survey.is_none())?;
        self.last_package.set(Some((file, library)));
        Some(Value { site, kind: Kind::Library(library, Name::default()) })
    }

    /// The library and the name of the function that `value` is a call of, with the arguments.
    pub fn library_call<'a>(&self, value: &'a Value<'v>) -> Option<(Library, Name, &'a [super::Lazy<'v>])> {
        let Kind::Call { callee, arguments } = &value.kind else { return None };
        let Kind::Library(library, name) = self.force(*callee).kind else { return None };
        Some((library, name, arguments))
    }

    /// The library without a reader that made `value`, by a call or a chain of calls.
    pub(crate) fn other_library(&self, value: &Value<'v>) -> Option<&'static str> {
        match (&value.kind, self.library_call(value)) {
            (&Kind::Library(Library::Other(name), _), _) | (_, Some((Library::Other(name), ..))) => Some(name),
            _ => None,
        }
    }
}
