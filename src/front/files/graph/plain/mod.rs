//! Graphs in plain text.
//!
//! The text becomes [`rows`] of cells. What [`frame`]s the graph is set aside, and the rest is cut
//! into [`parts`] in every possible way. [`choice`] then tries each layout on each cut.

mod choice;
mod frame;
mod list;
mod matrix;
mod neighbours;
mod parts;
mod rows;
mod table;

use super::reading::Reading;
use crate::front::files::text::is_letter;
use crate::front::files::{Layout, Reader};

use rows::{Sheet, Spaces};

pub fn read(text: &str, options: &Reader) -> Result<Reading, String> {
    let sheet = Sheet::new(text, Spaces::InCells)?;
    let cause = match read_sheet(&sheet, options) {
        Err(cause) if sheet.has_spaced_cell() => cause,
        outcome => return outcome,
    };
    // Only among names is a space likely to be part of a cell.
    let has_names = sheet.rows().last().is_some_and(|row| row.cell(0).starts_with(is_letter));
    drop(sheet);
    read_sheet(&Sheet::new(text, Spaces::BetweenCells)?, options)
        .map_err(|other| if has_names { cause } else { other })
}

/// Whether this line names two columns as the ends of links.
pub fn is_header(line: &str) -> bool {
    Sheet::new(line, Spaces::InCells).is_ok_and(|sheet| table::header(&sheet.rows()).is_some())
}

fn read_sheet(sheet: &Sheet<'_>, options: &Reader) -> Result<Reading, String> {
    let (mut rows, layout) = (sheet.rows(), options.layout);
    let closing = frame::take_closing_word(&mut rows);
    let header = table::header(&rows);
    let (title, rows) = rows.split_at(header.unwrap_or_else(|| frame::title_length(&rows)));
    if rows.is_empty() {
        return Err("no links: a graph file lists them, such as \"4 9\" on each line".into());
    } else if rows.len() > 1 && rows[0].width == 1 && rows[1..].iter().all(parts::is_host) {
        return Err("no links follow the processes and their hosts".into());
    }
    let refolded = matrix::refold(rows).filter(|_| layout.is_none_or(|it| it == Layout::Matrix));
    let mut reading = match (layout, refolded) {
        (None | Some(Layout::Edges), _) if header.is_some() => table::read(sheet, rows, options),
        (_, Some(rows)) => choice::read(sheet.text, &rows, &options.clone().layout(Layout::Matrix)),
        _ => choice::read(sheet.text, rows, options),
    }?;
    reading.weights.has_semicolons = rows[0].text.trim_end_matches([';', '\n']).contains(';');
    title.iter().chain(&closing).for_each(|row| reading.skip(row.line));
    Ok(reading)
}
