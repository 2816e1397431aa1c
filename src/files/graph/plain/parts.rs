//! The parts of a plain file: perhaps counts, perhaps the ids, and then the links.

use std::collections::HashSet;

use super::rows::Row;
use crate::files::graph::reading::Reading;
use crate::files::text::{number, whole_number};

/// The ports below this one belong to the system.
const FIRST_FREE_PORT: u64 = 1024;

/// One way to cut a file's rows into parts. Every row is in one of them.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    /// No row, or a count and perhaps more numbers after it or on the next row.
    pub counts: &'a [Row<'a>],
    pub ids: Ids<'a>,
    /// It has a row at least.
    pub links: &'a [Row<'a>],
    /// A lone cell below the links, such as the process that starts.
    pub last: Option<&'a Row<'a>>,
}

#[derive(Clone, Copy)]
pub enum Ids<'a> {
    Absent,
    Line(Row<'a>),
    /// One to a row, perhaps with a host and a port.
    Rows(&'a [Row<'a>]),
}

/// Every way to cut the rows, with the more usual first. There are 18 at most.
pub fn cuts<'a>(rows: &'a [Row<'a>]) -> Vec<Parts<'a>> {
    let is_counts = |row: &Row<'_>| {
        whole_number(row.cell(0)).is_some() && row.cells().all(|cell| number(cell).is_some())
    };
    let is_count = |row: &Row<'_>| row.width == 1 && is_counts(row);
    let count_rows: &[usize] = match rows {
        [first, second, ..] if is_count(first) && is_count(second) => &[1, 2, 0],
        [first, ..] if is_count(first) => &[1, 0],
        [first, ..] if is_counts(first) => &[0, 1],
        _ => &[0],
    };
    let mut cuts = Vec::new();
    let lone_end = rows.last().filter(|last| last.width == 1);
    for last in [None].into_iter().chain(lone_end.map(Some)) {
        let rows = &rows[..rows.len() - usize::from(last.is_some())];
        for (counts, links) in count_rows.iter().filter_map(|&it| rows.split_at_checked(it)) {
            cuts.extend(Parts { counts, ids: Ids::Absent, links, last }.with_ids());
        }
    }
    // A graph of one process has no settings and no starter, so there the 1 is an id.
    cuts.retain(|it| it.count() != Some(1) || (it.last.is_none() && it.settings().count() == 0));
    cuts
}

/// An id, and then a word that is no number.
pub fn is_host(row: &Row<'_>) -> bool {
    let host = row.cell(1);
    host.starts_with(char::is_alphanumeric)
        && number(host).is_none()
        && whole_number(row.cell(0)).is_some()
}

/// A process alone, or with its host. Beside a name, only an address is surely a host.
pub fn is_process(row: &Row<'_>) -> bool {
    let host = row.cell(1);
    let is_address = host == "localhost" || (host.contains(['.', ':']) && host.len() > 2);
    row.width == 1 || is_host(row) || (is_address && number(host).is_none())
}

pub fn ids_or_settings(top: &Row<'_>) -> String {
    format!(
        "line {}: these numbers could be ids or settings; if they are a count and settings, \
         remove the settings, and otherwise put the count on a line above the ids",
        top.line
    )
}

impl<'a> Parts<'a> {
    /// This cut, and those that take the ids from the top of its links.
    fn with_ids(self) -> Vec<Self> {
        let (count, rows) = (self.count(), self.links);
        let Some(&top) = rows.first() else { return Vec::new() };
        let mut cuts = vec![self];
        // Above a matrix, the line may begin with a corner.
        let corner = usize::from(number(top.cell(0)).is_none());
        if count.map_or(top.width > 1, |count| (top.width - corner..=top.width).contains(&count)) {
            cuts.push(Self { ids: Ids::Line(top), links: &rows[1..], ..self });
        }
        let is_like_top = |row: &&Row<'_>| is_process(row) && (row.width > 1) == (top.width > 1);
        let run = rows.iter().take_while(is_like_top).count();
        // Lone ids may run on into lone neighbours, and then only the count can part them.
        let length = count.filter(|_| top.width == 1).unwrap_or(run);
        if (2..=run).contains(&length) || (length == 1 && top.width > 1 && count.is_some()) {
            let (ids, links) = rows.split_at(length);
            // A name, an address and a number could be a link too, but hardly with such a weight.
            let has_port = whole_number(top.cell(2)) >= Some(FIRST_FREE_PORT);
            let place = if has_port { 0 } else { cuts.len() };
            cuts.insert(place, Self { ids: Ids::Rows(ids), links, ..self });
        }
        cuts.retain(|cut| !cut.links.is_empty());
        cuts
    }

