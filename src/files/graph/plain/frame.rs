//! The words around a graph: a title above it, and a closing word below.

use super::parts::is_process;
use super::rows::Row;
use crate::files::text::MAX_TITLE_LINES;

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

/// How many rows of words stand above a graph of numbers, and name neither columns nor processes.
pub fn title_length(rows: &[Row<'_>]) -> usize {
    let starts_with = |row: &Row<'_>, is: fn(char) -> bool| row.cell(0).starts_with(is);
    let Some(last) = rows.last().filter(|row| starts_with(row, |c| c.is_ascii_digit())) else {
        return 0;
    };
    let is_title = |(index, pair): &(usize, &[Row<'_>])| {
        let [row, next] = [pair[0], pair[1]];
        let heads_matrix = row.width == rows.len() - index - 1 && row.width + 1 == last.width;
        let heads_columns = !starts_with(&next, char::is_alphabetic)
            && (row.width == next.width || heads_matrix)
            && row.width > 1;
        starts_with(&row, char::is_alphabetic) && !heads_columns
    };
    let is_name = |row: &&Row<'_>| starts_with(row, char::is_alphabetic) && is_process(row);
    let names = rows.iter().take_while(is_name).count();
    if names > 2 && rows.len() / 2 == names {
        // They are no title, since a row of links follows for each.
        return 0;
    }
    rows.windows(2).enumerate().take(MAX_TITLE_LINES).take_while(is_title).count()
}
