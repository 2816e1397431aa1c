//! Reading a trace a line at a time.

use std::io::{self, BufRead, BufReader, Read};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::TraceError;
use super::format::{FORMAT, Footer, Header, Stamp, VERSION};
use crate::base::error::Error;
use crate::base::memory;
use crate::model::event::Event;

/// Room for the ids of the largest ring that `--nodes` gives.
const MAX_LINE_BYTES: usize = 256 << 20;
/// A parsed value takes many times the room of its text, so lines are limited by these as well.
const MAX_VALUES_IN_HEADER: usize = 64_000_000;
const MAX_VALUES_IN_EVENT: usize = 100_000;
/// The most room that a value takes once it is parsed, in a vector that may be half empty.
const BYTES_A_VALUE: u64 = 32;
/// A line is read this much at a time, so that a long one is refused before it fills the memory.
const PIECE_BYTES: usize = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    text: Vec<u8>,
    /// Of the line last read, from 1.
    pub(super) number: u64,
    events: u64,
}

pub(crate) enum Line {
    Event(Event),
    End(Footer),
}

impl<'a> Lines<'a> {
    pub(super) fn open(reader: Box<dyn Read + 'a>) -> Result<(Header, Self), TraceError> {
        let reader = BufReader::with_capacity(1 << 16, reader);
        let mut lines = Self { reader, text: Vec::new(), number: 0, events: 0 };
        if !lines.advance()? {
            return Err(lines.damaged("the file is empty"));
        }
        if !lines.text.windows(FORMAT.len()).any(|window| window == FORMAT.as_bytes()) {
            return Err(lines.damaged("this is not a ringleader trace in UTF-8, as --trace writes"));
        }
        lines.refuse_past(MAX_VALUES_IN_HEADER)?;
        match lines.parse::<Stamp>()?.version {
            1..=VERSION => {
                let header: Header = lines.parse()?;
                Ok((Header { scenario: header.scenario.loaded(), ..header }, lines))
            }
            0 => Err(lines.damaged("there is no format version 0")),
            version => Err(TraceError::Newer { version }),
        }
    }

    pub(crate) fn next(&mut self) -> Result<Line, TraceError> {
        if !self.advance()? {
            return Err(self.damaged("the trace is cut off: its \"end\" line is missing"));
        }
        self.refuse_past(MAX_VALUES_IN_EVENT)?;
        let problem = match self.parse() {
            Ok(event) => {
                self.refuse_unknown_fields(&event)?;
                self.events += 1;
                return Ok(Line::Event(event));
            }
            Err(problem) => problem,
        };
        if !self.parse::<Value>().is_ok_and(|line| line["event"] == "end") {
            return Err(problem);
        }
        let footer: Footer = self.parse()?;
        if footer.events != self.events {
            let (written, found) = (footer.events, self.events);
            return Err(
                self.damaged(format!("{written} events were written, but {found} are here"))
            );
        }
        if self.advance()? {
            return Err(self.damaged("something follows the \"end\" line"));
        }
        Ok(Line::End(footer))
    }

    pub(crate) fn damaged(&self, cause: impl Into<String>) -> TraceError {
        TraceError::Damaged { line: self.number.max(1), cause: cause.into() }
    }

    /// For an error that the line last read leads to. Lack of memory is no damage.
    pub(crate) fn refusal(&self, error: Error) -> TraceError {
        match error {
            Error::OutOfMemory { .. } | Error::TooLarge { .. } => {
                TraceError::Read { source: io::Error::new(io::ErrorKind::OutOfMemory, error) }
            }
            _ => self.damaged(error.to_string()),
        }
    }

    fn require_memory(&self, bytes: u64) -> Result<(), TraceError> {
        memory::require(bytes, "a long line").map_err(|error| self.refusal(error))
    }

    /// Counts values without parsing them. A list counts for three, as it takes that much more room.
    fn refuse_past(&self, most: usize) -> Result<(), TraceError> {
        if self.text.len() * 3 <= most.min(MAX_VALUES_IN_EVENT) {
            return Ok(());
        }
        let (mut values, mut is_in_text, mut bytes) = (0, false, self.text.iter());
        let mut text_bytes = 0;
        while let Some(byte) = bytes.next() {
            text_bytes += u64::from(is_in_text);
            match (byte, is_in_text) {
                (b'"', _) => is_in_text = !is_in_text,
                (b'\\', true) => _ = bytes.next(),
                (b',', false) => values += 1,
                (b'[' | b'{', false) => values += 3,
                _ => {}
            }
        }
        match values <= most {
            // Its text is copied too: into values, and into a message or a report that quotes them.
            true => self.require_memory(values as u64 * BYTES_A_VALUE + 4 * text_bytes),
            false => {
                Err(self.damaged(format!("the line has more than the limit of {most} values")))
            }
        }
    }

    /// serde cannot deny them in an event, whose kind is flattened into it. So look for what the
    /// line has, and the event written again has not.
    fn refuse_unknown_fields(&self, event: &Event) -> Result<(), TraceError> {
        fn surplus<'v>(line: &'v Value, known: &Value) -> Option<&'v str> {
            line.as_object()?.iter().find_map(|(name, value)| match known.get(name) {
                Some(known) => surplus(value, known),
                None if value.is_null() && ["port", "origin", "phase"].contains(&&**name) => None,
                None => Some(name),
            })
        }
        let again = event.line();
        if again.as_bytes() == self.text.trim_ascii_end() {
            return Ok(());
        }
        match surplus(&self.parse()?, &again.parse().unwrap_or_default()) {
            Some(name) => Err(self.damaged(format!("unknown field `{}`", name.escape_debug()))),
            None => Ok(()),
        }
    }

    /// Reads the next line that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool, TraceError> {
        loop {
            self.text.clear();
            while self.text.last() != Some(&b'\n') && self.read_piece()? > 0 {
                if self.text.len() >= MAX_LINE_BYTES {
                    self.number += 1;
                    return Err(self.damaged("the line is longer than the limit of 256 MiB"));
                }
            }
            if self.text.is_empty() {
                return Ok(false);
            }
            self.number += 1;
            if !self.text.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    /// Reads on towards the end of the line, and returns how many bytes that gave.
    fn read_piece(&mut self) -> Result<usize, TraceError> {
        let needed = self.text.len() + PIECE_BYTES;
        if needed > self.text.capacity() {
            let capacity = needed.next_power_of_two();
            self.require_memory(capacity as u64)?;
            self.text.reserve_exact(capacity - self.text.len());
        }
        let mut piece = self.reader.by_ref().take(PIECE_BYTES as u64);
        piece.read_until(b'\n', &mut self.text).map_err(|source| TraceError::Read { source })
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, TraceError> {
        let text = self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text);
        serde_json::from_slice(text.trim_ascii_end()).map_err(|error| {
            if error.is_eof() {
                return self.damaged("the line is cut off");
            }
            // To serde every line is line 1.
            self.damaged(error.to_string().replace(" at line 1 column ", " at column "))
        })
    }
}
