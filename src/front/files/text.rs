//! What ring files and graph files share: decoding, ids and numbers.

use std::io::{ErrorKind, Read};

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;

use crate::base::error::Error;
use crate::base::memory;
use crate::protocol::Id;

const MAX_MIB: u64 = 128;
/// The most memory that a list, a table or a matrix takes to read, for each byte of its text.
pub const USUAL_GROWTH: u64 = 48;
/// How far down a table's header may stand.
pub const MAX_TITLE_LINES: usize = 100;
/// What decoding leaves in place of a byte that is no text.
pub const STRAY: char = char::REPLACEMENT_CHARACTER;

/// The whole text, with `\n` at the end of each line, and plain spaces for no-break ones.
pub fn decode(source: impl Read) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let mut source = source.take((MAX_MIB << 20) + 1);
    source.read_to_end(&mut bytes).map_err(|error| match error.kind() {
        ErrorKind::OutOfMemory => Error::OutOfMemory { reason: "the file does not fit".into() },
        _ => Error::invalid(error.to_string()),
    })?;
    if source.limit() == 0 {
        return Err(Error::invalid(format!("larger than the limit of {MAX_MIB} MiB")));
    }
    // A byte can become three, and the text is copied as its line ends are replaced.
    require_room(bytes.len(), 8)?;
    let declared = match quick_xml::Reader::from_reader(&bytes[..]).read_event() {
        Ok(Event::Decl(xml)) => xml.encoder(),
        _ => None,
    };
    let (text, ..) = declared.map_or(UTF_8, Encoding::output_encoding).decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " "))
}

/// Adds the likely cause to a refusal that quotes a stray byte.
pub fn blame_the_encoding(error: Error) -> Error {
    let advice =
        || Error::invalid(format!("{error}; this is not UTF-8, so save the file as UTF-8"));
    error.to_string().contains(STRAY).then(advice).unwrap_or(error)
}

/// Refuses a text unless there are `growth` bytes of memory for each of its own.
pub fn require_room(length: usize, growth: u64) -> Result<(), Error> {
    memory::require(length as u64 * growth, "reading it")
}

/// A piece of the file, fit to stand in a message, where backticks would mark an option.
pub fn quoted(word: &str) -> String {
    format!("\"{}\"", word.escape_debug().take(48).collect::<String>().replace('`', "\\u{60}"))
}

/// A spreadsheet's error stands where a value was meant, and must not hide the rest of its line.
pub fn is_error(text: &str) -> bool {
    let errors = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    errors.iter().any(|error| text.starts_with(error))
}

pub fn opens_comment(text: &str) -> bool {
    text.starts_with('#') && !is_error(text)
}

/// A stray byte was most likely a letter.
pub fn is_letter(c: char) -> bool {
    c.is_alphabetic() || c == STRAY
}

pub fn has_letter(text: &str) -> bool {
    text.contains(is_letter)
}

/// `None` if the word is no number, and an error if it is a number but no id.
pub fn id(word: &str) -> Option<Result<Id, String>> {
    let (whole, fraction) = word.split_once(['.', ',']).unwrap_or((word, ""));
    let digits = whole.strip_prefix(['+', '-']).unwrap_or(whole);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let cause = if word.contains(['E', 'e']) && word.contains('+') && word.parse::<f64>().is_ok() {
        "has an exponent, and may have lost digits: write ids as plain digits".into()
    } else if digits.is_empty() || !is_digits(digits) || !is_digits(fraction) {
        return None;
    } else if fraction.len() == 3 && digits.len() <= 3 && !whole.starts_with(['0', '-']) {
        "could have a decimal point or a thousands separator: write ids as plain digits".into()
    } else if whole.starts_with('-') || fraction.bytes().any(|digit| digit != b'0') {
        "is not an id: ids are whole numbers from 0".into()
    } else if let Ok(id) = digits.parse() {
        return Some(Ok(id));
    } else {
        format!("is too large: the largest id is {}", Id::MAX)
    };
    Some(Err(format!("{} {cause}", quoted(word))))
}

pub fn whole_number(word: &str) -> Option<u64> {
    id(word)?.ok()
}

/// A number as a spreadsheet in any country writes it.
pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| readings(word).into_iter().flatten().reduce(f64::min))
}

/// The finite number that a word is if it has a decimal point, and if it has a decimal comma.
pub fn readings(word: &str) -> [Option<f64>; 2] {
    let plain = word.parse().ok().filter(|number: &f64| number.is_finite());
    // Most weights can be read in only one way, and long files have many.
    if plain.is_some() && word.bytes().nth_back(3) != Some(b'.') {
        return [plain, plain.filter(|_| !word.contains('.'))];
    }
    [('.', ','), (',', '.')].map(|(decimal, other)| {
        let (whole, fraction) = word.split_once(decimal).unwrap_or((word, ""));
        let gaps = [other, ' ', '\u{202f}', '\''];
        let mut groups = whole.trim_start_matches(['+', '-', '−']).split(gaps);
        let first = groups.next().filter(|it| (1..=3).contains(&it.len()) && !it.starts_with('0'));
        let fits = groups.all(|it| first.is_some() && it.len() == 3) && !fraction.contains(gaps);
        let plain = fits.then(|| word.replace(gaps, "").replace(',', ".").replace('−', "-"))?;
        plain.parse().ok().filter(|number: &f64| number.is_finite())
    })
}
