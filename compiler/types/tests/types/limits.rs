use toolc_types::FaultKind;

use crate::faults;

fn assert_too_large(declarations: &str, input: &str, cause: &str) {
    let faults = faults(declarations, &format!("{{ it: {input} }}"));
    assert_eq!(faults.iter().map(|fault| fault.kind).collect::<Vec<_>>(), [FaultKind::TooLarge], "{faults:?}");
    assert!(faults[0].message.contains(cause), "{}", faults[0].message);
}

/// `T40`, where each level is `step` with `$` for the level below.
fn doubled(first: &str, step: &str) -> String {
    let levels = (0..40).map(|level| format!("type T{} = {}\n", level + 1, step.replace('$', &format!("T{level}"))));
    format!("type T0 = {first}\n{}", levels.collect::<String>())
}

#[test]
fn a_type_that_doubles_forty_times_is_refused() {
    assert_too_large(&doubled("1", "{ a: $; b: $ }"), "T40", "more than 1000000 objects and arrays");
    assert_too_large(&doubled("[1]", "[...$, ...$]"), "T40", "more than 10000 elements");
    let twice = "type Twice<S extends string> = `${S}${S}`";
    assert_too_large(&(doubled("'a'", "Twice<$>") + twice), "T40", "longer than 1000000 bytes");
    let both = "type Both<T> = T extends unknown ? [T, 0] | [T, 1] : never";
    assert_too_large(&(doubled("1", "Both<$>") + both), "T40", "union of more than 100000 members");
}

#[test]
fn a_template_with_a_trillion_members_is_refused() {
    let digit = "type D = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9";
    assert_too_large(digit, &format!("`{}`", "${D}".repeat(12)), "template literal type has more than 100000");
}

#[test]
fn a_type_that_expands_without_end_is_refused() {
    assert_too_large("type Deep<T> = { next: Deep<T[]> }", "Deep<1>", "more than 200 levels deep");
    assert_too_large("type Wide<T> = { a: Wide<[T]>; b: Wide<T[]> }", "Wide<1>", "more than 20000 types");
    assert_too_large("type Loop<T> = T extends unknown ? Loop<[T]> : 1", "Loop<1>", "more than 10000 levels");
}

#[test]
fn a_schema_past_the_limit_on_bytes_is_refused() {
    let declarations = doubled(&format!("{{ /** {} */ a: 1 }}", "word ".repeat(20_000)), "{ a: $; b: $ }");
    assert_too_large(&declarations, "T8", "16 MB");
}
