//! Lists of tools that depend on an unknown condition. Such an array holds every element that it may have.
//!
//! To any other reader it is unknown. An unknown element stands for any number of them.

use crate::Site;
use crate::constants::heap::{CellId, Contents};
use crate::constants::{Evaluator, Kind, Lazy, Member, Object, Scope, Value};
use crate::definition::NAME_KEYS;

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    fn new_possible(&self, elements: Vec<Lazy<'v>>, site: Site) -> Value<'v> {
        Value { site, kind: Kind::Cell(self.allocate(Contents::Possible(elements), site)) }
    }

    pub(in crate::constants) fn is_possible(&self, id: CellId) -> bool {
        self.with_cell(id, |cell| matches!(cell.contents, Contents::Possible(_)))
    }

    /// `None` for what is no array.
    pub(in crate::constants) fn possible_elements(&self, list: &Value<'v>) -> Option<Vec<Lazy<'v>>> {
        let (Some(_), &Kind::Cell(id)) = (&self.survey, &list.kind) else { return None };
        let (mut elements, lost) = self.with_cell(id, |cell| match &cell.contents {
            Contents::Array(elements) | Contents::Possible(elements) => Some((elements.clone(), cell.lost)),
            _ => None,
        })?;
        self.spend(elements.len(), list.site).ok()?;
        elements.extend(lost.map(|cause| self.keep(Value::unknown(cause.change.unwrap_or(cause.unknown)))));
        Some(elements)
    }

    /// The possible elements of an array whose exact ones are unknown.
    pub(in crate::constants) fn inexact_elements(&self, list: &Value<'v>) -> Option<Vec<Lazy<'v>>> {
        self.survey.as_ref()?;
        self.with_elements(list, |_| ()).err().and_then(|_| self.possible_elements(list))
    }

    fn elements_or_unknown(&self, list: &Value<'v>) -> Vec<Lazy<'v>> {
        self.possible_elements(list).unwrap_or_else(|| {
            self.escape(list, list.site);
            vec![self.keep(Value::unknown(list.site))]
        })
    }

    pub(super) fn listed(&self, list: &Value<'v>) -> Vec<Value<'v>> {
        self.elements_or_unknown(list).into_iter().map(|element| self.load(element)).collect()
    }

    pub(in crate::constants) fn surveyed_array(
        &self,
        written: &'v [toolc_syntax::Element],
        scope: Scope,
        site: Site,
    ) -> Value<'v> {
        let (mut elements, mut is_exact) = (Vec::with_capacity(written.len()), true);
        for element in written {
            if !element.is_spread {
                elements.push(self.operand(&element.value, scope));
                continue;
            }
            let spread = self.evaluate(&element.value, scope);
            elements.extend(self.iterated(&spread).unwrap_or_else(|_| {
                is_exact = false;
                self.elements_or_unknown(&spread)
            }));
        }
        if is_exact { self.new_array(elements, site) } else { self.new_possible(elements, site) }
    }

    /// What may be any of `values`, if they are lists of objects, answers to `tools/list` or versions of a tool.
    pub(in crate::constants) fn either(&self, values: &[Value<'v>], site: Site) -> Option<Value<'v>> {
        self.survey.as_ref()?;
        if let Some(tool) = self.either_tool(values, site) {
            return Some(tool);
        }
        let Some(lists) = values.iter().map(|it| self.possible_elements(it)).collect::<Option<Vec<_>>>() else {
            let list = |answer: &Value<'v>| match answer.kind {
                Kind::Cell(id) => Some(self.load(self.field(id, "tools", site).ok()??)),
                _ => None,
            };
            let lists = values.iter().map(list).collect::<Option<Vec<_>>>()?;
            let tools = self.new_possible(lists.iter().flat_map(|it| self.elements_or_unknown(it)).collect(), site);
            return Some(self.new_object(vec![Member::Unknown(site), Member::field("tools", self.keep(tools))], site));
        };
        let mut elements: Vec<Lazy<'v>> = Vec::new();
        for element in lists.concat() {
            self.spend(elements.len() / 16, site).ok()?;
            if !elements.iter().any(|known| known.is(element)) {
                elements.push(element);
            }
        }
        let is_text = |&element: &Lazy<'v>| self.load(element).text().is_some();
        (!elements.iter().any(is_text)).then(|| self.new_possible(elements, site))
    }

    /// The first, with a doubt on each field in which the others differ.
    fn either_tool(&self, values: &[Value<'v>], cause: Site) -> Option<Value<'v>> {
        let object = |value: &Value<'v>| match value.kind {
            Kind::Cell(id) if self.last_known(id, "description", cause).ok()?.is_some() => {
                match self.view(value.clone()).kind {
                    Kind::Object(object) => self.written_form(&object).map(|_| object),
                    _ => None,
                }
            }
            _ => None,
        };
        let objects = values.iter().map(object).collect::<Option<Vec<_>>>()?;
        let mut members = objects.first()?.0.clone();
        for name in objects.iter().flat_map(|object| object.0.iter().filter_map(Member::name)) {
            let agrees = |other: &Object<'v>| match (objects[0].get(name), other.get(name)) {
                (Ok(Some(own)), Ok(Some(other))) => self.is_same(&self.load(own), &self.load(other)),
                _ => false,
            };
            if !objects.iter().all(agrees) {
                if NAME_KEYS.contains(&name.as_str()) {
                    return None;
                }
                members.push(Member::Conditional { name: name.clone(), cause });
            }
        }
        members.extend(objects.iter().flat_map(|it| &it.0).filter(|it| it.name().is_none()).cloned());
        Some(self.new_object(members, values[0].site))
    }

    /// `test ? then : otherwise`, where the test is unknown.
    pub(in crate::constants) fn both(
        &self,
        branches: [&'v toolc_syntax::Expr; 2],
        scope: Scope,
        cause: Site,
    ) -> Value<'v> {
        let values = branches.map(|branch| self.in_doubt(cause, || self.evaluate(branch, scope)));
        self.either(&values, cause).unwrap_or_else(|| {
            values.iter().for_each(|value| self.escape(value, cause));
            Value::unknown(cause)
        })
    }

    /// `list.name(…)`, where the exact method would give up.
    pub(in crate::constants) fn surveyed_method(
        &self,
        list: &Value<'v>,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Option<Value<'v>> {
        let (elements, &Kind::Cell(id)) = (self.possible_elements(list)?, &list.kind) else { return None };
        let is_exact = self.with_elements(list, |_| ()).is_ok();
        let visit = |position: usize, element: Lazy<'v>| {
            let function = self.load(*arguments.first()?);
            let index = if is_exact { self.keep_number(position, site) } else { self.keep(Value::unknown(site)) };
            let call =
                || self.invoke(&function, Value::undefined(site), &[element, index, self.keep(list.clone())], site);
            Some(if is_exact { call() } else { self.in_doubt(site, call) })
        };
        let results = || elements.iter().enumerate().map(|(at, &it)| visit(at, it)).collect::<Option<Vec<_>>>();
        let spread = |value: Value<'v>| match self.possible_elements(&value) {
            Some(inner) => inner,
            None => vec![self.keep(value)],
        };
        let is_inexact = |&it: &Lazy<'v>| self.load(it).is_unknown() || self.inexact_elements(&self.load(it)).is_some();
        let possible = match name {
            "filter" => {
                let verdicts: Vec<_> = results()?.iter().map(Value::is_truthy).collect();
                let kept = elements.iter().zip(&verdicts).filter(|it| *it.1 != Some(false)).map(|it| *it.0).collect();
                if is_exact && verdicts.iter().all(Option::is_some) {
                    return Some(self.new_array(kept, site));
                }
                kept
            }
            "push" | "unshift" if !is_exact || self.is_in_doubt(id) => {
                return self.loosen(id, [&elements, arguments].concat()).then(|| Value::unknown(site));
            }
            "sort" | "toSorted" | "reverse" => {
                if is_exact && let Ok(Some(sorted)) = self.array_method(list, id, name, arguments, site) {
                    return Some(sorted);
                } else if name != "toSorted" {
                    return self.loosen(id, elements).then(|| list.clone());
                }
                elements
            }
            "concat" if !is_exact || arguments.iter().any(is_inexact) => {
                elements.iter().copied().chain(arguments.iter().flat_map(|&it| spread(self.load(it)))).collect()
            }
            "flat" if arguments.is_empty() && (!is_exact || elements.iter().any(is_inexact)) => {
                elements.iter().flat_map(|&it| spread(self.load(it))).collect()
            }
            "flatMap" => {
                let results: Vec<_> = results()?.into_iter().map(|it| self.keep(it)).collect();
                let flat = results.iter().flat_map(|&it| spread(self.load(it))).collect();
                if is_exact && !results.iter().any(is_inexact) {
                    return Some(self.new_array(flat, site));
                }
                flat
            }
            _ if is_exact => return None,
            "forEach" => return results().map(|_| Value::undefined(site)),
            "map" => results()?.into_iter().map(|it| self.keep(it)).collect(),
            "slice" => elements,
            _ => return None,
        };
        Some(self.new_possible(possible, site))
    }

    /// `Object.values(…)` and its kind, of a module or of what is not wholly known.
    pub(in crate::constants) fn surveyed_built_in(
        &self,
        path: &str,
        first: &Value<'v>,
        site: Site,
    ) -> Option<Value<'v>> {
        self.survey.as_ref()?;
        let (entries, doubt) = match (path, &first.kind) {
            // A survey lets a promise stand for its value.
            ("Promise.resolve", _) => return Some(first.clone()),
            ("Array.from", _) => return Some(self.new_possible(self.inexact_elements(first)?, site)),
            ("Array.isArray", &Kind::Cell(id)) if self.is_possible(id) => {
                return Some(Value { site, kind: Kind::Boolean(true) });
            }
            ("Object.values" | "Object.entries", &Kind::Module(file)) => (self.module_entries(file, site)?, None),
            ("Object.values" | "Object.entries", Kind::Cell(_)) => {
                let Kind::Object(object) = self.view(first.clone()).kind else { return None };
                let (doubt, fields) = (object.doubt()?, object.fields());
                (fields.into_iter().map(|it| (it.0.clone(), self.load(it.2))).collect(), Some(doubt))
            }
            _ => return None,
        };
        let element = |(name, value): (toolc_syntax::Name, Value<'v>)| match path {
            "Object.values" => self.keep(value),
            _ => self.keep(self.new_array(vec![self.keep_text(&name, value.site), self.keep(value)], site)),
        };
        let elements = entries.into_iter().map(element).chain(doubt.map(|it| self.keep(Value::unknown(it)))).collect();
        Some(if doubt.is_some() { self.new_possible(elements, site) } else { self.new_array(elements, site) })
    }
}
