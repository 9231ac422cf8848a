//! The table that numbers the record's paths and keys.

use rayon::prelude::*;

use crate::record::{Cursor, Pieces, Table};

fn number(table: &Table<String>, name: &str) -> u32 {
    table.number(name, || name.len() as u32, || name.into())
}

#[test]
fn threads_agree_on_one_number_for_each_value() {
    let table = Table::<String>::default();
    let names: Vec<_> = (0..60_000).map(|n| format!("name {}", n % 20_000)).collect();
    let numbers: Vec<_> = names.par_iter().map(|name| number(&table, name)).collect();
    assert_eq!(table.len(), 20_000);
    assert!(names.iter().zip(numbers).all(|(name, number)| table.get(number) == name));
    assert_eq!(table.find("name 7", 6).map(|number| table.get(number).as_str()), Some("name 7"));
    assert_eq!(table.find("another", 7), None);
}

#[test]
fn what_a_thread_found_in_one_table_does_not_answer_for_another() {
    let [first, second] = [(); 2].map(|()| Table::<String>::default());
    assert_eq!([number(&first, "a"), number(&first, "b")], [0, 1]);
    assert_eq!([number(&second, "b"), number(&second, "a")], [0, 1]);
}

#[test]
fn a_cursor_sees_each_value_once_even_in_a_run_that_was_begun_earlier() {
    let (table, mut cursor) = (Table::<String>::default(), Cursor::default());
    for round in 0..5 {
        let mut names: Vec<_> = (0..50).map(|n| format!("{round} {n}")).collect();
        names.par_iter().for_each(|name| _ = number(&table, name));
        let mut added: Vec<_> = table.added(&mut cursor).into_iter().cloned().collect();
        added.sort();
        names.sort();
        assert_eq!(added, names);
    }
}

#[test]
fn numbers_hold_through_any_number_of_stores_and_none_is_wasted() {
    let (mut table, mut known) = (Table::<String>::default(), Vec::new());
    for round in 0..300 {
        let name = format!("name {round}");
        known.push((number(&table, &name), name));
        let mut pieces = Pieces::default();
        table.store(&mut pieces, |_, name| name);
        table = Table::restore(&mut pieces);
    }
    assert!(known.iter().all(|(expected, name)| number(&table, name) == *expected));
    assert_eq!((table.len(), known.last().unwrap().0), (300, 299));
}
