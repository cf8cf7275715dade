//! Running plugins where address space is limited, as it is by `ulimit -v`.

use std::io;
use std::sync::OnceLock;

use wasmtime::Config;

const GUARD_BYTES: u64 = 64 << 10;
/// A memory that grows by more than this is moved.
const GROWTH_BYTES: u64 = 2 << 20;

static ON_EXHAUSTION: OnceLock<fn() -> !> = OnceLock::new();

/// How many bytes of address space this process may have, if that is limited. It allocates nothing.
pub fn limit() -> Option<u64> {
    #[cfg(all(unix, not(target_os = "openbsd")))]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(all(unix, not(target_os = "openbsd"))))]
    None
}

/// Sets the function that ends the program when the system has no memory for a plugin.
///
/// This is not a plugin failure. If the run continued with the plugin suspended, no replay could reproduce
/// its result.
pub fn on_exhaustion(exit: fn() -> !) {
    _ = ON_EXHAUSTION.set(exit);
}

/// wasmtime reserves 4 GiB for each memory to avoid bounds checks. Under a limit, this makes it use the
/// checks.
pub fn configure(config: &mut Config) {
    // The copy-on-write memory image is an in-memory file, which `ulimit -f` would refuse.
    #[cfg(unix)]
    config.memory_init_cow(rustix::process::getrlimit(rustix::process::Resource::Fsize).current.is_none());
    if limit().is_some() {
        config.memory_reservation(0).memory_reservation_for_growth(GROWTH_BYTES);
        config.memory_guard_size(GUARD_BYTES);
    }
}

/// Ends the program if this error means that the system is out of memory.
pub(crate) fn exit_if_exhausted(error: &wasmtime::Error) {
    let is_refusal = |cause: &(dyn std::error::Error + 'static)| {
        #[cfg(unix)]
        if cause.downcast_ref() == Some(&rustix::io::Errno::NOMEM) {
            return true;
        }
        cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::OutOfMemory)
    };
    if let Some(exit) = ON_EXHAUSTION.get()
        && error.chain().any(is_refusal)
    {
        exit();
    }
}
