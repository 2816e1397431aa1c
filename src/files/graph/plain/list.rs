//! A link on each line, perhaps with a weight.

use super::parts::{Ids, Parts};
use super::rows::Row;
use crate::files::graph::reading::Reading;
use crate::files::text::{has_letter, number, whole_number};

/// A longer one stands before any that it contains.
pub const ARROWS: [&str; 7] = ["<->", "-->", "->", "→", "--", "-", "–"];

struct Link<'a> {
    ends: [&'a str; 2],
    is_mutual: bool,
    /// How many cells follow the ends.
    extras: usize,
    weight: Option<f64>,
}

/// `4 9`, `4 -> 9` or `4->9`, and whatever follows.
fn link<'a>(row: &Row<'a>) -> Option<Link<'a>> {
    let (first, second) = (row.cell(0), row.cell(1));
    // In "lab-a lab-b" the dashes belong to the names.
    let joined = || {
        let arrow = ARROWS.into_iter().find(|arrow| first.contains(arrow))?;
        let is_one_link = |(from, to): &(&str, &str)| !from.is_empty() && !to.contains(arrow);
        let (from, to) = first.split_once(arrow).filter(is_one_link)?;
        (row.width == 1 || number(second).is_some()).then_some(([from.trim(), to.trim()], arrow, 1))
    };
    let (ends, arrow, cells) = if ARROWS.contains(&second) {
        ([first, row.cell(2)], second, 3)
    } else {
        joined().unwrap_or(([first, second], "", 2))
    };
    let is_mutual = !matches!(arrow, "-->" | "->" | "→");
    let extras = row.width.checked_sub(cells)?;
    let weight = if extras == 1 { number(row.cell(cells)) } else { attribute_weight(row.text) };
    Some(Link { ends, is_mutual, extras, weight })
}

/// NetworkX writes `4 9 {'weight': 2.5}`, or `np.float64(2.5)` in place of the number.
fn attribute_weight(line: &str) -> Option<f64> {
    let (_, rest) = line.split_once('{')?.1.split_once("'weight':")?;
    rest.split([',', '}', ')']).next()?.rsplit('(').next()?.trim().parse().ok()
}

/// Unless the user chose this layout, each line has the same form: two ends, and perhaps a weight.
pub fn read(parts: &Parts<'_>, reading: &mut Reading, is_chosen: bool) -> Result<(), String> {
    if (!is_chosen || parts.has_ids()) && !has_a_head(parts) {
        return Err("the first line is a link".into());
    }
    parts.read_ids(reading)?;
    let mut rows = parts.links;
    // Two columns need no names that we know.
    if let [top, next, ..] = rows
        && top.cells().all(has_letter)
        && whole_number(next.cell(0)).is_some()
    {
        if top.width > 2 && !is_chosen {
            return Err(format!("line {}: name two columns source and target", top.line));
        }
        reading.skip(top.line);
        rows = &rows[1..];
    }
    let mut first_extras = None;
    for row in rows {
        let (line, width) = (row.line, row.width);
        let Link { ends: [from, to], is_mutual, extras, weight } =
            link(row).ok_or_else(|| format!("line {line}: a link has two ends, as in \"4 9\""))?;
        if !is_chosen && extras > 1 {
            return Err(format!("line {line} has {width} cells, unlike a link and a weight"));
        } else if !is_chosen && extras != *first_extras.get_or_insert(extras) {
            return Err(format!("line {line} has {width} cells, unlike line {}", rows[0].line));
        } else if extras > 0 && weight.is_none() {
            reading.note("what follows the two ends of a link is ignored, unless it is one number");
        }
        let (from, to) = (reading.cell(from, line)?, reading.cell(to, line)?);
        reading.link(from, to, is_mutual, weight)?;
    }
    if !is_chosen {
        require_one_meaning(parts, reading)?;
    }
    account_for_counts(parts, reading, rows.len())
}

