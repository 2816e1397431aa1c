//! The words around a graph: a title above it, and a closing word below.

use super::parts::is_process;
use super::rows::Row;
use crate::front::files::graph::weights::value;
use crate::front::files::text::{MAX_TITLE_LINES, is_letter};

/// What a file may end with, in any letter case.
const CLOSING_WORDS: [&str; 10] =
    ["end", "end of input", "end of file", "eof", "stop", "done", "quit", "exit", "-1", "-1 -1"];

/// `END` is a process where another line mentions it.
pub fn take_closing_word<'a>(rows: &mut Vec<Row<'a>>) -> Option<Row<'a>> {
    let (last, above) = rows.split_last()?;
    let words = last.cells().take(4).collect::<Vec<_>>().join(" ").to_lowercase();
    let is_mentioned = || above.iter().flat_map(|row| row.cells()).any(|it| it == last.cell(0));
    let is_closing = CLOSING_WORDS.contains(&&*words) && (words == "-1" || !is_mentioned());
    rows.pop_if(|_| is_closing)
}

pub fn is_word(cell: &str) -> bool {
    cell.starts_with(is_letter) && value(cell).is_none()
}

/// How many rows of words stand above the graph, and name neither columns nor processes.
pub fn title_length(rows: &[Row<'_>]) -> usize {
    let words = rows.iter().take(MAX_TITLE_LINES).take_while(|row| is_word(row.cell(0))).count();
    let names = rows[..words].iter().rev().take_while(|row| is_process(row)).count();
    let below = rows.len() - words;
    if words == 0 || below == 0 || is_word(rows[rows.len() - 1].cell(0)) {
        rows[..words].iter().take_while(|row| row.width > 3 && is_sentence(row)).count()
    } else if (2..=names).contains(&below) {
        // A row of links follows for each of these names.
        words - below
    } else {
        let (last, next) = (&rows[words - 1], rows[words]);
        let heads = last.width > 1 && [next.width, below].contains(&last.width);
        words - usize::from(heads && !is_sentence(last))
    }
}

/// Only its first word has a capital letter, which is unlike a row of names.
pub fn is_sentence(row: &Row<'_>) -> bool {
    let is_lower = |word: &str| word.chars().all(|c| c.is_lowercase() || "':.".contains(c));
    row.cell(0).starts_with(char::is_uppercase) && row.cells().skip(1).all(is_lower)
}
