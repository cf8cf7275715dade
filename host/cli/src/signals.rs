//! Ctrl-C and other signals end the program without leaving unfinished files behind.

use std::sync::{Mutex, PoisonError};

use signal_hook::consts::SIGINT;

type Handler = Box<dyn FnMut() + Send>;

static ON_INTERRUPT: Mutex<Option<Handler>> = Mutex::new(None);

/// A failure to set a handler is ignored, since the signal then still ends the program.
pub(crate) fn install() {
    _ = ctrlc::set_handler(|| match &mut *ON_INTERRUPT.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(handler) => handler(),
        None => die(SIGINT),
    });
    #[cfg(unix)]
    watch_for_termination();
}

/// Makes Ctrl-C call `handler` instead of ending the program.
pub(crate) fn on_interrupt(handler: impl FnMut() + Send + 'static) {
    *ON_INTERRUPT.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(handler));
}

#[cfg(unix)]
fn watch_for_termination() {
    use signal_hook::consts::{SIGTERM, SIGXFSZ};
    // With SIGXFSZ caught, a write past the file size limit returns an error instead of killing the program.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM, SIGXFSZ]) else { return };
    std::thread::spawn(move || signals.forever().filter(|signal| *signal == SIGTERM).for_each(die));
}

/// Cleans up and raises the signal again, because a shell stops its loop or script only if the signal killed
/// the program.
fn die(signal: i32) {
    storm_files::remove_all_scratch();
    _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal);
}
