//! The allocator, and what the program does when a limit on its address space leaves it no memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::{Once, OnceLock};

use mimalloc::MiMalloc;
use storm_pack::Diagnostic;
use storm_sandbox::address_space;
use storm_world::Problem;

use crate::output::json;

/// Each thread that compiles needs room of its own, so a limit allows one thread for so many bytes.
const BYTES_PER_THREAD: u64 = 512 << 20;
/// A panic is put down to the limit if even this much cannot be had.
const PROBE_BYTES: usize = 32 << 20;

/// Whether it is JSON, and the text. It is put into words beforehand, since that takes memory.
static LAST_WORDS: OnceLock<(bool, String)> = OnceLock::new();

/// mimalloc is quicker at the many small things that a tick makes and drops. But it reserves address space a
/// gibibyte at a time, which would leave plugins none under a limit, so the system's allocator is used there.
pub(crate) struct Allocator;

/// It is asked only once, so that memory always goes back to the allocator that it came from.
fn is_limited() -> bool {
    static IS_LIMITED: OnceLock<bool> = OnceLock::new();
    *IS_LIMITED.get_or_init(|| address_space::limit().is_some())
}

fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { exhausted() } else { memory }
}

// SAFETY: each call goes on unchanged to one of two allocators, and to the same one for the whole process.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if is_limited() { or_exit(System.alloc(layout)) } else { MiMalloc.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe {
            if is_limited() { or_exit(System.alloc_zeroed(layout)) } else { MiMalloc.alloc_zeroed(layout) }
        }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            match is_limited() {
                true => or_exit(System.realloc(memory, layout, size)),
                false => MiMalloc.realloc(memory, layout, size),
            }
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe {
            if is_limited() { System.dealloc(memory, layout) } else { MiMalloc.dealloc(memory, layout) }
        }
    }
}

/// The limit in words, if there is one.
pub(crate) fn described_limit() -> Option<String> {
    address_space::limit().map(|bytes| format!("its address space is limited to {} MiB", bytes >> 20))
}

/// How many threads the limit has room for, if there is a limit.
pub(crate) fn affordable_threads() -> Option<usize> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    address_space::limit().map(|bytes| (bytes / BYTES_PER_THREAD).clamp(1, cores as u64) as usize)
}

/// Makes each way of running out of memory end in one message, and in exit status 3. No thread may have started.
pub(crate) fn prepare(is_json: bool) {
    let problem = match described_limit() {
        Some(limit) => Problem::new(format!("Storm has run out of memory: {limit}"))
            .or_help("raise that limit, as with `ulimit -v unlimited`"),
        None => Problem::new("Storm has run out of memory: the system refuses it more"),
    };
    let diagnostic = Diagnostic::from(problem);
    let words = if is_json {
        let error = json::merged(serde_json::json!({ "event": "error" }), json::diagnostic(&diagnostic));
        format!("{error}\n{}\n", serde_json::json!({ "event": "end", "ok": false, "errors": 1 }))
    } else {
        diagnostic.render(false) + "\n"
    };
    // Standard output makes its buffer when it is first used.
    _ = io::stdout().flush();
    _ = LAST_WORDS.set((is_json, words));
    address_space::on_exhaustion(exhausted);
    if !is_limited() {
        return;
    }
    // SAFETY: it only sets an option. Without it glibc reserves 64 MiB for each thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the option has no safe interface")]
    let _ = unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    // Libraries panic when they cannot start a thread or map a stack.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(PROBE_BYTES)));
        usual(panic);
    }));
}

/// It allocates nothing.
pub(crate) fn exhausted() -> ! {
    static SAID: Once = Once::new();
    SAID.call_once(|| {
        _ = match LAST_WORDS.get() {
            Some((true, words)) => io::stdout().write_all(words.as_bytes()),
            Some((false, words)) => io::stderr().write_all(words.as_bytes()),
            None => io::stderr().write_all(b"error: Storm has run out of address space: see `ulimit -v`\n"),
        };
    });
    std::process::exit(3)
}
