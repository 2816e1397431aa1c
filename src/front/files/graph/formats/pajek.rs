//! Pajek: `*Vertices N`, perhaps their labels, and then sections of links.

use super::declared::TWO_GRAPHS;
use super::lines::{Line, lines, require_count};
use crate::front::files::Reader;
use crate::front::files::graph::entries;
use crate::front::files::graph::reading::Reading;
use crate::front::files::graph::weights::Stated;
use crate::front::files::text::quoted;

pub fn read(text: &str, options: &Reader) -> Result<Reading, String> {
    let mut lines = lines(text);
    let mut graph: Option<Reading> = None;
    // In a two-mode network, so many vertices are a matrix's rows, and the rest its columns.
    let mut first_mode = None;
    while let Some(mut top) = lines.find(|line| line.text.starts_with('*')) {
        let heading = top.words.next().unwrap_or("").to_lowercase();
        let mut section = lines.clone().take_while(|line| !line.text.starts_with('*'));
        match (&*heading, &mut graph) {
            ("*network", None) if section.next().is_none() => {}
            ("*vertices", None) => {
                let reading = graph.insert(top.processes(text, options)?);
                first_mode = top.count().ok().filter(|it| (1..reading.processes()).contains(it));
                reading.prefers_labels = true;
                section.try_for_each(|line| vertex(line, reading))?;
            }
            (_, None) => return Err(top.fault("expected *Vertices and their number")),
            ("*network" | "*vertices", _) => return Err(top.fault(TWO_GRAPHS)),
            ("*edges" | "*arcs" | "*edgeslist" | "*arcslist", Some(reading)) => {
                let found = section.map(|it| links(it, reading, &heading)).sum::<Result<_, _>>();
                require_count("links", top.count().ok(), found?)?;
            }
            ("*matrix", Some(reading)) => matrix(section, reading, first_mode)?,
            // These give each vertex a value, under a `*Vertices` of their own.
            ("*partition" | "*vector" | "*permutation" | "*cluster", Some(reading)) => {
                reading.note("partitions and vectors are ignored");
                let next = lines.clone().next().map(|line| line.text.to_lowercase());
                _ = next.filter(|line| line.starts_with("*vertices")).and_then(|_| lines.next());
            }
            _ => return Err(top.fault(&format!("{} is no section of Pajek", quoted(&heading)))),
        }
    }
    graph.ok_or("the line *Vertices is missing".into())
}

fn vertex(mut line: Line<'_>, reading: &mut Reading) -> Result<(), String> {
    let place = line.process(reading)?;
    let rest = line.text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim_start());
    let (label, rest) = match rest.strip_prefix('"') {
        Some(rest) => rest.split_once('"').ok_or_else(|| line.fault("a label is never closed"))?,
        None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
    };
    reading.captions.insert(place, label.into());
    reading.ignores_attributes |= !rest.is_empty();
    Ok(())
}

/// Returns how many links the line has. What follows a weight says how the link is drawn.
fn links(mut line: Line<'_>, reading: &mut Reading, heading: &str) -> Result<usize, String> {
    let (from, is_list, mut found) = (line.process(reading)?, heading.ends_with("list"), 0);
    while if is_list { line.has_more() } else { found == 0 } {
        let to = line.process(reading)?;
        let weight = line.words.clone().next().filter(|_| !is_list);
        let stated = Stated::bare(&reading.options, line.number, weight.as_slice());
        reading.link((from, to), heading.starts_with("*edges"), &stated)?;
        found += 1;
    }
    Ok(found)
}

/// Its rows may be wrapped over several lines.
fn matrix<'a>(
    section: impl Iterator<Item = Line<'a>> + Clone,
    reading: &mut Reading,
    first_mode: Option<usize>,
) -> Result<(), String> {
    let (size, first) = (reading.processes(), first_mode.unwrap_or(0));
    let (rows, columns) = (first_mode.unwrap_or(size), size - first);
    let cells = section.flat_map(|line| line.words.map(move |text| (text, line.number)));
    require_count("entries", Some(rows * columns), cells.clone().count())?;
    let place = move |index| (index / columns, first + index % columns);
    let entries = cells.enumerate().map(move |(index, (text, line))| (place(index), text, line));
    entries::read(reading, entries, false, first_mode.is_some())
}
