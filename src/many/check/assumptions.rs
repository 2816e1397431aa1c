//! What an `ok` rests on, in plain words.

use std::ops::RangeInclusive;

use super::bounds::Bounds;
use crate::many::findings::Ends;
use crate::model::judge::Spec;
use crate::model::plan::Plan;
use crate::model::report::words::count;
use crate::model::scenario::{Fault, Settings, Shape};
use crate::protocol::{Argument, Demand, Goal, Id, Parameter};

const MOST_LINKS_LISTED: usize = 12;

/// What the search came across that bears on its claim.
#[derive(Default)]
pub(super) struct Seen {
    pub(super) sets_timeouts: bool,
    /// Some process enters a lock and leaves it within one step.
    pub(super) has_instant_visits: bool,
    /// The bound on timeouts cut some run short.
    pub(super) is_bounded: bool,
    pub(super) has_cycle: bool,
    /// In some state the goal is met.
    pub(super) meets_goal: bool,
    /// If the engines' rounds were explored too, how many a message may take.
    pub(super) longest_delay: Option<u64>,
}

impl Seen {
    pub(super) fn ends(&self) -> Option<Ends> {
        (!self.is_bounded).then_some(if self.has_cycle { Ends::AlmostSurely } else { Ends::Always })
    }
}

pub(super) fn write(bounds: &Bounds, settings: &Settings, plan: &Plan, seen: &Seen) -> Vec<String> {
    let order = if bounds.all_orders { "in any order" } else { "in the order given" };
    let mut lines =
        vec![format!("the ids are {}, {order}", settings.names.list(settings.ids.iter().copied()))];
    lines.extend(network(settings, plan));
    lines.extend(weights(settings, plan));
    lines.extend(options(settings, plan));
    lines.extend(starters(settings, plan, bounds.is_timed || seen.longest_delay.is_some()));
    lines.push(links(bounds, settings));
    lines.extend(if bounds.is_timed {
        timed(bounds, settings, plan, seen)
    } else {
        untimed(bounds, settings, plan, seen)
    });
    if seen.has_cycle && !seen.is_bounded {
        lines.push("no run keeps to a cycle for ever, as each cycle has a way out".into());
    }
    lines
}

fn timed(bounds: &Bounds, settings: &Settings, plan: &Plan, seen: &Seen) -> Vec<String> {
    let mut lines = vec![format!("a message takes {}", rounds(plan, &plan.network.delay))];
    if plan.features.has_timeouts && seen.sets_timeouts {
        lines.push(format!(
            "timers run out on time, and the timeout is {}",
            plan.world.timeout_rounds
        ));
    }
    let flags =
        settings.faults.iter().map(Fault::flag).map(|(flag, value)| format!("--{flag} {value}"));
    let flags = Vec::from_iter(flags.chain(settings.amnesia.then(|| "--amnesia".into())));
    lines.push(match (&flags[..], bounds.crashes) {
        ([], 0) => "no process crashes or pauses, no link is cut, and every clock is true".into(),
        ([], _) => "no process pauses, no link is cut, and every clock is true".into(),
        (_, 0) => format!("the faults are {}, and no others", flags.join(" ")),
        _ => format!("the scheduled faults are {}", flags.join(" ")),
    });
    lines.extend(crashes_for_good(bounds, settings));
    if bounds.crashes > 0 && plan.limits.ends_there {
        lines.push(format!(
            "after a crash later than {}, a run that reaches its last round is judged for safety alone",
            plan.rules().time(plan.limits.last_round_to_recover_from())
        ));
    }
    lines.extend((Spec::of(plan.goal).assumptions)(&plan.rules()));
    if Spec::of(plan.goal).has_clients {
        lines.push(format!("a client {}", visits(plan)));
    }
    lines.push(match plan.limits.ends_there {
        true => format!(
            "a run ends after {} at the latest, and is judged as it stands",
            plan.rules().time(plan.limits.rounds)
        ),
        false => "a run has no last round: it is followed until it terminates".into(),
    });
    lines
}

