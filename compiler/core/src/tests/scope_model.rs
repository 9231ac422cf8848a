//! Composition against the rules as set arithmetic, over a project that is edited from case to case.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{Fixture, agent_route};
use crate::Role;

type Names = BTreeSet<&'static str>;

const WORKSPACE: &[&str] = &["readFile", "writeFile", "editFile", "listDir", "runBash"];
const AUTHORED: [&str; 6] = ["a", "b", "c", "writeFile", "editFile", "recall"];
const MARKERS: [(&str, &[&str]); 5] = [
    ("workspace/x", WORKSPACE),
    ("src/app/r/plan.md", &["writeTodos"]),
    ("src/app/r/skills/s/SKILL.md", &["readSkill"]),
    ("src/app/r/memory.ts", &["remember", "recall"]),
    ("src/app/r/subagents/s/index.ts", &[]),
];
const NAMES: [&str; 13] = [
    "a",
    "b",
    "c",
    "readFile",
    "writeFile",
    "editFile",
    "listDir",
    "runBash",
    "writeTodos",
    "readSkill",
    "remember",
    "recall",
    "task",
];

#[derive(Debug)]
struct Case {
    shared: Vec<&'static str>,
    local: Vec<&'static str>,
    markers: [bool; 5],
    allow: Vec<&'static str>,
    deny: Vec<&'static str>,
    denies_children: bool,
}

impl Case {
    fn authored(&self) -> Names {
        self.shared.iter().chain(&self.local).copied().collect()
    }

    fn capabilities(&self) -> Names {
        MARKERS.iter().zip(self.markers).filter(|it| it.1).flat_map(|it| it.0.1).copied().collect()
    }

    /// `None` for an error.
    fn expected(&self, role: Role) -> Option<Names> {
        let (authored, capabilities) = (self.authored(), self.capabilities());
        let available = &authored | &capabilities;
        let (allow, mut deny) = (Names::from_iter(self.allow.clone()), Names::from_iter(self.deny.clone()));
        if !(&allow | &deny).is_subset(&available) || (&authored & &capabilities).contains("recall") {
            return None;
        }
        if deny.contains("writeFile") && !allow.contains("editFile") {
            deny.insert("editFile");
        }
        let base = if role == Role::Direct { available } else { authored };
        let mut offered = &(&base | &allow) - &deny;
        if self.markers[4] && !self.denies_children {
            offered.insert("task");
        }
        Some(offered)
    }

    fn apply(&self, project: &mut Fixture) {
        let source = |settings: &str| agent_route("r", "", settings).split_once('\n').unwrap().1.to_owned();
        let mut set = |path: &str, text: &str, is_there: bool| match (is_there, project.exists(path)) {
            (true, _) => project.write(path, text),
            (false, true) => project.remove(path.strip_suffix("/x").unwrap_or(path)),
            (false, false) => {}
        };
        for (folder, names) in [("src/tools", &self.shared), ("src/app/r/tools", &self.local)] {
            AUTHORED
                .iter()
                .for_each(|it| set(&format!("{folder}/{it}.ts"), "export default () => 1", names.contains(it)));
        }
        MARKERS.iter().zip(self.markers).for_each(|((path, _), is_there)| set(path, &source(""), is_there));
        let default = if self.denies_children { "deny" } else { "allow" };
        let scope = format!("tools: {{ allow: {:?}, deny: {:?} }}", self.allow, self.deny);
        set("src/app/r/index.ts", &source(&format!("{scope}, delegation: {{ default: '{default}' }}")), true);
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let (tools, names) = (|| subsequence(&AUTHORED, 0..3), || subsequence(&NAMES, 0..6));
    (tools(), tools(), any::<[bool; 5]>(), names(), names(), any::<bool>(), prop::bool::weighted(0.8)).prop_map(
        |(shared, local, markers, allow, deny, denies_children, names_only_its_own)| {
            let mut case = Case { shared, local, markers, allow, deny, denies_children };
            let available = &case.authored() | &case.capabilities();
            for list in [&mut case.allow, &mut case.deny] {
                list.retain(|name| !names_only_its_own || available.contains(name));
            }
            case
        },
    )
}

#[test]
fn composition_agrees_with_the_model() {
    let project = RefCell::new(Fixture::new(&agent_route("r", "", "")));
    let config = Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&cases(), |case| {
        let mut project = project.borrow_mut();
        case.apply(&mut project);
        for role in [Role::Direct, Role::Dispatched] {
            let explanation = project.try_explain("/r", Some(role)).ok();
            let mut offered = explanation.as_ref().map(|it| it.tools.iter().map(|it| &*it.name).collect::<Vec<_>>());
            offered.iter_mut().for_each(|names| names.sort_unstable());
            prop_assert_eq!(offered, case.expected(role).map(Vec::from_iter));
            if let Some((explanation, offered)) = explanation.as_ref().zip(case.expected(role)) {
                let withheld: BTreeSet<_> = explanation.withheld.iter().map(|it| &*it.name).collect();
                prop_assert_eq!(withheld, &(&case.authored() | &case.capabilities()) - &offered);
            }
        }
        Ok(())
    });
    outcome.unwrap();
}
