//! What a converter such as `z.toJSONSchema` makes of a schema. A copy of the schema stands for that JSON.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::Site;
use crate::constants::heap::Contents;
use crate::constants::{Evaluator, Kind, Lazy, Member, Object, Value};
use crate::definition::{Places, Stated};
use crate::libraries::{Schema, SchemaId};

const CONVERTERS: [&str; 4] = ["zodToJsonSchema", "toJSONSchema", "toJsonSchema", "toJsonSchemaCompat"];
/// The field in which a spread of the JSON holds it.
const WHOLE: &str = "~converted";
/// A spread has a doubtful member for each, so that it shows if one is deleted.
const KEYWORDS: [&str; 7] =
    ["type", "properties", "required", "description", "additionalProperties", "$defs", "definitions"];

#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    pub schema: SchemaId,
    /// It shows what comes out of a pipe, as zod's own converter does unless it is told otherwise.
    pub is_of_output: bool,
    /// Where code takes a part of the JSON, and so may change it.
    pub taken: Option<Site>,
}

#[derive(Default)]
pub(super) struct Conversions {
    by_copy: FxHashMap<SchemaId, Conversion>,
    /// By the schema, its side and the converter's call.
    copies: FxHashMap<(SchemaId, bool, Site), SchemaId>,
}

/// An object into which the JSON is spread.
#[derive(Clone)]
pub(crate) struct Respelling {
    pub copy: SchemaId,
    /// The fields before the spread, and after it.
    around: [Json; 2],
    deleted: Vec<&'static str>,
    pub places: Places,
}

impl Respelling {
    pub fn applied_to(&self, converted: Json) -> Json {
        let [before, after] = self.around.clone();
        let fields = |json| if let Json::Object(fields) = json { fields } else { Default::default() };
        let kept = fields(converted).into_iter().filter(|it| !self.deleted.contains(&it.0.as_str()));
        Json::Object(fields(before).into_iter().chain(kept).chain(fields(after)).collect())
    }

    pub fn replaces(&self, keyword: &str) -> bool {
        self.deleted.contains(&keyword) || self.around[1].get(keyword).is_some()
    }
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(crate) fn conversion(&self, copy: SchemaId) -> Option<Conversion> {
        self.survey.as_ref()?.conversions.borrow().by_copy.get(&copy).copied()
    }

    pub(super) fn converted(&self, converter: &str, arguments: &[Lazy<'v>], call: Site) -> Option<Value<'v>> {
        let (&first, options) = arguments.split_first()?;
        if matches!(converter, "fromJsonSchema" | "toStandardJsonSchema") {
            return Some(self.load(first));
        }
        let Value { site, kind: Kind::Schema(id) } = CONVERTERS.contains(&converter).then(|| self.load(first))? else {
            return None;
        };
        // It makes nothing of the schemas of zod 4.
        if converter == "zodToJsonSchema" && !self.schemas.get(id).rules().has_loose_types {
            return None;
        }
        let mut is_of_output = converter == "toJSONSchema";
        for &options in options {
            let Kind::Object(options) = self.force(options).kind else { return None };
            let text = |key| options.get(key).ok()?.map_or(Some("undefined".into()), |it| self.load(it).text());
            // That target makes every field required.
            if ["name", "override", "postProcess"].iter().any(|it| !matches!(options.get(it), Ok(None)))
                || text("target")? == "openAi"
            {
                return None;
            }
            is_of_output &= text("io")? != "input";
        }
        let Conversions { by_copy, copies } = &mut *self.survey.as_ref()?.conversions.borrow_mut();
        let copy = *copies
            .entry((id, is_of_output, call))
            .or_insert_with(|| self.schemas.add(Schema::clone(&self.schemas.get(id))));
        by_copy.entry(copy).or_insert(Conversion { schema: id, is_of_output, taken: None });
        Some(Value { site, kind: Kind::Schema(copy) })
    }

    /// `json.name` is read.
    pub(super) fn note_keyword(&self, json: &Value<'v>, name: &str, site: Site) {
        let (Some(survey), "properties" | "required" | "$defs" | "definitions") = (&self.survey, name) else { return };
        let copy = match json.kind {
            Kind::Schema(copy) => Some(copy),
            Kind::Cell(id) if let Contents::Object(object) = self.contents(id) => {
                self.spread_in(&object).map(|it| it.1)
            }
            _ => None,
        };
        copy.inspect(|copy| {
            _ = survey.conversions.borrow_mut().by_copy.get_mut(copy).map(|it| it.taken.get_or_insert(site))
        });
    }

    /// What `...json` copies into an object.
    pub(in crate::constants) fn spread_conversion(&self, copy: SchemaId, site: Site) -> Option<Vec<Member<'v>>> {
        self.conversion(copy)?;
        let keywords = KEYWORDS.map(|name| Member::Conditional { name: name.into(), cause: site });
        Some(
            [Member::Unknown(site)]
                .into_iter()
                .chain(keywords)
                .chain([Member::field(WHOLE, Lazy::schema(site, copy))])
                .collect(),
        )
    }

    /// With the position at which the spread ends.
    fn spread_in(&self, object: &Object<'v>) -> Option<(usize, SchemaId)> {
        object.0.iter().enumerate().find_map(|(position, member)| match member {
            Member::Field { name, value, .. }
                if name == WHOLE
                    && let Kind::Schema(copy) = self.load(*value).kind =>
            {
                Some((position, copy))
            }
            _ => None,
        })
    }

    /// `None` unless converted JSON is spread into `object`.
    pub(crate) fn respelled(&self, object: &Object<'v>, site: Site) -> Option<Stated<'v>> {
        let (end, copy) = self.survey.as_ref().and_then(|_| self.spread_in(object))?;
        let start = object.0[..end].iter().rposition(|it| matches!(it, Member::Unknown(_)))?;
        let mut deleted = KEYWORDS.to_vec();
        deleted.retain(|&keyword| object.0[start..end].iter().all(|it| it.name().is_none_or(|name| name != keyword)));
        let mut places = Places::default();
        let around = [&object.0[..start], &object.0[end + 1..]].map(|members| {
            self.json_with_gaps(Value { site, kind: Kind::Object(Object(members.to_vec())) }, &mut places)
        });
        Some(Stated::Respelled(Box::new(Respelling { copy, around, deleted, places })))
    }
}
