//! Ctrl-C and other signals end the program without leaving unfinished files behind.

use std::sync::{Mutex, PoisonError};

use signal_hook::consts::SIGINT;

type Handler = Box<dyn FnMut() + Send>;

static ON_INTERRUPT: Mutex<Option<Handler>> = Mutex::new(None);

/// If a handler cannot be set, its signal still ends the program, which is no reason not to start.
pub(crate) fn install() {
    _ = ctrlc::set_handler(|| match &mut *ON_INTERRUPT.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(handler) => handler(),
        None => die(SIGINT),
    });
    #[cfg(unix)]
    watch_for_termination();
}

/// From here on, Ctrl-C calls this and does not end the program.
pub(crate) fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    *ON_INTERRUPT.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(handler));
}

#[cfg(unix)]
fn watch_for_termination() {
    use signal_hook::consts::{SIGTERM, SIGXFSZ};
    // With SIGXFSZ caught, a write past the limit on a file's size fails as one to a full disk does.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM, SIGXFSZ]) else { return };
    std::thread::spawn(move || signals.forever().filter(|signal| *signal == SIGTERM).for_each(die));
}

/// A shell stops its loop or its script only if the program has died of the signal itself.
fn die(signal: i32) {
    storm_files::remove_all_scratch();
    _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal);
}
