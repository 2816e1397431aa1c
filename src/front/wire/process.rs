//! One process of a program. Its state is kept here, and each handler is a request.

use std::fmt::{self, Display};
#[cfg(feature = "check")]
use std::hash::{Hash, Hasher};
use std::panic::resume_unwind;
use std::sync::Arc;

use serde_json::json;

use super::hello::Extra;
use super::lines::{Line, Named};
use super::program::{Program, Request, Wanted, no_questions};
use super::spec::Programs;
use super::values::{Json, Letter, excerpt};
use super::{effects, questions};
use crate::algorithms::mutex::Client;
use crate::model::judge::Spec;
use crate::protocol::{
    self, AnyContext, Id, LinkKind, Message, Packet, Record, Route, State, TimerName, World,
};

const STATE: Wanted = ("state", |reply| reply.state.is_some());

#[derive(Clone)]
pub(super) struct Process {
    programs: Arc<Programs>,
    /// Known from the first step on.
    id: Id,
    memory: Memory,
    /// Whether it has crashed, and taken no step since.
    is_down: bool,
    records: Vec<Record>,
    shown: Vec<(&'static str, String)>,
}

/// All that decides what a process does next.
#[derive(Clone, Default)]
struct Memory {
    /// Whether it is up and has taken a step. If not, the state is what survived a crash.
    is_running: bool,
    /// `None` is `null`.
    state: Option<Json>,
    client: Client,
}

impl Memory {
    fn text(&self) -> &str {
        self.state.as_ref().map_or("null", Json::text)
    }

