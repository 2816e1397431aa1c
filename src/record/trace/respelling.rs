//! Up to format 3, the Python and Java helpers wrote a tuple, a map or an object as JSON, such as
//! `{"$tuple":[1,2]}`. They now write it as the program would print it, and the one text cannot be
//! made from the other. So a replay takes the new spelling of such a value on trust, and compares
//! all else.

use std::collections::HashMap;

use serde_json::{Deserializer, Value};

use crate::model::event::EventKind;

/// Gives the events of an old trace today's spelling.
#[derive(Default)]
pub(super) struct Respelling {
    /// Today's name for each timer that has been set.
    timers: HashMap<String, String>,
}

impl Respelling {
    /// For the event that begins a step, by whose name the timer is found.
    pub(super) fn recall(&self, recorded: &mut EventKind) {
        if let EventKind::Timeout { timer } = recorded
            && let Some(name) = self.timers.get(timer)
        {
            timer.clone_from(name);
        }
    }

    /// Changes what was recorded to what is replayed, if only the spelling differs.
    pub(super) fn adopt(&mut self, recorded: &mut EventKind, replayed: &EventKind) {
        use EventKind::{CancelTimer, Copy, Deliver, Drop, Send, SetTimer};
        match (recorded, replayed) {
            (SetTimer { timer: old, .. }, SetTimer { timer: new, .. })
            | (CancelTimer { timer: old }, CancelTimer { timer: new })
                if is_same_value(old, new) =>
            {
                *old = self.timers.entry(old.clone()).or_insert_with(|| new.clone()).clone();
            }
            (Send { message: old, .. }, Send { message: new, .. })
            | (Copy { message: old, .. }, Copy { message: new, .. })
            | (Deliver { message: old, .. }, Deliver { message: new, .. })
            | (Drop { message: old, .. }, Drop { message: new, .. })
                if old.text != new.text && is_same_message(&old.text, &new.text).is_some() =>
            {
                old.text.clone_from(&new.text);
            }
            _ => {}
        }
    }
}

/// Both have the form `offer { hops: 1, pair: (1, 2) }`, and each old value is JSON.
fn is_same_message(old: &str, new: &str) -> Option<()> {
    let (kind, old) = old.split_once(" { ")?;
    let mut old = old.strip_suffix(" }")?;
    let mut new = new.strip_prefix(kind)?.strip_prefix(" { ")?.strip_suffix(" }")?;
    loop {
        let (name, rest) = old.split_once(": ")?;
        new = new.strip_prefix(name)?.strip_prefix(": ")?;
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        values.next()?.ok()?;
        let (value, rest) = rest.split_at(values.byte_offset());
        let Some(rest) = rest.strip_prefix(", ") else {
            return (rest.is_empty() && is_same_value(value, new)).then_some(());
        };
        // The new value ends where the next field begins.
        let next = format!(", {}: ", rest.split_once(": ")?.0);
        let (end, _) = new.match_indices(&next).find(|it| is_same_value(value, &new[..it.0]))?;
        (old, new) = (rest, &new[end + ", ".len()..]);
    }
}

/// Whether `new` is `old`, or may be what a helper now writes in its place.
fn is_same_value(old: &str, new: &str) -> bool {
    if old == new {
        return true;
    }
    // JSON with spaces in it is the `Debug` text of a protocol in Rust.
    let value = old.parse::<Value>().ok();
    match value.filter(|value| value.to_string().len() == old.len()) {
        Some(Value::Object(fields)) if fields.is_empty() => !new.starts_with('{'),
        // A program that writes its own JSON still does.
        Some(Value::Object(_)) => !new.starts_with("{\""),
        Some(Value::Array(_)) if old.contains('{') => !new.contains("{\""),
        Some(Value::Array(_)) => bare(old) == bare(new),
        Some(Value::String(text)) => new == text || (old.contains('\\') && new.starts_with('\'')),
        _ => false,
    }
}

/// A list of plain values, without what JSON, Python and Java print differently.
fn bare(list: &str) -> String {
    list.replace([' ', '"', '\''], "").replace("None", "null").to_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_value_that_a_helper_spelt_as_json_may_differ() {
        const OLD: &str = r#"m { a: {"$tuple":[1,2]}, b: 7, c: [4,5] }"#;
        for (old, new, is_same) in [
            (OLD, "m { a: (1, 2), b: 7, c: [4, 5] }", true),
            (OLD, "m { a: (1, 2), b: 8, c: [4,5] }", false),
            (OLD, "m { a: (1, 2), b: 7, c: [4,6] }", false),
            (OLD, "m { a: (1, 2), b: 7 }", false),
            (OLD, "n { a: (1, 2), b: 7, c: [4,5] }", false),
            (r#"m { a: {"x":1} }"#, r#"m { a: {"x":2} }"#, false),
            (r#"m { a: [{"x":1}] }"#, r#"m { a: [{"x":2}] }"#, false),
            (r#"M { a: {"x": 1} }"#, "M { a: {} }", false),
            (r#"M { a: ["x"] }"#, r#"M { a: ["x", "y"] }"#, false),
            ("M { a: {} }", "M { a: {1} }", false),
            ("M { a: [] }", "M { a: [1] }", false),
        ] {
            assert_eq!(super::is_same_message(old, new).is_some(), is_same, "{old} and {new}");
        }
    }
}
