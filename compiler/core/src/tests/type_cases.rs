//! Holds the native evaluator to the results that stand beside the programs in `testdata/types`.

use std::{env, fs};

use serde_json::{Value, json};

use super::Fixture;

const RESULT: &str = "//= ";

#[test]
fn types_that_the_evaluator_answers() {
    check("native", None);
}

#[test]
fn types_that_it_declines() {
    check("declined", Some("needs-checker"));
}

#[test]
fn types_without_an_exact_schema() {
    check("refused", Some("not-json"));
}

/// Every program must give `error`, so that rewriting the results can't move one to another kind.
fn check(name: &str, error: Option<&str>) {
    let path = format!("{}/../../testdata/types/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (header, cases) = text.trim_end().split_once("\n\n").unwrap();
    let (mut rewritten, mut failures) = (header.to_owned(), Vec::new());
    let is_updating = env::var_os("UPDATE_CASES").is_some();
    for case in cases.split("\n\n") {
        let (expected, program): (Vec<_>, Vec<_>) = case.lines().partition(|line| line.starts_with(RESULT));
        let (expected, program) = (expected.join("\n"), program.join("\n"));
        let (code, lines) = compile(&program);
        let found = lines.iter().map(|line| format!("{RESULT}{line}")).collect::<Vec<_>>().join("\n");
        if code.as_deref() != error || found != expected && !is_updating {
            let line = text[..text.find(case).unwrap()].lines().count() + 1;
            failures.push(format!("{name}.txt:{line}\n{program}\nexpected:\n{expected}\nfound:\n{found}"));
        }
        rewritten += &format!("\n\n{program}\n{found}");
    }
    if is_updating {
        fs::write(&path, rewritten + "\n").unwrap();
    }
    assert!(failures.is_empty(), "{} cases differ\n\n{}", failures.len(), failures.join("\n\n"));
}

/// The code of the first diagnostic, and the lines of the result.
fn compile(program: &str) -> (Option<String>, Vec<String>) {
    let lines = program.lines().map(|line| match (line.strip_prefix("=> "), line.strip_prefix("-- ")) {
        (Some(input), _) => format!("export default (input: {input}) => {{}}\n"),
        (_, Some(path)) => format!("//- /src/{}\n", path.trim_end_matches(" --")),
        _ => format!("{line}\n"),
    });
    let mut project = Fixture::new(&format!("//- /src/tools/subject.ts\n{}", lines.collect::<String>()));
    let diagnostics = project.build().diagnostics;
    match diagnostics.first() {
        Some(first) => (Some(first.code.clone()), diagnostics.iter().map(|it| it.message.clone()).collect()),
        None => (
            None,
            fields(project.manifest("index").as_object().unwrap().values().next().unwrap()["parameters"].clone()),
        ),
    }
}

/// A line for each field, and one for whatever else the root has that a plain object would not.
fn fields(mut schema: Value) -> Vec<String> {
    let root = schema.as_object_mut().unwrap();
    let [properties, required] = ["properties", "required"].map(|key| root.remove(key).unwrap());
    let lines = properties.as_object().unwrap().iter().map(|(name, field)| {
        let mark = if required.as_array().unwrap().contains(&json!(name)) { "" } else { "?" };
        format!("{name}{mark}: {field}")
    });
    let mut lines: Vec<_> = lines.collect();
    if lines.is_empty() || schema != json!({ "type": "object", "additionalProperties": false }) {
        lines.push(format!("and {schema}"));
    }
    lines
}
