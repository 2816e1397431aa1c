//! A file as rows of cells, whether commas, semicolons, tabs or spaces part them.

use std::ops::Range;

use csv::StringRecord;

use crate::front::files::graph::reading::MAX_LINKS;
use crate::front::files::records;
use crate::front::files::text::{MAX_TITLE_LINES, has_letter, opens_comment};

/// The comma comes last, since beside another delimiter it is a decimal comma.
const DELIMITERS: [u8; 4] = *b";|\t,";

/// What a space means on a line that has a delimiter.
#[derive(Clone, Copy, PartialEq)]
pub enum Spaces {
    /// It is part of a cell, as in `New York,Boston`.
    InCells,
    /// It parts cells as the delimiter does, as in `(4,9) 2`.
    BetweenCells,
}

/// The cells of all rows share one buffer, which keeps a long list of links small.
pub struct Sheet<'a> {
    pub text: &'a str,
    cells: StringRecord,
    rows: Vec<(usize, &'a str, Range<usize>)>,
    spaces: Spaces,
    /// How many columns on the left are empty in every row.
    margin: usize,
    /// The last comment that could be a row which begins with a name such as `#rust`.
    pub last_tag: Option<usize>,
}

/// It has a cell at least, and its last is not empty.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub line: usize,
    pub width: usize,
    /// As it stands in the file, with any comment.
    pub text: &'a str,
    start: usize,
    cells: &'a StringRecord,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str, spaces: Spaces) -> Result<Self, String> {
        if text.lines().nth(MAX_LINKS).is_some() {
            return Err(format!("more lines than the limit of {MAX_LINKS}"));
        }
        let (cells, rows) = (StringRecord::new(), Vec::new());
        let mut sheet = Self { text, cells, rows, spaces, margin: usize::MAX, last_tag: None };
        let mut delimiter = delimiter(text);
        match delimiter {
            // Where spreadsheets write these, they also write a thousand as `1 000`.
            b';' | b'|' => sheet.spaces = Spaces::InCells,
            // The comma in `(4,9)` is no decimal comma.
            _ if spaces == Spaces::BetweenCells && text.contains(")\t") => delimiter = b',',
            _ => {}
        }
        records::for_each(text, 0, delimiter, is_comment, |record| {
            let second = record.text.chars().nth(1).filter(|c| c.is_alphanumeric());
            let is_tag = second.is_some() && record.text.contains(char::from(delimiter));
            match record.cells {
                Some(cells) => sheet.push(record.line, cells, record.text),
                None if is_tag => sheet.last_tag = Some(record.line),
                None => {}
            }
            Ok(())
        })?;
        Ok(sheet)
    }

    fn push(&mut self, line: usize, record: &StringRecord, text: &'a str) {
        // Brackets are syntax where they enclose several cells, as in `(4,9)`.
        let is_open = |it: &str| it.matches(['(', '[']).count() > it.matches([')', ']']).count();
        let is_bracketed = text.trim_start().starts_with(['(', '[']);
        let trim = |cell| trim(cell, is_bracketed && (record.len() == 1 || is_open(&record[0])));
        let (has_quotes, mut cells) = (text.contains('"'), Vec::new());
        for cell in record {
            let remark = remark(cell, record.len() > 1).filter(|_| !has_quotes);
            cells.push(trim(&cell[..remark.unwrap_or(cell.len())]));
            if remark.is_some() {
                break;
            }
        }
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let Some(margin) = cells.iter().position(|cell| !cell.is_empty()) else { return };
        self.margin = self.margin.min(margin);
        let start = self.cells.len();
        // A line without the delimiter has spaces instead.
        let is_spaced = margin + 1 == cells.len() || self.spaces == Spaces::BetweenCells;
        for cell in cells {
            if is_spaced && !cell.is_empty() {
                self.cells.extend(cell.split_ascii_whitespace().map(trim));
            } else {
                self.cells.push_field(cell);
            }
        }
        self.rows.push((line, text, start..self.cells.len()));
    }

    /// Whether [`Spaces::BetweenCells`] might give other cells.
    pub fn has_spaced_cell(&self) -> bool {
        self.cells.as_slice().contains([' ', '\t', ','])
    }

    pub fn rows(&self) -> Vec<Row<'_>> {
        let row = |&(line, text, Range { start, end }): &(usize, &'a str, Range<usize>)| {
            let start = start + self.margin;
            Row { line, text, width: end - start, start, cells: &self.cells }
        };
        self.rows.iter().map(row).collect()
    }
}

impl<'a> Row<'a> {
    /// Past the end of the row, cells are empty.
    pub fn cell(&self, column: usize) -> &'a str {
        self.cells.get(self.start + column).filter(|_| column < self.width).unwrap_or("")
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.width).map(move |column| self.cell(column))
    }

    /// Whether it has an arrow or brackets, as only a link has.
    pub fn is_marked_as_link(&self) -> bool {
        self.text.trim_start().starts_with('(')
            || self.cells().take(2).any(|it| it.contains("->") || it == "--")
    }

    /// Some of its cells, as a row of their own.
    pub fn part(self, start: usize, width: usize) -> Self {
        Self { start: self.start + start, width, ..self }
    }
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    // A first column may be named `#`.
    line.starts_with("//")
        || line.starts_with('%')
        || (opens_comment(line) && !line[1..].starts_with([',', ';']))
}

/// Where a comment after the data begins, or the attributes that NetworkX writes.
fn remark(cell: &str, is_in_table: bool) -> Option<usize> {
    let begins = |&(at, _): &(usize, &str)| {
        let (before, rest) = cell.split_at(at);
        let is_spaced = before.is_empty() || before.ends_with([' ', '\t']);
        // "Room #2" is a name, and so are "Room #A" and "#rust" in a table.
        let is_among_names = is_in_table && (has_letter(before) || before.is_empty());
        let is_name = |c: char| c.is_ascii_digit() || (c.is_alphabetic() && is_among_names);
        let is_mark = ["//", "{}", "{'"].iter().any(|mark| rest.starts_with(mark))
            || (opens_comment(rest) && !rest[1..].starts_with(is_name));
        is_spaced && is_mark && cell != "#"
    };
    cell.match_indices(['#', '/', '{']).find(begins).map(|(at, _)| at)
}

/// Without the spaces and quotation marks around it. A name keeps its own brackets.
fn trim(cell: &str, is_bracketed: bool) -> &str {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "\"'()[]".contains(c));
    let is_number = || bare.starts_with(|c: char| c.is_ascii_digit()) && !has_letter(bare);
    let unquoted = |mark| cell.trim().strip_prefix(mark)?.strip_suffix(mark);
    let name = || unquoted('"').or(unquoted('\'')).unwrap_or(cell).trim();
    if is_bracketed || (is_number() && !bare.contains(['(', '['])) { bare } else { name() }
}

/// The one that most lines near the top have.
fn delimiter(text: &str) -> u8 {
    let lines = text.lines().filter(|line| !is_comment(line)).take(10 * MAX_TITLE_LINES);
    let lines_with = |&delimiter: &u8| {
        let is_in = |part: &str| part.contains(char::from(delimiter));
        let has = |line: &&str| line.trim().split('"').step_by(2).any(is_in);
        lines.clone().filter(has).count()
    };
    DELIMITERS.into_iter().rev().max_by_key(lines_with).unwrap_or(b',')
}
