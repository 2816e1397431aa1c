//! CSV among comments. A comment can begin only where a record could, never in a quoted cell.

use std::io::Cursor;

use csv::{Position, ReaderBuilder, StringRecord};

pub struct Record<'a, 'c> {
    /// Where it begins, from 1.
    pub line: usize,
    /// As it stands in the file, which may be on several lines.
    pub text: &'a str,
    /// `None` for a comment.
    pub cells: Option<&'c StringRecord>,
}

/// Visits each record and each comment after the first `skip` lines.
pub fn for_each<'a>(
    text: &'a str,
    skip: usize,
    delimiter: u8,
    is_comment: fn(&str) -> bool,
    mut visit: impl FnMut(Record<'a, '_>) -> Result<(), String>,
) -> Result<(), String> {
    let mut builder = ReaderBuilder::new();
    // The buffer is small because each comment empties it.
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(256);
    let mut reader = builder.from_reader(Cursor::new(text));
    let mut cells = StringRecord::new();
    let mut start: usize = text.split_inclusive('\n').take(skip).map(str::len).sum();
    let mut line = skip + 1;
    while let Some(mut piece) = text[start..].split_inclusive('\n').next() {
        if is_comment(piece) {
            visit(Record { line, text: piece, cells: None })?;
        } else if !piece.trim().is_empty() {
            reader
                .seek(Position::new().set_byte(start as u64).clone())
                .and_then(|()| reader.read_record(&mut cells))
                .map_err(|error| format!("line {line}: {error}"))?;
            piece = text.get(start..reader.position().byte() as usize).unwrap_or(piece);
            if !closes_its_quotes(piece, &cells) {
                return Err(format!("line {line}: a quotation mark is never closed"));
            }
            visit(Record { line, text: piece, cells: Some(&cells) })?;
        }
        start += piece.len();
        line += piece.matches('\n').count();
    }
    Ok(())
}

/// A stray quotation mark would swallow the lines up to the next one, or to the end.
fn closes_its_quotes(mut text: &str, cells: &StringRecord) -> bool {
    cells.iter().filter(|cell| cell.contains('\n')).all(|cell| {
        let found = text.split_once(&format!("\"{}\"", cell.replace('"', "\"\"")));
        let padded = || text.split_once(&format!("\"{}\"", cell.trim_end().replace('"', "\"\"")));
        found.or_else(padded).map(|(_, rest)| text = rest).is_some()
    })
}
