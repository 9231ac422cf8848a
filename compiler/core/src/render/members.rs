//! The TypeScript that declares one tool. Result types are left to TypeScript, through `typeof import`.

use std::borrow::Cow;

use camino::Utf8Path;
use serde_json::Value;
use toolc_types::{CallForm, Input, Invocation, push_quoted};

use crate::model::scope::{Capability, Composition};
use crate::model::tool::Tool;
use crate::text::{property, quote, relative};

/// Unlike `extend`, it copies each literal in place. There are a dozen for every tool.
macro_rules! push {
    ($text:expr, $($part:expr),+) => {{ $($text.push_str($part);)+ }};
}
pub(super) use push;

/// The type of the module at `path`, as a file in the output folder of the app at `root` names it.
pub(super) fn module_type(root: &Utf8Path, path: &Utf8Path) -> String {
    let path = relative(path, root);
    let [mut specifier, mut ty] = [6, 32].map(|more| String::with_capacity(path.len() + more));
    push!(specifier, "../", path.strip_suffix(".ts").unwrap_or(&path), ".js");
    push!(ty, "typeof import(");
    push_quoted(&mut ty, &specifier);
    ty + ")"
}

/// For one of several tools in a file, the type of a module that would export it alone.
pub(super) fn tool_module(root: &Utf8Path, path: &Utf8Path, tool: &Tool) -> String {
    let module = module_type(root, path);
    match tool.path.is_empty() {
        true => module,
        false => format!(
            "{{ default: {module}{} }}",
            String::from_iter(tool.path.iter().map(|it| format!("[{}]", quote(it))))
        ),
    }
}

/// How `ctx.tools` calls the tool in `module`.
pub(super) fn push_signature(text: &mut String, module: &str, call: Invocation) {
    let default = if module.ends_with('}') { "[\"default\"]" } else { ".default" };
    let (mut function, mut member): (Cow<str>, _) = match call.form {
        CallForm::Function => (module.into(), default),
        CallForm::Method(key) => (format!("{module}{default}[\"{key}\"]").into(), ""),
        form => {
            let function = &format!("NonNullable<{module}{default}[\"{}\"]>", form.function_key().unwrap_or_default());
            let input = if form == (CallForm::Mastra { is_old: true }) { "[\"context\"]" } else { "" };
            push!(
                text,
                "(input: Parameters<",
                function,
                ">[0]",
                input,
                ") => Promise<Exclude<Awaited<ReturnType<",
                function
            );
            return push!(text, ">>, AsyncIterable<unknown>>>");
        }
    };
    if call.signatures > 1 {
        // `Parameters` would take the last overload.
        let others = "; (...args: never): unknown".repeat(call.signatures as usize - 1);
        let first =
            format!("{function}{member} extends {{ (...args: infer A): infer R{others} }} ? (...args: A) => R : never");
        (function, member) = (first.into(), "");
    }
    match call.input {
        Input::Absent => push!(text, "()"),
        Input::Optional => push!(text, "(input?: Parameters<", &function, member, ">[0])"),
        Input::Required => push!(text, "(input: Parameters<", &function, member, ">[0])"),
    }
    push!(text, " => Promise<Awaited<ReturnType<", &function, member, ">>>");
}

/// `memory` is the type of the route's `memory.ts`, whose schema gives `remember` its `data`.
pub(super) fn capability_signature(capability: &Capability, composition: &Composition, memory: &str) -> String {
    let data = format!("SchemaOutput<{memory} extends {{ default: {{ schema: infer S }} }} ? S : never>");
    let input = catalog_type(&composition.parameters_of(capability), &data, true);
    format!("(input: {input}) => Promise<{}>", catalog_type(&capability.returns, "unknown", false))
}

/// Spells the few kinds of schema that the catalog uses. `open` stands for the empty schema.
fn catalog_type(schema: &Value, open: &str, is_input: bool) -> String {
    let spell = |schema| catalog_type(schema, open, is_input);
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
    }
    if let Some(branches) = schema["anyOf"].as_array() {
        return branches.iter().map(spell).collect::<Vec<_>>().join(" | ");
    }
    match schema["type"].as_str() {
        None => open.into(),
        Some("integer") => "number".into(),
        Some("array") => format!("{}<{}>", if is_input { "ReadonlyArray" } else { "Array" }, spell(&schema["items"])),
        Some("object") => {
            let is_required =
                |name: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
            let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
                format!("{}{}: {}", property(name), if is_required(name) { "" } else { "?" }, spell(field))
            });
            format!("{{ {} }}", fields.collect::<Vec<_>>().join("; "))
        }
        Some(primitive) => primitive.into(),
    }
}
