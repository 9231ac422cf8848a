//! From an offset in a file to its line and column, in a time that does not grow with the file.

use toolc_macros::query;

use crate::disk::File;
use crate::disk::db::Db;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    offset: usize,
    /// These two count from 0, and columns in UTF-16 units.
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) line_start: usize,
}

const BYTES_BETWEEN_MARKS: usize = 1024;

/// `offset` must be the start of a character, or the end of the text.
pub(crate) fn position(db: &dyn Db, file: File, offset: usize) -> Position {
    let text = file.text(db).as_deref().unwrap_or_default();
    let index = offset / BYTES_BETWEEN_MARKS;
    if index == 0 { Position::default() } else { marks(db, file)[index] }.advance(text, offset)
}

#[query]
fn marks(db: &dyn Db, file: File) -> Vec<Position> {
    let text = file.text(db).as_deref().unwrap_or_default();
    let marks = (0..=text.len()).step_by(BYTES_BETWEEN_MARKS).scan(Position::default(), |position, offset| {
        *position = position.advance(text, text.floor_char_boundary(offset));
        Some(*position)
    });
    marks.collect()
}

impl Position {
    fn advance(mut self, text: &str, offset: usize) -> Position {
        let start = self.offset;
        for newline in memchr::memchr_iter(b'\n', &text.as_bytes()[start..offset]) {
            (self.line, self.column, self.line_start) = (self.line + 1, 0, start + newline + 1);
        }
        let column = self.column + text[start.max(self.line_start)..offset].encode_utf16().count();
        Position { offset, column, ..self }
    }
}
