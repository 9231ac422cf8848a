//! `pipe`, and the actions in it.

use super::without_async;
use crate::Site;
use crate::constants::{Evaluator, Kind, Lazy, Library};
use crate::libraries::bounds::Bound;
use crate::libraries::{Call, Effect, Form, Literals, Reader, Schema};

/// They run a function of the user's.
const REFINEMENTS: &str = "check rawCheck partialCheck checkItems everyItem someItem forward";
/// They change a value and keep its type.
const REWRITES: &str =
    "trim trimStart trimEnd toLowerCase toUpperCase normalize toMinValue toMaxValue filterItems sortItems";
/// Only the checker knows the type of what they make.
const TRANSFORMS: &str = "transform rawTransform mapItems reduceItems findItem parseJson stringifyJson await args \
    returns toCamelCase toKebabCase toPascalCase toSnakeCase";

fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

/// A pipe so far.
struct Pipe<'v> {
    /// The stages that are complete, and the effect of going on from them.
    earlier: Option<(Schema<'v>, Effect, Site)>,
    /// The stage that the next check concerns.
    last: Schema<'v>,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    pub(super) fn valibot_pipe(&self, reader: Reader, first: Lazy<'v>, items: &[Lazy<'v>]) -> Schema<'v> {
        let (mut pipe, mut labels) = (Pipe { earlier: None, last: self.copy_of(first, reader) }, Vec::new());
        for &item in items {
            let item = self.force(item);
            let (next, effect) = match (self.library_call(&item), &item.kind) {
                (Some((Library::Read(_), name, arguments)), _) => {
                    let call = without_async(Call { name: &name, arguments, type_argument: None, site: item.site });
                    if let ("description" | "title" | "examples" | "metadata", &[value]) = (call.name, arguments) {
                        labels.push((name, value));
                        continue;
                    }
                    let Some(output) = converted(call.name) else {
                        self.add_action(&mut pipe.last, call);
                        continue;
                    };
                    (Schema::new(reader, item.site, output), Effect::Transform)
                }
                (None, &Kind::Schema(id)) => (Schema::clone(&self.schemas.get(id)), Effect::Refinement),
                _ => {
                    pipe.last.lacks("this action", item.site);
                    // It may change the type too, as a guard does.
                    pipe.last.effects.push((Effect::Guard, item.site));
                    continue;
                }
            };
            pipe = Pipe { earlier: Some((self.joined_stages(pipe), effect, item.site)), last: next };
        }
        let mut schema = self.joined_stages(pipe);
        for (name, value) in labels {
            match name.as_str() {
                "metadata" => self.add_metadata(&mut schema, value, &[]),
                keyword => self.add_keyword(&mut schema, keyword, value),
            }
        }
        schema
    }

    fn joined_stages(&self, Pipe { earlier, last }: Pipe<'v>) -> Schema<'v> {
        let Some((earlier, effect, site)) = earlier else { return last };
        let reader = earlier.reader;
        Schema::new(reader, site, Form::Pipe(self.schemas.lazy(earlier), self.schemas.lazy(last))).with(effect, site)
    }

    fn add_action(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) {
        let effect = match call.name {
            "brand" | "flavor" | "readonly" | "finite" => return,
            "guard" => Effect::Guard,
            name if lists(REFINEMENTS, name) => Effect::Refinement,
            // No schema shows the value that these would measure.
            _ if self.gives_made_value(schema) => Effect::Refinement,
            name if lists(REWRITES, name) => {
                schema.note_rewrite(name);
                Effect::Transform
            }
            _ if self.add_valibot_bound(schema, call) || self.add_valibot_format(schema, call) => return,
            _ => Effect::Unstated,
        };
        schema.effects.push((effect, call.site));
    }

    fn gives_made_value(&self, schema: &Schema<'v>) -> bool {
        match schema.form {
            Form::Transform | Form::Foreign(_) => true,
            Form::Pipe(first, second) => {
                let stages = self.sent_stages(schema, first, second);
                stages.len() == 1 || self.gives_made_value(&self.part(schema, second))
            }
            _ => false,
        }
    }

    /// Returns whether a keyword can say what `call` asks.
    fn add_valibot_bound(&self, schema: &mut Schema<'v>, call: Call<'_, 'v>) -> bool {
        let (bound, measure) = match call.name {
            "integer" | "safeInteger" => {
                schema.facets().bounds.number.is_integer = true;
                return true;
            }
            "nonEmpty" | "empty" => {
                let (bound, amount) = if call.name == "empty" { (Bound::AtMost, 0.0) } else { (Bound::AtLeast, 1.0) };
                schema.bound_length(bound, amount, call.site);
                return true;
            }
            "value" | "values" if matches!(schema.form, Form::String | Form::Number | Form::Boolean) => {
                let listed = if call.name == "value" {
                    Ok(call.arguments[..].iter().take(1).copied().collect())
                } else {
                    self.array(self.first_argument(call))
                };
                match listed {
                    Ok(values) => self.narrow_to(schema, Literals::of(values), call.site),
                    Err(cause) => schema.lacks_argument(call, cause.site),
                }
                return true;
            }
            "multipleOf" => (Bound::MultipleOf, "Value"),
            "gtValue" => (Bound::Above, "Value"),
            "ltValue" => (Bound::Below, "Value"),
            "length" | "codePoints" => (Bound::Exactly, "Length"),
            "entries" => (Bound::Exactly, "Entries"),
            name if let Some(measure) = name.strip_prefix("min") => (Bound::AtLeast, measure),
            name if let Some(measure) = name.strip_prefix("max") => (Bound::AtMost, measure),
            _ => return false,
        };
        let add = match measure {
            // valibot also orders texts and booleans.
            "Value" if !matches!(self.first_argument(call).kind, Kind::String(_) | Kind::Boolean(_)) => {
                Schema::bound_value
            }
            "Length" | "CodePoints" => Schema::bound_length,
            "Entries" => Schema::bound_entries,
            _ => return false,
        };
        self.amount_of(schema, call).into_iter().for_each(|amount| add(schema, bound, amount, call.site));
        true
    }

    /// Narrows the values of `schema` to those of `form` too.
    fn narrow_to(&self, schema: &mut Schema<'v>, form: Form<'v>, site: Site) {
        let [wide, narrow] =
            [schema.form.clone(), form].map(|form| self.schemas.lazy(Schema::new(schema.reader, site, form)));
        schema.form = Form::Intersection(wide, narrow);
    }
}

/// What comes of an action that gives its value another type.
fn converted<'v>(name: &str) -> Option<Form<'v>> {
    Some(match name {
        "toNumber" => Form::Number,
        "toString" => Form::String,
        "toBoolean" | "parseBoolean" => Form::Boolean,
        "toBigint" => Form::Foreign("bigint".into()),
        "toDate" => Form::Foreign("Date".into()),
        _ if lists(TRANSFORMS, name) => Form::Transform,
        _ => return None,
    })
}
