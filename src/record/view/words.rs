//! Messages and timers in words: `Probe { origin: 3, hops_left: 1 }` reads as
//! "probe (origin 3, hops left 1)".
//!
//! A trace has only their `Debug` text, or JSON if the protocol is in another language. The two are
//! alike enough for one grammar. Text that does not follow it is shown as it is.

use serde_json::Value;

use crate::model::event::EventKind;

/// Deeper text is left alone, so that a trace cannot overflow the stack.
const MOST_DEPTH: usize = 16;

/// Puts the message or the timer of an event into words.
pub(super) fn reword(event: &mut EventKind) {
    match event {
        EventKind::Send { message, .. }
        | EventKind::Copy { message, .. }
        | EventKind::Deliver { message, .. }
        | EventKind::Drop { message, .. } => {
            message.text = in_words(&message.text, &message.kind);
        }
        EventKind::Timeout { timer }
        | EventKind::SetTimer { timer, .. }
        | EventKind::CancelTimer { timer } => *timer = in_words(timer, ""),
        _ => {}
    }
}

/// A record in a few words: `["deliver",7]` reads as "deliver 7".
pub(super) fn label(record: &Value) -> String {
    const MOST_CHARS: usize = 20;
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let words = match record {
        Value::Array(items) if !items.is_empty() => {
            Vec::from_iter(items.iter().map(word)).join(" ")
        }
        _ => word(record),
    };
    shortened(&words, MOST_CHARS)
}

pub(super) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// `kind` names a value that has no name of its own, as a JSON object has none.
pub(crate) fn in_words(text: &str, kind: &str) -> String {
    let mut parser = Parser { rest: text, kind };
    parser.value(0).filter(|_| parser.rest.is_empty()).unwrap_or_else(|| as_written(text, kind))
}

/// Text that was written by hand is already in words. Only its kind is spelt as in the legend.
fn as_written(text: &str, kind: &str) -> String {
    match text.split_once(' ') {
        Some((first, rest)) if lower_case(first) == kind => format!("{kind} {rest}"),
        _ => text.into(),
    }
}

struct Parser<'a> {
    rest: &'a str,
    kind: &'a str,
}

impl<'a> Parser<'a> {
    /// A name, a list in brackets, or a name and then a list.
    fn value(&mut self, depth: usize) -> Option<String> {
        let name = self.name(depth > 0)?;
        let Some(close) = self.opening() else {
            return (!name.is_empty()).then_some(name);
        };
        let parts = self.parts(close, depth)?.join(", ");
        let name = if name.is_empty() && depth == 0 { self.kind } else { &name };
        Some(match name {
            "some" => parts,
            "" if parts.is_empty() => "empty".into(),
            "" if close == ']' => format!("[{parts}]"),
            "" => format!("({parts})"),
            _ if parts.is_empty() => name.into(),
            _ => format!("{name} ({parts})"),
        })
    }

    /// An identifier, a number or a quoted string. It is empty before a bracket. A part of a
    /// message may also be a phrase that was written by hand, such as "#7 read key 1".
    fn name(&mut self, is_part: bool) -> Option<String> {
        self.rest = self.rest.trim_start();
        if self.skip('"') {
            let (text, rest) =
                self.rest.split_once('"').filter(|(text, _)| !text.contains('\\'))?;
            self.rest = rest;
            return Some(text.into());
        }
        let is_in_name =
            |c: char| c.is_alphanumeric() || "_-.".contains(c) || is_part && " #".contains(c);
        let (name, rest) =
            self.rest.split_at(self.rest.find(|c| !is_in_name(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        Some(lower_case(name.trim_end()))
    }

    /// If a bracket opens here, the one that will close it.
    fn opening(&mut self) -> Option<char> {
        let mut brackets = [('(', ')'), ('[', ']'), ('{', '}')].into_iter();
        brackets.find(|&(open, _)| self.skip(open)).map(|(_, close)| close)
    }

    fn parts(&mut self, close: char, depth: usize) -> Option<Vec<String>> {
        let mut parts = Vec::new();
        while !self.skip(close) {
            let first = (depth < MOST_DEPTH).then(|| self.value(depth + 1))??;
            if self.skip(':') {
                let value = self.value(depth + 1)?;
                // The field of a JSON object that holds its kind would only repeat its name.
                if depth > 0 || value != self.kind {
                    parts.push(field(&first, &value));
                }
            } else {
                parts.push(first);
            }
            if !self.skip(',') && !self.rest.trim_start().starts_with(close) {
                return None;
            }
        }
        Some(parts)
    }

    fn skip(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }
}

fn field(name: &str, value: &str) -> String {
    let name = name.replace('_', " ");
    let quality = name.strip_prefix("is ").unwrap_or(&name);
    match value {
        "true" => quality.into(),
        "false" => format!("not {quality}"),
        // A field is often named after its type.
        _ if value.starts_with(&format!("{name} (")) => value.into(),
        // A weighted link, as `--links` writes it.
        _ if name.split_once('-').is_some_and(|(id, _)| id.parse::<u64>().is_ok()) => {
            format!("{name}:{value}")
        }
        _ if name.parse::<u64>().is_ok() => format!("{name}: {value}"),
        _ => format!("{name} {value}"),
    }
}

/// "RequestVote" becomes "request-vote", as kinds are usually named.
fn lower_case(name: &str) -> String {
    let (mut words, mut follows_lower_case) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower_case {
            words.push('-');
        }
        follows_lower_case = letter.is_lowercase();
        words.extend(letter.to_lowercase());
    }
    words
}

#[cfg(test)]
mod tests {
    use super::in_words;

    #[test]
    fn debug_text_and_json_read_alike() {
        for (text, words) in [
            ("Probe { origin: 3, hops_left: 1 }", "probe (origin 3, hops left 1)"),
            (r#"{"hops_left":1,"kind":"probe","origin":3}"#, "probe (hops left 1, origin 3)"),
            ("PreVote { term: 2, granted: false }", "pre-vote (term 2, not granted)"),
            ("Ack(3, Election { visited: [1, 2] })", "ack (3, election (visited [1, 2]))"),
            (
                "Token { last: {1: 2}, queue: [], by: Some(4) }",
                "token (last (1: 2), queue empty, by 4)",
            ),
            ("Swapped { record: Record { version: 2 } }", "swapped (record (version 2))"),
            ("Probe #1 (from 3)", "probe #1 (from 3)"),
            ("Test { core: Some(2-3:1.5) }", "test (core 2-3:1.5)"),
            ("Forward(#7 read key 1)", "forward (#7 read key 1)"),
            ("Store { key: 1, version: 4 at time 1.2 }", "store (key 1, version 4 at time 1.2)"),
            ("Ok", "ok"),
        ] {
            assert_eq!(in_words(text, "probe"), words);
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in ["", "3 -> 4", "Reply { origin", r#"Say("a \" b")"#, &"(".repeat(100_000)] {
            assert_eq!(in_words(text, "probe"), text);
        }
    }
}