    /// The fields `id`, `state` and, in a lock, `client`.
    fn fields(&self, id: Id, program: &Program, world: &World) -> String {
        let mut fields = format!("\"id\":{id},\"state\":{}", self.text());
        if Spec::of(program.hello.description.goal).has_clients {
            let (place, visits_left) = self.client.status(world);
            fields += &format!(",\"client\":{{\"is\":\"{place}\",\"visits_left\":{visits_left}}}");
        }
        fields
    }
}

/// The fields that say what the scenario has chosen, each with a comma before it.
pub(super) fn settings(world: &World) -> String {
    let mut fields = String::new();
    if !world.arguments.is_empty() {
        fields += &format!(",\"options\":{}", json!(world.arguments));
    }
    if world.standing_mask != 0 {
        fields += ",\"wins\":\"lowest\"";
    }
    fields
}

/// A handler fails by panicking. This way prints nothing, as no line of ours is at fault.
pub(super) fn fail(text: String) -> ! {
    resume_unwind(Box::new(text))
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Start,
    Message { event: &'static str, from: Route, letter: &'a Letter },
    Timeout(&'a Json),
    Request(protocol::Request),
}

impl Input<'_> {
    fn fields(self, world: &World) -> String {
        match self {
            Self::Start => r#""event":"start""#.into(),
            Self::Message { event, from, letter } => {
                let from = match world.links.kind() {
                    LinkKind::Ring => format!("\"{}\"", from.port),
                    _ => world.id(from.peer).to_string(),
                };
                format!(r#""event":"{event}","from":{from},"message":{}"#, letter.json())
            }
            Self::Request(protocol::Request { id, client, operation }) => format!(
                r#""event":"request","request":{id},"from":{client},"operation":{}"#,
                operation.json()
            ),
            Self::Timeout(timer) => format!(r#""event":"timeout","timer":{timer}"#),
        }
    }

    /// What it has in common with other inputs.
    fn kind(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Message { letter, .. } => letter.kind(),
            Self::Timeout(_) => "timeout",
            Self::Request(_) => "request",
        }
    }

    /// What follows the process to make a sentence.
    fn phrase(self, world: &World) -> String {
        match self {
            Self::Request(request) => format!("was asked to {}", request.operation),
            Self::Start => "started".into(),
            Self::Message { from, letter, .. } => {
                let letter = excerpt(format!("{letter:?}").as_bytes());
                match world.links.kind() {
                    LinkKind::Ring => format!("got {letter} from the {}", from.port),
                    _ => format!("got {letter} from {}", world.name(from.peer)),
                }
            }
            Self::Timeout(timer) => {
                format!("had its timer {} run out", excerpt(format!("{timer:?}").as_bytes()))
            }
        }
    }
}

impl Process {
    pub(super) fn new(programs: Arc<Programs>) -> Self {
        let (memory, records, shown) = Default::default();
        Self { programs, id: 0, memory, is_down: false, records, shown }
    }

    /// As an invariant sees it: `None` unless it is up and has taken a step.
    pub(super) fn snapshot(&self, world: &World) -> Option<String> {
        let fields = || self.memory.fields(self.id, &self.programs.own.program, world);
        self.memory.is_running.then(|| format!("{{{}}}", fields()))
    }

    /// Its entry among the `records` of a snapshot.
    pub(super) fn records(&self, id: Id) -> String {
        let values = Vec::from_iter(self.records.iter().map(Record::to_string)).join(",");
        format!("{{\"id\":{id},\"is_up\":{},\"values\":[{values}]}}", !self.is_down)
    }

    /// Writes all that decides what it does next. If the program breaks down over that, the check's
    /// result is thrown away.
    #[cfg(feature = "check")]
    pub(super) fn hash(&self, mut hasher: &mut dyn Hasher) {
        let Memory { is_running, client, .. } = &self.memory;
        (is_running, self.programs.own.program.key(self.memory.text()).ok(), client)
            .hash(&mut hasher);
        (self.is_down, &self.records).hash(&mut hasher);
    }

    fn handle(&mut self, cx: &mut AnyContext<'_>, input: Input<'_>) {
        let (world, index, program) = (cx.world, cx.index(), &self.programs.own.program);
        self.id = cx.id();
        let answers = match program.hello.handles(Extra::Answers) {
            true => questions::foreseen(&self.programs.description, cx),
            false => String::new(),
        };
        let line = format!(
            "{{{},{}{}{answers}{}}}\n",
            self.memory.fields(self.id, program, world),
            input.fields(world),
            settings(world),
            if cx.is_watched() { ",\"watched\":true" } else { "" }
        );
        let occasion: &dyn Display =
            &fmt::from_fn(|f| write!(f, "process {} {}", world.name(index), input.phrase(world)));
        let mut failure = None;
        let reply = self.programs.own.ask(
            input.kind(),
            &Request { line: &line, occasion, wanted: STATE },
            &mut |it| questions::answer(it, &self.programs.description, cx, &mut failure),
        );
        let mut reply = reply.unwrap_or_else(|breakdown| fail(breakdown));
        if let Err(text) = failure.or(reply.error.take()).map_or_else(|| self.apply(reply, cx), Err)
        {
            fail(format!("{text} (when it {})", input.phrase(world)));
        }
    }

    fn apply(&mut self, reply: Line, cx: &mut AnyContext<'_>) -> Result<(), String> {
        (self.memory.is_running, self.is_down) = (true, false);
        self.memory.state = reply.state.filter(|state| !state.is_null()).map(Json::new);
        let shown = reply.show.filter(|_| cx.is_watched());
        self.shown = shown.map_or(Ok(Vec::new()), Named::into_texts)?;
        let lines = reply.effects.unwrap_or_default();
        let may_set_timers = self.programs.judge().program.hello.may_set_timers();
        if !may_set_timers && lines.iter().any(|line| line.set.is_some()) {
            return Err("it sets a timer, which the feature \"no-timers\" forbids".into());
        }
        lines.into_iter().try_for_each(|line| effects::push(line, &mut self.memory.client, cx))
    }

    /// What survives a crash of the running process.
    fn stable(&self) -> Option<Json> {
        let (id, state) = (self.id, self.memory.text());
        let line = format!("{{\"id\":{id},\"state\":{state},\"event\":\"crash\"}}\n");
        let occasion = format!("process {id} crashed");
        let request = Request { line: &line, occasion: &occasion, wanted: STATE };
        let reply = self.programs.own.ask("crash", &request, &mut no_questions);
        match reply.unwrap_or_else(|breakdown| fail(breakdown)) {
            Line { error: Some(text), .. } => fail(format!("{text} (when it crashed)")),
            Line { state, .. } => state.filter(|state| !state.is_null()).map(Json::new),
        }
    }
}

impl State for Process {
    fn start(&mut self, mut cx: AnyContext<'_>) {
        self.handle(&mut cx, Input::Start);
    }

    fn receive(&mut self, mut cx: AnyContext<'_>, packet: &mut Packet) {
        let (from, letter) = (packet.route(), cx.open(packet));
        self.handle(&mut cx, Input::Message { event: "receive", from, letter: letter.get() });
    }

    fn wake(&mut self, mut cx: AnyContext<'_>, packet: &mut Packet) {
        let (from, letter) = (packet.route(), cx.open(packet));
        let event = if self.programs.own.program.hello.handles(Extra::Wake) {
            "wake"
        } else {
            self.handle(&mut cx, Input::Start);
            "receive"
        };
        self.handle(&mut cx, Input::Message { event, from, letter: letter.get() });
    }

    fn timeout(&mut self, mut cx: AnyContext<'_>, timer: &TimerName) {
        self.handle(&mut cx, Input::Timeout(timer.get()));
    }

    fn request(&mut self, mut cx: AnyContext<'_>, request: protocol::Request) {
        self.handle(&mut cx, Input::Request(request));
    }

    fn record(&mut self, record: Record) {
        self.records.push(record);
    }

    fn crash(&mut self, amnesia: bool) {
        self.is_down = true;
        let state = match self.memory.is_running {
            _ if amnesia || !self.programs.own.program.hello.handles(Extra::Crash) => None,
            true => self.stable(),
            false => self.memory.state.take(),
        };
        self.memory = Memory { state, ..Memory::default() };
        self.shown.clear();
    }

    fn show(&self) -> Vec<(&'static str, String)> {
        self.shown.clone()
    }
}
