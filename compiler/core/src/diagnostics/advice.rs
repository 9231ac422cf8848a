//! Help for a misspelled name.

const MOST_LISTED: usize = 50;

/// Suggests the nearest of `known`, if it is near enough to be a slip.
pub(crate) fn did_you_mean(name: &str, known: &[&str]) -> Option<String> {
    let fold = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let name = fold(name.strip_suffix(".ts").unwrap_or(name));
    let limit = (name.chars().count() / 3).clamp(1, 4);
    let near = known.iter().filter_map(|candidate| {
        let folded = Some(fold(candidate)).filter(|it| it.len().abs_diff(name.len()) <= limit * 4)?;
        Some((strsim::osa_distance(&name, &folded), candidate)).filter(|(distance, _)| *distance <= limit)
    });
    near.min_by_key(|(distance, _)| *distance).map(|(_, nearest)| format!("did you mean `{nearest}`?"))
}

pub(crate) fn listed(names: &[&str]) -> String {
    first_few(names.iter().map(|name| format!("`{name}`")), MOST_LISTED)
}

/// At most `most` of `items`, and how many more there are.
pub(crate) fn first_few(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    Vec::from_iter(items.take(most).chain(more)).join(", ")
}

/// A suggestion, or else all that `name` could have been.
pub(crate) fn or_choices(name: &str, choices: &[&str]) -> String {
    did_you_mean(name, choices).unwrap_or_else(|| match choices {
        [] => "there is none to choose from".into(),
        [only] => format!("the only choice is `{only}`"),
        _ => format!("use one of {}", listed(choices)),
    })
}
