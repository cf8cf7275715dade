//! What the server takes from the system: pools of threads, and open files.

use std::io;

use tokio::runtime::{self, Builder, Handle};

/// Each trainee takes a socket and a recording, and many systems allow a program only 1,024 files until it asks.
pub fn allow_many_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        // macOS refuses to go any higher.
        const WANTED: u64 = 10_240;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let current = current.map(|current| current.max(WANTED.min(maximum.unwrap_or(WANTED))));
        _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

/// The allocator asks Linux for huge pages. With a heap for each of a server's many threads, most of each would be wasted.
pub(crate) fn use_small_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// Unlike tokio's own, this does not wait for its threads when it is dropped, so one of its tasks may drop it.
pub(crate) struct Runtime {
    pub(crate) handle: Handle,
    owned: Option<runtime::Runtime>,
}

impl Runtime {
    pub(crate) fn start(builder: &mut Builder) -> io::Result<Self> {
        let runtime = builder.build()?;
        Ok(Self { handle: runtime.handle().clone(), owned: Some(runtime) })
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.owned.take().into_iter().for_each(runtime::Runtime::shutdown_background);
    }
}