/// Whether the line that this cut takes for ids or counts is unlikely to be a link itself.
fn has_a_head(parts: &Parts<'_>) -> bool {
    let (rows, last) = (parts.links, parts.links[parts.links.len() - 1]);
    match (parts.counts, parts.ids) {
        // Nor may it be the first process with its neighbours.
        ([], Ids::Line(top)) => {
            (top.width > 3 || has_letter(top.cell(2)))
                && rows.iter().any(|row| row.cell(0) == top.cell(0))
        }
        // Its second number must count the links, or be a setting far above all the ids.
        ([top], Ids::Absent) if is_like(top, &last) => {
            let [count, second] = [0, 1].map(|column| whole_number(top.cell(column)));
            let mut ends = rows.iter().flat_map(|row| row.cells().take(2));
            let is_setting = top.width > 2
                && second > count.map(|count| count.saturating_add(1))
                && ends.all(|end| whole_number(end) <= count);
            // Each link may be listed from both its ends.
            let counts_links =
                [1, 2].map(|each| Some(rows.len().div_ceil(each) as u64)).contains(&second);
            (is_setting || counts_links) && (top.width == 2 || rows.len() > 1)
        }
        _ => true,
    }
}

fn is_like(top: &Row<'_>, link: &Row<'_>) -> bool {
    let has_plain_ids = whole_number(link.cell(0)).is_some() && !ARROWS.contains(&link.cell(1));
    top.width > 1 && top.width == link.width && has_plain_ids
}

/// Refuses a list whose first line could as well be something else.
fn require_one_meaning(parts: &Parts<'_>, reading: &Reading) -> Result<(), String> {
    let (first, is_process) = (&parts.links[0], |cell| reading.find_cell(cell).is_some());
    if first.width == 3 && first.cells().all(|cell| has_letter(cell) && is_process(cell)) {
        return Err(format!("line {} names three processes", first.line));
    }
    let Some(top) = parts.counts.first().filter(|top| top.width > 2) else { return Ok(()) };
    let could_be_link = top.width == 3 && !parts.has_ids() && top.cells().take(2).all(is_process);
    let counts_links = whole_number(top.cell(1)) == Some(parts.links.len() as u64);
    if could_be_link && (!counts_links || is_like(top, first)) {
        return Err(format!(
            "line {} could be a count with settings or a link with a weight; leave a count alone \
             on its line, or give every link a weight",
            top.line
        ));
    } else if reading.has_clashing_weights() {
        return Err("a link is listed twice with different weights".into());
    }
    Ok(())
}

/// Above a list, a count may be that of the links. `rows` is how many rows list them.
fn account_for_counts(parts: &Parts<'_>, reading: &mut Reading, rows: usize) -> Result<(), String> {
    let top = parts.counts.first().unwrap_or(&parts.links[0]);
    let (line, processes, links) = (top.line, reading.processes(), reading.links());
    let second = parts.settings().next().unwrap_or(top.cell(1));
    let second_is = |count: usize| whole_number(second) == Some(count as u64);
    let could_count =
        second_is(rows - 1) && whole_number(top.cell(0)) >= Some(processes as u64 - 1);
    let mut rest = *parts;
    match (parts.count(), parts.settings().count()) {
        (None, _) if could_count && rows > 2 && !parts.has_ids() => {
            reading.note(&format!("line {line} is read as a link, and not as counts"));
        }
        (Some(count), 0) if count != processes && count == links && parts.last.is_none() => {
            reading
                .note(&format!("line {line} is read as the number of links, and not of processes"));
            rest.counts = &[];
        }
        (Some(count), 1) if count != processes || !(second_is(rows) || second_is(links)) => {
            return Err(format!(
                "line {line}: the counts say {count} and {second}, and there follow {reading}"
            ));
        }
        (Some(_), 1) => {
            return Parts { counts: &[top.part(0, 1)], ..rest }.account_for_the_rest(reading);
        }
        _ => {}
    }
    rest.account_for_the_rest(reading)
}
