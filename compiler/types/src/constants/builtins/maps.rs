//! Maps with primitive keys, which only a scan follows. One is kept as a set of pairs.

use crate::Site;
use crate::constants::heap::{CellId, Contents};
use crate::constants::{Evaluator, Kind, Known, Lazy, Value};

type Entry<'v> = [Lazy<'v>; 2];

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(in crate::constants) fn is_map(&self, id: CellId) -> bool {
        self.with_cell(id, |cell| cell.is_map)
    }

    pub(super) fn new_map(&self, source: Option<Value<'v>>, site: Site) -> Known<'v, Value<'v>> {
        let entries = source.map_or(Ok(Vec::new()), |source| self.entries_in(&source))?;
        if self.distinct(entries.iter().map(|it| it[0]).collect())?.len() < entries.len() {
            return Err(Value::unknown(site));
        }
        let id = self.allocate(Contents::Set(entries.into_iter().map(|it| self.pair(it, site)).collect()), site);
        self.with_cell(id, |cell| cell.is_map = true);
        Ok(Value { site, kind: Kind::Cell(id) })
    }

    /// An iterator is given as an array.
    pub(super) fn map_method(
        &self,
        map: &Value<'v>,
        id: CellId,
        name: &str,
        arguments: &[Lazy<'v>],
        site: Site,
    ) -> Known<'v, Option<Value<'v>>> {
        let (mut pairs, entries) = (self.iterated(map)?, self.entries_in(map)?);
        let keys: Vec<_> = entries.iter().map(|it| it[0]).collect();
        let position = |key: Lazy<'v>| self.position(&self.distinct(vec![key]).map(|_| &keys)?[..], &self.load(key));
        Ok(Some(match (name, arguments) {
            ("has", &[key]) => Value { site, kind: Kind::Boolean(position(key)?.is_some()) },
            ("get", &[key]) => position(key)?.map_or(Value::undefined(site), |at| self.load(entries[at][1])),
            ("keys", []) => self.new_array(keys, site),
            ("values", []) => self.new_array(entries.iter().map(|it| it[1]).collect(), site),
            ("entries", []) => self.new_array(entries.iter().map(|&it| self.pair(it, site)).collect(), site),
            ("forEach", &[function]) => {
                for [key, value] in entries {
                    self.invoke(
                        &self.load(function),
                        Value::undefined(site),
                        &[value, key, self.keep(map.clone())],
                        site,
                    );
                    self.expect_elements(map, &pairs)?;
                }
                Value::undefined(site)
            }
            ("set", &[key, value]) => {
                let (at, pair) = (position(key)?.unwrap_or(pairs.len()), self.pair([key, value], site));
                self.permit_write(id, None, &[pair], site)?;
                pairs.splice(at..pairs.len().min(at + 1), [pair]);
                self.with_cell(id, |cell| cell.contents = Contents::Set(pairs));
                map.clone()
            }
            _ => return Ok(None),
        }))
    }

    fn pair(&self, entry: Entry<'v>, site: Site) -> Lazy<'v> {
        self.keep(self.new_array(entry.into(), site))
    }

    fn entries_in(&self, source: &Value<'v>) -> Known<'v, Vec<Entry<'v>>> {
        let entry =
            |pair: Lazy<'v>| self.array(self.load(pair))?.first_chunk().copied().ok_or(Value::unknown(pair.site()));
        self.iterated(source)?.into_iter().map(entry).collect()
    }
}