fn visits(plan: &Plan) -> String {
    let workload = &plan.world.workload;
    format!(
        "holds for {} and thinks for {}",
        rounds(plan, &workload.hold),
        rounds(plan, &workload.think)
    )
}

/// Such as "1 round", or "1 to 3 rounds".
fn rounds(plan: &Plan, range: &RangeInclusive<u64>) -> String {
    let pace = plan.scenario.settings.pace();
    match (*range.start(), *range.end()) {
        (least, most) if least == most => count(least, "round", "rounds") + &pace.aside(least),
        (least, most) => {
            let times =
                pace.time(least).zip(pace.time(most)).map(|(a, b)| format!(" ({a} to {b})"));
            format!("{least} to {most} rounds{}", times.unwrap_or_default())
        }
    }
}

fn untimed(bounds: &Bounds, settings: &Settings, plan: &Plan, seen: &Seen) -> Vec<String> {
    let mut lines = crashes(bounds, settings);
    lines.extend((Spec::of(plan.goal).assumptions)(&plan.rules()));
    if Spec::of(plan.goal).is_store {
        lines.extend(clients(plan));
    }
    if seen.has_instant_visits {
        lines
            .push("a visit that begins and ends within one step overlaps none that follows".into());
    }
    if seen.sets_timeouts {
        lines.push(timeouts(bounds, plan, seen));
    }
    if let Some(most) = bounds.timeouts.filter(|_| seen.is_bounded) {
        lines.push(format!(
            "a run has at most {}; one that needs more is judged for safety alone, and is not shown to end well",
            count(most.into(), "timeout", "timeouts")
        ));
    }
    if Spec::of(plan.goal).has_clients && seen.longest_delay.is_some() {
        lines.push(format!("in rounds, a client {}", visits(plan)));
    }
    lines
}

fn clients(Plan { world, .. }: &Plan) -> [String; 3] {
    let Demand { clients, operations, keys, .. } = world.demand;
    let clients = count(clients.into(), "client makes", "clients each make");
    let later = match operations {
        1 => String::new(),
        _ => {
            format!(
                "; seed {} picks the later ones, and among {}",
                world.seed,
                count(keys, "key", "keys")
            )
        }
    };
    let operations = count(operations, "operation", "operations");
    [
        format!("{clients} {operations}: the first begins with a write, and any other with a read{later}"),
        "a client may call at any moment, and at any process that is up".into(),
        "a client waits until it is answered or its process crashes; a crash or a recovery excuses the answers that are missing then".into(),
    ]
}

fn starters(settings: &Settings, plan: &Plan, has_rounds: bool) -> Option<String> {
    if settings.initiators.is_empty() {
        let end = if plan.goal == Goal::LowestLeader { "highest" } else { "lowest" };
        return (!plan.all_start)
            .then(|| format!("the one initiator is the {end} id that is up at first"));
    }
    let who = settings.names.list(settings.initiators.iter().map(|at| at.id));
    let when = settings.initiators.iter().map(|at| format!("{} in round {}", at.id, at.round));
    Some(match has_rounds {
        false => format!("the initiators are {who}"),
        true => {
            format!("the initiators are {who}; in rounds, {}", Vec::from_iter(when).join(", "))
        }
    })
}

fn network(settings: &Settings, plan: &Plan) -> Option<String> {
    let form = match (&settings.links, settings.shape) {
        (Some(links), _) if links.len() <= MOST_LINKS_LISTED => {
            let links: Vec<String> = links.iter().map(|(a, b)| format!("{a}-{b}")).collect();
            format!("the one with the links {}", links.join(", "))
        }
        (Some(_), _) => format!("the one given, with {} links", plan.world.links.count()),
        (_, Some(Shape::Random)) => format!("the random one of seed {}", settings.seed),
        (_, shape) => format!("of the shape {}", shape.unwrap_or(Shape::Ring)),
    };
    plan.is_on_graph.then(|| format!("the graph is {form}"))
}

/// A graph that is made from a shape takes its weights from the seed.
fn weights(settings: &Settings, plan: &Plan) -> Option<String> {
    plan.reads_weights.then(|| match (&settings.weights, &settings.links) {
        (Some(_), _) => "the links have the weights given".into(),
        (_, Some(_)) => "every link has the weight 1".into(),
        _ => format!(
            "the links have the random weights of seed {}; no others were tried",
            settings.seed
        ),
    })
}

