//! Takes apart the values of a descriptor, and reports each that is unknown or of the wrong kind.

use toolc_syntax::Name;
use toolc_types::Site;
use toolc_types::constants::Limit;

use crate::diagnostics::{Code, Diagnostic, or_choices};
use crate::disk::File;
use crate::program::broken::broken_file;
use crate::program::host::FileHost;
use crate::values::{Evaluator, Kind, Lazy, Object, Value};

/// A name as a descriptor spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Named {
    pub(super) name: Name,
    pub(super) site: Site,
}

pub(super) struct Reader<'a, 'db> {
    pub(super) host: &'a FileHost<'db>,
    pub(super) evaluator: &'a Evaluator<'a, 'db>,
    /// The route's export.
    pub(super) export: Site,
    /// The code for a value of the wrong kind.
    pub(super) malformed: Code,
    pub(super) errors: Vec<Diagnostic>,
}

impl<'db> Reader<'_, 'db> {
    /// `None` if it is absent or `undefined`.
    pub(super) fn field(&self, object: &Object<'db>, name: &str) -> Option<Value<'db>> {
        self.found(object.get(name))
    }

    pub(super) fn found(&self, field: Result<Option<Lazy<'db>>, Site>) -> Option<Value<'db>> {
        let value = match field {
            Ok(lazy) => self.evaluator.force(lazy?),
            Err(site) => Value { site, kind: Kind::Unknown },
        };
        Some(value).filter(|value| !matches!(value.kind, Kind::Undefined))
    }

    /// Reports that `value`, which is `subject`, is not `expected`.
    pub(super) fn refuse(&mut self, value: &Value, subject: &str, expected: &str) {
        let diagnostic = match value.kind {
            Kind::Broken(file) => broken_file(self.host.db, File::from(file)),
            _ if value.is_unknown() || matches!(value.kind, Kind::Module(_) | Kind::Sdk(_)) => {
                self.unknown(value.site, subject)
            }
            _ => Diagnostic::new(self.malformed, format!("{subject} must be {expected}, but is {}", value.noun()))
                .at(value.site)
                .help(format!("write {expected}")),
        };
        self.report(diagnostic, value.site);
    }

    fn unknown(&self, site: Site, subject: &str) -> Diagnostic {
        let error = |why: &str, site| Diagnostic::new(Code::UnknownScope, format!("{subject} {why}")).at(site);
        if let Some((limit, site)) = self.evaluator.limit() {
            return error(&limit.to_string(), site).help(Limit::HELP);
        } else if let Some(change) = self.evaluator.change_to(site) {
            return error("can't be known, because this code may change it", change).note(site, "made here").help(
                "leave the `const` as it is made, and derive others from it, as in `[...DENIED, \"name\"]`\n\
                 if this code only reads it, declare it `as const`",
            );
        }
        error("can't be known without running the code", site).help(
            "write it out, or build it from `const`s and spreads, which may be imported from your own files\n\
             to decide at run time, keep the tool and give it a `constrain` function",
        )
    }

    /// Adds an error about the value at `site`, unless that value has one already.
    fn report(&mut self, mut diagnostic: Diagnostic, site: Site) {
        if site.file != self.export.file && diagnostic.code != Code::Syntax {
            diagnostic = diagnostic.note(self.export, "needed by this route");
        }
        if !self.errors.iter().any(|it| it.place == diagnostic.place) {
            self.errors.push(diagnostic);
        }
    }

    pub(super) fn object(&mut self, value: Value<'db>, subject: &str, expected: &str) -> Option<Object<'db>> {
        let Kind::Object(object) = value.kind else {
            self.refuse(&value, subject, expected);
            return None;
        };
        Some(object)
    }

    pub(super) fn array(&mut self, value: Value<'db>, subject: &str) -> Vec<Value<'db>> {
        let Kind::Array(elements) = value.kind else {
            self.refuse(&value, subject, "an array of tool names");
            return Vec::new();
        };
        elements.into_iter().map(|element| self.evaluator.force(element)).collect()
    }

    pub(super) fn string(&mut self, value: Value<'db>, subject: &str, expected: &str) -> Option<Named> {
        let Kind::String(name) = value.kind else {
            self.refuse(&value, subject, expected);
            return None;
        };
        Some(Named { name, site: value.site })
    }

    /// Each key with its value. Keys that can't be known are an error.
    pub(super) fn entries(&mut self, object: &Object<'db>, subject: &str) -> Vec<(Named, Value<'db>)> {
        if let Some(site) = object.doubt() {
            self.refuse(&Value { site, kind: Kind::Unknown }, subject, "");
        }
        let entries = object.fields().into_iter();
        entries.map(|(name, site, value)| (Named { name: name.clone(), site }, self.evaluator.force(value))).collect()
    }

    /// A misspelled `deny` would otherwise withhold nothing.
    pub(super) fn allow_only(&mut self, object: &Object<'db>, keys: &[&str], subject: &str) {
        for (name, site, _) in object.fields().into_iter().filter(|(name, ..)| !keys.contains(&name.as_str())) {
            let diagnostic = Diagnostic::new(self.malformed, format!("{subject} has no setting `{name}`"));
            self.report(diagnostic.at(site).help(or_choices(name, keys)), site);
        }
    }
}
