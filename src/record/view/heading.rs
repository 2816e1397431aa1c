//! What a picture says about its run at the top.

use crate::record::trace::Header;

/// The value of an option is cut short after this many characters, and so is the whole list.
const LONGEST_VALUE: usize = 32;
const LONGEST_LIST: usize = 400;

/// "hs on 5 processes (lockstep)".
pub(super) fn title(header: &Header) -> String {
    let size = header.scenario.ids.len();
    let plural = if size == 1 { "" } else { "es" };
    // A check and a reader who plays write the same kind of trace.
    let otherwise = if header.scenario.timed { "timed check" } else { "step by step" };
    let engine = header.engine.map_or(otherwise.into(), |engine| engine.to_string());
    format!("{} on {size} process{plural} ({engine})", header.algorithm)
}

/// The options and the faults, as flags.
pub(super) fn options(header: &Header) -> String {
    let flags = header.scenario.to_string();
    let words: Vec<_> = flags.split(' ').map(|word| shortened(word, LONGEST_VALUE)).collect();
    shortened(&words.join(" "), LONGEST_LIST)
}

fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
