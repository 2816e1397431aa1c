//! An adjacency matrix, perhaps with ids down its side.

use std::collections::HashSet;

use super::parts::{Ids, Parts};
use super::rows::Row;
use crate::front::files::graph::entries::{self, MARKS};
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::value;
use crate::front::files::text::{number, whole_number};

struct Matrix<'a> {
    rows: &'a [Row<'a>],
    size: usize,
    /// 1 if each row begins with its id.
    side: usize,
}

/// Cuts a matrix that is all on one line into rows. Its count and ids may be on that line too.
pub fn refold<'a>(rows: &[Row<'a>]) -> Option<Vec<Row<'a>>> {
    let (line, above) = rows.split_last().filter(|(_, above)| above.len() <= 2)?;
    let size = usize::try_from(whole_number(rows[0].cell(0))?).ok().filter(|&size| size > 1)?;
    let start = usize::from(above.is_empty());
    let extra = (line.width - start).checked_sub(size.checked_mul(size)?)?;
    let is_counted = above.first().is_none_or(|row| row.width == 1);
    (is_counted && (extra == 0 || extra == size)).then(|| {
        let count = above.is_empty().then(|| line.part(0, 1));
        let folded = (start..line.width).step_by(size).map(|start| line.part(start, size));
        above.iter().copied().chain(count).chain(folded).collect()
    })
}

pub fn read(parts: &Parts<'_>, reading: &mut Reading, is_chosen: bool) -> Result<(), String> {
    let matrix = Matrix::new(parts, reading.options.id_lines == Some(true));
    let Matrix { rows, size, side } = matrix;
    let width = matrix.width();
    let may_hide_ids = side == 0 && parts.size().is_none() && reading.options.id_lines.is_none();
    let hides_ids = zero_corner(&rows[0], &rows[1..]).filter(|_| may_hide_ids);
    if hides_ids == Some(true)
        || !matrix.is_cut_rightly(parts)
        || !(is_chosen || matrix.is_evident(parts))
    {
        return Err("expected the rows of a matrix".into());
    }
    reading.is_evident = true;
    reading.doubt = hides_ids.map(|_| "the first row may be ids: add `id_lines` yes or no".into());
    let column = Vec::from_iter(rows.iter().map(|row| row.part(0, 1)));
    match parts.ids {
        Ids::Line(top) if top.width == width => {
            Parts { ids: Ids::Line(top.part(side, size)), ..*parts }.read_ids(reading)?
        }
        Ids::Absent if side == 1 => {
            Parts { ids: Ids::Rows(&column), ..*parts }.read_ids(reading)?
        }
        Ids::Absent => parts.number(reading, 1, size)?,
        _ => parts.read_ids(reading)?,
    }
    if let Some(row) = rows.iter().find(|row| row.width != width) {
        return Err(format!("line {} has {} cells, not {width}", row.line, row.width));
    } else if rows.len() != size {
        return Err(format!("the matrix has {size} columns and {} rows", rows.len()));
    } else if reading.processes() != size {
        return Err(format!("the matrix has {size} columns and {} ids", reading.processes()));
    }
    for (row, place) in rows.iter().zip(0..).filter(|_| side == 1) {
        if reading.find_cell(row.cell(0)) != Some(place) {
            let (line, label) = (row.line, reading.label(place));
            return Err(format!("line {line}: expected the row of {label}, as in the header"));
        }
    }
    let entries = rows.iter().enumerate().flat_map(|(index, &row)| {
        row.cells().skip(side).enumerate().map(move |(at, text)| ((index, at), text, row.line))
    });
    entries::read(reading, entries, false, false)?;
    if let Some((a, b)) = reading.one_way_links().next().filter(|_| reading.doubt.is_none()) {
        return Err(format!("row {a} has a link to {b}, and row {b} none to {a}"));
    }
    // Beside a matrix, a lone cell can be no process that it lacks.
    let above = &parts.links[..parts.links.len() - size];
    above.iter().chain(parts.last).for_each(|row| reading.skip(row.line));
    Parts { last: None, ..*parts }.account_for_the_rest(reading)
}

