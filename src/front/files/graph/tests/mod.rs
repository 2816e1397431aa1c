//! The forms of each layout and format. `tests/cli/graph_files.rs` runs the sample files.

mod formats;
mod generated;
mod plain;
mod tables;
mod weights;

use crate::base::error::with_flags;
use crate::front::files::{Layout, Network, Reader};

/// The ids and the links, as in "1 2 3: 1-2 2-3", and then the notes. Or else the refusal.
fn outcome(text: &str, layout: Option<Layout>) -> Result<(String, String), String> {
    let graph = super::read(text, &Reader { layout, ..Reader::new() })
        .map_err(|it| with_flags(&it.to_string()))?;
    let mut links: Vec<_> = graph.links().iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
    links.sort_unstable();
    let ids: Vec<_> = graph.ids.iter().map(u64::to_string).collect();
    let links: Vec<_> = links.iter().map(|(a, b)| format!("{a}-{b}")).collect();
    Ok((format!("{}: {}", ids.join(" "), links.join(" ")), graph.notes.join("\n")))
}

/// Each text gives this graph, and notes that contain its second part. An empty one means none.
#[track_caller]
fn all_give(expected: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(text, note)| match outcome(text, None) {
        Ok((graph, notes))
            if graph == expected && notes.contains(note) && notes.is_empty() == note.is_empty() =>
        {
            None
        }
        other => Some(format!("{text:?}: {other:?}\n")),
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// Each text is refused with a message that contains its second part.
#[track_caller]
fn all_are_refused(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(text, cause)| match outcome(text, None) {
        Err(refusal) if refusal.contains(cause) => None,
        other => Some(format!("{cause}: {other:?}\n")),
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

fn network(text: impl AsRef<[u8]>) -> Network {
    Reader::new().graph(text.as_ref()).unwrap()
}
