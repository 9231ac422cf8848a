//! The checks for CI.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value as Json;
use toolc_core::providers::{Finding, Request, Rules, ToolSchema};
use toolc_core::scanning::{Code, ScanDiagnostic};
use toolc_core::{RenderedDiagnostic, Severity};
use toolc_diff::{Change, ManifestEntry, Manifests};
use toolc_types::{SchemaGap, Step};

use crate::{Revision, Scan, Tool};

impl Scan {
    pub fn check_tokens(&mut self, most: usize) {
        let total = self.tokens();
        let mut largest: Vec<_> = self.tools.iter().filter(|_| total > most).collect();
        largest.sort_by_key(|tool| Reverse(tool.tokens));
        let Some(first) = largest.first() else { return };
        let listed: Vec<_> = largest.iter().take(3).map(|tool| format!("{} ({})", tool.name, tool.tokens)).collect();
        self.diagnostics.push(ScanDiagnostic {
            code: Code::TooManyTokens,
            message: format!("the tools take {total} tokens, and the limit is {most}"),
            help: format!("shorten their descriptions and schemas, or offer fewer\nthe largest: {}", listed.join(", ")),
            place: Some(first.origin.place.clone()),
            tool: None,
        });
    }

    /// The tools of a package count as one request. The result includes what comments accept.
    pub fn check_providers(&self, rules: &mut Rules, formats: &[String]) -> Vec<RenderedDiagnostic> {
        let mut found = Vec::new();
        let tools: Vec<_> = self.tools.iter().filter(|tool| !tool.origin.is_compiled).collect();
        let mut packages: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
        for (position, tool) in tools.iter().enumerate() {
            packages.entry(&tool.origin.package).or_default().entry(&tool.name).or_insert(position);
        }
        let lists: Vec<_> = packages.into_values().map(|tools| Vec::from_iter(tools.into_values())).collect();
        for format in formats.iter().filter(|_| !tools.is_empty()) {
            let schemas = tools.iter().map(|tool| ToolSchema {
                name: &tool.name,
                description: &tool.description,
                parameters: (*tool.parameters).to_owned(),
                deferred: false,
            });
            let reply =
                match rules.ask(&Request { format, tools: schemas.collect(), lists: &lists, wants_export: false }) {
                    Ok(reply) => reply,
                    Err(error) => {
                        let (message, help) = (
                            format!("cannot apply a provider's rules: {error}"),
                            "they run on Node 20.19 or later".into(),
                        );
                        let diagnostic =
                            ScanDiagnostic { code: Code::NeedsNode, message, help, place: None, tool: None };
                        return self.driver.render(&[diagnostic], &[]);
                    }
                };
            for (list, findings) in lists.iter().zip(&reply.of_lists) {
                found.extend(
                    findings.iter().map(|it| ScanDiagnostic { tool: None, ..refusal(tools[list[0]], it, true) }),
                );
            }
            for (tool, findings) in tools.iter().zip(&reply.of_tools) {
                let findings = findings.iter().filter(|it| !is_of_gap(tool, it));
                found.extend(findings.map(|it| refusal(tool, it, it.rule == "name" && it.path.is_empty())));
            }
        }
        let mut rendered = self.driver.render(&found, &[]);
        if self.tools.iter().any(|tool| tool.origin.is_compiled) {
            rendered.extend(self.driver.check_providers(formats));
        }
        rendered
    }

    /// The changes since `old`. A change's `routes` are the folders of the packages that have the tool.
    pub fn check_against(&mut self, old: &Scan, revision: &Revision) -> Vec<Change> {
        let (mut before, mut after) = (versions(old), versions(self));
        // A file that git has only now come to ignore was never part of the revision.
        before.retain(|key, old| after.contains_key(key) || !revision.borrows(&old.tool.origin.place.0));
        // What is unknown now may have changed in any way.
        for (key, version) in after.iter_mut().filter(|it| !it.1.tool.origin.is_schema_whole) {
            if before
                .get(key)
                .is_some_and(|old| old.tool.origin.is_schema_whole && old.parameters != version.parameters)
            {
                version.parameters = None;
            }
        }
        let mut changes = toolc_diff::changes(&manifests(&before), &manifests(&after));
        let mut diagnostics = Vec::new();
        for change in changes.iter_mut().filter(|change| change.breaking) {
            let input = change.path.as_deref().and_then(|path| path.strip_prefix("input"));
            let fields = input.into_iter().flat_map(|it| it.split('.').skip(1));
            let fields: Vec<_> = fields.map(|field| field.trim_end_matches("[]").to_owned()).collect();
            let was_unknown = |list: &String| {
                let key = (list.clone(), change.tool.as_str());
                before.get(&key).zip(after.get(&key)).is_some_and(|(old, new)| fills_gap(old.tool, new.tool, &fields))
            };
            if input.is_some() && change.routes.iter().all(was_unknown) {
                (change.breaking, change.message) = (false, "it is known now, and was not in the base".into());
                continue;
            }
            let path = change.path.as_ref().map(|path| format!("`{path}`: ")).unwrap_or_default();
            for list in &change.routes {
                let tool = after.get(&(list.clone(), change.tool.as_str())).map(|it| it.tool);
                diagnostics.push(ScanDiagnostic {
                    code: Code::BreakingChange,
                    message: format!("`{}` has a breaking change: {path}{}", change.tool, change.message),
                    help: "a client or a prompt that was written for the old version may fail".into(),
                    place: tool.map(|it| if path.is_empty() { it.origin.place.clone() } else { it.place_of(&fields) }),
                    tool: None,
                });
            }
        }
        self.diagnostics.extend(diagnostics);
        for list in changes.iter_mut().flat_map(|change| &mut change.routes) {
            list.truncate(list.find(NAMESAKE).unwrap_or(list.len()));
        }
        changes
    }
}

