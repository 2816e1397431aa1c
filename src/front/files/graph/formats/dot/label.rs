//! The text that Graphviz would show for a node's label.

use html_escape::decode_html_entities;

/// `\N` is the node's own name, and `\n`, `\l` and `\r` end a line.
pub fn of_string(label: &str, name: &str) -> String {
    let (mut shown, mut name) = (String::new(), name);
    let mut chars = label.chars();
    while let Some(c) = chars.next() {
        match if c == '\\' { chars.next().map(|next| (true, next)) } else { Some((false, c)) } {
            // Only once, so that a long name cannot be multiplied.
            Some((true, 'N')) => shown.push_str(std::mem::take(&mut name)),
            Some((true, 'n' | 'l' | 'r')) => shown.push(' '),
            other => shown.extend(other.map(|(_, c)| c)),
        }
    }
    decode_html_entities(&shown).into()
}

/// The words between the tags.
pub fn of_html(label: &str) -> String {
    decode_html_entities(&Vec::from_iter(label.split(['<', '>']).step_by(2)).join(" ")).into()
}
