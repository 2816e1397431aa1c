//! The flags that give faults.

use std::ops::Bound;

use clap::Args;

use super::flags::given;
use super::numbers;
use super::processes::{Processes, each};
use super::values;
use crate::Scenario;
use crate::cli::problem::Problem;

/// They stay text until the processes' names are known, and `compare` has taken its lists apart.
#[derive(Args, Clone)]
#[command(next_help_heading = "Faults")]
pub struct Faults {
    /// Crash a process, by default in round 0; may be repeated. In any fault, 'leader' is whoever leads then
    #[arg(long, value_name = "ID[@ROUND]", value_delimiter = ',')]
    crash: Vec<String>,
    /// Bring a crashed process back with only its stable storage; may be repeated
    #[arg(long, value_name = "ID@ROUND", value_delimiter = ',')]
    recover: Vec<String>,
    /// Have a process that recovers lose its stable storage too
    #[arg(long)]
    amnesia: bool,
    /// Have a process take no step from round FROM until round TO; may be repeated
    #[arg(long, value_name = "ID@FROM..TO")]
    pause: Vec<String>,
    /// Cut one link both ways; may be repeated
    #[arg(long, value_name = "A-B[@FROM..TO]")]
    cut: Vec<String>,
    /// Drop the messages from A to B, and not those from B to A; may be repeated
    #[arg(long, value_name = "A-B[@FROM..TO]")]
    one_way_cut: Vec<String>,
    /// Cut the links between groups, from round FROM until round TO; may be repeated
    #[arg(long, value_name = "1,2/3..6[@FROM..TO]")]
    partition: Vec<String>,
    /// Lose each message with this probability
    #[arg(long, value_name = "P")]
    loss: Option<String>,
    /// Copy each message with this probability
    #[arg(long, value_name = "P")]
    duplicate: Option<String>,
    /// Rounds that a message takes [default: 1, or 1..3 with --reorder]
    #[arg(long, value_name = "MIN..MAX")]
    delay: Option<String>,
    /// Let messages overtake others on their link
    #[arg(long)]
    reorder: bool,
    /// As --delay, for one link; 'A-*' is every link of A, and 'A>B' one direction; may be repeated
    #[arg(long, value_name = "A-B=MIN..MAX[@FROM..TO]")]
    link_delay: Vec<String>,
    /// As --loss, for one link, written as for --link-delay; may be repeated
    #[arg(long, value_name = "A-B=P[@FROM..TO]")]
    link_loss: Vec<String>,
    /// Have a process's clock, and so its timers, run at RATE times the true one; may be repeated
    #[arg(long, value_name = "ID=RATE[@FROM..TO]")]
    drift: Vec<String>,
    /// Have a process's clock step by N rounds, which its timers do not notice; may be repeated
    #[arg(long, value_name = "ID=+N@ROUND")]
    jump: Vec<String>,
}

impl Faults {
    pub fn apply(&self, scenario: Scenario) -> Result<Scenario, Problem> {
        let all = Processes::of(&scenario).or_leader();
        let scenario = self.strike_processes(&all, scenario)?;
        let scenario = self.strike_links(&all, scenario)?;
        let scenario = self.strike_clocks(&all, scenario)?;
        let loss = each("loss", self.loss.as_slice(), values::probability)?;
        let duplicate = each("duplicate", self.duplicate.as_slice(), values::probability)?;
        let delay = each("delay", self.delay.as_slice(), values::rounds)?;
        let scenario = given(scenario, loss, Scenario::loss);
        let scenario = given(scenario, duplicate, Scenario::duplicate);
        let scenario = given(scenario, delay, Scenario::delay);
        Ok(if self.reorder { scenario.reorder() } else { scenario })
    }

    /// Each value that was given, with its flag.
    pub fn texts(&mut self) -> Vec<(&'static str, &mut String)> {
        let flags: [(&str, &mut [String]); 13] = [
            ("crash", &mut self.crash),
            ("recover", &mut self.recover),
            ("pause", &mut self.pause),
            ("cut", &mut self.cut),
            ("one-way-cut", &mut self.one_way_cut),
            ("partition", &mut self.partition),
            ("loss", self.loss.as_mut_slice()),
            ("duplicate", self.duplicate.as_mut_slice()),
            ("delay", self.delay.as_mut_slice()),
            ("link-delay", &mut self.link_delay),
            ("link-loss", &mut self.link_loss),
            ("drift", &mut self.drift),
            ("jump", &mut self.jump),
        ];
        let mut texts = Vec::new();
        for (flag, values) in flags {
            texts.extend(values.iter_mut().map(|text| (flag, text)));
        }
        texts
    }