    pub fn count(&self) -> Option<usize> {
        Some(whole_number(self.counts.first()?.cell(0))?.try_into().unwrap_or(usize::MAX))
    }

    /// The numbers after the count.
    pub fn settings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.counts.iter().flat_map(|row| row.cells()).skip(1)
    }

    pub fn has_ids(&self) -> bool {
        !matches!(self.ids, Ids::Absent)
    }

    pub fn has_hosts(&self) -> bool {
        matches!(self.ids, Ids::Rows([top, ..]) if top.width > 1)
    }

    /// How many processes the file says that it has.
    pub fn size(&self) -> Option<usize> {
        match self.ids {
            Ids::Absent => self.count(),
            Ids::Line(row) => Some(row.width),
            Ids::Rows(rows) => Some(rows.len()),
        }
    }

    /// Adds the processes that the file lists, if it lists them.
    pub fn read_ids(&self, reading: &mut Reading) -> Result<(), String> {
        let mut add = |id, line| reading.new_cell(id, line).map(drop);
        match self.ids {
            Ids::Absent => return Ok(()),
            Ids::Line(row) => row.cells().try_for_each(|id| add(id, row.line))?,
            Ids::Rows(rows) => rows.iter().try_for_each(|row| add(row.cell(0), row.line))?,
        }
        reading.close();
        if self.has_hosts() {
            reading.note("hosts and ports are ignored");
        } else if self.doubtful_ids().is_some() {
            reading.note("the first line is read as the ids, and not as a count and settings");
        }
        Ok(())
    }

    /// The line of ids, if it could as well be their count and some settings.
    pub fn doubtful_ids(&self) -> Option<Row<'a>> {
        let ([], Ids::Line(top)) = (self.counts, self.ids) else { return None };
        (whole_number(top.cell(0)) == Some(top.width as u64)).then_some(top)
    }

    /// Adds the processes that the file counts but does not list, numbered from `first`.
    pub fn number(&self, reading: &mut Reading, first: usize, size: usize) -> Result<(), String> {
        reading.number(first, size);
        reading.note(&format!("the file has no ids, so they are {first} to {}", first + size - 1));
        // The ids would be the last cells of the line, with or without a count before them.
        let could_be_ids = |top: &&Row<'_>| {
            let ids = top.cells().skip(usize::from(top.width > size)).filter_map(whole_number);
            size > 2 && top.width <= size + 1 && ids.collect::<HashSet<_>>().len() == size
        };
        self.counts.iter().find(could_be_ids).map_or(Ok(()), |top| Err(ids_or_settings(top)))
    }

    /// Checks the links against the counts, and tells what was not used.
    pub fn account_for_the_rest(&self, reading: &mut Reading) -> Result<(), String> {
        if let Some(count) = self.count().filter(|&count| count != reading.processes()) {
            let line = self.counts[0].line;
            return Err(format!("line {line}: the count says {count}, and there follow {reading}"));
        }
        match (self.counts, self.ids) {
            ([row], _) if row.width > 1 => reading.note(&format!(
                "line {} is read as a count and then settings, which are not used",
                row.line
            )),
            // Above a column of ids, a second number might be the first of them.
            ([_, row], Ids::Rows(_))
                if !self.has_hosts() && row.cell(0) != reading.links().to_string() =>
            {
                return Err(format!("line {}: expected the number of links", row.line));
            }
            ([_, row], _) => reading.skip(row.line),
            _ => {}
        }
        if let Some(row) = self.last {
            // Anything else could be a process that has no link, which must not be dropped.
            let is_process = self.size().is_some() && reading.find_cell(row.cell(0)).is_some();
            let is_word = row.cell(0).chars().all(char::is_alphabetic)
                && (reading.label(0).id().is_some() || (self.has_ids() && self.count().is_some()));
            if !is_process && !is_word {
                return Err(format!("line {}: expected a link", row.line));
            }
            reading.skip(row.line);
        }
        Ok(())
    }
}
