//! Reading a trace for a picture, within the limits on a picture's size and on memory.

use super::builder::Builder;
use super::kinds::KnownKinds;
use super::timeline::Timeline;
use crate::base::error::Error;
use crate::base::memory::{self, Watch};
use crate::protocol::LinkKind;
use crate::record::trace::{Line, Trace, TraceError};

pub(crate) const MAX_PROCESSES: usize = 4096;
const MAX_LINKS: usize = 200_000;
const MAX_MESSAGES: usize = 200_000;
const MAX_EVENTS: usize = 2_000_000;
/// What a picture may take before the watch on memory has first looked.
const LEAST_BYTES: u64 = 4 << 20;

const ADVICE: &str =
    "use fewer processes, or record only its beginning with --max-rounds or --max-messages";

impl Timeline {
    pub(super) fn read(trace: Trace<'_>, kinds: &mut KnownKinds) -> Result<Self, TraceError> {
        refuse_past(trace.header.scenario.ids.len(), MAX_PROCESSES, "processes")?;
        memory::require(LEAST_BYTES, "drawing").map_err(out_of_memory)?;
        let mut reader = trace.reader()?;
        if reader.world.links.kind() == LinkKind::Graph {
            refuse_past(reader.world.links.count() as usize, MAX_LINKS, "links")?;
        }
        let mut builder = Builder::new(&reader.header, &reader.world);
        // The watch keeps as much memory free as has been used, which is enough to finish and to write.
        let mut watch = Watch::new();
        let mut events = 0;
        loop {
            let event = match reader.next()? {
                Line::Event(event) => event,
                Line::End(footer) => return Ok(builder.finish(&reader, footer, kinds)),
            };
            let added = builder.add(&reader, event);
            added.ok_or_else(|| reader.lines.damaged("this follows from nothing before it"))?;
            events += 1;
            refuse_past(events, MAX_EVENTS, "events")?;
            refuse_past(builder.messages(), MAX_MESSAGES, "messages")?;
            watch.look().map_err(out_of_memory)?;
        }
    }
}

fn out_of_memory(error: Error) -> TraceError {
    let reason = match error {
        Error::OutOfMemory { reason } => format!("{reason}; allow more memory, {ADVICE}"),
        other => other.to_string(),
    };
    TraceError::TooLarge { reason }
}

fn refuse_past(count: usize, most: usize, things: &str) -> Result<(), TraceError> {
    if count <= most {
        return Ok(());
    }
    Err(TraceError::TooLarge { reason: format!("the run has more than {most} {things}; {ADVICE}") })
}
