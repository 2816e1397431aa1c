//! The parts of a plain file: perhaps counts, perhaps the ids, and then the links.

use std::collections::HashSet;

use super::rows::Row;
use crate::front::files::Reader;
use crate::front::files::graph::reading::Reading;
use crate::front::files::text::{number, whole_number};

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

/// Every way to cut the rows that the options allow. There are 18 at most.
pub fn cuts<'a>(rows: &'a [Row<'a>], options: &Reader) -> Vec<Parts<'a>> {
    let is_counts = |row: &&Row<'_>| {
        let are_numbers = row.cells().all(|cell| number(cell).is_some());
        are_numbers && whole_number(row.cell(0)).is_some() && !row.is_marked_as_link()
    };
    let most = if rows.iter().take(2).all(|row| row.width == 1) { 2 } else { 1 };
    let most = rows.iter().take(most).take_while(is_counts).count();
    let mut cuts = Vec::new();
    let lone_end = rows.last().filter(|last| last.width == 1);
    for last in [None].into_iter().chain(lone_end.map(Some)) {
        let rows = &rows[..rows.len() - usize::from(last.is_some())];
        for (counts, links) in (0..=most).filter_map(|it| rows.split_at_checked(it)) {
            cuts.extend(Parts { counts, ids: Ids::Absent, links, last }.with_ids());
        }
    }
    // A graph of one process has no settings and no starter, so there the 1 is an id.
    cuts.retain(|it| it.count() != Some(1) || (it.last.is_none() && it.settings().count() == 0));
    cuts.retain(|it| options.count_line != Some(it.counts.is_empty()));
    cuts.retain(|it| options.id_lines != Some(!it.has_ids()));
    cuts
}

/// An id, and then a word that is no number.
pub fn is_host(row: &Row<'_>) -> bool {
    let is_word = row.cell(1).starts_with(char::is_alphanumeric) && number(row.cell(1)).is_none();
    is_word && whole_number(row.cell(0)).is_some()
}

/// A process alone, or with its host. Beside a name, only an address is surely a host.
pub fn is_process(row: &Row<'_>) -> bool {
    let host = row.cell(1);
    let is_address = host == "localhost" || (host.contains(['.', ':']) && host.len() > 2);
    row.width == 1 || is_host(row) || (is_address && number(host).is_none())
}

impl<'a> Parts<'a> {
    /// This cut, and those that take the ids from the top of its links.
    fn with_ids(self) -> Vec<Self> {
        let (count, rows) = (self.count(), self.links);
        let Some(&top) = rows.first() else { return Vec::new() };
        let mut cuts = vec![self];
        // Above a matrix, the line may begin with a corner.
        let fits = count.map_or(top.width > 1, |it| (top.width - 1..=top.width).contains(&it));
        if fits && !top.is_marked_as_link() {
            cuts.push(Self { ids: Ids::Line(top), links: &rows[1..], ..self });
        }
        let is_like_top = |row: &&Row<'_>| is_process(row) && (row.width > 1) == (top.width > 1);
        let run = rows.iter().take_while(is_like_top).count();
        // Lone ids may run on into lone neighbours, and then the count parts them, or the middle.
        let middle = if run == rows.len() { run / 2 } else { run };
        let length = count.filter(|_| top.width == 1).unwrap_or(middle);
        if (2..=run).contains(&length) || (length == 1 && top.width > 1 && count.is_some()) {
            let (ids, links) = rows.split_at(length);
            // A name, an address and a number could be a link too, but hardly with such a weight.
            cuts.retain(|_| whole_number(top.cell(2)) < Some(FIRST_FREE_PORT) || run == rows.len());
            cuts.push(Self { ids: Ids::Rows(ids), links, ..self });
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
        let mut add = |id, line| reading.new_cell(id, line);
        match self.ids {
            Ids::Absent => return Ok(()),
            Ids::Line(row) => row.cells().try_for_each(|id| add(id, row.line))?,
            Ids::Rows(rows) => rows.iter().try_for_each(|row| add(row.cell(0), row.line))?,
        }
        reading.is_closed = true;
        if self.has_hosts() {
            reading.note("hosts and ports are ignored");
        }
        Ok(())
    }

    /// Adds the processes that the file counts but does not list, numbered from `first`.
    pub fn number(&self, reading: &mut Reading, first: usize, size: usize) -> Result<(), String> {
        reading.number(first, size);
        reading.note(&format!("the file has no ids, so they are {first} to {}", first + size - 1));
        let settings = HashSet::<u64>::from_iter(self.settings().filter_map(whole_number));
        if size > 2 && settings.len() == size && self.settings().count() == size {
            let advice = "put ids on a line of their own, or remove settings";
            return Err(format!("the numbers after the count could be ids or settings; {advice}"));
        }
        Ok(())
    }

    /// Checks the links against the counts, and tells what was not used.
    pub fn account_for_the_rest(&self, reading: &mut Reading) -> Result<(), String> {
        if let Some(count) = self.count().filter(|&count| count != reading.processes()) {
            let line = self.counts[0].line;
            return Err(format!("line {line}: the count says {count}, and there follow {reading}"));
        }
        let links = reading.links().to_string();
        match (self.counts, self.ids) {
            ([row @ Row { line, .. }], _) if row.width > 1 => {
                reading.note(&format!("line {line} has a count and settings, which are not used"))
            }
            // Above a column of ids, a second number might be the first of them.
            ([_, row], Ids::Rows([Row { width: 1, .. }, ..])) if row.cell(0) != links => {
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
