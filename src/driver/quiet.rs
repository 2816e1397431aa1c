//! Keeping expected panics off standard error.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

thread_local! {
    static IS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` without the message that each panic on this thread would print. A search or a check
/// may meet one panic thousands of times, and reports it itself.
///
/// The first call wraps the program's panic hook, which goes on getting all other panics.
pub(crate) fn quietly<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_QUIET.set(self.0);
        }
    }
    static WRAP: Once = Once::new();
    // The hook cannot be changed during a panic.
    if !std::thread::panicking() {
        WRAP.call_once(|| {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !IS_QUIET.get() {
                    usual(info);
                }
            }));
        });
    }
    let _restore = Restore(IS_QUIET.replace(true));
    work()
}
