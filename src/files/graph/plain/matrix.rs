//! An adjacency matrix, perhaps with ids down its side.

use super::parts::{Ids, Parts};
use super::rows::Row;
use crate::files::graph::labels::Place;
use crate::files::graph::reading::Reading;
use crate::files::text::{number, quoted, whole_number};

struct Matrix<'a> {
    rows: &'a [Row<'a>],
    size: usize,
    /// 1 if each row begins with its id.
    side: usize,
    /// What stands for no link, besides 0 and -1.
    no_link: Option<f64>,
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

pub fn read(
    parts: &Parts<'_>,
    reading: &mut Reading,
    no_link: Option<f64>,
    is_chosen: bool,
) -> Result<(), String> {
    let mut matrix = Matrix::new(parts, no_link);
    let Matrix { rows, size, side, .. } = matrix;
    let width = matrix.width();
    if !matrix.is_cut_rightly(parts) || !(is_chosen || matrix.is_evident(parts)) {
        return Err("expected the rows of a matrix".into());
    }
    reading.is_matrix = true;
    match parts.ids {
        Ids::Line(top) if top.width == width => {
            Parts { ids: Ids::Line(top.part(side, size)), ..*parts }.read_ids(reading)?
        }
        Ids::Absent if side == 1 => {
            rows.iter().try_for_each(|row| reading.new_cell(row.cell(0), row.line).map(drop))?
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
    matrix.infer_no_link(reading);
    matrix.read_links(reading)?;
    // Beside a matrix, a lone cell can be no process that it lacks.
    let above = &parts.links[..parts.links.len() - size];
    above.iter().chain(parts.last).for_each(|row| reading.skip(row.line));
    Parts { last: None, ..*parts }.account_for_the_rest(reading)
}

impl<'a> Matrix<'a> {
    fn new(parts: &Parts<'a>, no_link: Option<f64>) -> Self {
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
                let corner = usize::from(top.width == width && number(top.cell(0)).is_none());
                let names_a_row = top.width > 1 && top.cells().any(|id| id == rows[0].cell(0));
                top.width + 1 == width + corner && (is_one_wider || names_a_row)
            }
            // With no header, only the diagonal shows that this is no list with many columns.
            _ => {
                is_one_wider && rows.iter().zip(1..).all(|(row, i)| row.cell(i) == rows[0].cell(1))
            }
        };
        let side = usize::from(has_side);
        Self { rows, size: parts.count().unwrap_or(width - side), side, no_link }
    }

    fn width(&self) -> usize {
        self.size.saturating_add(self.side)
    }

    fn cell(&self, row: usize, column: usize) -> &'a str {
        self.rows[row].cell(self.side + column)
    }

    /// The weight of the link, if there is one.
    fn link(&self, row: usize, column: usize) -> Result<Option<f64>, String> {
        let (cell, line) = (self.cell(row, column), self.rows[row].line);
        match number(cell) {
            Some(weight) if Some(weight) == self.no_link => Ok(None),
            Some(weight) if weight > 0.0 && weight.is_finite() => Ok(Some(weight)),
            Some(weight) if weight >= 0.0 || weight == -1.0 => Ok(None),
            _ if matches!(cell, "-" | "∞") || cell.eq_ignore_ascii_case("false") => Ok(None),
            _ if cell.eq_ignore_ascii_case("true") => Ok(Some(1.0)),
            _ => Err(format!(
                "line {line}: {} is neither a weight above 0 nor the 0 or -1 that means no link",
                quoted(cell)
            )),
        }
    }

    /// The places above the diagonal.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let size = self.size;
        (0..size).flat_map(move |a| (a + 1..size).map(move |b| (a, b)))
    }

    /// The number that fills the diagonal, if one does.
    fn diagonal(&self) -> Option<f64> {
        let first = number(self.cell(0, 0));
        first.filter(|_| (1..self.size).all(|place| number(self.cell(place, place)) == first))
    }

    /// If the count or the ids are astray, another cut of the file will have them in their place.
    fn is_cut_rightly(&self, parts: &Parts<'_>) -> bool {
        let width = self.width();
        let has_a_top = match parts.ids {
            Ids::Line(top) => top.width == self.size || top.width == width,
            _ => self.link(0, 0).is_ok() || number(self.cell(0, 0)).is_some(),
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
        let is_hollow = (0..self.size).all(|place| self.link(place, place) == Ok(None));
        let is_even = self.pairs().all(|(a, b)| self.cell(a, b) == self.cell(b, a));
        match self.size {
            3 => is_hollow || is_bits || (is_even && self.diagonal().is_some()),
            size => (is_hollow || is_bits) && (parts.count().is_some() || (size == 2 && is_even)),
        }
    }

    fn read_links(&self, reading: &mut Reading) -> Result<(), String> {
        let is_weighted = |a, b| matches!(self.link(a, b), Ok(Some(weight)) if weight != 1.0);
        let has_weights = self.pairs().any(|(a, b)| is_weighted(a, b) || is_weighted(b, a));
        for (a, b) in self.pairs() {
            let (forward, back) = (self.link(a, b)?, self.link(b, a)?);
            if forward.is_some() != back.is_some() {
                let (a, b) = if forward.is_some() { (a, b) } else { (b, a) };
                let line = self.rows[a].line;
                let [a, b] = [a, b].map(|place| reading.label(place as Place));
                return Err(format!(
                    "line {line}: row {a} has a link to {b}, and row {b} none to {a}"
                ));
            }
            for weight in forward.into_iter().chain(back) {
                reading.link(a as Place, b as Place, true, has_weights.then_some(weight))?;
            }
        }
        Ok(())
    }

    /// No process is linked to itself, so the diagonal shows how the file writes "no link", unless
    /// it has 1s there or uses 0 for that. Where a large weight could mean the same, a note says so.
    fn infer_no_link(&mut self, reading: &mut Reading) {
        let numbers = || self.pairs().filter_map(|(a, b)| number(self.cell(a, b)));
        let (Some(least), Some(most)) = (numbers().reduce(f64::min), numbers().reduce(f64::max))
        else {
            return;
        };
        if self.no_link.is_some() || least == most {
            return;
        }
        let is_complete = self.pairs().all(|(a, b)| self.link(a, b) != Ok(None));
        let diagonal =
            self.diagonal().filter(|&it| it != 1.0 && numbers().any(|other| other == it));
        if let Some(number) = diagonal.filter(|_| is_complete) {
            reading.note(&format!("{number} fills the diagonal, so it is taken to mean no link"));
            self.no_link = Some(number);
        } else if is_complete || (diagonal == Some(most) && most.is_finite() && most > 0.0) {
            reading.note(&format!(
                "{most} is read as a weight; if it means no link, add `no_link` {most}"
            ));
        }
    }
}
