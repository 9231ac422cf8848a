//! Where in a schema the unknown parts and the pipes are.

use crate::constants::{Evaluator, Lazy, Member};
use crate::libraries::{Form, Schema, SchemaId};

/// A function may make new schemas without end.
const MOST_PARTS: usize = 5000;
const MOST_DEPTH: usize = 40;

/// A place at which a schema says less than the real one.
#[derive(Clone, PartialEq)]
pub struct SchemaGap {
    /// The names of the fields that lead to it.
    pub path: Vec<String>,
    /// The type or the list of fields is unknown, and not merely a bound.
    pub hides_type: bool,
}

impl SchemaGap {
    pub fn everywhere() -> Self {
        SchemaGap { path: Vec::new(), hides_type: true }
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(crate) fn gaps_in(&self, root: SchemaId) -> Vec<SchemaGap> {
        let mut gaps = Vec::new();
        self.visit_parts(root, |schema, path| {
            let mut add = |name: Option<&str>, hides_type| {
                gaps.push(SchemaGap { path: path.iter().copied().chain(name).map(String::from).collect(), hides_type });
            };
            match &schema.form {
                Form::Unread(_) => add(None, true),
                Form::Object { fields, .. } => {
                    let unknown = fields.0.iter().filter(|it| !matches!(it, Member::Field { .. }));
                    unknown.for_each(|member| add(member.name().map(|it| it.as_str()), true));
                }
                _ => {}
            }
            if schema.gaps.iter().any(|gap| gap.narrows) {
                add(None, false);
            }
        });
        gaps
    }

    /// Whether some part gives a value of another schema than the one that takes it.
    pub(crate) fn has_pipe(&self, root: SchemaId) -> bool {
        let mut found = false;
        self.visit_parts(root, |schema, _| {
            found |= matches!(schema.form, Form::Pipe(first, _) if !matches!(self.part(schema, first).form, Form::Transform));
        });
        found
    }

    /// Each with the names of the fields that lead to it.
    fn visit_parts(&self, root: SchemaId, mut visit: impl FnMut(&Schema<'v>, &[&str])) {
        let mut pending = std::collections::VecDeque::from([(vec![root], Vec::<toolc_syntax::Name>::new())]);
        for _ in 0..MOST_PARTS {
            let Some((lineage, path)) = pending.pop_front() else { return };
            let schema = self.schemas.get(lineage[lineage.len() - 1]);
            visit(&schema, &Vec::from_iter(path.iter().map(|it| it.as_str())));
            let mut add = |id, name: Option<&toolc_syntax::Name>| {
                if lineage.len() < MOST_DEPTH && !lineage.contains(&id) {
                    pending.push_back(([&lineage[..], &[id]].concat(), path.iter().chain(name).cloned().collect()));
                }
            };
            let id = |part: Lazy<'v>| self.schema_at(part, schema.reader);
            let parts = match &schema.form {
                Form::Object { fields, rest } => {
                    fields.fields().into_iter().for_each(|(name, _, field)| add(id(field), Some(name)));
                    Vec::from_iter(*rest)
                }
                &Form::Deferred(function) => {
                    add(self.deferred(&schema, function), None);
                    Vec::new()
                }
                &(Form::Array(part) | Form::Wrapped(_, part) | Form::Record { value: part, .. }) => vec![part],
                &(Form::Intersection(first, second) | Form::Pipe(first, second)) => vec![first, second],
                Form::Tuple { elements, rest } => elements.iter().chain(rest).copied().collect(),
                Form::Union(members) => members.to_vec(),
                _ => Vec::new(),
            };
            parts.into_iter().for_each(|part| add(id(part), None));
        }
    }
}