/// Whether `new` differs from `old` at `path` only since a part has become known.
fn fills_gap(old: &Tool, new: &Tool, path: &[String]) -> bool {
    let has = |tool: &Tool, path: &[String]| tool.origin.fields.iter().any(|field| field.0 == path);
    let is_removed = has(old, path) && !has(new, path) && !path.is_empty();
    let covers = |gap: &SchemaGap| match path.get(..=gap.path.len()) {
        Some(inner) => gap.hides_type && path.starts_with(&gap.path) && !has(old, inner),
        None => gap.path == path,
    };
    !is_removed && old.origin.gaps.iter().any(|gap| covers(gap) && !new.origin.gaps.contains(gap))
}

fn fields_of(finding: &Finding) -> Vec<String> {
    let field = |step: &Step| if let Step::Field(name) = step { Some(name.to_string()) } else { None };
    finding.path.iter().filter_map(field).collect()
}

/// Whether it concerns what stands in for an unknown part, which no provider is sent.
fn is_of_gap(tool: &Tool, finding: &Finding) -> bool {
    finding.rule == "keyword" && tool.origin.gaps.iter().any(|gap| gap.hides_type && gap.path == fields_of(finding))
}

fn refusal(tool: &Tool, finding: &Finding, is_of_whole: bool) -> ScanDiagnostic {
    let fields = fields_of(finding);
    ScanDiagnostic {
        code: if finding.severity == Severity::Error { Code::ProviderRefuses } else { Code::ProviderCaveat },
        message: finding.message.clone(),
        // The rules are worded for an app, whose files name its tools.
        help: finding.help.replace("rename the file", "rename the tool"),
        place: Some(if is_of_whole { tool.origin.place.clone() } else { tool.place_of(&fields) }),
        tool: tool.affected((!is_of_whole).then(|| [&["input".into()], &fields[..]].concat().join("."))),
    }
}

/// Separates a package's name from a number, where the package has several tools of one name.
const NAMESAKE: char = '\0';

/// A tool with its parts as text.
struct Version<'a> {
    tool: &'a Tool,
    parameters: Option<String>,
    others: [Option<String>; 3],
}

/// By list and name. Tools of one name are paired in the order of their places.
fn versions(scan: &Scan) -> BTreeMap<(String, &str), Version<'_>> {
    let mut versions = BTreeMap::new();
    for tool in &scan.tools {
        let package = if tool.origin.package.is_empty() { "." } else { &tool.origin.package };
        let mut keys = (0..).map(|number| (format!("{package}{NAMESAKE}{number}"), tool.name.as_str()));
        let key = keys.find(|key| !versions.contains_key(key)).expect("there is a free number");
        let (output_schema, title) = (tool.output_schema.as_ref(), tool.title.as_deref().map(Json::from));
        let others = [
            output_schema.map(ToString::to_string),
            title.map(|it| it.to_string()),
            tool.annotations.as_ref().map(Json::to_string),
        ];
        versions.insert(key, Version { tool, parameters: Some(tool.parameters.to_string()), others });
    }
    versions
}

fn manifests<'a>(versions: &'a BTreeMap<(String, &str), Version>) -> Manifests<'a> {
    let mut manifests = Manifests::new();
    for ((list, name), Version { tool, parameters, others }) in versions {
        let [output_schema, title, annotations] = others.each_ref().map(Option::as_deref);
        let (description, parameters) = (tool.description.as_str().into(), parameters.as_deref());
        manifests
            .entry(list)
            .or_default()
            .insert((*name).into(), ManifestEntry { description, parameters, output_schema, title, annotations });
    }
    manifests
}
