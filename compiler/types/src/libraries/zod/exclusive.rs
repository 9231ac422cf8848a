//! Whether a value can fit two options of a `z.xor`.

use crate::constants::{Evaluator, Lazy, Object};
use crate::libraries::{Form, Schema, Side, Wrapper};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// False where that is not sure.
    pub(super) fn are_disjoint(&self, union: &Schema<'v>, options: &[Lazy<'v>]) -> bool {
        let mut pairs = (0..options.len()).flat_map(|at| options[..at].iter().map(move |&other| (options[at], other)));
        pairs.all(|(left, right)| self.excludes(union, left, right))
    }

    fn excludes(&self, whole: &Schema<'v>, left: Lazy<'v>, right: Lazy<'v>) -> bool {
        // A getter may lead back to the union, which is still being made.
        if left.getter().is_some() || right.getter().is_some() {
            return false;
        }
        let (one, other) = (self.part(whole, left), self.part(whole, right));
        let test = || match (&one.form, &other.form) {
            (Form::Never, _) | (_, Form::Never) => true,
            (&Form::Wrapped(Wrapper::Optional, inner), _) => self.excludes(whole, inner, right),
            (_, &Form::Wrapped(Wrapper::Optional, inner)) => self.excludes(whole, left, inner),
            (Form::Union(options), _) => options.iter().all(|&it| self.excludes(whole, it, right)),
            (_, Form::Union(options)) => options.iter().all(|&it| self.excludes(whole, left, it)),
            (Form::Literals(own), Form::Literals(its)) => own.values.iter().all(|own| {
                its.values.iter().all(|its| {
                    let [own, its] = [own.1, its.1].map(|it| self.force(it));
                    own.text().zip(its.text()).is_some_and(|texts| texts.0 != texts.1 || own.noun() != its.noun())
                })
            }),
            (Form::Object { fields: own, rest: own_rest }, Form::Object { fields: its, rest: its_rest }) => {
                self.demands_what_is_refused(whole, own, its, *its_rest)
                    || self.demands_what_is_refused(whole, its, own, *own_rest)
            }
            _ => self
                .kinds(&one)
                .zip(self.kinds(&other))
                .is_some_and(|(own, its)| own.iter().all(|it| !its.contains(it))),
        };
        self.verdict(whole.site, test) == Some(true)
    }

    /// Whether `fields` require a value that the other object does not take.
    fn demands_what_is_refused(
        &self,
        whole: &Schema<'v>,
        fields: &Object<'v>,
        others: &Object<'v>,
        rest: Option<Lazy<'v>>,
    ) -> bool {
        fields.doubt().is_none()
            && fields.fields().into_iter().any(|(name, _, field)| {
                others.get(name).is_ok_and(|it| it.or(rest).is_some_and(|other| self.excludes(whole, field, other)))
                    && !self.may_be_absent(&self.part(whole, field), Side::Sent)
            })
    }

    /// The kinds of JSON value that `schema` may take, as [`crate::constants::Value::noun`] names them.
    fn kinds(&self, schema: &Schema<'v>) -> Option<Vec<&'static str>> {
        Some(vec![match &schema.form {
            Form::String | Form::Template(_) => "a string",
            Form::Number => "a number",
            Form::Boolean => "a boolean",
            Form::Null => "`null`",
            Form::Array(_) | Form::Tuple { .. } => "an array",
            Form::Object { .. } | Form::Record { .. } => "an object",
            Form::Literals(literals) => {
                return literals
                    .values
                    .iter()
                    .map(|it| self.force(it.1))
                    .map(|it| it.text().map(|_| it.noun()))
                    .collect();
            }
            _ => return None,
        }])
    }
}
