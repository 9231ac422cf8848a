//! How valibot and TypeBox are read, and what holds for every library. `tests/libraries` runs the libraries themselves.

use serde_json::{Value, json};
use toolc_types::FaultKind;

use crate::memory::compile;
use crate::{field, field_and_warnings};

/// A package, how a tool imports it, its function for objects, and its type for what comes out.
struct Library([&'static str; 4]);

const ZOD: Library = Library(["zod@4.6.7", "{ z }", "z.object", "z.infer"]);
const VALIBOT: Library = Library(["valibot@1.6.0", "* as v", "v.object", "v.InferOutput"]);
const TYPEBOX: Library = Library(["typebox@1.4.9", "{ type Static, Type }", "Type.Object", "Static"]);
const OLD_TYPEBOX: Library = Library(["@sinclair/typebox@0.34.52", "{ type Static, Type }", "Type.Object", "Static"]);

impl Library {
    fn program(&self, tool: &str) -> String {
        let [package, names, ..] = self.0;
        format!("import {names} from '{}'\n{tool}\n-- {package} --\nexport {{}}", package.rsplit_once('@').unwrap().0)
    }

    fn exported(&self, it: &str) -> String {
        self.program(&format!("export const schema = {}({{ it: {it} }})\nexport default (input) => {{}}", self.0[2]))
    }

    fn as_type(&self, it: &str) -> String {
        let [_, _, object, infer] = self.0;
        self.program(&format!("const S = {object}({{ it: {it} }})\nexport default (input: {infer}<typeof S>) => {{}}"))
    }
}

#[test]
fn descriptions_bounds_and_defaults_are_read() {
    let expected = json!({ "type": "integer", "maximum": 50, "description": "Size.", "default": 10, "examples": [5] });
    let valibot =
        "v.optional(v.pipe(v.number(), v.integer(), v.maxValue(50), v.description('Size.'), v.examples([5])), 10)";
    assert_eq!(field(&VALIBOT.exported(valibot)), expected);
    for library in [TYPEBOX, OLD_TYPEBOX] {
        let it = "Type.Integer({ maximum: 50, description: 'Size.', default: 10, examples: [5] })";
        assert_eq!(field(&library.exported(it)), expected);
        assert_eq!(field(&library.as_type(it)), expected);
    }
}

#[test]
fn a_pipe_of_valibot_shows_what_goes_in_and_every_label() {
    let it = "v.pipe(v.string(), v.maxLength(3), v.transform(Number), v.maxValue(9), v.title('N'))";
    assert_eq!(field(&VALIBOT.exported(it)), json!({ "type": "string", "maxLength": 3, "title": "N" }));
    let (output, warnings) = field_and_warnings(&VALIBOT.as_type("v.pipe(v.string(), v.toNumber(), v.maxValue(9))"));
    assert_eq!((output, warnings.len()), (json!({ "type": "number", "maximum": 9 }), 1));
}

#[test]
fn an_unknown_bound_is_a_warning_where_the_schema_runs_and_an_error_where_nothing_does() {
    for (library, it) in [
        (ZOD, "z.number().max(load())"),
        (ZOD, "z.string().regex(load())"),
        (ZOD, "z.record(z.number().min(0.5), z.null())"),
        (VALIBOT, "v.pipe(v.number(), v.maxValue(load()))"),
        (TYPEBOX, "Type.Number({ maximum: load() })"),
        (TYPEBOX, "Type.Number({ ...load() })"),
        (OLD_TYPEBOX, "Type.Array(Type.Null(), { contains: Type.Null() })"),
    ] {
        assert_eq!(field_and_warnings(&library.exported(it)).1.len(), 1, "{it}");
        let faults = compile(&library.as_type(it)).unwrap_err();
        assert_eq!(faults[0].kind, FaultKind::UnknownBound, "{it}");
        assert!(faults[0].help.starts_with("export the input's schema"));
    }
}

#[test]
fn an_unknown_description_or_an_unused_bound_is_no_error() {
    assert_eq!(field_and_warnings(&ZOD.as_type("z.number().describe(load())")).1.len(), 1);
    let tool = "const S = z.object({ it: z.null(), n: z.number().max(load()) })\n\
        export default (input: Omit<z.infer<typeof S>, 'n'>) => {}";
    assert_eq!(field(&ZOD.program(tool)), json!({ "type": "null" }));
}

#[test]
fn a_check_that_no_keyword_states_gets_a_warning() {
    for program in [
        ZOD.exported("z.jwt()"),
        ZOD.exported("z.url({ protocol: /^https$/ })"),
        VALIBOT.exported("v.pipe(v.string(), v.maxWords('en', 3))"),
        VALIBOT.exported("v.pipe(v.string(), v.minValue('b'))"),
    ] {
        assert!(field_and_warnings(&program).1[0].starts_with("no JSON Schema says all"), "{program}");
    }
}

#[test]
fn an_enum_keeps_its_order() {
    for (library, it) in [
        (ZOD, "z.enum(['c', 'a', 'b'])"),
        (ZOD, "z.union([z.literal('c'), z.enum(['a', 'b'])]).optional()"),
        (VALIBOT, "v.picklist(['c', 'a', 'b'])"),
        (TYPEBOX, "Type.Union([Type.Literal('c'), Type.Literal('a'), Type.Literal('b')])"),
    ] {
        for program in [library.exported(it), library.as_type(it)] {
            assert_eq!(field(&program)["enum"], json!(["c", "a", "b"]), "{program}");
        }
    }
    assert_eq!(field(&ZOD.exported("z.literal([10, 9])"))["enum"], json!([10, 9]));
}

#[test]
fn a_closed_side_of_an_intersection_refuses_the_other_side_s_fields() {
    let both = "z.strictObject({ a: z.null() }).and(z.object({ b: z.null() }))";
    assert_eq!(field(&ZOD.exported(both))["required"], json!(["a", "b"]));
    for program in [
        ZOD.exported(both).replace("4.6.7", "4.2.1"),
        ZOD.exported("z.object({ a: z.null() }).catchall(z.number()).and(z.object({ b: z.null() }))"),
        VALIBOT.exported("v.intersect([v.strictObject({ a: v.null() }), v.object({ b: v.null() })])"),
        TYPEBOX.exported(
            "Type.Intersect([Type.Object({}, { additionalProperties: false }), Type.Object({ b: Type.Null() })])",
        ),
    ] {
        assert!(compile(&program).unwrap_err()[0].message.starts_with("no value fits both the field `b`"), "{program}");
    }
}

#[test]
fn a_schema_is_held_to_the_rules_of_its_version() {
    let outcome = |version: &str, it: &str| compile(&ZOD.exported(it).replace("4.6.7", version));
    let refined = "z.object({ a: z.null() }).refine(isValid)";
    let twice = "z.discriminatedUnion('k', [z.object({ k: z.literal(1).default(1) }), z.object({ k: z.literal(2).default(2) })])";
    for (it, throwing, passing) in [
        (format!("{refined}.extend({{ a: z.null() }})"), "4.6.7", "4.0.17"),
        (format!("{refined}.extend({{ b: z.null() }})"), "4.1.13", "4.3.6"),
        (format!("{refined}.merge(z.object({{}}))"), "4.4.3", "4.3.6"),
        (twice.into(), "4.5.4", "4.6.7"),
    ] {
        assert_eq!(outcome(throwing, &it).unwrap_err()[0].kind, FaultKind::BadSchema, "{it}");
        assert!(outcome(passing, &it).is_ok(), "{it}");
    }
    let numeric = ZOD.exported("z.record(z.number(), z.null())").replace("4.6.7", "3.25.76");
    let (found, warnings) = field_and_warnings(&numeric);
    assert_eq!((&found["patternProperties"], warnings.len()), (&Value::Null, 1));
}

#[test]
fn a_version_that_is_not_read_goes_to_the_checker() {
    let faults = compile(&VALIBOT.exported("v.string()").replace("1.6.0", "0.30.0")).unwrap_err();
    assert_eq!(faults[0].kind, FaultKind::Declined);
}

#[test]
fn an_object_of_json_schemas_is_no_schema() {
    let program = TYPEBOX.program("export const schema = { it: Type.String() }\nexport default (input) => {}");
    assert_eq!(compile(&program).unwrap_err()[0].kind, FaultKind::BadSchema);
}

#[test]
fn a_spread_of_a_json_schema_keeps_it_under_further_keywords() {
    let it = "{ ...Type.String({ minLength: 3, maxLength: 5 }), minLength: 1, description: 'Name.' }";
    let expected = json!({ "type": "string", "minLength": 1, "maxLength": 5, "description": "Name." });
    assert_eq!(field(&TYPEBOX.exported(it)), expected);
    assert_eq!(field(&TYPEBOX.exported(&format!("Type.Unsafe<Name>({it})"))), expected);
    let root = format!("export const schema = {{ ...Type.Object({{ it: {it} }}), additionalProperties: false }}");
    assert_eq!(field(&TYPEBOX.program(&format!("{root}\nexport default (input) => {{}}"))), expected);
    for program in [TYPEBOX.exported("{ ...Type.String(), ...load() }"), ZOD.exported("{ ...z.string() }")] {
        assert_eq!(field_and_warnings(&program).1.len(), 1, "{program}");
    }
}

#[test]
fn a_registry_describes_a_schema_wherever_it_is_used() {
    for statement in [
        "z.globalRegistry.add(Id, { description: 'An id.' })",
        "Id.register(z.globalRegistry, { description: 'An id.' })",
    ] {
        let tool = "export const schema = z.object({ it: Id })\nexport default (input) => {}";
        let found = field(&ZOD.program(&format!("const Id = z.string()\n{statement}\n{tool}")));
        assert_eq!(found["description"], "An id.", "{statement}");
    }
}

#[test]
fn an_exclusive_union_is_loose_unless_no_value_fits_two_options() {
    for (options, is_loose) in [
        ("z.string().min(1), z.string().max(2)", true),
        ("z.literal('a'), z.string()", true),
        ("z.object({ a: z.string() }), z.object({ b: z.string() })", true),
        ("z.object({ a: z.literal(1).optional() }), z.object({ a: z.literal(2).optional() })", true),
        ("z.string(), z.number(), z.array(z.null()), z.object({})", false),
        ("z.enum(['a', '1']), z.literal(1)", false),
        ("z.object({ a: z.literal(1) }), z.object({ a: z.literal(2).optional() })", false),
        ("z.strictObject({ a: z.string() }), z.strictObject({ b: z.string() })", false),
    ] {
        let warnings = field_and_warnings(&ZOD.exported(&format!("z.xor([{options}])"))).1;
        assert_eq!(warnings.len(), usize::from(is_loose), "{options}");
    }
}

#[test]
fn a_pattern_is_loose_if_it_needs_the_case_that_the_text_has_lost() {
    for (library, it, is_loose) in [
        (ZOD, "z.string().toUpperCase().regex(/^[a-z]+$/)", true),
        (VALIBOT, "v.pipe(v.string(), v.toLowerCase(), v.regex(/^ID-/))", true),
        (ZOD, "z.string().regex(/^[a-z]+$/).toUpperCase()", false),
        (ZOD, r"z.string().toUpperCase().regex(/^[a-zA-Z]\d$/)", false),
    ] {
        assert_eq!(field_and_warnings(&library.exported(it)).1.len(), usize::from(is_loose), "{it}");
    }
}

#[test]
fn a_schema_of_typebox_is_unknown_if_a_function_changes_it() {
    for (code, is_changed) in [
        ("function loosen(it) { it.required = [] }\nloosen(Base)", true),
        (
            "const drop = (_, it) => { const all = it.properties; delete all.a }\nconst outer = (it) => drop(1, it)\nouter(Base)",
            true,
        ),
        ("function start() { Base.required.pop() }\nstart()", true),
        ("function show(it) { const copy = { ...it }; copy.required = []; it = null; show(it) }\nshow(Base)", false),
    ] {
        let base = "const Base = Type.Object({ a: Type.String() })";
        let tool =
            format!("{base}\n{code}\nexport const schema = Type.Object({{ it: Base }})\nexport default () => {{}}");
        let (field, warnings) = field_and_warnings(&TYPEBOX.program(&tool));
        assert_eq!((field == json!({}), warnings.len()), (is_changed, usize::from(is_changed)), "{code}");
    }
}
