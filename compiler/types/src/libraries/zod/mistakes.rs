//! Schemas that zod refuses to build, or that contradict themselves. Only what is certain is reported.

use serde_json::Value as Json;

use super::{Call, Dialect, Form, Schema, Wrapper};
use crate::constants::{Evaluator, Kind, Lazy};
use crate::schema::{admits, contradiction};
use crate::{Fault, FaultKind, Resolution, Site};

/// `cause` is a clause, such as "this object has no field `a`".
pub(super) fn throws(cause: impl std::fmt::Display, help: &str, site: Site) -> Fault {
    Fault::new(FaultKind::BadSchema, format!("{cause}, so zod throws"), help).at(site)
}

impl Schema<'_> {
    /// `site` is that of the bound which was added last.
    pub(super) fn check_bounds(&mut self, site: Site) {
        let is_empty = self.facets.as_ref().is_some_and(|facets| contradiction(&facets.bounds).is_some());
        if is_empty && !self.is_rewritten() {
            let message = "no value meets both this bound and an earlier one";
            self.mistakes.push(Fault::new(FaultKind::BadConstraint, message, "correct one of the two bounds").at(site));
        }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn breaks_bounds(&self, schema: &Schema<'v>, value: &Json) -> bool {
        let breaks =
            |it: &Schema| !it.is_rewritten() && it.facets.as_ref().is_some_and(|it| !admits(&it.bounds, value));
        match schema.form {
            Form::Wrapped(Wrapper::Optional | Wrapper::Nullable, inner) => breaks(&self.part(schema, inner)),
            _ => breaks(schema),
        }
    }

    /// Every option of a discriminated union must have the field that tells them apart.
    pub(super) fn check_discriminator(&self, union: &mut Schema<'v>, key: Lazy<'v>, options: &[Lazy<'v>]) {
        let Kind::String(key) = self.force(key).kind else { return };
        for &option in options {
            if let Form::Object { fields, .. } = &self.part(union, option).form
                && matches!(fields.get(&key), Ok(None))
            {
                let help = "give each option that field, as a `z.literal(…)`";
                union.mistakes.push(throws(format_args!("this option has no field `{key}`"), help, option.site()));
            }
        }
    }

    /// Before 4.3, zod dropped an object's refinements where it now throws.
    pub(super) fn lost_refinement(&self, object: &Schema<'v>, call: Call<'_, 'v>) -> Option<Fault> {
        let would_lose = matches!(call.name, "pick" | "omit" | "partial") && !object.effects.is_empty();
        if !would_lose || object.dialect != Dialect::Four {
            return None;
        }
        let Resolution::File(zod) = self.host.resolve(object.site.file, "zod") else { return None };
        let minor: u32 = self.host.package(zod)?.version.strip_prefix("4.")?.split('.').next()?.parse().ok()?;
        let cause = format_args!("`{}` is called on an object that has a refinement", call.name);
        (minor >= 3).then(|| throws(cause, "call it on the plain object, and refine the result", call.site))
    }
}
