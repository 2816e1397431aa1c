//! Holds a program to the rule that a request alone decides its reply.
//!
//! One copy serves many processes, so they could share a global, and agree without a message. Two
//! tests find that out. A request that comes again must get the same reply. And before a verdict is
//! given, fresh copies take a sample of the steps in other orders, and must reply the same too.

use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::discriminant;

use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::child::Child;
use super::hello::Extra;
use super::lines::Line;
use super::program::{Answer, Program, Reply, Request, converse, no_questions};
use super::sample::{Replies, Sample, Step};
use super::values::excerpt;

/// One order can hide what is shared, if its first step happens to write what the others read.
const ORDERS: usize = 3;

const ADVICE: &str = "Processes may share nothing: keep all that one remembers in its state and none \
                      of it in a global, make random choices with draw, and read no clock of your own";

/// A program, and what is remembered of its steps.
pub(super) struct Audited {
    pub(super) program: Program,
    replies: Mutex<Replies>,
    sample: Mutex<Sample>,
}

impl Audited {
    pub(super) fn new(program: Program) -> Self {
        Self { program, replies: Mutex::default(), sample: Mutex::default() }
    }

    /// For a program whose author may know how steps are sampled.
    pub(super) fn audit_thoroughly(&self) {
        self.sample.lock().keeps_all = true;
    }

    /// As [`Program::ask`], for a request on which a verdict rests. `kind` is what such requests
    /// have in common, such as the kind of their message.
    pub(super) fn ask(
        &self,
        kind: &str,
        request: &Request<'_>,
        answer: Answer<'_>,
    ) -> Result<Line, String> {
        let (mut said, mut answers) = (String::from(request.line), Vec::new());
        let Reply { line, text } = self.program.ask(request, &mut |question| {
            let answer = answer(question)?;
            said += &format!("{answer}\n");
            answers.push((question.asked(), answer.clone()));
            Ok(answer)
        })?;
        let earlier = self.replies.lock().other_than(said, &text);
        if let Some(earlier) = earlier
            && let Some(difference) = self.difference(&earlier, &text)?
        {
            return Err(self.accuse(request.occasion, &difference));
        }
        let effects = line.effects.as_deref().unwrap_or_default();
        let output = effects.iter().find_map(|effect| effect.output.as_ref());
        let has_record = effects.iter().any(|effect| effect.record.is_some());
        let kind = (kind, output.map(discriminant), has_record, line.holds, line.error.is_some());
        let kind = BuildHasherDefault::<DefaultHasher>::default().hash_one(kind);
        self.sample.lock().offer(kind, || Step {
            request: request.line.into(),
            occasion: request.occasion.to_string(),
            wanted: request.wanted,
            answers,
            reply: text,
        });
        Ok(line)
    }

    /// Why the program is of no more use. Each verdict waits for this, so the audit is made here.
    pub(super) fn breakdown(&self) -> Option<String> {
        self.program.pool.breakdown().or_else(|| self.audit().err())
    }

    fn audit(&self) -> Result<(), String> {
        let mut steps = self.sample.lock().take_if_due();
        if !steps.is_empty() {
            let is_suspect = self.shared()?.is_none_or(|names| !names.is_empty());
            // The last step comes first, since it had the most to learn from those before it. Each
            // further order begins a little earlier in the second half.
            steps.reverse();
            let shift = steps.len().div_ceil(2 * ORDERS);
            for _ in 0..if is_suspect { ORDERS } else { 1 } {
                self.repeat(&steps)?;
                steps.rotate_left(shift);
            }
        }
        let silence = self.program.pool.require_silence();
        silence.map_err(|cause| self.program.break_down(&"every request had its reply", &cause))
    }

    /// Has a fresh copy take these steps.
    fn repeat(&self, steps: &[Step]) -> Result<(), String> {
        let break_down =
            |cause: String| self.program.break_down(&"a fresh copy was to repeat steps", &cause);
        let mut child = self.program.pool.fresh().map_err(break_down)?;
        for step in steps {
            let difference = match repeat(&mut child, step) {
                Ok(reply) => self.difference(&step.reply, &reply.text)?,
                Err(cause) => Some(format!("given the same request, a fresh copy {cause}")),
            };
            if let Some(difference) = difference {
                return Err(self.accuse(&step.occasion, &difference));
            }
        }
        child.hear_out().map_err(break_down)
    }

