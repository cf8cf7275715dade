//! The studio: a page in which a course is made, and the server behind it.
//!
//! Internal to Storm. The page sends `edits`, and reads the `board`, on which `documents` and `checking` post what
//! the pack now is. `views` serves the player in its frame, and `jobs` runs Storm's own commands.

mod board;
mod checking;
mod describing;
mod documents;
mod edits;
mod jobs;
mod server;
mod views;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use axum::serve::ListenerExt;
use storm_authoring::editing::Journal;
use storm_files::Location;
use storm_pack::{Loader, Target};
use storm_world::Problem;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use board::Board;
use checking::Scene;
use documents::Documents;
use jobs::Jobs;

/// Draws each type of a target, and gives its full name and its PNG file to the callback.
pub type TypeDrawer = fn(&Target, &mut dyn FnMut(String, Vec<u8>));

pub struct Settings {
    pub pack: Location,
    /// The scenario to open, in place of the pack's default.
    pub scenario: Option<Location>,
    /// Zero is any free port.
    pub port: u16,
    /// The `storm` program, which imports and publishes.
    pub program: PathBuf,
    pub draw_types: TypeDrawer,
}

/// Serves until it is dropped. Every edit that it has acknowledged is on the disk.
pub struct Studio {
    pub url: String,
    shared: Arc<Shared>,
    runtime: Option<Runtime>,
}

struct Shared {
    settings: Settings,
    journal: Journal,
    loader: Mutex<Loader>,
    board: Board,
    /// Whoever changes the pack's files holds this.
    documents: Mutex<Documents>,
    /// Has the scenario loaded and checked again.
    changes: mpsc::Sender<()>,
    scene: watch::Sender<Scene>,
    jobs: Jobs,
}

/// Ignores poisoning, so that one failed request does not stop the studio.
fn lock<Inner>(mutex: &Mutex<Inner>) -> MutexGuard<'_, Inner> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Studio {
    pub fn start(settings: Settings, loader: Loader) -> Result<Self, Problem> {
        let failure = |error: std::io::Error| {
            let problem = Problem::new(format!("cannot listen on port {}: {error}", settings.port));
            problem
                .help((error.kind() == ErrorKind::AddrInUse).then(|| "choose another with --port".to_owned()))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, settings.port)).map_err(failure)?;
        let address = listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(failure)?;
        let runtime = Runtime::new().map_err(failure)?;
        let listener =
            runtime.block_on(async { tokio::net::TcpListener::from_std(listener) }).map_err(failure)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|error| Problem::new(format!("cannot draw a token: {error}")))?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));

        let journal = Journal { pack: settings.pack.canonical() };
        let documents = Mutex::new(Documents::new(&journal, settings.scenario.as_ref()));
        let (changes, changed) = mpsc::channel();
        let (board, scene, jobs) = Default::default();
        let shared = Arc::new(Shared {
            settings,
            journal,
            loader: Mutex::new(loader),
            board,
            documents,
            changes,
            scene,
            jobs,
        });
        checking::start(&shared, changed);
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        runtime.spawn(axum::serve(listener, server::router(shared.clone(), &token)).into_future());
        Ok(Self { url: format!("http://{address}/{token}/"), shared, runtime: Some(runtime) })
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.shared.jobs.stop_all();
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
        // An edit that is being written is finished first.
        drop(lock(&self.shared.documents));
    }
}
