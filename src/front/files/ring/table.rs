//! A table with a column named id, perhaps under a title or a count.

use super::list;
use super::words::{Entry, LAYOUT, id, miscounted, without_comment, words};
use crate::front::files::records::{self, Record};
use crate::front::files::text::{MAX_TITLE_LINES, has_letter, opens_comment, whole_number};

/// Spaces come last, since a title may have "id" among its words.
const DELIMITERS: [u8; 5] = *b",;\t| ";

pub struct Header {
    line: usize,
    delimiter: u8,
    columns: usize,
    id_column: usize,
}

impl Header {
    /// Looks above the first line of plain numbers, the count aside.
    pub fn find(text: &str) -> Result<Option<Self>, String> {
        let mut numbers = 0;
        let above_the_ids = |&(line, _): &(&str, usize)| {
            let words = || words(without_comment(line));
            if words().all(|word| whole_number(word).is_some()) {
                numbers += words().count();
            }
            numbers <= 1
        };
        let top = text.lines().zip(1..).take(MAX_TITLE_LINES).take_while(above_the_ids);
        let top: Vec<_> = top.filter(|&(line, _)| has_letter(line) && !is_comment(line)).collect();
        for delimiter in DELIMITERS {
            for &(text, line) in &top {
                let mut reader = csv::ReaderBuilder::new();
                let mut reader = reader.delimiter(delimiter).from_reader(text.as_bytes());
                let Ok(names) = reader.headers() else { continue };
                let names = tidy(names, delimiter);
                let is_id = |name: &&str| {
                    let name = without_comment(name);
                    ["id", "uid", "ids", "uids"].iter().any(|it| it.eq_ignore_ascii_case(name))
                };
                let Some(id_column) = names.iter().position(is_id) else { continue };
                if names.iter().rposition(is_id) != Some(id_column) {
                    return Err(format!("line {line}: two columns could hold the ids; rename one"));
                }
                return Ok(Some(Self { line, delimiter, columns: names.len(), id_column }));
            }
        }
        Ok(None)
    }

    pub fn text<'a>(&self, file: &'a str) -> Option<&'a str> {
        file.lines().nth(self.line - 1)
    }

    pub fn read(
        &self,
        text: &str,
        count_line: Option<bool>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Entry>, String> {
        let count = self.read_title(text, notes)?;
        let entries = match self.columns {
            1 => list::read(text, self.line, Some(false), notes)?,
            _ => self.read_column(text, notes)?,
        };
        match (count, count_line) {
            (None, Some(true)) => {
                Err(format!("line {}: no count stands above this header", self.line))
            }
            (Some((_, line)), Some(false)) => {
                Err(format!("line {line}: a number above the header can only be the count"))
            }
            (Some(count), _) if count.0 != entries.len() as u64 => {
                Err(miscounted(count, entries.len()))
            }
            _ => Ok(entries),
        }
    }

    /// Goes through what stands above the header, and returns the count if that is there.
    fn read_title(&self, text: &str, notes: &mut Vec<String>) -> Result<Option<Entry>, String> {
        let mut count = None;
        for (title, line) in text.lines().zip(1..self.line) {
            let title = without_comment(title);
            let numbers: Vec<_> = words(title).filter_map(whole_number).take(2).collect();
            let is_bare = !has_letter(title) && title.contains(|c: char| c.is_ascii_digit());
            match numbers[..] {
                [number] if words(title).count() == 1 => count = Some((number, line)),
                _ if is_bare && (!numbers.is_empty() || title.contains('>')) => {
                    return Err(format!(
                        "line {line}: lines of numbers above the header on line {} are no title: \
                         {LAYOUT}; a graph is given with `graph`",
                        self.line
                    ));
                }
                _ if is_bare || numbers.len() > 1 || self.could_be_row(title) => {
                    notes.push(format!("line {line} stands above the header, and is not used"));
                }
                _ => {}
            }
        }
        Ok(count)
    }

    fn read_column(&self, text: &str, notes: &mut Vec<String>) -> Result<Vec<Entry>, String> {
        let (mut entries, mut sum) = (Vec::new(), 0);
        // The first line of each kind that looks like a row and is none, and how many there are.
        let (mut commented, mut quoted) = (None, None);
        let tally = |kind: &mut Option<(usize, usize)>, line| kind.get_or_insert((line, 0)).1 += 1;
        records::for_each(text, self.line, self.delimiter, is_comment, |record| {
            let Record { line, text, cells } = record;
            let Some(cells) = cells else {
                if self.could_be_row(text) {
                    tally(&mut commented, line);
                }
                return Ok(());
            };
            let inner = text.lines().zip(line..).skip(1).filter(|it| self.could_be_row(it.0));
            inner.for_each(|(_, line)| tally(&mut quoted, line));
            let cells = tidy(cells, self.delimiter);
            if cells.iter().any(|cell| !cell.is_empty()) {
                let id = id(self.id_cell(&cells, line)?, line)?;
                if sum == u128::from(id) && !entries.is_empty() && cells.iter().any(says_total) {
                    notes.push(format!("line {line} is the total of the ids, and is not used"));
                } else {
                    sum += u128::from(id);
                    entries.push((id, line));
                }
            }
            Ok(())
        })?;
        for (kind, what) in [(commented, "a comment"), (quoted, "part of a quoted cell")] {
            let Some((line, lines)) = kind else { continue };
            let more = if lines > 1 { format!(", like {} more", lines - 1) } else { String::new() };
            notes.push(format!("line {line} looks like a row, and was read as {what}{more}"));
        }
        Ok(entries)
    }

    fn id_cell<'a>(&self, cells: &[&'a str], line: usize) -> Result<&'a str, String> {
        let has_extra = cells.iter().skip(self.columns).any(|cell| !cell.is_empty());
        if has_extra || (self.delimiter == b' ' && cells.len() < self.columns) {
            let (found, named, header) = (cells.len(), self.columns, self.line);
            return Err(format!(
                "line {line}: {found} columns, but the header on line {header} has {named}"
            ));
        }
        let cell = cells.get(self.id_column).map(|cell| without_comment(cell));
        cell.filter(|cell| !cell.is_empty())
            .ok_or_else(|| format!("line {line}: this row has no id"))
    }

    fn could_be_row(&self, line: &str) -> bool {
        let cells = tidy(line.split(char::from(self.delimiter)), self.delimiter);
        let id = |cell: &&str| whole_number(cell.trim_start_matches('#'));
        cells.len() == self.columns && cells.get(self.id_column).and_then(id).is_some()
    }
}

/// A first column may be named `#`.
fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    opens_comment(line) && !line[1..].starts_with([',', ';', '\t', '|'])
}

fn says_total(cell: &&str) -> bool {
    let cell = cell.to_lowercase();
    cell.contains("total") || cell.starts_with("sum")
}

fn tidy<'a>(cells: impl IntoIterator<Item = &'a str>, delimiter: u8) -> Vec<&'a str> {
    let cells = cells.into_iter().map(|cell| cell.trim().trim_matches('"'));
    cells.filter(|cell| delimiter != b' ' || !cell.is_empty()).collect()
}
