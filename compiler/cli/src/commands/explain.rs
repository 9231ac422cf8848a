use std::io::Write;
use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::{Args, ValueEnum};
use tabwriter::TabWriter;
use toolc_core::{
    Engine, Explanation, Gate, Goal, OfferedTool, Origin, RenderedDiagnostic, Role, RouteKind, RouteView, Subagent,
    WithheldTool, Withholding, printable,
};

use crate::cost::{RouteCost, ToolCost};
use crate::options::CompileFlags;
use crate::output;
use crate::progress::Progress;

/// Show which tools a route's model sees, what they cost in tokens, and which are withheld
#[derive(Args)]
#[command(after_help = "Examples:
  toolc explain /support                       Its tools, gates and subagents
  toolc explain /support refund                One tool, with its schema
  toolc explain /billing --as subagent --json  As when a parent dispatches to it")]
pub struct Explain {
    /// A pathname, as `toolc routes` lists it
    route: String,
    /// Show this tool alone, with its schema
    tool: Option<String>,
    /// How the route is called [default: as a subagent if it is in a `subagents` folder]
    #[arg(long = "as", value_name = "ROLE")]
    caller: Option<Caller>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compile: CompileFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Caller {
    TopLevel,
    Subagent,
}

impl Explain {
    pub fn run(self, cwd: Utf8PathBuf) -> ExitCode {
        let driver = self.compile.driver(cwd, false);
        let build = Progress::unless(self.json).build_once(driver, Goal::INSPECT);
        let Some(app) = driver.app_views().next() else { return output::failure(&build.diagnostics) };
        let route = app.route(&format!("/{}", self.route.trim_matches('/')));
        match route.and_then(|route| self.explain(route)) {
            Err(errors) => return output::failure(&errors),
            Ok(explanation) if self.json => output::json(&RouteCost::of(&explanation)),
            Ok(explanation) if self.tool.is_some() => output::line(one_tool(&explanation).trim_end()),
            Ok(explanation) => output::line(overview(&explanation).trim_end()),
        }
        ExitCode::SUCCESS
    }

    fn explain(&self, route: RouteView) -> Result<Explanation, Vec<RenderedDiagnostic>> {
        let mut explanation = route.explain(self.caller.map(|caller| match caller {
            Caller::TopLevel => Role::Direct,
            Caller::Subagent => Role::Dispatched,
        }))?;
        if let Some(name) = &self.tool {
            route.keep_only(&mut explanation, name)?;
        }
        Ok(explanation)
    }
}

/// Aligns cells in columns.
fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = TabWriter::new(Vec::new());
    for row in rows {
        _ = writeln!(table, "{}", row.map(|cell| printable(&cell).into_owned()).join("\t"));
    }
    let text = String::from_utf8(table.into_inner().unwrap_or_default()).unwrap_or_default();
    text.lines().map(|line| format!("  {}\n", line.trim_end())).collect()
}

fn overview(explanation: &Explanation) -> String {
    let Explanation { route, kind, role, withheld, subagents, parents, .. } = explanation;
    let role = if *role == Role::Dispatched { ", as a subagent" } else { "" };
    let mut text = format!("{} ({}{role})\n", printable(route), kind.into_str());
    if !parents.is_empty() {
        text += &format!("A subagent of {}\n", printable(&parents.join(", ")));
    }
    let cost = RouteCost::of(explanation);
    let reader = if *kind == RouteKind::Agent { "The model sees" } else { "ctx.tools has" };
    text += &format!("\n{reader} {}\n{}", cost.summary(false), tool_table(&cost, false));
    if cost.deferred_tokens > 0 {
        text += &format!("\nIt can search for {}\n{}", cost.summary(true), tool_table(&cost, true));
    }
    if !withheld.is_empty() {
        text += &format!("\nWithheld\n{}", table(withheld.iter().map(withheld_row)));
    }
    if !subagents.is_empty() {
        text += &format!("\nSubagents\n{}", table(tree(subagents, "")));
    }
    text
}

fn tool_table(route: &RouteCost, deferred: bool) -> String {
    let rows = route.tools.iter().filter(|it| it.tool.deferred == deferred).map(|cost @ ToolCost { tool, .. }| {
        [tool.name.clone(), origin(tool), gate(tool.gate).into(), tokens(cost), summary(&tool.description)]
    });
    let mut rows = rows.peekable();
    let heading = rows.peek().map(|_| ["TOOL", "ORIGIN", "GATE", "TOKENS", "DESCRIPTION"].map(String::from));
    table(heading.into_iter().chain(rows))
}

