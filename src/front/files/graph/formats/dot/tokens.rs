//! The words of DOT, cut as Graphviz cuts them.

use std::borrow::Cow;

#[derive(Clone, PartialEq)]
pub enum Token<'a> {
    /// A name, a number or a quoted string, without its quotation marks.
    Id(Cow<'a, str>),
    /// What stands between `<` and `>`.
    Html(&'a str),
    /// A keyword in lower case, or punctuation.
    Mark(&'static str),
    /// Why what stands here is no token.
    Fault(&'static str),
    End,
}

const KEYWORDS: [&str; 6] = ["node", "edge", "graph", "digraph", "subgraph", "strict"];
const PUNCTUATION: [&str; 10] = ["--", "->", ";", "[", "]", "=", ",", "{", "}", ":"];

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_' || !c.is_ascii()
}

/// What follows any spaces and comments. A comment that is never closed stays.
pub fn skip_spacing(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        text = if text.starts_with("//") || text.starts_with('#') {
            text.split_once('\n').map_or("", |(_, rest)| rest)
        } else if let Some((_, rest)) = text.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
            rest
        } else {
            return text;
        };
    }
}

/// The token that `text` begins with, and what follows it.
pub fn next(text: &str) -> (Token<'_>, &str) {
    let fault = |cause| (Token::Fault(cause), "");
    if let Some(mark) = PUNCTUATION.into_iter().find(|mark| text.starts_with(mark)) {
        return (Token::Mark(mark), &text[mark.len()..]);
    }
    match text.chars().next() {
        None => (Token::End, ""),
        Some('"') => strings(text).unwrap_or(fault("a quotation mark is never closed")),
        Some('<') => html(text).unwrap_or(fault("a < is never closed")),
        Some(first) if is_letter(first) => {
            let rest = text.trim_start_matches(|c: char| is_letter(c) || c.is_ascii_digit());
            let word = &text[..text.len() - rest.len()];
            let keyword = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word));
            (keyword.map_or(Token::Id(word.into()), Token::Mark), rest)
        }
        _ if text.starts_with("/*") => fault("a comment is never closed"),
        _ => number(text),
    }
}

fn number(text: &str) -> (Token<'_>, &str) {
    fn digits(text: &str) -> &str {
        text.trim_start_matches(|c: char| c.is_ascii_digit())
    }
    let rest = digits(text.strip_prefix('-').unwrap_or(text));
    let rest = rest.strip_prefix('.').map_or(rest, digits);
    let word = &text[..text.len() - rest.len()];
    if !word.contains(|c: char| c.is_ascii_digit()) {
        (Token::Fault("this character needs quotation marks around it"), "")
    } else if rest.starts_with(|c| is_letter(c) || c == '.') {
        // Graphviz warns, and makes two nodes of `2a` or of `10.0.0.1`.
        (Token::Fault("a word that begins with a digit needs quotation marks around it"), "")
    } else {
        (Token::Id(word.into()), rest)
    }
}

/// A quoted string, and any that `+` joins to it.
fn strings(text: &str) -> Option<(Token<'_>, &str)> {
    let (mut whole, mut rest) = string(text)?;
    while let Some(more) =
        skip_spacing(rest).strip_prefix('+').map(skip_spacing).filter(|it| it.starts_with('"'))
    {
        let piece;
        (piece, rest) = string(more)?;
        whole.to_mut().push_str(&piece);
    }
    Some((Token::Id(whole), rest))
}

/// A backslash escapes a quotation mark or a line's end. Any other stays, as does a pair of them.
fn string(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let (mut whole, mut rest) = (Cow::Borrowed(""), &text[1..]);
    loop {
        let piece;
        (piece, rest) = rest.split_at(rest.find(['"', '\\'])?);
        whole += piece;
        let (kept, length) = match rest.as_bytes() {
            [b'"', ..] => return Some((whole, &rest[1..])),
            [_, b'"', ..] => ("\"", 2),
            [_, b'\n', ..] => ("", 2),
            [_, b'\\', ..] => ("\\\\", 2),
            _ => ("\\", 1),
        };
        whole += kept;
        rest = &rest[length..];
    }
}

fn html(text: &str) -> Option<(Token<'_>, &str)> {
    let mut depth = 0_usize;
    let (end, _) = text.match_indices(['<', '>']).find(|&(_, bracket)| {
        depth = if bracket == "<" { depth + 1 } else { depth - 1 };
        depth == 0
    })?;
    Some((Token::Html(&text[1..end]), &text[end + 1..]))
}
