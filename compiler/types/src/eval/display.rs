//! Short names of types, for messages. Nothing is evaluated for them.

use super::Evaluator;
use super::lazy::Lazy;
use super::members::Collection;
use super::model::{Kind, Object, TupleSlot, Ty};
use super::notes::Noted;

const MAX_DEPTH: u32 = 3;
const MAX_ITEMS: usize = 4;
const MAX_TEXT: usize = 60;

impl<'e> Evaluator<'e, '_> {
    pub(super) fn display(&self, ty: Ty) -> String {
        self.display_at(ty, 0)
    }

    fn display_lazy(&self, lazy: Lazy<'e>, depth: u32) -> String {
        match lazy {
            Lazy::Ready(ty) | Lazy::Noted(Noted { ty, .. }) => self.display_at(ty, depth),
            Lazy::Syntax(node, _) => super::mentions::bare_name(node.0).unwrap_or("…").into(),
            Lazy::Derived(_) => "…".into(),
        }
    }

    fn display_at(&self, ty: Ty, depth: u32) -> String {
        if depth > MAX_DEPTH {
            return "…".into();
        }
        let inner = |&ty: &Ty| self.display_at(ty, depth + 1);
        let applied = |name: &str, arguments: &[Lazy<'e>]| match arguments {
            [] => name.into(),
            _ => format!("{name}<{}>", join(arguments.iter().map(|&it| self.display_lazy(it, depth + 1)), ", ")),
        };
        match self.kind(ty) {
            Kind::Any => "any".into(),
            Kind::Unknown => "unknown".into(),
            Kind::Never => "never".into(),
            Kind::Void => "void".into(),
            Kind::Undefined | Kind::Missing => "undefined".into(),
            Kind::Null => "null".into(),
            Kind::String => "string".into(),
            Kind::Number => "number".into(),
            Kind::BigInt | Kind::BigIntLiteral(_) => "bigint".into(),
            Kind::Symbol | Kind::UniqueSymbol(_) => "symbol".into(),
            Kind::NonPrimitive => "object".into(),
            Kind::BooleanLiteral(value) => value.to_string(),
            Kind::StringLiteral(text) => format!("{:?}", shortened(text)),
            Kind::NumberLiteral(number) => number.to_string(),
            Kind::EnumMember { owner, .. } => owner.name.into(),
            Kind::Template { texts, holes } => {
                let pieces = holes
                    .iter()
                    .zip(&texts[1..])
                    .map(|(hole, text)| format!("${{{}}}{}", inner(hole), shortened(text)));
                shortened(texts[0]) + &join(pieces, "")
            }
            Kind::Union(_) if ty == Ty::BOOLEAN => "boolean".into(),
            Kind::Union(members) => join(members.iter().map(inner), " | "),
            Kind::Intersection(parts) => join(parts.iter().map(inner), " & "),
            Kind::Array { element, .. } => applied("Array", &[element]),
            Kind::Tuple { elements, .. } => {
                let elements =
                    elements.iter().map(|element| match (self.display_lazy(element.ty, depth + 1), element.slot) {
                        (text, TupleSlot::Required | TupleSlot::Optional) => text,
                        (text, TupleSlot::Rest | TupleSlot::Spread) => format!("...{text}[]"),
                    });
                format!("[{}]", join(elements, ", "))
            }
            Kind::Builtin(builtin, arguments) => applied(builtin.name, arguments),
            Kind::MethodNames(builtin) => format!("keyof {}", builtin.name),
            Kind::Unlisted(unlisted) => unlisted.name.into(),
            Kind::Variable(parameter) => format!("infer {}", parameter.name),
            Kind::Pending(_) => "unknown".into(),
            Kind::Object(Object::Instance(entity, arguments)) => applied(entity.name, arguments),
            Kind::Object(Object::Enum(entity) | Object::Class(entity)) => format!("typeof {}", entity.name),
            Kind::Object(Object::Function { .. }) => "function".into(),
            Kind::Object(Object::Schema(..)) => "Schema".into(),
            Kind::Object(Object::Empty) => "{}".into(),
            Kind::Object(_) => match self.collection(ty) {
                Some(Collection::Done(Ok(members))) => {
                    let named = members.properties.iter().filter(|property| !property.is_symbol());
                    let names = named.map(|it| shortened(it.name) + if it.is_method { "()" } else { "" });
                    format!("{{ {} }}", join(names, "; "))
                }
                _ => "{ … }".into(),
            },
        }
    }
}

fn shortened(text: &str) -> String {
    if text.len() > MAX_TEXT { format!("{}…", &text[..text.floor_char_boundary(MAX_TEXT)]) } else { text.into() }
}

fn join(items: impl Iterator<Item = String>, separator: &str) -> String {
    let mut items: Vec<_> = items.take(MAX_ITEMS + 1).collect();
    if let Some(excess) = items.get_mut(MAX_ITEMS) {
        *excess = "…".into();
    }
    items.join(separator)
}
