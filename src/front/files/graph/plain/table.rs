//! A table of links, whose header names the columns that hold their two ends.

use super::frame::{is_sentence, is_word};
use super::parts::is_process;
use super::rows::{Row, Sheet};
use crate::front::files::Reader;
use crate::front::files::graph::labels::Label::Name;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::{NAMES, Stated, value};
use crate::front::files::text::{MAX_TITLE_LINES, has_letter, id, is_error};

/// What headers call the two ends.
const STARTS: [&str; 8] = ["source", "src", "from", "node1", "nodea", "id1", "start", "u"];
const ENDS: [&str; 10] =
    ["target", "destination", "dest", "dst", "to", "node2", "nodeb", "id2", "end", "v"];

/// The columns that a header names as the ends of a link, or the two beside its weight.
fn end_columns(row: &Row<'_>) -> Option<(usize, usize)> {
    let plain = |cell: &str| cell.replace([' ', '_', '-'], "").to_lowercase();
    let column = |name: &&str| row.cells().position(|it| has_letter(it) && plain(it) == *name);
    let is_three = row.width == 3 && row.cells().all(is_word) && !is_sentence(row);
    let weight = NAMES.iter().filter(|name| is_three && name.len() > 1).find_map(column);
    let named = STARTS.iter().find_map(column).zip(ENDS.iter().find_map(column));
    named.or(weight.map(|column| [(1, 2), (0, 2), (0, 1)][column]))
}

/// Whether a word stands above a column of numbers, to the right of two columns of names.
fn heads_numbers(top: &Row<'_>, row: &Row<'_>) -> bool {
    let has_names = row.cells().take(2).all(is_word) && !is_process(row);
    has_names && top.width == row.width && top.cells().all(is_word)
}

/// `node1 node2` is no header but a link, where other lines mention one of those two.
pub fn header(rows: &[Row<'_>]) -> Option<usize> {
    let top = &rows[..rows.len().min(MAX_TITLE_LINES)];
    let named = top.iter().enumerate().find_map(|(index, row)| Some((index, end_columns(row)?)));
    let (index, (from, to)) = named.or_else(|| {
        let index = top.iter().position(|row| row.cells().skip(2).any(|it| value(it).is_some()))?;
        heads_numbers(&top[index.checked_sub(1)?], &top[index]).then_some((index - 1, (0, 1)))
    })?;
    let names = [from, to].map(|column| rows[index].cell(column));
    let mentions = rows.iter().filter(|it| [from, to].iter().any(|&i| names.contains(&it.cell(i))));
    (mentions.count() == 1).then_some(index)
}

/// The header is the first of the rows.
pub fn read(sheet: &Sheet<'_>, rows: &[Row<'_>], options: &Reader) -> Result<Reading, String> {
    let (header, rows, mut reading) = (&rows[0], &rows[1..], Reading::new(options));
    let ends = end_columns(header).map_or([0, 1], <[usize; 2]>::from);
    // Among names, any cell is a name. Among ids, a word is more likely a slip.
    let cells = rows.iter().flat_map(|row| ends.map(|column| row.cell(column)));
    let has_names = cells.filter(|cell| id(cell).is_none()).count() >= rows.len();
    if let Some(line) = sheet.last_tag.filter(|&line| has_names && line > header.line) {
        let advice = "begin a comment with \"# \", or put the name in quotation marks";
        return Err(format!("line {line} could be a comment or a link; {advice}"));
    }
    for row in rows {
        let (line, found, named) = (row.line, row.width, header.width);
        if found > named {
            return Err(format!("line {line} has {found} cells, and the header has {named}"));
        }
        let [from, to] = ends.map(|column| match row.cell(column) {
            it if has_names && !it.is_empty() && !is_error(it) => {
                Ok(reading.process(Name(it.into())))
            }
            cell => reading.cell(cell, line),
        });
        let mut stated = Stated::bare(options, line, &[]);
        let others = (0..found).filter(|column| !ends.contains(column));
        others.for_each(|column| stated.add(options, header.cell(column), row.cell(column)));
        reading.link((from?, to?), true, &stated)?;
    }
    Ok(reading)
}
