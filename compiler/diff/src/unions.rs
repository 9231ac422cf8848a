//! Finds the members of a large union that could take a value, so that they are not all tried.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::schema::Schema;

/// The branches of one `anyOf`, by their positions.
pub struct UnionIndex {
    /// The required field whose literals best tell the branches apart.
    discriminant: Option<String>,
    /// By a literal of that field.
    by_tag: FxHashMap<Value, Vec<usize>>,
    /// By a literal that the branch itself lists.
    by_literal: FxHashMap<Value, Vec<usize>>,
    /// Those that neither holds.
    others: Vec<usize>,
    /// An unchanged branch needs no search, whatever it is like.
    by_digest: FxHashMap<u64, usize>,
    length: usize,
}

impl UnionIndex {
    pub fn of(union: Schema) -> UnionIndex {
        let branches: Vec<_> = union.list("anyOf").into_iter().map(|it| it.target().unwrap_or(it)).collect();
        let mut fields: FxHashMap<&str, FxHashMap<Value, Vec<usize>>> = FxHashMap::default();
        for (position, branch) in branches.iter().enumerate() {
            for (name, _) in branch.named("properties") {
                for tag in tags(*branch, name) {
                    fields.entry(name).or_default().entry(tag.clone()).or_default().push(position);
                }
            }
        }
        let (discriminant, by_tag) = fields.into_iter().max_by_key(|(name, tags)| (tags.len(), *name)).unzip();
        let mut index = UnionIndex {
            discriminant: discriminant.map(str::to_owned),
            by_tag: by_tag.unwrap_or_default(),
            by_literal: FxHashMap::default(),
            others: Vec::new(),
            by_digest: branches.iter().enumerate().map(|(position, branch)| (branch.digest(), position)).collect(),
            length: branches.len(),
        };
        for (position, branch) in branches.into_iter().enumerate() {
            if let Some(literals) = branch.literals() {
                literals.iter().for_each(|it| index.by_literal.entry(it.clone()).or_default().push(position));
            } else if discriminant.is_none_or(|name| tags(branch, name).is_empty()) {
                index.others.push(position);
            }
        }
        index
    }

    pub fn for_value(&self, value: &Value) -> impl Iterator<Item = usize> {
        self.by_literal.get(value).into_iter().flatten().chain(&self.others).copied()
    }

    /// The likeliest first.
    pub fn for_schema(&self, schema: Schema) -> impl Iterator<Item = usize> {
        let tag = self.discriminant.as_ref().and_then(|name| tags(schema, name).first());
        let tagged = tag.map(|tag| self.by_tag.get(tag).into_iter().flatten().chain(&self.others).copied());
        let all = 0..if tagged.is_some() { 0 } else { self.length };
        self.by_digest.get(&schema.digest()).copied().into_iter().chain(tagged.into_iter().flatten()).chain(all)
    }
}

/// The values that a required field is limited to.
fn tags<'a>(object: Schema<'a>, name: &str) -> &'a [Value] {
    let literals = object.member("properties", name).and_then(|field| field.target().unwrap_or(field).literals());
    literals.filter(|_| object.requires(name)).unwrap_or_default()
}
