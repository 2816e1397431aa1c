//! How `lockstep` uses the machine's cores.

use std::sync::{Barrier, Mutex};

use ringleader::{Output, Scenario, Verdict};

use crate::common::Script;

#[test]
fn sixty_four_handlers_that_wait_for_each_other_all_finish() {
    let meeting = Barrier::new(64);
    let script = Script(&|cx, _| {
        meeting.wait();
        cx.output(Output::Leader(1));
    });
    assert_eq!(Scenario::new(1..=64).run(|_| script.clone()).unwrap().verdict(), Verdict::Ok);
}

#[cfg(target_os = "linux")]
#[test]
fn a_thread_or_a_program_that_a_handler_starts_may_use_every_core() {
    let allowed = || {
        let grep = ["Cpus_allowed_list", "/proc/self/status"];
        let of_program = std::process::Command::new("grep").args(grep).output().unwrap().stdout;
        let of_thread = std::thread::spawn(std::thread::available_parallelism).join().unwrap();
        (String::from_utf8(of_program).unwrap(), of_thread.unwrap())
    };
    let (outside, inside) = (allowed(), Mutex::new(Vec::new()));
    let script = Script(&|cx, _| {
        inside.lock().unwrap().push(allowed());
        cx.output(Output::Leader(1));
    });
    assert_eq!(Scenario::new(1..=8).run(|_| script.clone()).unwrap().verdict(), Verdict::Ok);
    assert_eq!(*inside.lock().unwrap(), vec![outside; 8]);
}