fn options(settings: &Settings, plan: &Plan) -> Option<String> {
    let own = plan.features.parameters.iter().map(|&Parameter { name, number, .. }| {
        match (settings.options.get(name), number) {
            (Some(Argument::Number(value)), _) => format!("{name} is {value}"),
            (Some(Argument::Switch(true)), _) => format!("{name} is on"),
            (_, None) => format!("{name} is off"),
            (_, Some(_)) => match plan.features.lengths.iter().find(|(it, _)| it.name == name) {
                Some((_, default)) => format!("{name} is {default}"),
                None => format!("{name} has its default"),
            },
        }
    });
    let wins = settings.wins.map(|end| format!("the {end} id wins"));
    let diameter = settings.diameter.map(|hops| format!("the diameter is said to be {hops}"));
    let all: Vec<String> = own.chain(wins).chain(diameter).collect();
    (!all.is_empty()).then(|| all.join("; "))
}

fn links(bounds: &Bounds, settings: &Settings) -> String {
    let order = if bounds.reorder { "in any order" } else { "in order" };
    let [lost, copied] = [bounds.losses, bounds.duplicates].map(|bound| match bound {
        0 => "none".into(),
        most => format!("at most {most}"),
    });
    let is_cut = |fault: &Fault| matches!(fault, Fault::Cut { .. } | Fault::Partition(_));
    let links = if settings.faults.iter().any(is_cut) { "links that are not cut" } else { "links" };
    format!("{links} deliver messages {order}, lose {lost} and duplicate {copied}")
}

fn crashes(bounds: &Bounds, settings: &Settings) -> Vec<String> {
    let mut lines = Vec::new();
    let down = settings.faults.iter().filter_map(|fault| match fault {
        Fault::Crash(at) => Some(at.id),
        _ => None,
    });
    let other = if settings.faults.is_empty() { "" } else { " other" };
    if !settings.faults.is_empty() {
        let verb = if settings.faults.len() == 1 { "is" } else { "are" };
        lines.push(format!("{} {verb} down throughout", settings.names.list(down)));
    }
    lines.extend(crashes_for_good(bounds, settings));
    if bounds.restarts > 0 {
        let restarts = count(bounds.restarts.into(), "restart", "restarts");
        let storage = if settings.amnesia { "loses" } else { "keeps" };
        lines.push(format!(
            "a run has at most {restarts}, {}; a process {storage} its stable storage",
            when_and_whom(bounds, settings)
        ));
    }
    match (bounds.crashes, bounds.restarts) {
        (0, 0) => lines.push(format!("no{other} process crashes")),
        (0, _) => lines.push(format!("no{other} process stays down")),
        _ => {}
    }
    lines
}

fn crashes_for_good(bounds: &Bounds, settings: &Settings) -> Option<String> {
    let crashes = count(bounds.crashes.into(), "crash", "crashes");
    (bounds.crashes > 0).then(|| {
        format!("a run has at most {crashes} for good, {}", when_and_whom(bounds, settings))
    })
}

fn when_and_whom(bounds: &Bounds, settings: &Settings) -> String {
    let is_spared = |id: &Id| {
        bounds.spared.contains(id) || (bounds.is_timed && settings.crashes_or_pauses(*id))
    };
    let when = "at any moment, even between two messages of one step";
    match settings.names.list(settings.ids.iter().copied().filter(is_spared)) {
        nobody if nobody.is_empty() => when.into(),
        spared => format!("{when}, and never of {spared}"),
    }
}

fn timeouts(bounds: &Bounds, plan: &Plan, seen: &Seen) -> String {
    if bounds.early_timeouts {
        return "a timeout may fire at any moment".into();
    }
    let delay = rounds(plan, &(1..=seen.longest_delay.unwrap_or(1)));
    format!(
        "timeouts fire only when no message is in flight, or else as on lockstep and sim, where a \
         message takes {delay} and the timeout is {}",
        plan.world.timeout_rounds
    )
}
