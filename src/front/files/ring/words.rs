//! The words of a ring file, in a list or in a table.

use crate::Id;
use crate::front::files::text::{self, opens_comment, quoted};

pub const LAYOUT: &str = "a ring file lists the ids in ring order, such as \"40 7 93\" or one to a \
                          line, or is a table with a column named id";

/// A number, and the line that it stands on.
pub type Entry = (Id, usize);

pub fn without_comment(text: &str) -> &str {
    let start = text.find('#').filter(|&start| opens_comment(&text[start..]));
    text[..start.unwrap_or(text.len())].trim()
}

pub fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';');
    line.split(is_separator)
        .map(|word| word.trim_matches(['"', '\'']))
        .filter(|word| !word.is_empty())
}

pub fn id(word: &str, line: usize) -> Result<Id, String> {
    text::id(word)
        .unwrap_or_else(|| Err(format!("{} is not an id: {LAYOUT}", quoted(word))))
        .map_err(|cause| format!("line {line}: {cause}"))
}

pub fn miscounted((count, line): Entry, following: usize) -> String {
    let ids = if following == 1 { "id follows" } else { "ids follow" };
    format!("line {line}: the count says {count}, and {following} {ids}")
}
