//! What a model should send to a pipe of two schemas.

use smallvec::{SmallVec, smallvec};

use super::bounds::trimmed_length;
use super::{Form, Schema, Wrapper};
use crate::constants::{Evaluator, Lazy};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The schemas that a sent value must fit. The second counts only if it sees that value, and not one made of it.
    pub(crate) fn sent_stages(&self, pipe: &Schema<'v>, first: Lazy<'v>, second: Lazy<'v>) -> SmallVec<[Lazy<'v>; 3]> {
        if self.starts_with_function(pipe, first) {
            return smallvec![second];
        }
        let takes_any = || matches!(self.part(pipe, first).form, Form::Any | Form::Unknown);
        let is_list = |part| matches!(self.part(pipe, part).form, Form::Array(item) if self.is_leaf(pipe, item));
        let sees_sent_value = !pipe.is_rewritten()
            && !matches!(self.part(pipe, second).form, Form::Coerced(_) | Form::Transform)
            && (takes_any()
                || is_list(first) && is_list(second)
                || self.is_leaf(pipe, first) && self.reads_leaf(pipe, second));
        if !sees_sent_value {
            return smallvec![first];
        }
        let least = || self.part(pipe, second).facets.as_ref()?.bounds.string.length.least;
        let pattern = least().filter(|_| self.part(pipe, first).is_trimmed).and_then(|it| trimmed_length(it.get()));
        let trimmed = pattern.map(|pattern| {
            let mut string = Schema::new(pipe.reader, pipe.site, Form::Unknown);
            string.add_pattern(Some(pattern), pipe.site);
            self.schemas.lazy(string)
        });
        [first, second].into_iter().chain(trimmed).collect()
    }

    /// Whether the pipe starts with a user's function. That could take anything, so a model is shown the second schema.
    pub(super) fn starts_with_function(&self, pipe: &Schema<'v>, first: Lazy<'v>) -> bool {
        matches!(self.part(pipe, first).form, Form::Transform)
    }

    /// Whether `part` takes only primitives, and hands them on as they came, but for spaces and case.
    pub(super) fn is_leaf(&self, whole: &Schema<'v>, part: Lazy<'v>) -> bool {
        let schema = self.part(whole, part);
        let of = |part| self.verdict(schema.site, || self.is_leaf(&schema, part)) == Some(true);
        match schema.form {
            Form::String | Form::Number | Form::Boolean | Form::Null | Form::Literals(_) | Form::Template(_) => true,
            Form::Wrapped(Wrapper::Optional | Wrapper::Nullable | Wrapper::Default, inner) => of(inner),
            Form::Union(ref members) => members.iter().all(|&member| of(member)),
            Form::Pipe(first, second) => !schema.is_rewritten() && of(first) && of(second),
            _ => false,
        }
    }

    /// Like [`Self::is_leaf`], but it may go on to transform the value.
    fn reads_leaf(&self, whole: &Schema<'v>, part: Lazy<'v>) -> bool {
        self.is_leaf(whole, part)
            || matches!(self.part(whole, part).form, Form::Pipe(first, _) if self.is_leaf(whole, first))
    }
}