impl<'a> Matrix<'a> {
    fn new(parts: &Parts<'a>, has_ids: bool) -> Self {
        // The process that starts may stand between the ids and the rows.
        let rows = match (parts.ids, parts.links) {
            (Ids::Line(_), [lone, rows @ ..]) if lone.width == 1 && rows.len() > 1 => rows,
            (_, rows) => rows,
        };
        // Any one row may have a slip.
        let [first, middle, last] = [0, rows.len() / 2, rows.len() - 1].map(|row| rows[row].width);
        let width = if first == middle && rows.len() > 2 { first } else { last };
        let is_one_wider = width > 3 && width - 1 == parts.count().unwrap_or(rows.len());
        let has_side = match parts.ids {
            Ids::Line(top) => {
                let has_words = top.cells().take(2).any(|cell| number(cell).is_none());
                let is_corner = has_words || zero_corner(&top, rows).is_some();
                let corner = usize::from(top.width == width && (has_ids || is_corner));
                let names_a_row = top.width > 1 && top.cells().any(|id| id == rows[0].cell(0));
                top.width + 1 == width + corner && (is_one_wider || names_a_row)
            }
            // With no header, only the diagonal shows that this is no list with many columns.
            _ => {
                is_one_wider && rows.iter().zip(1..).all(|(row, i)| row.cell(i) == rows[0].cell(1))
            }
        };
        let side = usize::from(has_side);
        Self { rows, size: parts.count().unwrap_or(width - side), side }
    }

    fn width(&self) -> usize {
        self.size.saturating_add(self.side)
    }

    fn cell(&self, row: usize, column: usize) -> &'a str {
        self.rows[row].cell(self.side + column)
    }

    /// If the count or the ids are astray, another cut of the file will have them in their place.
    fn is_cut_rightly(&self, parts: &Parts<'_>) -> bool {
        let width = self.width();
        let has_a_top = match parts.ids {
            Ids::Line(top) => top.width == self.size || top.width == width,
            _ => value(self.cell(0, 0)).is_some(),
        };
        has_a_top
            && (self.rows[0].width > 1 || width == 1)
            && self.rows.iter().any(|row| row.width == width)
    }

    /// A list of links has two or three columns too, so a narrow matrix must show its diagonal.
    fn is_evident(&self, parts: &Parts<'_>) -> bool {
        let (rows, width) = (self.rows, self.width());
        if width > 3 {
            return 2 * rows.iter().filter(|row| row.width == width).count() >= rows.len().max(3);
        } else if (rows.len(), rows[0].width) != (self.size, width) {
            return false;
        }
        let mut cells = rows.iter().flat_map(|row| row.cells().skip(self.side));
        let is_bits = cells.all(|cell| matches!(cell, "0" | "1"));
        let diagonal = Vec::from_iter((0..self.size).map(|place| value(self.cell(place, place))));
        let is_even = (0..self.size).all(|a| (0..a).all(|b| self.cell(a, b) == self.cell(b, a)));
        let is_filled = is_even && diagonal.iter().all(|it| it.is_some() && *it == diagonal[0]);
        let is_mark = |it: f64| MARKS.contains(&it) || (is_filled && it >= 99.0);
        let is_hollow = diagonal.iter().all(|it| it.is_some_and(is_mark));
        match self.size {
            3 => is_hollow || is_bits || is_filled,
            size => (is_hollow || is_bits) && (parts.count().is_some() || (size == 2 && is_even)),
        }
    }
}

/// Whether the first row could be ids below a corner of 0, as well as the links of a process.
/// `Some(true)` if the file shows that by writing its other zeros differently.
fn zero_corner(top: &Row<'_>, below: &[Row<'_>]) -> Option<bool> {
    let whole = |cell| number(cell).filter(|it| it.abs().trunc() == *it).map(|it| it as u64);
    let ids = Vec::from_iter(top.cells().skip(1).map_while(whole));
    let is_edged = top.cells().skip(1).map(whole).eq(below.iter().map(|row| whole(row.cell(0))));
    let is_step = |two: &[u64]| [1, ids[0]].iter().any(|it| two[1].wrapping_sub(two[0]) == *it);
    let is_no_id =
        |cell: &str| matches!(cell, "0" | "1") || (cell.contains('.') && !top.text.contains('.'));
    let is_unlike = || below.iter().all(|row| row.cells().skip(1).all(is_no_id));
    let zero = below.get(1).and(below.first())?.cell(1);
    let is_shown = top.cell(0) == "0" && zero != "0" && whole(zero) == Some(0);
    let could_be = is_shown || (ids.len() > 2 && (ids.windows(2).all(is_step) || is_unlike()));
    let are_distinct = || HashSet::<&u64>::from_iter(&ids).len() == below.len();
    (whole(top.cell(0))? == 0 && is_edged && could_be && are_distinct()).then_some(is_shown)
}
