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
mod lulls;
mod milestones;
mod outages;
mod overlaps;
mod reader;
mod svg;
mod time;
mod timeline;
mod traffic;
mod trees;
mod words;

use std::io::{self, BufWriter, Write};

use crate::record::trace::{Trace, TraceError};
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

    /// The page that `play` serves, on which the reader chooses the next step.
    #[cfg(feature = "cli")]
    pub(crate) fn write_playable_html(self, mut writer: impl Write) -> Result<(), TraceError> {
        self.draw(&mut writer, |timeline, out| html::write(timeline, true, out))
    }

    /// What that page draws from, for it to be sent anew after each step.
    #[cfg(feature = "cli")]
    pub(crate) fn timeline_as_json(self) -> Result<Box<serde_json::value::RawValue>, TraceError> {
        let json = serde_json::value::to_raw_value(&Timeline::read(self)?);
        json.map_err(|error| TraceError::Write { source: error.into() })
    }

    fn draw(
        self,
        writer: &mut dyn Write,
        picture: fn(&Timeline, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), TraceError> {
        let timeline = Timeline::read(self)?;
        let mut writer = BufWriter::new(writer);
        picture(&timeline, &mut writer)
            .and_then(|()| writer.flush())
            .map_err(|source| TraceError::Write { source })
    }
}
