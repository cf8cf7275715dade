//! The allocator, and a clean exit when memory or address space runs out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::{Once, OnceLock};

use mimalloc::MiMalloc;
use storm_pack::Diagnostic;
use storm_sandbox::address_space;
use storm_world::Problem;

use crate::output::json;

/// Each thread that compiles plugins needs address space, so under a limit there is one thread for this many
/// bytes.
const BYTES_PER_THREAD: u64 = 512 << 20;
/// A panic is reported as running out of memory if this many bytes cannot be allocated.
const PROBE_BYTES: usize = 32 << 20;

/// The out-of-memory message, and whether it is JSON. It is formatted in advance, since formatting allocates.
static OUT_OF_MEMORY_MESSAGE: OnceLock<(bool, String)> = OnceLock::new();

/// Uses mimalloc, which is faster at a tick's many small allocations. Under a limit on address space it uses
/// the system's allocator, because mimalloc reserves a gibibyte at a time and would leave none for plugins.
pub(crate) struct Allocator;

/// Whether the address space is limited. The answer is cached, so that memory always returns to the allocator
/// that it came from.
fn is_limited() -> bool {
    static IS_LIMITED: OnceLock<bool> = OnceLock::new();
    *IS_LIMITED.get_or_init(|| address_space::limit().is_some())
}

fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { exit_out_of_memory() } else { memory }
}

// SAFETY: each call is passed unchanged to one of two allocators, and to the same one for the whole process.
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

/// Describes the limit on address space for a message, if there is a limit.
pub(crate) fn described_limit() -> Option<String> {
    address_space::limit().map(|bytes| format!("its address space is limited to {} MiB", bytes >> 20))
}

/// How many threads the limit has room for, if there is a limit.
pub(crate) fn affordable_threads() -> Option<usize> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    address_space::limit().map(|bytes| (bytes / BYTES_PER_THREAD).clamp(1, cores as u64) as usize)
}

/// Makes every way of running out of memory end in one message and exit status 3. Call it before any thread
/// starts.
pub(crate) fn prepare(is_json: bool) {
    let problem = match described_limit() {
        Some(limit) => Problem::new(format!("Storm has run out of memory: {limit}"))
            .or_help("raise that limit, as with `ulimit -v unlimited`"),
        None => Problem::new("Storm has run out of memory: the system refuses it more"),
    };
    let diagnostic = Diagnostic::from(problem);
    let message = if is_json {
        let error = json::merged(serde_json::json!({ "event": "error" }), json::diagnostic(&diagnostic));
        format!("{error}\n{}\n", serde_json::json!({ "event": "end", "ok": false, "errors": 1 }))
    } else {
        diagnostic.render(false) + "\n"
    };
    // Standard output allocates its buffer on first use, so use it while there is memory.
    _ = io::stdout().flush();
    _ = OUT_OF_MEMORY_MESSAGE.set((is_json, message));
    address_space::on_exhaustion(exit_out_of_memory);
    if !is_limited() {
        return;
    }
    // SAFETY: the call only sets an option. Without that option, glibc reserves 64 MiB for each thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the option has no safe interface")]
    let _ = unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    // Libraries panic when they cannot start a thread or map a stack.
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(PROBE_BYTES)));
        default_hook(panic);
    }));
}

/// Prints the out-of-memory message and exits, without allocating.
pub(crate) fn exit_out_of_memory() -> ! {
    static PRINTED: Once = Once::new();
    PRINTED.call_once(|| {
        _ = match OUT_OF_MEMORY_MESSAGE.get() {
            Some((true, message)) => io::stdout().write_all(message.as_bytes()),
            Some((false, message)) => io::stderr().write_all(message.as_bytes()),
            None => io::stderr().write_all(b"error: Storm has run out of address space: see `ulimit -v`\n"),
        };
    });
    std::process::exit(3)
}
