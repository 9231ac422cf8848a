//! A descriptor's `delegation`: what happens when the model dispatches to a child.

use serde::Serialize;

use super::reader::{Named, Reader};
use crate::diagnostics::{Code, Diagnostic, or_choices};
use crate::values::{Kind, Object, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum Dispatch {
    #[default]
    Allow,
    Deny,
    Approve,
    Constrain,
}

/// All but the last can be the default.
const ACTIONS: [Dispatch; 4] = [Dispatch::Allow, Dispatch::Deny, Dispatch::Approve, Dispatch::Constrain];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Delegation {
    default: Dispatch,
    /// The action is `None` after an error.
    pub(super) rules: Vec<(Named, Option<Dispatch>)>,
}

impl Delegation {
    pub(super) fn of(&self, child: &str) -> Dispatch {
        self.rules.iter().find(|(key, _)| key.name == child).and_then(|rule| rule.1).unwrap_or(self.default)
    }
}

impl<'db> Reader<'_, 'db> {
    /// A `delegation` inside an unknown spread is not seen here. It still applies, since the runtime reads the
    /// descriptor.
    pub(super) fn delegation(&mut self, config: &Object<'db>) -> Option<Delegation> {
        let delegation = self.found(config.get_written("delegation"))?;
        let delegation = self.object(delegation, "`delegation`", "an object with `default` or `rules`")?;
        self.allow_only(&delegation, &["default", "rules"], "`delegation`");
        let default = self.field(&delegation, "default");
        let default = default.and_then(|value| self.action(value, "`delegation.default`", &ACTIONS[..3]));
        let rules = self.field(&delegation, "rules");
        let rules = rules.and_then(|rules| self.object(rules, "`delegation.rules`", "an object of rules by alias"));
        let rules = self.entries(&rules.unwrap_or_default(), "`delegation.rules`").into_iter();
        let rules = rules.filter(|(_, rule)| !matches!(rule.kind, Kind::Undefined)).map(|(key, rule)| {
            let action = self.rule(&key.name, rule);
            (key, action)
        });
        Some(Delegation { default: default.unwrap_or_default(), rules: rules.collect() })
    }

    fn action(&mut self, value: Value<'db>, subject: &str, actions: &[Dispatch]) -> Option<Dispatch> {
        let Named { name, site } = self.string(value, subject, "a string such as `\"deny\"`")?;
        let action = actions.iter().copied().find(|action| action.into_str() == name);
        if action.is_none() {
            let names: Vec<_> = actions.iter().map(|action| action.into_str()).collect();
            let diagnostic = Diagnostic::new(Code::BadDelegation, format!("{subject} can't be `{name}`"));
            self.errors.push(diagnostic.at(site).help(or_choices(&name, &names)));
        }
        action
    }

    fn rule(&mut self, alias: &str, rule: Value<'db>) -> Option<Dispatch> {
        let (subject, absent) = (format!("the rule for `{alias}`"), Value { site: rule.site, kind: Kind::Undefined });
        let rule = self.object(rule, &subject, "an object such as `{ action: \"approve\" }`")?;
        let action = self.field(&rule, "action").unwrap_or(absent.clone());
        let action = self.action(action, &format!("`action` in {subject}"), &ACTIONS)?;
        let keys: &[&str] = match action {
            Dispatch::Allow => &["action"],
            Dispatch::Deny | Dispatch::Approve => {
                let reason = self.field(&rule, "reason");
                if let Some(reason) = reason.filter(|it| !it.is_unknown() && !matches!(it.kind, Kind::String(_))) {
                    self.refuse(&reason, &format!("`reason` in {subject}"), "a string");
                }
                &["action", "reason"]
            }
            Dispatch::Constrain => {
                let predicate = self.field(&rule, "predicate").unwrap_or(absent);
                if !predicate.may_be_function() {
                    self.refuse(&predicate, &format!("`predicate` in {subject}"), "a function");
                }
                &["action", "predicate"]
            }
        };
        self.allow_only(&rule, keys, &format!("a rule that is `{}`", action.into_str()));
        Some(action)
    }
}