fn one_tool(explanation: &Explanation) -> String {
    let route = printable(&explanation.route);
    let Some(cost @ ToolCost { tool, .. }) = RouteCost::of(explanation).tools.pop() else {
        return format!("Withheld from {route}\n{}", table(explanation.withheld.iter().map(withheld_row)));
    };
    let engine = match tool.engine {
        Some(Engine::Native) => "native",
        Some(Engine::Checker) => "checker (TypeScript's)",
        Some(Engine::Exported) => "exported (the tool's own `schema`)",
        None => "none (built in)",
    };
    let facts = [
        ("File", tool.file.clone()),
        ("Origin", Some(origin(tool))),
        ("Gate", Some(gate(tool.gate).into())),
        ("Tokens", Some(tokens(&cost))),
        ("Deferred", tool.deferred.then(|| "until the model searches for it".into())),
        ("Ends the run", tool.return_direct.then(|| "when it succeeds".into())),
        ("Engine", Some(engine.into())),
    ];
    let left_out = tool.left_out.iter().map(|it| ("Left out", Some(format!("{} at {}", it.type_name, it.path))));
    let facts = table(facts.into_iter().chain(left_out).filter_map(|(label, value)| Some([label.into(), value?])));
    let schema = tool.pretty_parameters.as_deref().unwrap_or("The schema is known only at run time.");
    let paragraphs = [tool.description.as_str(), schema].into_iter().filter(|text| !text.is_empty());
    let paragraphs =
        paragraphs.map(|text| text.lines().map(|line| format!("\n{}", printable(line))).collect::<String>());
    format!("{} on {route}\n{facts}{}", printable(&tool.name), paragraphs.collect::<Vec<_>>().join("\n"))
}

fn tokens(ToolCost { tool, tokens, .. }: &ToolCost) -> String {
    if tool.parameters.is_some() { tokens.to_string() } else { format!("{tokens} + its run-time schema") }
}

fn origin(tool: &OfferedTool) -> String {
    let origin = match tool.origin {
        Origin::Shared => "shared",
        Origin::Local => "local",
        Origin::Capability => "capability",
    };
    tool.shadows.as_ref().map_or(origin.into(), |hidden| format!("{origin}, shadows {hidden}"))
}

fn gate(gate: Gate) -> &'static str {
    match gate {
        Gate::None => "none",
        Gate::Approve => "approve",
        Gate::ApproveEveryCall => "approve every call",
        Gate::Constrain => "constrain",
        Gate::Permissions => "permissions",
        Gate::Delegation => "delegation",
    }
}

/// The start of `text`, on one line.
fn summary(text: &str) -> String {
    const LONGEST: usize = 60;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    text.char_indices().nth(LONGEST).map_or(text.clone(), |(end, _)| format!("{}…", text[..end].trim_end()))
}

fn withheld_row(tool: &WithheldTool) -> [String; 4] {
    let reason = match tool.reason {
        Withholding::Denied(_) => "denied",
        Withholding::NotInOnly(_) => "not in only",
        Withholding::WriteFileDenied(_) => "writeFile is denied",
        Withholding::NotAllowed => "not in the subagent's allow",
    };
    let place = tool.location.as_ref().map(|it| format!("{}:{}", it.file, it.line.unwrap_or(1)));
    let line = tool.location.as_ref().and_then(|it| it.line_text.as_deref()).map(summary);
    [tool.name.clone(), reason.into(), place.unwrap_or_default(), line.unwrap_or_default()]
}

fn tree(subagents: &[Subagent], indent: &str) -> Vec<[String; 4]> {
    let rows = subagents.iter().enumerate().flat_map(|(index, child)| {
        let (branch, below) = if index + 1 == subagents.len() { ("└─", "   ") } else { ("├─", "│  ") };
        let description = child.description.as_deref().map(summary).unwrap_or_default();
        let row = [
            format!("{indent}{branch} {}", child.name),
            child.route.clone(),
            child.dispatch.into_str().into(),
            description,
        ];
        [row].into_iter().chain(tree(&child.subagents, &format!("{indent}{below}")))
    });
    rows.collect()
}
