//! Ring files: a list of ids, perhaps after their count, or a table with a column named id.

mod list;
mod table;
mod words;

use std::collections::{BTreeMap, HashMap};

use super::network::Network;
use super::{graph, text};
use crate::Id;
use crate::base::error::Error;

use table::Header;
use words::LAYOUT;

/// `count_line` says whether the first number is a count, if the user has said so.
pub fn read(text: &str, count_line: Option<bool>) -> Result<Network, Error> {
    text::require_room(text.len(), text::USUAL_GROWTH)?;
    let mut notes = Vec::new();
    let ids = parse(text, count_line, &mut notes).map_err(|cause| {
        if !cause.contains("`graph`") && graph::resembles(text) {
            Error::invalid(format!("{cause}. If this file is a graph, give it with `graph`"))
        } else {
            Error::invalid(cause)
        }
    })?;
    Ok(Network { ids, links: None, weights: Ok(Vec::new()), names: BTreeMap::new(), notes })
}

fn parse(text: &str, count_line: Option<bool>, notes: &mut Vec<String>) -> Result<Vec<Id>, String> {
    let entries = match Header::find(text)? {
        Some(header) => {
            // A table of links may give each an id of its own.
            if header.text(text).is_some_and(graph::is_header) {
                notes.push(
                    "the ids are read as a ring; to use the links instead, add `graph`".into(),
                );
            }
            header.read(text, count_line, notes)?
        }
        None => list::read(text, 0, count_line, notes)?,
    };
    if entries.is_empty() {
        return Err(format!("no ids: {LAYOUT}"));
    }
    let mut lines = HashMap::new();
    for &(id, line) in &entries {
        let place = match lines.insert(id, line) {
            Some(first) if first == line => format!("twice on line {line}"),
            Some(first) => format!("on lines {first} and {line}"),
            None => continue,
        };
        return Err(format!("id {id} occurs {place}; ids must be unique"));
    }
    Ok(entries.into_iter().map(|(id, _)| id).collect())
}
