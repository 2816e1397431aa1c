//! Formats that name themselves in their first words.

mod declared;
mod dimacs;
mod dot;
mod gml;
mod graphml;
mod json;
mod lines;
mod market;
mod pajek;

use super::reading::Reading;
use crate::base::error::Error;
use crate::front::files::text::{USUAL_GROWTH, require_room};
use crate::front::files::{Layout, Reader};

/// What wordy formats take in place of [`USUAL_GROWTH`].
const LEAN: u64 = USUAL_GROWTH / 4;
/// How files that are not read begin, in lower case.
const UNREAD: [(&str, &str); 9] = [
    ("leda.graph", "LEDA"),
    ("(tlp", "Tulip"),
    (">>graph6<<", "graph6"),
    (">>sparse6<<", "sparse6"),
    ("@startuml", "PlantUML"),
    ("```mermaid", "Mermaid"),
    ("nodedef>", "GDF"),
    ("pk\x03\x04", "a ZIP archive or a spreadsheet's workbook"),
    ("\x1f\u{fffd}", "compressed with gzip"),
];

/// `None` for plain text.
pub fn read(text: &str, options: &Reader) -> Option<Result<Reading, Error>> {
    // `growth` is the most memory that reading takes, for each byte of the text.
    let with = |read: fn(&str, &Reader) -> Result<Reading, String>, growth| {
        require_room(text.len(), growth).and_then(|()| read(text, options).map_err(Error::invalid))
    };
    let (top, is_chosen) = (text.trim_start(), |layout| options.layout == Some(layout));
    let first = lines::lines(text).next().map_or("", |line| line.text);
    let first = first.chars().take(80).collect::<String>().to_lowercase();
    let words = Vec::from_iter(first.split([' ', '\t', ';', ',', '=']).filter(|it| !it.is_empty()));
    let begins_data = |line: &str| line.to_lowercase().replace(' ', "").contains("data:");
    let unread = match words[..] {
        _ if is_chosen(Layout::Dot) || dot::begins(text) => return Some(dot::read(text, options)),
        _ if is_chosen(Layout::Gml) || gml::begins(text) => return Some(with(gml::read, LEAN)),
        _ if market::begins(top) => return Some(with(market::read, USUAL_GROWTH)),
        _ if graphml::begins(top) => return Some(with(graphml::read, LEAN)),
        _ if json::begins(top) => return Some(with(json::read, json::growth(text))),
        _ if dimacs::begins(text) => return Some(with(dimacs::read, USUAL_GROWTH)),
        ["*vertices" | "*network", ..] => return Some(with(pajek::read, USUAL_GROWTH)),
        // A list of links may well begin like Mermaid's `graph TD`.
        _ if options.layout.is_some() => return None,
        ["graph" | "flowchart", "td" | "tb" | "bt" | "lr" | "rl", ..] | ["flowchart"] => "Mermaid",
        ["---"] if top.contains("\nflowchart") || top.contains("\ngraph") => "Mermaid",
        ["dl", ..] if text.lines().take(1000).any(begins_data) => "UCINET's DL",
        _ => UNREAD.iter().find(|(start, _)| first.starts_with(start))?.1,
    };
    Some(Err(Error::invalid(declared::unread(unread))))
}
