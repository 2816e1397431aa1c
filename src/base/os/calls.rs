//! The calls to Linux that `std` does not wrap.

#![allow(unsafe_code)]

use std::ffi::{CString, c_int, c_ulong, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{io, ptr};

use parking_lot::Mutex;

/// From Linux 6.13: makes pages fault, without splitting their mapping as `mprotect` does.
const MADV_GUARD_INSTALL: c_int = 102;

/// `procfs` has this too, but finds it in a way that crashes under Valgrind.
pub(crate) fn page_bytes() -> u64 {
    setting(libc::_SC_PAGESIZE).unwrap_or(4096)
}

/// Those of the machine, whichever this program may use.
pub(super) fn cores() -> u64 {
    setting(libc::_SC_NPROCESSORS_ONLN).unwrap_or(1)
}

/// The number of the core that this thread is running on, or 0 if the system does not say.
pub(crate) fn current_core() -> usize {
    // SAFETY: the call takes nothing, and touches no memory of ours.
    unsafe { libc::sched_getcpu() }.try_into().unwrap_or(0)
}

fn setting(name: c_int) -> Option<u64> {
    // SAFETY: the call takes an integer, and touches no memory of ours.
    unsafe { libc::sysconf(name) }.try_into().ok()
}

/// The size to ask for, so that a thread has this much of its stack to use. glibc keeps a thread's
/// local storage in the same block, and refuses a block below a size that differs between machines.
pub(crate) fn whole_stack_bytes(usable_bytes: usize) -> usize {
    let least = setting(libc::_SC_THREAD_STACK_MIN).unwrap_or(0) as usize;
    let local_storage = least_with_local_storage().map_or(0, |it| it.saturating_sub(least));
    usable_bytes.max(least).saturating_add(local_storage)
}

/// Only glibc can tell, by a function that no header declares. `std` asks it too.
fn least_with_local_storage() -> Option<usize> {
    type Ask = unsafe extern "C" fn(*const libc::pthread_attr_t) -> usize;
    let mut attributes = MaybeUninit::uninit();
    // SAFETY: the function has had this signature in every glibc that has it, and it is called only
    // if it was found, with attributes that have been filled in.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, c"__pthread_get_minstack".as_ptr());
        let ask = std::mem::transmute::<*mut c_void, Option<Ask>>(address)?;
        (libc::pthread_attr_init(attributes.as_mut_ptr()) == 0).then(|| {
            let bytes = ask(attributes.as_ptr());
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            bytes
        })
    }
}

/// Makes a write past `ulimit -f` an error, where its signal would kill the program. A handler is
/// used because an ignored signal would stay ignored in any program that this one starts.
#[cfg(feature = "cli")]
pub(crate) fn survive_file_size_limit() {
    extern "C" fn carry_on(_signal: c_int) {}
    // SAFETY: the handler does nothing, which is safe at any moment.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as extern "C" fn(c_int) as libc::sighandler_t) };
}

/// One mapping, cut into stacks that each have a guard page below.
struct Stacks {
    base: *mut c_void,
    count: u32,
    page_bytes: usize,
    /// A guard and its stack.
    stride: usize,
}

impl Stacks {
    fn map(count: u32, stack_bytes: usize) -> io::Result<Self> {
        let page_bytes = page_bytes() as usize;
        let stride = (stack_bytes.div_ceil(page_bytes) + 1).saturating_mul(page_bytes);
        let bytes = stride.checked_mul(count as usize).ok_or(io::ErrorKind::OutOfMemory)?;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // A thread uses little of its stack: so no memory is set aside, and no page is huge.
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: the kernel chooses the address, so nothing that is mapped is replaced.
        match unsafe { libc::mmap(ptr::null_mut(), bytes, access, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            base => Ok(Self { base, count, page_bytes, stride }),
        }
    }

    fn guard_page(&self, index: u32) -> *mut c_void {
        assert!(index < self.count);
        self.base.wrapping_byte_add(index as usize * self.stride)
    }

    fn advise_guard_page(&self, index: u32, advice: c_int) -> io::Result<()> {
        // SAFETY: the page is in our mapping, and is no part of any stack.
        match unsafe { libc::madvise(self.guard_page(index), self.page_bytes, advice) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and `PooledThreads` joins its threads before it drops this.
        unsafe { libc::munmap(self.base, self.stride * self.count as usize) };
    }
}

/// Whether guards work here. An emulator may accept the advice and ignore it, so one is tried.
pub(crate) fn can_pool_stacks() -> bool {
    Stacks::map(1, 0).is_ok_and(|stacks| {
        stacks.advise_guard_page(0, MADV_GUARD_INSTALL).is_ok()
            && stacks
                .advise_guard_page(0, libc::MADV_POPULATE_READ)
                .is_err_and(|error| error.raw_os_error() == Some(libc::EFAULT))
    })
}

/// What a thread is to do, and its index.
type Job<'a> = (Arc<dyn Fn(u32) + Send + Sync + 'a>, u32);

/// Threads whose stacks are cut from one mapping, where `std::thread` makes four mappings a thread.
/// Dropping it joins them, even during a panic. It must not be leaked unless `'a` is `'static`.
pub(crate) struct PooledThreads<'a> {
    threads: Vec<libc::pthread_t>,
    jobs: Vec<Job<'a>>,
    stacks: Stacks,
}