    /// What the steps have changed outside the states. `None` if the program cannot tell.
    fn shared(&self) -> Result<Option<Vec<String>>, String> {
        if !self.program.hello.handles(Extra::Shared) {
            return Ok(None);
        }
        let request = Request {
            line: "{\"event\":\"shared\"}\n",
            occasion: &"it was asked what its processes share",
            wanted: ("shared", |reply| reply.shared.is_some()),
        };
        Ok(self.program.ask(&request, &mut no_questions)?.line.shared)
    }

    /// Breaks the program down, and returns why.
    fn accuse(&self, occasion: &dyn Display, difference: &str) -> String {
        let shared = match self.shared().ok().flatten().unwrap_or_default().join(" and ") {
            names if names.is_empty() => names,
            names => {
                format!(" Its handlers change {:.600}, which is shared.", names.replace('`', "'"))
            }
        };
        // After a reply too many, each request is given that of another, which explains it better.
        let surplus = self.program.pool.take_idle().iter_mut().find_map(|it| it.hear_out().err());
        let cause = format!("was not deterministic: {difference}.{shared} {ADVICE}");
        self.program.break_down(occasion, &surplus.unwrap_or(cause))
    }

    /// How two replies to one request differ, if that is in a way that matters.
    fn difference(&self, one: &str, other: &str) -> Result<Option<String>, String> {
        if one == other {
            return Ok(None);
        }
        let [one, other] = [one, other].map(essence);
        for field in ["error", "effects", "holds", "state"] {
            let mut texts =
                [&one, &other].map(|it| it.get(field).unwrap_or(&Value::Null).to_string());
            if field == "state" && texts[0] != texts[1] {
                texts = [self.program.key(&texts[0])?, self.program.key(&texts[1])?];
            }
            // An error may well hold an address or a time.
            let have_both_failed = field == "error" && texts.iter().all(|text| text != "null");
            if texts[0] != texts[1] && !have_both_failed {
                if let ("error", Some(error)) = (field, texts.iter().find(|it| *it != "null")) {
                    let error = excerpt(error.as_bytes());
                    return Ok(Some(format!(
                        "the same request has both succeeded, and failed with {error}"
                    )));
                }
                let [one, other] = from_near_difference(&texts).map(excerpt);
                return Ok(Some(format!(
                    "to the same request it has replied with the {field} {one}, and also {other}"
                )));
            }
        }
        Ok(None)
    }
}

/// Puts the step's request to the child, and gives it the answers that were given then.
fn repeat(child: &mut Child, step: &Step) -> Result<Reply, String> {
    let mut answers = step.answers.clone();
    let request = Request { line: &step.request, occasion: &step.occasion, wanted: step.wanted };
    converse(child, &request, &mut |question| {
        let place = answers.iter().position(|(asked, _)| *asked == question.asked());
        Ok(answers.remove(place.ok_or("asked another question")?).1)
    })
}

/// A reply without its notes and opaque copies. Its effects are sorted, because two copies of a right
/// program may go through a hash table in different orders.
fn essence(reply: &str) -> Map<String, Value> {
    let mut fields: Map<String, Value> = reply.parse().unwrap_or_default();
    let mut effects = Vec::new();
    if let Some(Value::Array(all)) = fields.remove("effects") {
        for effect in all {
            let Value::Object(mut effect) = effect else { continue };
            effect.retain(|name, value| {
                name != "note" && name != "copy" && (name == "record" || !value.is_null())
            });
            if !effect.is_empty() {
                effects.push(Value::Object(effect));
            }
        }
    }
    effects.iter_mut().chain(fields.values_mut()).for_each(Value::sort_all_objects);
    effects.sort_by_cached_key(Value::to_string);
    fields.insert("effects".into(), effects.into());
    fields
}

/// Leaves out most of what two long texts begin with alike, so that an excerpt shows the rest.
fn from_near_difference([one, other]: &[String; 2]) -> [&[u8]; 2] {
    let alike = one.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
    let start = one.floor_char_boundary(alike.saturating_sub(200));
    [one, other].map(|text| &text.as_bytes()[start..])
}
