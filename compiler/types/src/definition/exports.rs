//! The tools among a file's exports: definitions, and those in its arrays and records.

use rustc_hash::{FxHashMap, FxHashSet};
use toolc_syntax::{Doc, Name};

use super::{Definition, NAME_KEYS, ToolSource};
use crate::constants::{Evaluator, Kind, Lazy, Member, Value};
use crate::{Fault, FaultKind, FileId, Site};

/// An export, a record of groups, and a group.
const LONGEST_PATH: usize = 3;

#[derive(Default)]
pub struct Listing {
    /// See [`ToolSource::path`].
    pub paths: Vec<Box<[Name]>>,
    /// Errors for factories, and warnings for what may be a tool but can't be taken for one.
    pub faults: Vec<Fault>,
}

pub(super) struct HeldValue<'v> {
    pub key: Name,
    pub site: Site,
    pub doc: Option<&'v Doc>,
    pub value: Lazy<'v>,
}

/// Of an array or a record.
pub(super) fn entries<'v>(holder: &Value<'v>) -> Vec<HeldValue<'v>> {
    match &holder.kind {
        Kind::Array(elements) => (elements.iter().enumerate())
            .map(|(index, &value)| HeldValue { key: index.to_string().into(), site: value.site(), doc: None, value })
            .collect(),
        Kind::Object(object) => (object.clone().settled().0.into_iter())
            .filter_map(|member| match member {
                Member::Field { name, key, doc, value } => {
                    Some(HeldValue { key: name, site: key, doc: doc.map(|doc| &**doc), value })
                }
                _ => None,
            })
            .collect(),
        _ => Vec::new(),
    }
}

impl ToolSource<'_> {
    /// Its key, or else its export's name. `None` if only its file can name it.
    pub fn name_by_place(&self) -> Option<&Name> {
        self.path.iter().rfind(|key| !is_index(key)).filter(|name| *name != "default")
    }

    /// Whether the file has no default export, or one that may hold tools rather than be one.
    pub fn may_be_several(&self) -> bool {
        match &self.found {
            _ if !self.is_whole_file() => false,
            None | Some((_, Value { kind: Kind::Array(_), .. })) => true,
            Some(_) => self.definition.as_ref().is_some_and(|it| !it.has_function()),
        }
    }
}

fn is_index(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_digit())
}

/// With its path.
type Placed<'v> = (Box<[Name]>, Definition<'v>);

#[derive(Default)]
struct Found<'v> {
    tools: Vec<Placed<'v>>,
    faults: Vec<Fault>,
}

fn skipped(path: &[Name], reason: &str, help: &str, site: Site) -> Fault {
    Fault::new(FaultKind::SkippedTool, format!("`{}` {reason}", path.join(".")), help).at(site)
}

