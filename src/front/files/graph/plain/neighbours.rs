//! A line of neighbours for each process: after its own id, or in the order of the ids above.

use indexmap::IndexSet;

use super::list::ARROWS;
use super::parts::Parts;
use super::rows::Row;
use crate::front::files::Layout;
use crate::front::files::graph::labels::Place;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::Stated;
use crate::front::files::text::{quoted, whole_number};

/// The delimiter may have cut `4: 9, 6` anywhere, so the cells are split again.
pub fn words<'a>(row: &Row<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let words = row.cells().flat_map(|cell| cell.split([' ', '\t', ':', '[', ']', '{', '}']));
    let words = words.flat_map(|word| word.split_inclusive(['>', '→']));
    let words = words.map(|word| without_arrow(word).unwrap_or(word));
    words.map(|word| word.trim_matches(['"', '\'', ',', '(', ')'])).filter(|word| !word.is_empty())
}

fn without_arrow(word: &str) -> Option<&str> {
    ARROWS.into_iter().filter(|it| it.ends_with(['>', '→'])).find_map(|it| word.strip_suffix(it))
}

fn has_colon(row: &Row<'_>) -> bool {
    let first = row.cell(0).split_once(':').is_some_and(|(id, _)| !id.trim().contains(' '));
    first || row.cell(1).starts_with(':')
}

pub fn has_colons(rows: &[Row<'_>]) -> bool {
    rows.iter().rev().take(2).any(has_colon)
}

/// Rows that each begin with the process whose neighbours they list.
pub fn read_named(parts: &Parts<'_>, reading: &mut Reading, is_chosen: bool) -> Result<(), String> {
    let (rows, has_colons) = (parts.links, has_colons(parts.links));
    // A long list of pairs is not worth reading twice.
    let is_pairs =
        rows.len() > 3 && rows.iter().all(|row| row.width == 2 && words(row).count() == 2);
    let is_bracketed = rows[rows.len() - 1].text.starts_with('(');
    let is_miscounted = parts.settings().next().is_some() && parts.count() != Some(rows.len());
    if is_miscounted || ((is_pairs || is_bracketed) && !has_colons && !is_chosen) {
        return Err("expected a line of neighbours for each process".into());
    }
    parts.read_ids(reading)?;
    let mut owners = IndexSet::new();
    for row in rows {
        let line = row.line;
        let has_another = || row.cells().map(|cell| cell.matches(':').count()).sum::<usize>() > 1;
        // In `4: 9 2, 6 5` the second word of each pair is a weight, or part of a name.
        let listed = || row.text.split(['#', '/']).next().unwrap_or("").split([':', ',']).skip(1);
        let has_pairs = || listed().count() > 1 && listed().any(|it| it.trim().contains(' '));
        if has_colons && (!has_colon(row) || has_another() || has_pairs()) {
            return Err(format!("line {line}: expected a process, a colon and its neighbours"));
        }
        let owner = reading.cell(words(row).next().unwrap_or(""), line)?;
        if !owners.insert(owner) {
            return Err(format!("line {line}: {} is listed twice", reading.label(owner)));
        }
    }
    for (row, owner) in rows.iter().zip(owners) {
        for word in words(row).skip(1) {
            let neighbour = reading.cell(word, row.line)?;
            reading.link((owner, neighbour), false, &Stated::default())?;
        }
    }
    if !(has_colons || is_chosen || is_unlike_a_list(rows, reading)) {
        return Err("some links are listed from one end only".into());
    }
    parts.account_for_the_rest(reading)
}

/// Without colons, something else must set rows of neighbours apart from a list of links.
fn is_unlike_a_list(rows: &[Row<'_>], reading: &Reading) -> bool {
    let one_way = reading.one_way_links().count();
    // If each link is listed once, the last process to be reached has no neighbour left to list.
    let has_empty_row = rows.len() > 2
        && (reading.processes(), reading.links()) == (rows.len(), one_way)
        && rows[1..].iter().any(|row| row.width == 1);
    // `4 -> 9, 6` may be two links, as well as one with a weight.
    let has_arrow = |row: &Row<'_>| row.cells().take(2).any(|cell| cell.contains(['>', '→']));
    let follows_arrows = rows.iter().all(|row| has_arrow(row) && words(row).count() == 3);
    let is_sound = reading.links() > 0 && reading.soundness() == 2;
    is_sound && (one_way == 0 || has_empty_row || follows_arrows)
}

/// Rows in the order of the processes. They give neighbours by id, or else by position.
pub fn read_in_order(parts: &Parts<'_>, reading: &mut Reading, how: Layout) -> Result<(), String> {
    let (rows, by_id) = (parts.links, how == Layout::Hosts);
    let is_chosen = reading.options.layout.is_some();
    // With no ids, the count must be that of the rows. With no count, a row must mention the last.
    let last = [rows.len(), rows.len() - 1].map(|it| it.to_string());
    let has_last = || rows.iter().any(|row| last.iter().any(|it| row.text.contains(it)));
    let size = parts.size().or_else(|| has_last().then_some(rows.len()));
    let fits = |&size: &usize| parts.has_ids() || (!by_id && size == rows.len());
    let size = size.filter(fits).filter(|_| !rows[0].is_marked_as_link());
    let size = size.ok_or("expected the processes, and then a line of neighbours for each")?;
    let first = usize::from(!rows.iter().take(size).flat_map(words).any(|word| word == "0"));
    if parts.has_ids() { parts.read_ids(reading) } else { parts.number(reading, first, size) }?;
    for (row, place) in rows.iter().zip(0..).take(size) {
        for word in words(row) {
            let by_position = || position(word, first, size, row.line);
            let neighbour = if by_id { reading.cell(word, row.line) } else { by_position() }?;
            reading.link((place, neighbour), false, &Stated::default())?;
        }
    }
    if rows.len() != size {
        return Err(format!("there are {size} processes and {} lines of neighbours", rows.len()));
    }
    // Only its place says whose a line is, so a link that is not returned shows a line astray.
    if let Some((a, b)) = reading.one_way_links().next() {
        return Err(format!("{a} lists {b} as a neighbour, and {b} does not list {a}"));
    }
    let could_be_list = !parts.has_hosts() || rows.iter().all(|row| words(row).count() == 2);
    if reading.first_loop.is_some() && could_be_list && !is_chosen {
        return Err("a process lists itself as a neighbour".into());
    } else if parts.size().is_none() && !is_chosen {
        let advice = format!("add `layout` positions for {reading}");
        reading.doubt = Some(format!("if each line has the next process's neighbours, {advice}"));
    } else if !by_id && parts.has_ids() {
        reading.note(&format!("neighbours are read as positions among the ids, from {first}"));
    }
    parts.account_for_the_rest(reading)
}

fn position(word: &str, first: usize, size: usize, line: usize) -> Result<Place, String> {
    let index = whole_number(word).and_then(|position| position.checked_sub(first as u64));
    index.filter(|&index| index < size as u64).map(|index| index as Place).ok_or_else(|| {
        format!("line {line}: {} is no position from {first} to {}", quoted(word), first + size - 1)
    })
}
