use crate::text::{locale_order, star_match};

#[test]
fn names_sort_as_locale_compare_does() {
    let mut names = ["b", "Z", "a-b", "é", "A", "_x", "a", "aB", "10", "9"];
    names.sort_by(|left, right| locale_order(left, right));
    assert_eq!(names, ["_x", "10", "9", "a", "A", "a-b", "aB", "b", "é", "Z"]);
}

#[test]
fn an_exact_pattern_outranks_a_longer_prefix_which_outranks_a_shorter() {
    let matches = ["@/a/b.js", "@/a/*.js", "@/*", "@/b/*", "@/a/b.js*s"].map(|it| star_match(it, "@/a/b.js"));
    assert_eq!(matches, [Some((usize::MAX, "")), Some((4, "b")), Some((2, "a/b.js")), None, None]);
}
