//! The one list of diagnostics. `docs/diagnostics.md` is generated from it.

use serde::{Deserialize, Serialize};

use crate::flavour::{FLAVOURS, Flavour};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $variant:ident: $severity:ident $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Code {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Code {
            /// Each code with its documentation.
            pub(crate) const ALL: &[(Code, &str)] = &[$((Code::$variant, concat!($($doc),+)),)+];

            pub(crate) fn severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity,)+
                }
            }

            pub(crate) fn bare_name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)+
                }
            }
        }
    };
}

codes! {
    /// No folder at or above the working directory is an app, or none below it with `--workspace`.
    NoApp: Error "no-app",
    /// The config's `appDir` is missing on disk, or can't be known without running the config.
    BadConfig: Error "bad-config",
    /// A tsconfig is not valid JSON, has a malformed setting, or extends a file that is missing or extends it back.
    BadTsconfig: Error "bad-tsconfig",
    /// A file or folder can't be read, is not UTF-8 text, or has a name that is not UTF-8.
    Unreadable: Error "unreadable",
    /// An artifact can't be written or removed. The old one stays whole.
    Unwritable: Error "unwritable",
    /// `typegen --check` found an artifact that is missing, outdated or no longer needed.
    Stale: Error "stale",
    /// A file that the build needs is not valid TypeScript, or a `package.json` that an import needs is not valid JSON.
    Syntax: Error "syntax",
    /// A file, a type or a schema passes one of the stated limits.
    TooLarge: Error "too-large",
    /// Two routes have one pathname, or would write to one folder, even if only on a disk that ignores case.
    RouteCollision: Error "route-collision",
    /// A route's folder name gives no usable pathname, names a parameter twice, or makes its slug too long.
    BadRouteName: Error "bad-route-name",
    /// A route's `index.ts` exports no `agent()` descriptor, `agent`, `workflow`, `graph` or `chain`.
    RouteWithoutKind: Error "E1007",
    /// A route's `index.ts` exports more than one of `agent`, `workflow`, `graph` and `chain`.
    RouteOfSeveralKinds: Error "E1008",
    /// A tool file exports no tool, or a function that makes tools, or a malformed `display` or `returnDirect`.
    ToolShape: Error "E5002",
    /// A list in an agent's `tools` is malformed or misplaced, or has a name or a pattern that means no tool of the
    /// route. Or a tool of an agent route starts with `client_`.
    BadScope: Error "E1001",
    /// A scope names `task`, or a subagent, its name or a `delegation` setting is not valid.
    BadDelegation: Error "E1004",
    /// The app's `package.json` lacks `"type": "module"`.
    NotEsm: Error "E1006",
    /// `src/auth.ts` or the middleware file has no default export. A Dawn app may export `middleware` instead.
    MissingExport: Error "E5001",
    /// The config's `permissions` are malformed or misplaced, or a deny rule among them can never match.
    BadRule: Error "bad-rule",
    /// `defineAuth` or `defineMiddleware` is in a file that toolc does not load, and the app has no such guard.
    UnloadedGuard: Error "unloaded-guard",
    /// `build` found a guard of B4's that toolc does not apply, and the config's `leftOut` does not name it.
    GuardLeftOut: Error "guard-left-out",
    /// A route's `tools`, `subagents` or `delegation` can't be known without running the code.
    UnknownScope: Error "unknown-scope",
    /// Two tools have one name. Or a tool of an agent route is called `task`, or has the name of an active capability
    /// tool that is not one of the workspace's.
    ToolClash: Error "tool-clash",
    /// `build` found that the app's own `langgraph.json` is not a JSON object.
    BadLanggraphJson: Error "bad-langgraph-json",
    /// The app's `langgraph.json` is a copy from an earlier `build`, whose guards, graphs or `env` no longer hold.
    StaleLanggraphJson: Error "stale-langgraph-json",
    /// A command or an import asks for a route or a tool that does not exist.
    NoSuchName: Error "no-such-name",
    /// A tool has neither a doc comment nor an exported `description`.
    NoDescription: Warning "no-description",
    /// An allow rule can never match, a rule names no tool of the app, or `permissions.json` has a fault.
    IdleRule: Warning "idle-rule",
    /// Nothing reads a setting: `agent()` has no such key, the config misspells it or is a named export, or
    /// `leftOut` names something unknown.
    IdleSetting: Warning "idle-setting",
    /// `build` found a file, an export or a setting of B4's that toolc does not act on.
    LeftOut: Warning "left-out",
    /// The artifacts were written, and the modules that `build` left in the output folder no longer match them.
    /// Or the app's copy of `langgraph.json` lacks a route.
    StaleBuild: Warning "stale-build",
    /// Another program keeps overwriting an artifact, and the watcher has stopped restoring it.
    Contested: Warning "contested",
    /// What looks like a tool is skipped: a file in a subfolder of `tools`, one that is no `.ts` file, or an export that
    /// can't be known to be a definition.
    SkippedTool: Warning "skipped-tool",
    /// An entry of a scope's `allow` has no effect. To withhold all other tools, use `only`.
    IdleAllow: Warning "idle-allow",
    /// A route withholds a shared tool that one of its subagents still has.
    SensitiveLeak: Warning "sensitive-leak",
    /// `approve` names a tool that asks by itself: a workspace tool, or `remember` while `memory.writes` is `ask`.
    ApprovedTwice: Warning "approved-twice",
    /// `approve` names a tool that the scope withholds.
    ApprovedButWithheld: Warning "approved-but-withheld",
    /// A tool is in both `approve` and `constrain`, and only `constrain` applies.
    ApprovedAndConstrained: Warning "approved-and-constrained",
    /// An `approve` entry is an object without `allowAlways: false`, which is the same as the bare name.
    ApprovalOffersAlways: Warning "approval-offers-always",
    /// An input type needs a module that can't be found.
    UnresolvedImport: Error "unresolved-import",
    /// An input type uses a name that is not declared or not exported.
    UnresolvedName: Error "unresolved-name",
    /// An input holds a type with no JSON form, such as `Date`, `bigint`, `Map` or a function.
    NotJson: Error "not-json",
    /// An input is not an object or a union of objects.
    BadRoot: Error "bad-root",
    /// TypeScript itself rejects an input type, for instance as circular.
    InvalidType: Error "invalid-type",
    /// A JSDoc constraint such as `@minimum` is malformed, or a bound of JSDoc's or a library's contradicts another.
    BadConstraint: Error "bad-constraint",
    /// A tool's `schema` or `outputSchema` is no Standard Schema, object of them or JSON Schema, or is sure to throw.
    BadSchema: Error "bad-schema",
    /// A schema that is only used as a type may have a bound that can't be known, so nothing would hold a call to it.
    UnknownBound: Error "unknown-bound",
    /// A JSDoc tag of the app's does not fit its type, is a near miss such as `@min`, or bounds an exported schema.
    IgnoredTag: Warning "ignored-tag",
    /// A part of a library's schema can't be known without running the code, or no JSON Schema can state it.
    UnreadSchema: Warning "unread-schema",
    /// A schema that is only used as a type has a default, a refinement, a transform or a coercion, which nothing runs.
    UnrunSchema: Warning "unrun-schema",
    /// A field can only be `null` once what has no JSON form is left out, or a library's schema lost such a part or its default.
    NotSendable: Warning "not-sendable",
    /// A tool's second parameter can't be the context, or it requires a third.
    BadContext: Warning "bad-context",
    /// A tool's `title`, `annotations` or another of its settings is malformed, can't be known, or is not acted on.
    IgnoredExport: Warning "ignored-export",
    /// A tool's result type has no JSON Schema, so the tool has no output schema.
    NoOutputSchema: Warning "no-output-schema",
    /// A `description` can't be known without running the code, so only a running tool has it.
    UnknownDescription: Warning "unknown-description",
    /// An input type needs TypeScript's checker, which is turned off, missing or failing.
    NeedsChecker: Error "needs-checker",
    /// `check --verify` found a tool for which the native evaluator and the checker give different schemas.
    EnginesDisagree: Error "engines-disagree",
    /// The tools of a route or of a scan take more tokens than `--max-tokens` allows.
    TooManyTokens: Error "too-many-tokens",
    /// A provider would refuse a tool or a route's list of tools, and no conversion keeps its meaning.
    ProviderRefuses: Error "provider-refuses",
    /// A provider takes a tool only in a form that its caller must know of, or its rules are unclear on it.
    ProviderCaveat: Warning "provider-caveat",
    /// A tool's exported `schema` is another library's or exists only at run time, so `tools.json` has at most its type.
    UnseenSchema: Warning "unseen-schema",
    /// `export` has no schema for a tool: its `schema` exists only at run time, and its input type gives none.
    NoSchema: Error "no-schema",
    /// `export` and `--provider` need Node, which is missing or failing.
    NeedsNode: Error "needs-node",
    /// `scan` lists a tool of which some part can't be known without running the code.
    IncompleteTool: Warning "incomplete-tool",
    /// `scan` found a registration whose tools it can't name.
    UnknownTool: Warning "unknown-tool",
    /// `scan` passed over a file that is minified, larger than 4 MB or unreadable, or that can't be parsed.
    SkippedFile: Warning "skipped-file",
    /// `scan --base` found a tool that was removed, or whose schema may refuse a call that it took before.
    BreakingChange: Error "breaking-change",
    /// A `toolc-ignore` comment names no code, an unknown one or one that can't be accepted, or is in a doc comment.
    BadIgnore: Warning "bad-ignore",
    /// A `toolc-ignore` comment accepts no warning.
    IdleIgnore: Warning "idle-ignore",
}

impl Code {
    /// The warnings that a comment can accept. None that concerns a guard may be among them.
    #[rustfmt::skip]
    pub(crate) const IGNORABLE: [Code; 17] = { use Code::*; [
        NoDescription, IdleSetting, LeftOut, SkippedTool, IgnoredTag, UnreadSchema, UnrunSchema, NotSendable, BadContext,
        IgnoredExport, NoOutputSchema, UnknownDescription, ProviderCaveat, UnseenSchema, IncompleteTool, UnknownTool, SkippedFile,
    ]};

    pub(crate) fn named(name: &str) -> Option<Code> {
        Code::ALL.iter().map(|it| it.0).find(|code| FLAVOURS.iter().any(|flavour| code.name(flavour) == name))
    }

    /// B4's own codes take the flavour's prefix.
    pub(crate) fn name(self, flavour: &Flavour) -> String {
        let name = self.bare_name();
        if name.starts_with('E') { format!("{}{name}", flavour.code_prefix) } else { name.to_owned() }
    }
}
