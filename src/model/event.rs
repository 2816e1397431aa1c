//! What happens in a run. Each event is a line of a trace, so the names here are a file format.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::{Breach, DropCause, Id, Mark, Names, Output, Payload, Port, Request};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Event {
    pub(crate) round: u64,
    pub(crate) process: Id,
    #[serde(flatten)]
    pub(crate) kind: EventKind,
}

impl Event {
    /// Its line in a trace, without the newline.
    pub(crate) fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// A message is known by its sender and its `number` among that sender's messages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub(crate) enum EventKind {
    Start,
    Deliver {
        from: Id,
        number: u64,
        message: Label,
    },
    Drop {
        from: Id,
        number: u64,
        cause: DropCause,
        message: Label,
    },
    Timeout {
        timer: String,
    },
    /// A client hands the process an operation.
    Request {
        request: Request,
    },
    Crash,
    Recover,
    Pause,
    Resume,
    /// The network copies one of this process's messages that is in flight. Only an `Execution` does so.
    Copy {
        number: u64,
        message: Label,
    },

    Send {
        to: Id,
        number: u64,
        message: Label,
    },
    Duplicate {
        number: u64,
    },
    SetTimer {
        timer: String,
        rounds: u64,
    },
    CancelTimer {
        timer: String,
    },
    Output {
        output: Output,
    },
    Record {
        value: Value,
    },
    Note {
        text: String,
    },
    Mark {
        mark: Mark,
    },
    Panic {
        text: String,
    },
    Draw {
        least: u64,
        most: u64,
        value: u64,
    },
    /// All that the process shows, whenever any of it has changed.
    State {
        values: Vec<(Cow<'static, str>, String)>,
    },
}

/// A message as far as a reader needs it. Replay makes the real one afresh.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Label {
    pub(crate) kind: Cow<'static, str>,
    /// On a ring, the port of the process whose event this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) port: Option<Port>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) phase: Option<u32>,
    pub(crate) text: String,
}

impl Label {
    pub(crate) fn of(message: &Payload, port: Option<Port>) -> Self {
        let (kind, phase) = (message.kind(), message.phase());
        Self { kind: kind.into(), port, origin: message.origin(), phase, text: message.text() }
    }
}

impl EventKind {
    /// Whether it comes to a process from outside. All other events are effects of the one before.
    pub(crate) fn begins_step(&self) -> bool {
        use EventKind::{Crash, Deliver, Drop, Pause, Recover, Resume, Start, Timeout};
        matches!(self, Start | Deliver { .. } | Drop { .. } | Timeout { .. })
            || matches!(self, Crash | Recover | Pause | Resume | Self::Copy { .. })
            || matches!(self, Self::Request { .. })
    }

    /// What follows the process's name to make a sentence.
    pub(crate) fn phrase(&self, names: &Names) -> String {
        match self {
            Self::Start => "starts".into(),
            Self::Deliver { from, message, .. } => {
                format!("gets {} from {}", message.text, names.of(*from))
            }
            Self::Drop { from, message, cause, .. } => {
                let (sender, fate) = (names.of(*from), cause.phrase());
                format!("never gets {} from {sender}: it {fate}", message.text)
            }
            Self::Timeout { timer } => format!("has its timer {timer} run out"),
            Self::Request { request: Request { id, client, operation } } => {
                format!("is asked by client {client} to {operation}, as #{id}")
            }
            Self::Crash => "crashes".into(),
            Self::Recover => "recovers".into(),
            Self::Pause => "is paused".into(),
            Self::Resume => "resumes".into(),
            Self::Draw { least, most, value } => format!("draws {value} from {least}..{most}"),
            Self::State { values } => {
                let values: Vec<_> =
                    values.iter().map(|(name, text)| format!("{name}: {text}")).collect();
                format!("now has {}", values.join(", "))
            }
            Self::Send { to, message, .. } => {
                format!("sends {} to {}", message.text, names.of(*to))
            }
            Self::Duplicate { .. } => "has that message duplicated".into(),
            Self::Copy { message, .. } => format!("has its message {} duplicated", message.text),
            Self::SetTimer { timer, rounds } => format!("sets its timer {timer} to {rounds}"),
            Self::CancelTimer { timer } => format!("cancels its timer {timer}"),
            Self::Output { output } => match output {
                Output::Leader(id) => format!("names {} leader", names.of(*id)),
                Output::Phase(phase) => format!("begins phase {phase}"),
                Output::Request => "asks to enter".into(),
                Output::Enter => "enters".into(),
                Output::Exit => "leaves".into(),
                Output::Term(term) => format!("is in term {term}"),
                Output::Resign => "resigns".into(),
                Output::Accept(number) => format!("accepts a write with the number {number}"),
                Output::Propose(value) => format!("proposes {value}"),
                Output::Decide(value) => format!("decides {value}"),
                Output::Respond(id, answer) => format!("answers #{id} with {answer}"),
                Output::Refuse(id) => format!("refuses #{id}"),
                Output::Branch(id) => {
                    format!("takes its link to {} into the tree", names.of(*id))
                }
            },
            Self::Record { value } => format!("records {value}"),
            Self::Note { text } => format!("notes \"{text}\""),
            Self::Mark { mark } => format!("is marked {mark:?}"),
            Self::Panic { text } => format!("panics: {text}"),
        }
    }
}

/// The [phrase](EventKind::phrase), with ids alone.
impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrase(&Names::default()))
    }
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stop {
    /// Nothing was in flight or pending.
    Finished,
    /// A check found its failure before that.
    Violation,
    Panic,
    MaxRounds(u64),
    MaxMessages(u64),
    MaxTimeouts(u64),
    MaxInFlight(u64),
    /// It had run for as long as was planned.
    RunFor(u64),
    Violated(Breach),
    /// A check found that no run terminates from here.
    Endless,
    /// The same, from the time `trapped` on. The run then goes on until it is in the state in which it
    /// was at the time `since`.
    Loop {
        trapped: u64,
        since: u64,
    },
    /// Whoever chose the steps went no further.
    Unfinished,
    TimeLimit,
    Cancelled,
}
