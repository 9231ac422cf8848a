//! What a JSON Schema lacks of a library's schema, and whether that is a warning or an error.
//!
//! If the library validates the calls, it still enforces a bound that toolc can't show. If the schema is only used as a
//! type, nothing does. Which case applies is known only once the whole tool has been read.

use std::fmt::Display;

use crate::constants::{self, Value};
use crate::eval::Evaluator;
use crate::eval::faults::EvalResult;
use crate::eval::model::Ty;
use crate::eval::notes::Noted;
use crate::libraries::{Effect, Schema, Side};
use crate::{Fault, FaultKind, Origin, Site};

const READABLE: &str = "build it from the library's own functions, constants, and functions that toolc can follow";
const EXPORT_IT: &str = "export the input's schema as `schema`, and toolc runs it on each call";

impl<'e> Evaluator<'e, '_> {
    pub(super) fn report_losses(&mut self, schema: &Schema<'e>, side: Side) {
        for gap in &schema.gaps {
            let kind =
                if gap.narrows && side != Side::Sent { FaultKind::UnknownBound } else { FaultKind::UnreadSchema };
            self.warn(Fault::new(kind, &*gap.message, READABLE).at(gap.site));
        }
        for &(effect, site) in &schema.effects {
            let what = match (effect, side) {
                (Effect::Unstated, Side::Sent) => {
                    let message = "no JSON Schema says all that this checks, so a call that fits may still be refused";
                    let help = "calls are still validated; tell the model of the rule in a description";
                    self.warn(Fault::new(FaultKind::LooseSchema, message, help).at(site));
                    continue;
                }
                (_, Side::Sent) => continue,
                (Effect::Default, _) => "fills in this default",
                (Effect::Refinement | Effect::Unstated | Effect::Guard, _) => "makes this check",
                (Effect::Transform, _) => "applies this transform",
                (Effect::Coercion, _) => "converts this value",
            };
            let message = format!("nothing {what}, since the schema is only used as a type");
            self.warn(Fault::new(FaultKind::UnrunSchema, message, EXPORT_IT).at(site));
        }
    }

    pub(super) fn report_mistakes(&mut self, schema: &Schema<'e>, side: Side) -> EvalResult<'e, ()> {
        for mistake in &schema.mistakes {
            match mistake.kind {
                // An output shows no default.
                FaultKind::NotSendable if side == Side::Output => {}
                FaultKind::NotSendable => self.warn(mistake.clone()),
                // The file of a schema that is only a type may never be loaded.
                FaultKind::BadSchema if side != Side::Sent => {
                    self.warn(Fault { kind: FaultKind::UnreadSchema, ..mistake.clone() });
                }
                kind => {
                    let site = if let Some(Origin::Node(site)) = mistake.origin { site } else { schema.site };
                    return Err(self.placed(self.fault(kind, &mistake.message, &mistake.help), site));
                }
            }
        }
        Ok(())
    }

    /// Of something that narrows the values on `side`.
    pub(super) fn report_unknown(&mut self, message: impl Display, site: Site, side: Side) {
        let kind = if side == Side::Sent { FaultKind::UnreadSchema } else { FaultKind::UnknownBound };
        self.warn(Fault::new(kind, message.to_string(), READABLE).at(site));
    }

    /// Of a schema of which the checker can tell the type, and no more.
    pub(in crate::eval) fn unknown_bounds(subject: &str) -> Fault {
        let message =
            format!("{subject} can't be known without running the code, so its bounds and descriptions are lost");
        Fault::new(FaultKind::UnknownBound, message, READABLE)
    }

    /// An exported schema checks whatever a model sends here. A type does not, so the checker must say what it is.
    pub(super) fn unread(&mut self, cause: &Value<'e>, subject: &str, side: Side) -> EvalResult<'e, Noted> {
        if let constants::Kind::Broken(file) = cause.kind {
            return self.broken(file);
        }
        if side != Side::Sent {
            self.warn(Self::unknown_bounds(subject).at(cause.site));
            return self.at_site(cause.site, self.decline(subject));
        }
        let loss = "can't be known without running the code, so the schema shows any value here";
        self.report_unknown(format_args!("{subject} {loss}"), cause.site, side);
        Ok(Ty::UNKNOWN.into())
    }

    pub(in crate::eval) fn warn_of_library(&mut self, library: &str, site: Site) {
        let message = format!("only the type of this {library} schema counts, and not its bounds or descriptions");
        self.warn(Fault::new(FaultKind::UnrunSchema, message, EXPORT_IT).at(site));
    }
}

/// Settles the `warnings` of a schema that is run, or that only describes a result.
pub(in crate::eval) fn excuse_losses(warnings: &mut Vec<Fault>) {
    // One warning is enough for a schema that is not read at all.
    let is_unseen = warnings.iter().any(|warning| warning.kind == FaultKind::UnseenSchema);
    warnings.retain(|it| it.kind != FaultKind::UnrunSchema && !(is_unseen && it.kind == FaultKind::UnknownBound));
    for warning in warnings.iter_mut().filter(|warning| warning.kind == FaultKind::UnknownBound) {
        warning.kind = FaultKind::UnreadSchema;
    }
}

/// Takes from the `warnings` of a type those that are errors.
pub(in crate::eval) fn unenforced_bounds(warnings: &mut Vec<Fault>) -> Vec<Fault> {
    let unknown = warnings.extract_if(.., |warning| warning.kind == FaultKind::UnknownBound);
    let error = |fault: Fault| Fault {
        message: format!("{}, and nothing else checks a call", fault.message),
        help: EXPORT_IT.into(),
        ..fault
    };
    unknown.map(error).collect()
}
