//! A link on each line, perhaps with a weight.

use std::collections::HashSet;

use super::parts::{Ids, Parts};
use super::rows::Row;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::{Stated, value};
use crate::front::files::text::{has_letter, quoted, whole_number};

/// A longer one stands before any that it contains.
pub const ARROWS: [&str; 7] = ["<->", "-->", "->", "→", "--", "-", "–"];

/// `4 9`, `4 -> 9` or `4->9`: its ends, whether it goes both ways, and the cells that follow.
fn link<'a>(row: &Row<'a>) -> Option<([&'a str; 2], bool, Vec<&'a str>)> {
    let (first, second) = (row.cell(0), row.cell(1));
    // In "lab-a lab-b" the dashes belong to the names.
    let joined = || {
        let arrow = ARROWS.into_iter().find(|arrow| first.contains(arrow))?;
        let is_one_link = |(from, to): &(&str, &str)| !from.is_empty() && !to.contains(arrow);
        let (from, to) = first.split_once(arrow).filter(is_one_link)?;
        (row.width == 1 || value(second).is_some()).then_some(([from.trim(), to.trim()], arrow, 1))
    };
    let (ends, arrow, cells) = if ARROWS.contains(&second) {
        ([first, row.cell(2)], second, 3)
    } else {
        joined().unwrap_or(([first, second], "", 2))
    };
    let is_mutual = !matches!(arrow, "-->" | "->" | "→");
    (cells <= row.width).then(|| (ends, is_mutual, row.cells().skip(cells).collect()))
}

/// NetworkX writes `4 9 {'weight': 2.5}`, or `np.float64(2.5)` in place of the number.
fn attributes(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let all = line.split_once("{'").map_or("", |(_, all)| all).split(", '");
    all.filter_map(|pair| {
        let (name, text) = pair.split_once("':")?;
        Some((name, text.split(['}', ')']).next()?.rsplit('(').next()?.trim_matches([' ', '\''])))
    })
}

/// Unless the user chose this layout, each line has the same form: two ends, and perhaps a weight.
pub fn read(parts: &Parts<'_>, reading: &mut Reading, is_chosen: bool) -> Result<(), String> {
    let is_told = reading.options.count_line.or(reading.options.id_lines).is_some();
    if (!is_chosen || parts.has_ids()) && !is_told && !has_a_head(parts) {
        return Err("the first line is a link".into());
    }
    parts.read_ids(reading)?;
    let (mut rows, mut header) = (parts.links, None);
    // Two columns need no names that we know.
    if let [top, next, ..] = rows
        && top.cells().all(has_letter)
        && whole_number(next.cell(0)).is_some()
    {
        if top.width > 2 && !is_chosen {
            reading.is_evident = !parts.has_ids();
            return Err(format!("line {}: name two columns source and target", top.line));
        }
        reading.skip(top.line);
        (rows, header) = (&rows[1..], Some(top));
    }
    let mut first_extras = None;
    for row in rows {
        let (line, width) = (row.line, row.width);
        let lone = || format!("line {line}: a link has two ends, unlike {}", quoted(row.cell(0)));
        let ([from, to], is_mutual, extras) = link(row).ok_or_else(lone)?;
        if !is_chosen && extras.len() > 1 {
            return Err(format!("line {line} has {width} cells, unlike a link and a weight"));
        } else if !is_chosen && extras.len() != *first_extras.get_or_insert(extras.len()) {
            return Err(format!("line {line} has {width} cells, unlike line {}", rows[0].line));
        }
        let bare = if header.is_some() { &[][..] } else { &extras };
        let mut stated = Stated::bare(&reading.options, line, bare);
        let named = header.into_iter().flat_map(|top| top.cells().skip(2)).zip(extras);
        named.chain(attributes(row.text)).for_each(|it| stated.add(&reading.options, it.0, it.1));
        let ends = (reading.cell(from, line)?, reading.cell(to, line)?);
        reading.link(ends, is_mutual, &stated)?;
    }
    if reading.options.layout.is_none() {
        require_one_meaning(parts, reading)?;
    }
    account_for_counts(parts, reading, rows.len())
}

/// Whether most lines are a link and a weight, the rest are only a link, and none is anything else.
/// Rows of neighbours would not mix names with numbers, nor begin twice with the same process.
pub fn lacks_some_weights(rows: &[Row<'_>]) -> bool {
    let weighted = rows.iter().filter(|row| row.width == 3 && value(row.cell(2)).is_some()).count();
    let bare = rows.iter().filter(|row| row.width == 2).count();
    let owners = HashSet::<&str>::from_iter(rows.iter().map(|row| row.cell(0))).len();
    let is_list = has_letter(rows[0].cell(0)) || (rows[0].width == 3 && owners < rows.len());
    is_list && (1..=weighted).contains(&bare) && weighted + bare == rows.len()
}

/// Refuses a list whose first line, or whose every line, could as well be something else.
fn require_one_meaning(parts: &Parts<'_>, reading: &mut Reading) -> Result<(), String> {
    let (rows, is_process) = (parts.links, |cell: &str| reading.find_cell(cell).is_some());
    let is_link = |top: &Row<'_>| top.width == 3 && top.cells().take(2).all(is_process);
    let owns_no_row = |id| rows.iter().all(|row| row.cell(0) != id && !row.is_marked_as_link());
    let (line, doubt) = match (parts.counts, parts.ids) {
        _ if rows[0].width == 3 && rows[0].cells().all(|it| has_letter(it) && is_process(it)) => {
            return Err(format!("line {} names three processes", rows[0].line));
        }
        ([top], _) if top.width > 2 && reading.soundness() == 1 => {
            return Err("a link is listed twice with different weights, or is a loop".into());
        }
        ([top], Ids::Absent) if is_link(top) && top.cell(1) != rows.len().to_string() => {
            (top.line, "a count with settings or a link with a weight: add `layout` counted-edges")
        }
        ([], Ids::Line(top)) if owns_no_row(top.cell(0)) => {
            (top.line, "a process with its neighbours or the ids: add `layout` neighbours")
        }
        _ => return Ok(()),
    };
    reading.doubt = Some(format!("line {line} could be {doubt}, or `layout` edges"));
    Ok(())
}

/// A first line that looks like the links below it is one of them, unless it counts them, links a
/// process to itself, or has a number in the place of an end that is none of theirs.
fn has_a_head(parts: &Parts<'_>) -> bool {
    let rows = parts.links;
    match (parts.counts, parts.ids) {
        ([], Ids::Line(top)) => !is_like(&top, &rows[0]) || has_letter(top.cell(2)),
        ([top], Ids::Absent) if is_like(top, &rows[0]) => {
            let is_new = |cell| !rows.iter().any(|row| row.cells().take(2).any(|end| end == cell));
            // Each link may be listed from both its ends.
            let counts_links = [1, 2].iter().any(|it| top.cell(1) == (rows.len() / it).to_string());
            let [count, second] = [0, 1].map(|column| whole_number(top.cell(column)));
            let is_enough = second.map(|it| it.saturating_add(1)) >= count;
            is_enough && (counts_links || count == second || top.cells().take(2).any(is_new))
        }
        _ => true,
    }
}

fn is_like(top: &Row<'_>, link: &Row<'_>) -> bool {
    top.width > 1 && top.width == link.width && !link.is_marked_as_link()
}

/// Above a list, a count may be that of the links. `rows` is how many rows list them.
fn account_for_counts(parts: &Parts<'_>, reading: &mut Reading, rows: usize) -> Result<(), String> {
    let (Some(top), Some(count)) = (parts.counts.first(), parts.count()) else {
        return parts.account_for_the_rest(reading);
    };
    let (line, processes, links) = (top.line, reading.processes(), reading.links());
    let counts_links = |word| [rows, links].map(|it| Some(it as u64)).contains(&whole_number(word));
    let counts: &[Row<'_>] = match parts.settings().take(2).collect::<Vec<_>>()[..] {
        [] if count != processes && count == links && parts.last.is_none() && !parts.has_ids() => {
            reading.note(&format!("line {line} is read as the number of links"));
            &[]
        }
        [second] if count == processes && counts_links(second) => &[top.part(0, 1)],
        [second] => {
            reading.is_evident = count == processes && reading.soundness() > 0;
            let cause = format!("the counts say {count} and {second}, and there follow {reading}");
            let advice = "; if this line is a link, add `layout` edges";
            let advice = if is_like(top, &parts.links[0]) { advice } else { "" };
            return Err(format!("line {line}: {cause}{advice}"));
        }
        _ => parts.counts,
    };
    Parts { counts, ..*parts }.account_for_the_rest(reading)
}