// SAFETY: any thread may join the threads and unmap their stacks.
unsafe impl Send for PooledThreads<'_> {}

impl<'a> PooledThreads<'a> {
    /// Room for `count` threads, each of which will run `body` with its index. A panic that leaves
    /// `body` aborts the program.
    pub(crate) fn new(
        count: u32,
        stack_bytes: usize,
        body: Arc<dyn Fn(u32) + Send + Sync + 'a>,
    ) -> io::Result<Self> {
        let stacks = Stacks::map(count, stack_bytes)?;
        let jobs = Vec::from_iter((0..count).map(|index| (Arc::clone(&body), index)));
        Ok(Self { threads: Vec::with_capacity(jobs.len()), jobs, stacks })
    }

    pub(crate) fn spawn_next(&mut self) -> io::Result<()> {
        extern "C" fn begin(job: *mut c_void) -> *mut c_void {
            // SAFETY: this is the `Job` passed below, which stays in place until the thread is joined.
            let (body, index) = unsafe { &*job.cast::<Job<'_>>() };
            body(*index);
            ptr::null_mut()
        }
        let check = |code| if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) };

        let (index, Stacks { page_bytes, stride, .. }) = (self.threads.len(), &self.stacks);
        self.stacks.advise_guard_page(index as u32, MADV_GUARD_INSTALL)?;
        let stack = self.stacks.guard_page(index as u32).wrapping_byte_add(*page_bytes);
        let job = ptr::from_ref(&self.jobs[index]).cast_mut().cast();
        let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let attributes = attributes.as_mut_ptr();
        // SAFETY: the attributes and the handle are used only once a call has filled them in. No
        // other thread gets this stack, and it stays mapped until this one has been joined.
        unsafe {
            check(libc::pthread_attr_init(attributes))?;
            let created =
                check(libc::pthread_attr_setstack(attributes, stack, stride - page_bytes))
                    .and_then(|()| {
                        check(libc::pthread_create(thread.as_mut_ptr(), attributes, begin, job))
                    });
            libc::pthread_attr_destroy(attributes);
            created.map(|()| self.threads.push(thread.assume_init()))
        }
    }
}

impl Drop for PooledThreads<'_> {
    fn drop(&mut self) {
        // The last to be started is about the last to end, so this sleeps only a few times.
        for thread in self.threads.drain(..).rev() {
            // SAFETY: each thread is joinable, and is joined once.
            if unsafe { libc::pthread_join(thread, ptr::null_mut()) } != 0 {
                // It may still be using its stack, and what it borrowed.
                std::process::abort();
            }
        }
    }
}

/// The name that `top` and debuggers show. The kernel keeps its first 15 bytes.
pub(crate) fn name_this_thread(name: &str) {
    if let Ok(name) = CString::new(name) {
        // SAFETY: the kernel only reads the string, and no further than its end.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
}

/// Recent kernels give each program a futex table sized for its cores, so thousands of sleeping
/// threads share a few slots. The table belongs to the whole program: only grow it, and carry on
/// if the kernel refuses.
pub(crate) fn grow_futex_table(threads: usize) {
    const PR_FUTEX_HASH: c_int = 78;
    const SET_SLOTS: c_ulong = 1;
    const GET_SLOTS: c_ulong = 2;
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

    if threads < 256 {
        return;
    }
    let prctl = |operation: c_ulong, slots: c_ulong| {
        let unused: c_ulong = 0;
        // SAFETY: the call takes integers only, and touches no memory of ours.
        unsafe { libc::prctl(PR_FUTEX_HASH, operation, slots, unused, unused) }
    };
    let _guard = ONE_AT_A_TIME.lock();
    let wanted = (2 * threads).next_power_of_two();
    if usize::try_from(prctl(GET_SLOTS, 0)).is_ok_and(|slots| slots < wanted) {
        prctl(SET_SLOTS, wanted as c_ulong);
    }
}