    /// The flags without a value that were given.
    pub fn switches(&self) -> impl Iterator<Item = &'static str> {
        [self.amnesia.then_some("amnesia"), self.reorder.then_some("reorder")].into_iter().flatten()
    }

    fn strike_processes(
        &self,
        all: &Processes,
        mut scenario: Scenario,
    ) -> Result<Scenario, Problem> {
        for (id, round) in all.each_at("crash", &self.crash)? {
            scenario = scenario.crash(id, round);
        }
        for (id, round) in all.each_at("recover", &self.recover)? {
            scenario = scenario.recover(id, round);
        }
        for (id, rounds) in spells("pause", &self.pause, &|who| all.one(who))? {
            scenario = scenario.pause(id, rounds);
        }
        Ok(if self.amnesia { scenario.amnesia() } else { scenario })
    }

    fn strike_links(&self, all: &Processes, mut scenario: Scenario) -> Result<Scenario, Problem> {
        let pair = |text: &str| all.pair(text);
        for ((a, b), rounds) in spells("cut", &self.cut, &pair)? {
            scenario = scenario.cut(a, b, rounds);
        }
        for ((a, b), rounds) in spells("one-way-cut", &self.one_way_cut, &pair)? {
            scenario = scenario.one_way_cut(a, b, rounds);
        }
        for (groups, rounds) in spells("partition", &self.partition, &|it| all.groups(it))? {
            scenario = scenario.partition(groups, rounds);
        }
        let link = |text: &str| all.link(text);
        let slow = |text: &str| assignment(text, "1-2=5..9", link, values::rounds);
        for ((link, delay), rounds) in spells("link-delay", &self.link_delay, &slow)? {
            scenario = scenario.link_delay(link, delay, rounds);
        }
        let lossy = |text: &str| assignment(text, "1-2=0.3", link, values::probability);
        for ((link, loss), rounds) in spells("link-loss", &self.link_loss, &lossy)? {
            scenario = scenario.link_loss(link, loss, rounds);
        }
        Ok(scenario)
    }

    fn strike_clocks(&self, all: &Processes, mut scenario: Scenario) -> Result<Scenario, Problem> {
        let rate = |text: &str| {
            text.trim().parse().map_err(|_| format!("'{text}' is not a rate, such as 0.75"))
        };
        let drift = |text: &str| assignment(text, "1=0.75", |it| all.one(it), rate);
        for ((id, rate), rounds) in spells("drift", &self.drift, &drift)? {
            scenario = scenario.drift(id, rate, rounds);
        }
        let jump = |text: &str| {
            let (what, round) =
                text.rsplit_once('@').ok_or("say in which round, as in 1=+40@25")?;
            let step = assignment(what, "1=+40@25", |it| all.one(it), numbers::shift)?;
            Ok((step, numbers::length(round)?))
        };
        for ((id, by), round) in each("jump", &self.jump, jump)? {
            scenario = scenario.jump(id, by, round);
        }
        Ok(scenario)
    }
}

/// The rounds for which a fault lasts.
type Rounds = (Bound<u64>, Bound<u64>);

/// The values of a flag of the form `WHAT[@FROM..TO]`, where either round may be left out.
fn spells<T>(
    flag: &str,
    values: &[String],
    what: &dyn Fn(&str) -> Result<T, String>,
) -> Result<Vec<(T, Rounds)>, Problem> {
    each(flag, values, |text| {
        let (subject, rounds) = text.rsplit_once('@').unwrap_or((text, ""));
        let (from, until) = rounds.split_once("..").unwrap_or((rounds, ""));
        Ok((what(subject)?, (bound(from, Bound::Included)?, bound(until, Bound::Excluded)?)))
    })
}

fn bound(text: &str, kind: fn(u64) -> Bound<u64>) -> Result<Bound<u64>, String> {
    if text.is_empty() {
        return Ok(Bound::Unbounded);
    }
    numbers::length(text).map(kind).map_err(|cause| format!("{cause}; write the rounds as @5..20"))
}

/// `SUBJECT=VALUE`
fn assignment<S, V>(
    text: &str,
    example: &str,
    subject: impl Fn(&str) -> Result<S, String>,
    value: impl Fn(&str) -> Result<V, String>,
) -> Result<(S, V), String> {
    let (left, right) =
        text.rsplit_once('=').ok_or_else(|| format!("write it with '=', as in {example}"))?;
    Ok((subject(left)?, value(right)?))
}
