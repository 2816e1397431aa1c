//! A table of links, whose header names the columns that hold their two ends.

use super::rows::Row;
use crate::files::graph::reading::{Reading, weight_rank};
use crate::files::text::{has_letter, number};

const HEADERS: [(&str, &str); 11] = [
    ("source", "target"),
    ("source", "destination"),
    ("source", "dest"),
    ("src", "dst"),
    ("src", "dest"),
    ("from", "to"),
    ("node1", "node2"),
    ("nodea", "nodeb"),
    ("id1", "id2"),
    ("start", "end"),
    ("u", "v"),
];

/// The columns that a header names as the ends of a link.
fn end_columns(row: &Row<'_>) -> Option<(usize, usize)> {
    let plain = |cell: &str| cell.replace([' ', '_', '-'], "").to_lowercase();
    let column = |name| row.cells().position(|cell| has_letter(cell) && plain(cell) == name);
    HEADERS.iter().find_map(|&(from, to)| column(from).zip(column(to)))
}

/// `node1 node2` is a link where other lines mention those two.
pub fn header(rows: &[Row<'_>], lines: usize) -> Option<usize> {
    let (index, (from, to)) =
        rows.iter().take(lines).enumerate().find_map(|(i, row)| Some((i, end_columns(row)?)))?;
    let names = [from, to].map(|column| rows[index].cell(column));
    let mentions = rows.iter().filter(|row| row.cells().any(|cell| names.contains(&cell)));
    (mentions.count() == 1).then_some(index)
}

pub fn read(header: &Row<'_>, rows: &[Row<'_>]) -> Result<Reading, String> {
    let mut reading = Reading::default();
    let (from, to) = end_columns(header).unwrap_or((0, 1));
    let ranks =
        header.cells().zip(0..).filter_map(|(name, column)| Some((weight_rank(name)?, column)));
    // As in a list with no header, a third and last column holds weights if it holds numbers.
    let third = Some(2).filter(|_| header.width == 3 && from + to == 1);
    let weights = ranks.min().map(|(_, column)| column).or(third);
    let weight = |row: &Row<'_>| number(row.cell(weights?));
    if header.width > 2 + usize::from(rows.iter().any(|row| weight(row).is_some())) {
        reading.note("all columns but the two ends of a link and its weight are ignored");
    }
    for row in rows {
        let (line, found, named) = (row.line, row.width, header.width);
        if found > named {
            return Err(format!("line {line} has {found} cells, and the header has {named}"));
        }
        let (from, to) = (reading.cell(row.cell(from), line)?, reading.cell(row.cell(to), line)?);
        reading.link(from, to, true, weight(row))?;
    }
    Ok(reading)
}
