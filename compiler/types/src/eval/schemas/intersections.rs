//! Intersections. A member that takes any value swallows the others of its union, so an exported schema intersects
//! them one by one. Their fields would otherwise be lost, and a model could not send those.

use crate::constants::Lazy;
use crate::eval::faults::EvalResult;
use crate::eval::model::Ty;
use crate::eval::notes::Noted;
use crate::eval::{Evaluator, List};
use crate::libraries::{Form, Schema, SchemaId, Side};

impl<'e> Evaluator<'e, '_> {
    /// The members of the union that `whole` is. There is mostly just one.
    pub(super) fn intersections(
        &mut self,
        whole: &Schema<'e>,
        left: Lazy<'e>,
        right: Lazy<'e>,
        side: Side,
    ) -> EvalResult<'e, List<Noted>> {
        let sides = self.each([left, right], |it, part| {
            let id = it.constants.schema_at(part, whole.reader);
            let noted = it.schema_type(id, side)?;
            if it.key_facet(&it.constants.schemas.get(id), side)?.is_some() {
                let message =
                    "JSON Schema can't bound the keys of one side of an intersection, so the schema may take others";
                it.report_unknown(message, part.site(), Side::Sent);
            }
            if side != Side::Sent || !noted.ty.is_top() {
                return Ok(List::from_iter([noted]));
            }
            Ok(List::from_iter([noted.on(Ty::UNKNOWN)].into_iter().chain(it.swallowed(id)?)))
        })?;
        let pairs = sides[0].iter().flat_map(|&left| sides[1].iter().map(move |&right| [left, right]));
        self.each(pairs, |it, pair| it.nested(|it| it.noted_intersection(&pair)))
    }

    /// The alternatives of a schema that take less than any value.
    fn swallowed(&mut self, id: SchemaId) -> EvalResult<'e, List<Noted>> {
        let (noted, schema) = (self.schema_type(id, Side::Sent)?, self.constants.schemas.get(id));
        let part = |&part: &Lazy<'e>| self.constants.schema_at(part, schema.reader);
        let parts: List<_> = match &schema.form {
            _ if !noted.ty.is_top() => return Ok(List::from_iter([noted])),
            &Form::Intersection(left, right) => {
                let members = self.intersections(&schema, left, right, Side::Sent)?;
                return Ok(members.into_iter().filter(|member| !member.ty.is_top()).collect());
            }
            Form::Union(members) => members.iter().map(part).collect(),
            Form::Wrapped(_, inner) => List::from_iter([part(inner)]),
            &Form::Pipe(first, second) => {
                self.constants.sent_stages(&schema, first, second).last().map(part).into_iter().collect()
            }
            &Form::Deferred(function) => List::from_iter([self.constants.deferred(&schema, function)]),
            _ => List::new(),
        };
        Ok(self.each(parts, |it, part| it.nested(|it| it.swallowed(part)))?.into_iter().flatten().collect())
    }
}
