//! The methods of arrays and sets.

use rustc_hash::FxHashSet;
use toolc_syntax::Name;

use crate::Site;
use crate::constants::heap::{CellId, Contents};
use crate::constants::{Evaluator, Kind, Known, Lazy, Value};

/// Whether an array's method of this name, given no function, leaves the array as it is.
pub fn is_reading_method(name: &str) -> bool {
    matches!(name, "join" | "concat" | "slice" | "includes" | "indexOf" | "lastIndexOf" | "at" | "flat" | "toString")
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(in crate::constants) fn array_method(
        &self,
        array: &Value<'v>,
        id: CellId,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        if matches!(name, "push" | "unshift" | "pop" | "shift" | "splice") {
            return self.spliced(array, id, name, arguments, site).map(Some);
        }
        let mut elements = self.array(array.clone())?;
        let (length, plain) = (elements.len(), |kind| Ok(Some(Value { site, kind })));
        match (name, arguments) {
            ("join" | "toString", _) => {
                let separator = self.given(arguments, 0).filter(|_| name == "join");
                let separator = separator.map_or(Ok(",".into()), |separator| self.text(separator))?;
                return plain(Kind::String(self.joined(&elements, &separator, site)?));
            }
            ("includes", &[wanted]) => return plain(Kind::Boolean(self.has_element(&elements, &self.load(wanted))?)),
            ("indexOf", &[wanted]) => {
                let position = self.position(&elements, &self.load(wanted))?;
                return plain(Kind::Number(position.map_or(-1.0, |position| position as f64)));
            }
            ("at", _) => {
                let at = self.integer(arguments, 0, 0.0)?;
                let at = Some(if at < 0.0 { length as f64 + at } else { at }).filter(|&at| at >= 0.0);
                return Ok(Some(self.or_undefined(at.and_then(|at| elements.get(at as usize).copied()), site)));
            }
            ("concat", _) => elements.extend(self.flattened(arguments, 1.0)?),
            ("flat", _) => elements = self.flattened(&elements, self.integer(arguments, 0, 1.0)?)?,
            ("slice", _) => {
                let range = self.bound(arguments, 0, 0, length)?..self.bound(arguments, 1, length, length)?;
                elements = elements.get(range).unwrap_or_default().to_vec();
            }
            ("reverse" | "toReversed", _) => elements.reverse(),
            ("sort" | "toSorted", _) => elements = self.sorted(array, elements, self.given(arguments, 0), site)?,
            (_, [function, others @ ..]) => {
                return self.visited(array, &elements, name, &self.load(*function), others, site);
            }
            _ => return Ok(None),
        }
        if !matches!(name, "reverse" | "sort") {
            return Ok(Some(self.new_array(elements, site)));
        }
        self.permit_write(id, None, &[], site)?;
        self.with_cell(id, |cell| cell.contents = Contents::Array(elements));
        Ok(Some(array.clone()))
    }

    pub(super) fn set_method(
        &self,
        set: &Value<'v>,
        id: CellId,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        let ("has" | "add", &[element]) = (name, arguments) else { return Ok(None) };
        let mut elements = self.iterated(set)?;
        if name == "has" {
            return Ok(Some(Value { site, kind: Kind::Boolean(self.has_element(&elements, &self.load(element))?) }));
        }
        elements.push(element);
        let elements = self.distinct(elements)?;
        self.permit_write(id, None, arguments, site)?;
        self.with_cell(id, |cell| cell.contents = Contents::Set(elements));
        Ok(Some(set.clone()))
    }

    fn spliced(
        &self,
        array: &Value<'v>,
        id: CellId,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Value<'v>> {
        let length = self.with_elements(array, <[_]>::len)?;
        let (range, added) = match name {
            "push" => (length..length, arguments),
            "unshift" => (0..0, arguments),
            "pop" => (length.saturating_sub(1)..length, &[][..]),
            "shift" => (0..length.min(1), &[][..]),
            _ => {
                let start = self.bound(arguments, 0, 0, length)?;
                let count = self.integer(arguments, 1, if arguments.len() == 1 { f64::INFINITY } else { 0.0 })?;
                (start..start + (count as usize).min(length - start), arguments.get(2..).unwrap_or_default())
            }
        };
        self.reserve(size_of_val(added), site)?;
        self.spend((length - range.start) / 16, site)?;
        self.permit_write(id, None, added, site)?;
        let removed = self.with_cell(id, |cell| match &mut cell.contents {
            Contents::Array(elements) => elements.splice(range, added.iter().copied()).collect(),
            _ => Vec::new(),
        });
        Ok(match name {
            "push" | "unshift" => Value { site, kind: Kind::Number((length + added.len()) as f64) },
            "pop" | "shift" => self.or_undefined(removed.first().copied(), site),
            _ => self.new_array(removed, site),
        })
    }

    /// The methods that call `function` for each element.
    fn visited(
        &self,
        array: &Value<'v>,
        elements: &[Lazy<'v>],
        name: &str,
        function: &Value<'v>,
        others: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        let (whole, this) = (self.keep(array.clone()), self.given(others, 0).filter(|_| name != "reduce"));
        let visit = |so_far: Option<Lazy<'v>>, position: usize| {
            // The function may have changed the array.
            let element = self.with_elements(array, |now| now.get(position).copied())?;
            let element = element.filter(|it| it.is(elements[position])).ok_or(Value::unknown(site))?;
            let arguments =
                Vec::from_iter(so_far.into_iter().chain([element, self.keep_number(position, site), whole]));
            Ok(self.invoke(function, this.clone().unwrap_or(Value::undefined(site)), &arguments, site))
        };
        let mut positions = 0..elements.len();
        let results = || positions.clone().map(|at| Ok(self.keep(visit(None, at)?))).collect::<Known<Vec<_>>>();
        let test = |position| visit(None, position).and_then(Self::truth);
        let first = |verdict: bool| {
            let mut found = positions.clone().map(|at| test(at).map(|it| (it == verdict).then_some(at)));
            found.find_map(Result::transpose).transpose()
        };
        let plain = |kind| Value { site, kind };
        Ok(Some(match name {
            "forEach" => results().map(|_| Value::undefined(site))?,
            "map" => self.new_array(results()?, site),
            "flatMap" => {
                let parts = positions.map(|at| self.flattened(&[self.keep(visit(None, at)?)], 1.0));
                self.new_array(parts.collect::<Known<Vec<_>>>()?.concat(), site)
            }
            "filter" => {
                let kept = positions.filter_map(|at| test(at).map(|it| it.then_some(elements[at])).transpose());
                self.new_array(kept.collect::<Known<_>>()?, site)
            }
            "find" => self.or_undefined(first(true)?.map(|position| elements[position]), site),
            "findIndex" => plain(Kind::Number(first(true)?.map_or(-1.0, |position| position as f64))),
            "some" => plain(Kind::Boolean(first(true)?.is_some())),
            "every" => plain(Kind::Boolean(first(false)?.is_none())),
            "reduce" => {
                let start = others.first().copied().or_else(|| Some(elements[positions.next()?]));
                let start = start.ok_or(Value::unknown(site))?;
                self.load(positions.try_fold(start, |so_far, at| Ok(self.keep(visit(Some(so_far), at)?)))?)
            }
            _ => return Ok(None),
        }))
    }

    fn sorted(
        &self,
        array: &Value<'v>,
        elements: Vec<Lazy<'v>>,
        order: Option<Value<'v>>,
        site: Site,
    ) -> Known<'v, Vec<Lazy<'v>>> {
        let values = elements.iter().map(|&element| self.load(element));
        if values.clone().any(|value| value.is_unknown() || matches!(value.kind, Kind::Undefined)) {
            return Err(Value::unknown(site));
        }
        let ranks: Vec<Vec<u16>> = match order {
            None => values.map(|it| Ok(self.text(it)?.encode_utf16().collect())).collect::<Known<_>>()?,
            Some(order) => self.ranks(&elements, &order, site)?.into_iter().map(|rank| vec![rank as u16]).collect(),
        };
        self.expect_elements(array, &elements)?;
        let mut ranked: Vec<_> = ranks.into_iter().zip(elements).collect();
        ranked.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(ranked.into_iter().map(|it| it.1).collect())
    }

    /// How many elements come before each. Engines differ in which pairs they compare, so every pair must agree.
    fn ranks(&self, elements: &[Lazy<'v>], order: &Value<'v>, site: Site) -> Known<'v, Vec<usize>> {
        const MOST: usize = 200;
        if elements.len() > MOST {
            return Err(Value::unknown(site));
        }
        let outer = self.run().doubt;
        let compare = |left, right| {
            self.begin_doubt(site);
            let verdict = self.invoke(order, Value::undefined(site), &[left, right], site);
            self.set_doubt(outer);
            Self::numeric(&verdict).map(|verdict| verdict.partial_cmp(&0.0))
        };
        let losses = self.runs.losses.borrow().len();
        let rows = elements.iter().map(|&left| elements.iter().map(|&right| compare(left, right)).collect());
        let rows: Vec<Vec<_>> = rows.collect::<Known<_>>()?;
        let ranks: Vec<_> =
            rows.iter().map(|row| row.iter().filter(|it| it.is_some_and(|it| it.is_gt())).count()).collect();
        let agrees = |at: usize| {
            (0..ranks.len()).all(|other| other == at || rows[at][other] == Some(ranks[at].cmp(&ranks[other])))
        };
        let is_sure = (0..ranks.len()).all(agrees) && self.runs.losses.borrow().len() == losses;
        if is_sure { Ok(ranks) } else { Err(Value::unknown(site)) }
    }

    /// Fails if a callback has changed the array.
    pub(super) fn expect_elements(&self, array: &Value<'v>, before: &[Lazy<'v>]) -> Known<'v, ()> {
        let is_same = |now: &[Lazy<'v>]| now.len() == before.len() && now.iter().zip(before).all(|it| it.0.is(*it.1));
        if self.with_elements(array, is_same)? { Ok(()) } else { Err(Value::unknown(array.site)) }
    }

    fn flattened(&self, elements: &[Lazy<'v>], depth: f64) -> Known<'v, Vec<Lazy<'v>>> {
        let mut all = Vec::new();
        for &element in elements {
            match (depth >= 1.0).then(|| self.load(element)) {
                Some(value) if value.is_unknown() => return Err(value.unusable()),
                Some(value @ Value { kind: Kind::Cell(id), site }) if self.is_array(id) => {
                    all.extend(self.deeper(site, || self.flattened(&self.array(value)?, depth - 1.0))?);
                }
                _ => all.push(element),
            }
        }
        Ok(all)
    }

    pub(super) fn position(&self, elements: &[Lazy<'v>], wanted: &Value<'v>) -> Known<'v, Option<usize>> {
        for (position, &element) in elements.iter().enumerate() {
            if self.are_equal(&self.load(element), wanted)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn has_element(&self, elements: &[Lazy<'v>], wanted: &Value<'v>) -> Known<'v, bool> {
        match wanted.kind {
            Kind::Number(number) if number.is_nan() => Err(Value::unknown(wanted.site)),
            _ => Ok(self.position(elements, wanted)?.is_some()),
        }
    }

    /// The first of each value. Only primitives are told apart.
    pub(super) fn distinct(&self, elements: Vec<Lazy<'v>>) -> Known<'v, Vec<Lazy<'v>>> {
        let (mut seen, mut kept) = (FxHashSet::default(), Vec::new());
        for element in elements {
            let value = self.load(element);
            let is_negative_zero = matches!(value.kind, Kind::Number(it) if it == 0.0 && it.is_sign_negative());
            let text = value.text().filter(|_| !is_negative_zero).ok_or(Value::unknown(value.site))?;
            if seen.insert((std::mem::discriminant(&value.kind), text)) {
                kept.push(element);
            }
        }
        Ok(kept)
    }

    fn or_undefined(&self, element: Option<Lazy<'v>>, site: Site) -> Value<'v> {
        element.map_or(Value::undefined(site), |element| self.load(element))
    }

    pub(in crate::constants) fn joined(&self, elements: &[Lazy<'v>], separator: &str, site: Site) -> Known<'v, Name> {
        self.reserve(separator.len().saturating_mul(elements.len()), site)?;
        let texts = elements.iter().map(|element| match self.load(*element) {
            value if value.is_nullish() => Ok(Name::default()),
            value => self.text(value),
        });
        Ok(texts.collect::<Known<Vec<_>>>()?.join(separator).into())
    }
}
