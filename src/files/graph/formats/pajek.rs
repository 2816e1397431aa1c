//! Pajek: `*Vertices N`, perhaps their labels, and then sections of links.

use super::declared::{ATTRIBUTES_IGNORED, TWO_GRAPHS};
use super::lines::{Line, is_link, lines};
use crate::files::graph::labels::Place;
use crate::files::graph::reading::Reading;
use crate::files::text::{number, quoted};

pub fn read(text: &str, no_link: Option<f64>) -> Result<Reading, String> {
    let mut lines = lines(text).peekable();
    let mut graph: Option<Reading> = None;
    while let Some(mut top) = lines.next() {
        let heading = top.words.next().unwrap_or("").to_lowercase();
        let section = std::iter::from_fn(|| lines.next_if(|line| !line.text.starts_with('*')));
        match (&*heading, &mut graph) {
            ("*network", None) => {}
            ("*vertices", None) => vertices(section, graph.insert(top.processes(text)?))?,
            (_, None) => return Err(top.fault("expected *Vertices and their number")),
            ("*network" | "*vertices", _) => {
                return Err(top.fault(TWO_GRAPHS));
            }
            ("*edges" | "*arcs", Some(reading)) => links(section, reading, heading == "*edges")?,
            ("*edgeslist" | "*arcslist", Some(reading)) => {
                lists(section, reading, heading == "*edgeslist")?
            }
            ("*matrix", Some(reading)) => matrix(&top, section, reading, no_link)?,
            // These give each vertex a value, under a `*Vertices` of their own.
            ("*partition" | "*vector" | "*permutation" | "*cluster", Some(reading)) => {
                reading.note("partitions and vectors are ignored");
                lines.next_if(|line| line.text.to_lowercase().starts_with("*vertices"));
                while lines.next_if(|line| !line.text.starts_with('*')).is_some() {}
            }
            _ => {
                return Err(
                    top.fault(&format!("{} is no section of a Pajek file", quoted(&heading)))
                );
            }
        }
    }
    graph.ok_or("the line *Vertices is missing".into())
}

fn vertices<'a>(
    section: impl Iterator<Item = Line<'a>>,
    reading: &mut Reading,
) -> Result<(), String> {
    for mut line in section {
        let place = line.process(reading)?;
        let rest =
            line.text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim_start());
        let (label, rest) = match rest.strip_prefix('"') {
            Some(rest) => rest
                .split_once('"')
                .ok_or_else(|| line.fault("a quotation mark is never closed"))?,
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        reading.caption(place, label);
        if !rest.is_empty() {
            reading.note(ATTRIBUTES_IGNORED);
        }
    }
    Ok(())
}

fn links<'a>(
    section: impl Iterator<Item = Line<'a>>,
    reading: &mut Reading,
    is_mutual: bool,
) -> Result<(), String> {
    for mut line in section {
        let (from, to) = (line.process(reading)?, line.process(reading)?);
        reading.link(from, to, is_mutual, line.words.next().and_then(number))?;
    }
    Ok(())
}

fn lists<'a>(
    section: impl Iterator<Item = Line<'a>>,
    reading: &mut Reading,
    is_mutual: bool,
) -> Result<(), String> {
    for mut line in section {
        let from = line.process(reading)?;
        while line.has_more() {
            let to = line.process(reading)?;
            reading.link(from, to, is_mutual, None)?;
        }
    }
    Ok(())
}

/// Its rows may be wrapped over several lines.
fn matrix<'a>(
    top: &Line<'_>,
    section: impl Iterator<Item = Line<'a>>,
    reading: &mut Reading,
    no_link: Option<f64>,
) -> Result<(), String> {
    reading.is_matrix = true;
    let (size, mut cells) = (reading.processes() as u64, 0);
    for mut line in section {
        while line.has_more() {
            let weight = line.weight()?;
            if cells < size * size && is_link(weight, no_link) {
                reading.link(
                    (cells / size) as Place,
                    (cells % size) as Place,
                    false,
                    Some(weight),
                )?;
            }
            cells += 1;
        }
    }
    if cells != size * size {
        return Err(top.fault(&format!("the matrix has {cells} cells, not {size} rows of {size}")));
    }
    Ok(())
}