const UNKNOWN: &str = "may be or hold a tool, and is skipped because it can't be known without running the code";
const SPELL_OUT: &str = "export each definition itself, and use a scope to withhold one";

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// `exports` are the names to look under.
    pub fn tools_in(&self, file: FileId, exports: &[Name]) -> Listing {
        let (mut found, mut functions) = (Found::default(), Vec::new());
        for name in exports.iter().filter(|name| self.host.value_export(file, name).is_some()) {
            let Some((site, value)) = self.export(file, name) else { continue };
            let is_named_so = || name.to_ascii_lowercase().trim_end_matches('s').ends_with("tool");
            if matches!(value.kind, Kind::Function(_)) {
                functions.push((name, site, value));
            } else if !self.collect(&mut vec![name.clone()], site, &value, &mut found) && is_named_so() {
                found.faults.push(skipped(std::slice::from_ref(name), UNKNOWN, SPELL_OUT, site));
            }
        }
        // A factory that this file has already called to make a tool is only a helper.
        let used: FxHashSet<_> = found.tools.iter().map(|(_, definition)| definition.site).collect();
        for (name, site, function) in functions {
            if self.made_by(&function).is_some_and(|made| !used.contains(&made)) {
                found.faults.push(factory(name, site));
            }
        }
        Listing { paths: distinct(found.tools), faults: found.faults }
    }

    /// Returns whether `value` is known to be a tool or not, or has been reported.
    fn collect(&self, path: &mut Vec<Name>, site: Site, value: &Value<'v>, found: &mut Found<'v>) -> bool {
        let is_function = |it: Lazy<'v>| self.force(it).may_be_function();
        match self.definition(value) {
            Some(definition) if definition.is_tool() && self.is_callable(&definition) => {
                found.tools.push((path[..].into(), definition));
            }
            Some(definition) if definition.members.get("run").is_ok_and(|it| it.is_some_and(is_function)) => {
                let reason = "has a `run` function, and is skipped because it has no description and no schema";
                found.faults.push(skipped(path, reason, "if it is a tool, give it a `description`", site));
            }
            _ if let Kind::Call { arguments, .. } = &value.kind
                && arguments.iter().any(|&it| self.definition(&self.force(it)).is_some_and(|it| it.is_tool())) =>
            {
                found.faults.push(skipped(path, UNKNOWN, "export the definition that this call is given", site));
            }
            _ if path.len() < LONGEST_PATH => {
                let (before, mut unknown) = (found.tools.len(), Vec::new());
                for HeldValue { key, site, value, .. } in entries(value) {
                    path.push(key);
                    if !self.collect(path, site, &self.force(value), found) {
                        unknown.push(skipped(path, UNKNOWN, SPELL_OUT, site));
                    }
                    path.pop();
                }
                if let Kind::Object(object) = &value.kind {
                    unknown.extend(object.doubt().map(|site| skipped(path, UNKNOWN, SPELL_OUT, site)));
                }
                if found.tools.len() == before {
                    return unknown.is_empty() && !value.is_unknown();
                }
                found.faults.append(&mut unknown);
            }
            _ => return !value.is_unknown(),
        }
        true
    }

    /// Whether the definition's function really is one. In a record of tools, a key such as `run` may hold another
    /// tool.
    fn is_callable(&self, definition: &Definition<'v>) -> bool {
        let key = definition.form.function_key().filter(|_| !definition.is_made);
        let function = key.and_then(|key| definition.members.get_written(key).ok()?).map(|it| self.force(it));
        function.is_none_or(|it| it.may_be_function() && self.definition(&it).is_none())
    }

    /// Whether `value` is a tool's definition, or an array or a record with one.
    pub(crate) fn holds_tools(&self, value: &Value<'v>) -> Option<Site> {
        let mut found = Found::default();
        self.collect(&mut vec![Name::default()], value.site, &self.view(value.clone()), &mut found);
        found.tools.first().map(|(_, definition)| definition.site)
    }

    /// The error for a tool's function that only makes a tool.
    pub fn as_factory(&self, source: &ToolSource<'v>) -> Option<Fault> {
        let (site, function) = source.found.as_ref()?;
        self.made_by(function).map(|_| factory("default", *site))
    }

    /// The definition that `function` returns. Few functions are worth a look at their bodies.
    fn made_by(&self, function: &Value<'v>) -> Option<Site> {
        let Kind::Function(Some(closure)) = function.kind else { return None };
        if closure.scope.frame().is_some() || !self.host.may_make_tools(closure.scope.file, closure.signature.is_async)
        {
            return None;
        }
        // A separate evaluator, so that the trial uses up none of the tool's budget and makes none of its values
        // unknown.
        let trial = Evaluator::for_tool(self.host);
        trial.holds_tools(&trial.result_for_any_arguments(closure, function.site)?)
    }
}

fn factory(name: &str, site: Site) -> Fault {
    let (subject, callee) =
        if name == "default" { ("the default export".into(), "make") } else { (format!("`{name}`"), name) };
    let help = format!(
        "call it, and export what it returns: `export const name = {callee}(…)`\n\
         what differs from call to call, such as the user, is in the context that the tool's function gets\n\
         to export it for other files, keep it in one whose name starts with `_`"
    );
    Fault::new(FaultKind::BadTool, format!("{subject} is a function that makes tools, and no tool itself"), help)
        .at(site)
}

/// A definition that is exported in several ways is one tool, at the place that names it best.
fn distinct(mut tools: Vec<Placed>) -> Vec<Box<[Name]>> {
    let is_named_by_key = |(path, definition): &Placed| {
        path.len() > 1 && !is_index(&path[path.len() - 1]) && !NAME_KEYS.iter().any(|key| definition.has(key))
    };
    let is_same = |left: &Definition, right: &Definition| {
        left.members.0.len() == right.members.0.len()
            && left.members.0.iter().zip(&right.members.0).all(|pair| match pair {
                (Member::Field { value: left, .. }, Member::Field { value: right, .. }) => left.is(*right),
                (left, right) => left.name() == right.name(),
            })
    };
    tools.sort_by_cached_key(|tool| (!is_named_by_key(tool), tool.0.len()));
    let mut kept: FxHashMap<Site, Vec<&Placed>> = FxHashMap::default();
    let distinct = tools.iter().filter(|&tool| {
        let alike = kept.entry(tool.1.site).or_default();
        let is_alias = |other: &[Name]| is_named_by_key(tool) && other.last() != tool.0.last();
        let is_new = alike.iter().all(|other| !is_same(&other.1, &tool.1) || is_alias(&other.0));
        alike.extend(is_new.then_some(tool));
        is_new
    });
    distinct.map(|(path, _)| path.clone()).collect()
}
