//! Which layout a file has, and what to say if it has none or several.
//!
//! 1. Each layout is tried on each cut, and must account for every line.
//! 2. If the soundest of those readings differ, the file is refused with the options for each.
//! 3. If there is no reading, the layout that got furthest names the mistake.

use super::parts::{Parts, cuts};
use super::rows::Row;
use super::{list, matrix, neighbours};
use crate::front::files::Layout::{self, *};
use crate::front::files::Reader;
use crate::front::files::graph::reading::Reading;

/// In a longer file, advice is not worth reading it again.
const MAX_ROWS_FOR_ADVICE: usize = 100_000;

/// What one layout makes of one cut.
type Found<'a> = (Layout, Parts<'a>, Reading);
/// How far an attempt got, and why it failed. First counts whether the file surely has that layout,
/// then the links that were given from both ends, the processes, and whether each has a row.
type Miss = ((bool, usize, usize, bool), Layout, String);

/// There is one row at least.
pub fn read(text: &str, rows: &[Row<'_>], options: &Reader) -> Result<Reading, String> {
    let chosen = options.layout.or(neighbours::has_colons(rows).then_some(Neighbours));
    let all = [Matrix, Hosts, Neighbours, CountedEdges, Edges, Positions];
    let layouts = if chosen.is_some() { chosen.as_slice() } else { &all };
    let (mut found, mut misses) = attempts(rows, options, layouts, false);
    if chosen.is_some() && found.iter().all(|it| it.2.soundness() == 0) {
        (found, misses) = attempts(rows, options, layouts, true);
    }
    let has_slip = misses.iter().any(|miss| miss.0.0);
    if chosen.is_none() && found.is_empty() && !has_slip && list::lacks_some_weights(rows) {
        found = attempts(rows, options, &[Edges], true).0;
    }
    match (&found[..], misses.into_iter().rev().max_by_key(|miss| miss.0)) {
        ([], Some((_, layout, cause))) if chosen.is_none() => {
            let advice = advice(text, rows, options);
            Err(format!("{cause} (read as {}){advice}", layout.description()))
        }
        ([], miss) => Err(miss.map_or("its first lines do not fit the options".into(), |it| it.2)),
        ([_], _) => Ok(found.remove(0).2),
        _ => Err(format!("this can be read in two ways or more: add {}", choices(&found))),
    }
}

/// The soundest readings that differ, and the misses. A layout that the user chose may be lenient.
fn attempts<'a>(
    rows: &'a [Row<'a>],
    options: &Reader,
    layouts: &[Layout],
    is_lenient: bool,
) -> (Vec<Found<'a>>, Vec<Miss>) {
    let (mut found, mut misses) = (Vec::<Found<'_>>::new(), Vec::<Miss>::new());
    let cuts = cuts(rows, options);
    for &layout in layouts {
        let is_list = matches!(layout, Edges | CountedEdges);
        // It is no accident if a matrix is symmetric, or if many rows of neighbours, or a few below
        // hosts, return each other's links. And a file with a slip is not read as a list instead.
        let is_sure = |(layout, parts, reading): &Found<'_>| match (layout, reading.processes()) {
            (Matrix, 3..) => reading.soundness() == 2,
            (Hosts, size) => is_list && size > if parts.has_hosts() { 3 } else { 5 },
            _ => false,
        };
        let has_slip = is_list && found.is_empty() && misses.iter().any(|miss| miss.0.0);
        if has_slip || found.iter().any(is_sure) {
            continue;
        }
        for &parts in &cuts {
            let mut reading = Reading::new(options);
            let outcome = match layout {
                Matrix => matrix::read(&parts, &mut reading, is_lenient),
                Neighbours => neighbours::read_named(&parts, &mut reading, is_lenient),
                Hosts | Positions => neighbours::read_in_order(&parts, &mut reading, layout),
                _ if parts.counts.is_empty() == (layout == CountedEdges) => continue,
                _ => list::read(&parts, &mut reading, is_lenient),
            };
            let Err(cause) = outcome else {
                found.push((layout, parts, reading));
                continue;
            };
            let (one_way, size) = (reading.one_way_links().count(), reading.processes());
            // Other layouts, when read as neighbours, link processes to themselves.
            let is_garbled = reading.first_loop.is_some() && !is_list;
            let mutual = if is_garbled { 0 } else { reading.links() - one_way };
            let is_sure = reading.is_evident || (layout == Hosts && mutual > one_way.max(1));
            if is_sure || mutual > 0 || is_list || layouts.len() == 1 {
                misses.push(((is_sure, mutual, size, size == parts.links.len()), layout, cause));
            }
        }
    }
    misses.sort_by_key(|miss| (miss.1 != Edges, miss.1 != CountedEdges));
    if found.len() < 2 {
        return (found, misses);
    }
    let best = found.iter().map(|it| it.2.soundness()).max();
    let mut distinct: Vec<Found<'_>> = Vec::new();
    for new in found.into_iter().filter(|it| Some(it.2.soundness()) == best) {
        if !distinct.iter().any(|old| best == Some(0) || old.2.is_same_graph(&new.2)) {
            distinct.push(new);
        }
    }
    (distinct, misses)
}

/// The options that give each of these readings.
fn choices(found: &[Found<'_>]) -> String {
    let choice = |(layout, parts, reading): &Found<'_>| {
        let option = |name, has: fn(&Parts<'_>) -> bool| {
            let is_needed = found.iter().any(|it| it.0 == *layout && has(&it.1) != has(parts));
            let answer = if has(parts) { "yes" } else { "no" };
            if is_needed { format!(" `{name}` {answer}") } else { String::new() }
        };
        let count = option("count_line", |it| !it.counts.is_empty());
        format!("{}{count}{} for {reading}", layout.option(), option("id_lines", |it| it.has_ids()))
    };
    Vec::from_iter(found.iter().map(choice)).join(", or ")
}

/// Offers a sound layout, unless it takes a row of processes for a link or a setting for a process.
fn advice(text: &str, rows: &[Row<'_>], options: &Reader) -> String {
    let (top, below) = (rows[0], &rows[1..]);
    if below.is_empty() && top.width > 1 {
        return "; give each link a line of its own".into();
    }
    let is_below = |cell| below.iter().flat_map(neighbours::words).any(|word| word == cell);
    let is_top_widest = below.len() > 1 && below.iter().all(|row| row.width < top.width);
    let offer = |layout: Layout| {
        // The whole file is read again, just as it will be if the advice is taken.
        let reading = super::read(text, &options.clone().layout(layout)).ok()?;
        let is_process = |cell: &str| reading.find_cell(cell).is_some();
        let lists_processes = |row: &Row<'_>| row.width > 3 && row.cells().all(is_process);
        let is_offered = (reading.soundness() == 2 && reading.links() > 0)
            && (layout == Neighbours || !rows.iter().any(lists_processes))
            && (layout != Edges || !is_top_widest)
            && top.cells().skip(1).take(20).all(|cell| !is_process(cell) || is_below(cell));
        let (what, option) = (layout.description(), layout.option());
        is_offered.then(|| format!("; if it is {what}, add {option} for {reading}"))
    };
    let layouts = [CountedEdges, Edges, Neighbours].into_iter();
    layouts.filter(|_| rows.len() <= MAX_ROWS_FOR_ADVICE).filter_map(offer).collect()
}
