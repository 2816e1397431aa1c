//! A list of ids, perhaps after their count.

use super::words::{Entry, id, miscounted, without_comment, words};

/// Reads what follows the first `skip` lines.
pub fn read(
    text: &str,
    skip: usize,
    count_line: Option<bool>,
    notes: &mut Vec<String>,
) -> Result<Vec<Entry>, String> {
    let lines = || {
        text.lines()
            .zip(1..)
            .skip(skip)
            .map(|(line, number)| (without_comment(line), number))
            .filter(|it| !it.0.is_empty())
    };
    let is_bracketed = lines().next().is_some_and(|(first, _)| first.starts_with('['));
    let last_line = lines().last().map_or(0, |(_, number)| number);
    let mut entries: Vec<Entry> = Vec::new();
    for (index, (mut line, number)) in lines().enumerate() {
        if is_bracketed && index == 0 {
            line = &line[1..];
        }
        if is_bracketed && number == last_line {
            line = line
                .strip_suffix(']')
                .ok_or(format!("line {number}: the list has no closing ]"))?;
        }
        for word in words(line) {
            entries.push((id(word, number)?, number));
        }
    }
    let rows = || entries.chunk_by(|a, b| a.1 == b.1);
    let Some(&(first, line)) = entries.first() else { return Ok(entries) };
    let following = entries.len() - 1;
    let may_be_count =
        count_line.is_none() && !is_bracketed && following > 0 && entries[1].1 != line;
    let mut wide_rows = rows().filter(|row| row.len() > 1).map(|row| row[0].1);
    let (first_wide, second_wide) = (wide_rows.next(), wide_rows.next());

    if first == following as u64 && (may_be_count || count_line == Some(true)) {
        if may_be_count && first_wide.is_none() && entries[1..].iter().all(|entry| entry.0 != first)
        {
            notes.push(format!(
                "{first} on line {line} was read as the count of the ids; if it is an id, add `count_line` no"
            ));
        }
        return Ok(entries.split_off(1));
    }
    if count_line == Some(true) || (may_be_count && first_wide.is_some() && rows().count() == 2) {
        let cause = miscounted((first, line), following);
        return Err(format!("{cause}; if {first} is an id, add `count_line` no"));
    }
    // A comma at the end of each line but the last shows that one list runs on.
    let runs_on = lines().all(|(line, number)| {
        line.ends_with(',') == (number != last_line) && !line.ends_with(",,")
    });
    let is_one_list = is_bracketed
        || runs_on
        || rows().count() == 1
        || (count_line.is_some() && second_wide.is_none() && rows().count() == 2);
    match first_wide {
        Some(line) if !is_one_list => Err(format!(
            "line {line}: several columns and no header; put a header line above them that names the \
             id column \"id\" or, if every number is an id, put them all in [ ]; a graph is given with \
             `graph`"
        )),
        _ => Ok(entries),
    }
}
