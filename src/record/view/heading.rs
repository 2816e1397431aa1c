//! What a picture says about its run at the top.

use std::collections::HashMap;

use super::looks::DotKind;
use super::timeline::{Dot, Remark};
use super::words::shortened;
use crate::record::trace::Header;

/// The value of an option is cut short after this many characters, and so is the whole list.
const LONGEST_VALUE: usize = 32;
const LONGEST_LIST: usize = 400;
const MOST_HEADLINES: usize = 3;

/// "hs on 5 processes (lockstep)".
pub(super) fn title(header: &Header) -> String {
    let size = header.scenario.ids.len();
    let plural = if size == 1 { "" } else { "es" };
    // A check and a reader who plays write the same kind of trace.
    let otherwise = if header.scenario.timed { "timed check" } else { "step by step" };
    let engine = header.engine.map_or(otherwise.into(), |engine| engine.to_string());
    format!("{} on {size} process{plural} ({engine})", header.algorithm)
}

/// The options and the faults, and a check's bounds, as flags.
pub(super) fn options(header: &Header) -> String {
    let flags = header.scenario.to_string();
    let words: Vec<_> = flags.split(' ').map(|word| shortened(word, LONGEST_VALUE)).collect();
    let lists = [&words.join(" "), &header.scenario.bounds].map(|it| shortened(it, LONGEST_LIST));
    lists.join(" ").trim_end().into()
}

/// "write refused in round 67", for each kind of message that was. The rarest come first.
pub(super) fn refusals(dots: &[Dot], unit: &str) -> Vec<Remark> {
    let mut kinds = HashMap::new();
    for dot in dots.iter().filter(|dot| dot.kind == DotKind::Refusal) {
        kinds.entry(&dot.label).or_insert((0, dot.time)).0 += 1;
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|&(label, (count, _))| (count, label));
    let remark = |(label, (count, time))| {
        let times = match count {
            1 => String::new(),
            2 => " twice, first".into(),
            _ => format!(" {count} times, first"),
        };
        Remark { time, text: format!("{label}{times} in {unit} {time}") }
    };
    kinds.into_iter().take(MOST_HEADLINES).map(remark).collect()
}
