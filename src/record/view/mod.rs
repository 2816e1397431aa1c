//! Pictures of a trace.

mod amnesia;
mod builder;
mod chrome;
mod clocks;
mod dots;
mod failure;
mod heading;
mod html;
mod kinds;
mod legacy;
mod life;
mod looks;
mod lulls;
mod milestones;
mod operations;
mod outages;
mod overlaps;
mod reader;
mod standings;
mod svg;
mod time;
mod timeline;
mod timers;
mod traffic;
mod trees;
mod vocabulary;
mod words;

use std::io::{self, BufWriter, Write};

use crate::record::trace::{Trace, TraceError};
pub(crate) use kinds::KnownKinds;
#[cfg(feature = "cli")]
pub(crate) use reader::MAX_PROCESSES;
use timeline::Timeline;
#[cfg(feature = "cli")]
pub(crate) use words::in_words;

/// Pictures take up to 4,096 processes and 200,000 messages. Nothing is written unless the whole
/// trace could be read.
impl Trace<'_> {
    /// Writes one self-contained page that plays the run, on a map of its processes and as a space-time diagram.
    ///
    /// # Errors
    ///
    /// If the trace is damaged or too large, or the writer fails.
    pub fn write_html(self, mut writer: impl Write) -> Result<(), TraceError> {
        self.draw(&mut writer, |timeline, out| html::write(timeline, false, out))
    }

    /// Writes the space-time diagram as SVG.
    ///
    /// # Errors
    ///
    /// If the trace is damaged or too large, or the writer fails.
    pub fn write_svg(self, mut writer: impl Write) -> Result<(), TraceError> {
        self.draw(&mut writer, svg::write)
    }

    /// Writes Chrome trace events, which Perfetto opens. A round shows as a millisecond.
    ///
    /// # Errors
    ///
    /// If the trace is damaged or too large, or the writer fails.
    pub fn write_chrome_json(self, mut writer: impl Write) -> Result<(), TraceError> {
        self.draw(&mut writer, chrome::write)
    }

    /// The page of a game. On one that `is_playable`, the reader chooses the next step.
    #[cfg(feature = "cli")]
    pub(crate) fn game_as_html(
        self,
        is_playable: bool,
        kinds: &mut KnownKinds,
    ) -> Result<Vec<u8>, TraceError> {
        let mut page = Vec::new();
        html::write(&Timeline::read(self, kinds)?, is_playable, &mut page)
            .map_err(|source| TraceError::Write { source })?;
        Ok(page)
    }

    /// What that page draws from, for it to be sent anew after each step.
    #[cfg(feature = "cli")]
    pub(crate) fn game_as_json(
        self,
        kinds: &mut KnownKinds,
    ) -> Result<Box<serde_json::value::RawValue>, TraceError> {
        let mut json = Vec::new();
        let written = Timeline::read(self, kinds)?.write_json(&mut json);
        let raw = written.and_then(|()| Ok(serde_json::from_slice(&json)?));
        raw.map_err(|source| TraceError::Write { source })
    }

    fn draw(
        self,
        writer: &mut dyn Write,
        picture: fn(&Timeline, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), TraceError> {
        let timeline = Timeline::read(self, &mut KnownKinds::default())?;
        let mut writer = BufWriter::new(writer);
        picture(&timeline, &mut writer)
            .and_then(|()| writer.flush())
            .map_err(|source| TraceError::Write { source })
    }
}
