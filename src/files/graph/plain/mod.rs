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
use crate::files::layout::Layout;
use crate::files::text::MAX_TITLE_LINES;

use choice::Choice;
use rows::{Sheet, Spaces};

pub fn read(text: &str, layout: Option<Layout>, no_link: Option<f64>) -> Result<Reading, String> {
    let sheet = Sheet::new(text, Spaces::InCells)?;
    let cause = match read_sheet(&sheet, layout, no_link) {
        Err(cause) if sheet.has_spaced_cell() => cause,
        outcome => return outcome,
    };
    // Only among names is a space likely to be part of a cell.
    let has_names =
        sheet.rows().last().is_some_and(|row| row.cell(0).starts_with(char::is_alphabetic));
    drop(sheet);
    read_sheet(&Sheet::new(text, Spaces::BetweenCells)?, layout, no_link)
        .map_err(|other| if has_names { cause } else { other })
}

/// Whether this line names two columns as the ends of links.
pub fn is_header(line: &str) -> bool {
    Sheet::new(line, Spaces::InCells).is_ok_and(|sheet| table::header(&sheet.rows(), 1).is_some())
}

fn read_sheet(
    sheet: &Sheet<'_>,
    layout: Option<Layout>,
    no_link: Option<f64>,
) -> Result<Reading, String> {
    let mut rows = sheet.rows();
    let closing = frame::take_closing_word(&mut rows);
    let header = table::header(&rows, MAX_TITLE_LINES);
    let (title, rows) = rows.split_at(header.unwrap_or_else(|| frame::title_length(&rows)));
    if rows.is_empty() {
        return Err("no links: a graph file lists them, such as \"4 9\" on each line".into());
    } else if let [count, hosts @ ..] = rows
        && count.width == 1
        && !hosts.is_empty()
        && hosts.iter().all(parts::is_host)
    {
        return Err("no links follow the processes and their hosts".into());
    }
    let refolded = matrix::refold(rows).filter(|_| layout.is_none_or(|it| it == Layout::Matrix));
    let rows = refolded.as_deref().unwrap_or(rows);
    let choice = Choice { text: sheet.text, rows, no_link, is_closed: closing.is_some() };
    let mut reading = match layout.or(refolded.is_some().then_some(Layout::Matrix)) {
        None | Some(Layout::Edges) if header.is_some() => table::read(&rows[0], &rows[1..]),
        Some(layout) => choice.read_as(layout),
        None => choice.read(),
    }?;
    title.iter().chain(&closing).for_each(|row| reading.skip(row.line));
    if sheet.had_attributes {
        reading.note("weights aside, the attributes in { } are ignored");
    }
    Ok(reading)
}
