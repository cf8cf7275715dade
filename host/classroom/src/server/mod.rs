//! The HTTP server. Trainees, the trainer and an LMS all use one port.

mod attempts;
mod debriefs;
mod exit;
mod framing;
mod lti;
mod overview;
mod pages;
mod qr;
mod scorm;
mod socket;
mod spectator;
mod tls;
mod trainee;
mod trainer;

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Json, Response};
use axum::serve::ListenerExt;
pub use lti::LtiUrls;
use serde::Serialize;
use storm_pack::Loader;
use storm_training::Mode;
use storm_world::Problem;
use tls::TlsListener;
use tokio::runtime::Builder;

use crate::class::Class;
use crate::records::{CourseFormat, course};
use crate::refusal::{Refusal, RefusalCode};
use crate::register::Trainee;
use crate::runtime::Runtime;
use crate::settings::{is_loopback, origin_of};
use crate::{Settings, StartError};

const DEFAULT_PORT: u16 = 7878;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'";

/// Serves a class until it is dropped. Everything that it has acknowledged is on the disk, so it needs no
/// other shutdown.
pub struct Server {
    class: Arc<Class>,
    _sockets: Runtime,
}

#[derive(Serialize)]
pub struct Invitation {
    pub id: String,
    pub name: String,
    pub language: String,
    pub scenario: String,
    pub role: String,
    pub join_url: String,
}

/// Prefers the port that the class had before, so that links that were given out keep working.
fn listen(settings: &Settings, earlier: Option<u16>) -> Result<TcpListener, StartError> {
    let host = settings.host.trim_matches(['[', ']']);
    let port = settings.port.or(earlier).unwrap_or(DEFAULT_PORT);
    let again = earlier.filter(|_| port == 0).and_then(|earlier| TcpListener::bind((host, earlier)).ok());
    again.map_or_else(|| TcpListener::bind((host, port)), Ok).map_err(|error| {
        let problem = Problem::new(format!("cannot listen on {host}, port {port}: {error}"));
        StartError::Machine(problem.or_help(match error.kind() {
            ErrorKind::AddrInUse => "choose another with --port",
            _ => "--host is one of this machine's addresses, or 0.0.0.0 for all",
        }))
    })
}

impl Server {
    pub fn start(mut settings: Settings, loader: Loader) -> Result<Self, StartError> {
        let origin = |flag, url: &String| origin_of(url).map_err(|problem| problem.within(flag));
        settings.url.as_ref().map(|url| origin("--url", url)).transpose()?;
        settings.lrs.as_ref().map(|lrs| origin("--lrs", &lrs.endpoint)).transpose()?;
        settings.lms = settings.lms.iter().map(|url| origin("--lms", url)).collect::<Result<_, _>>()?;
        crate::allow_many_files();
        crate::runtime::use_small_pages();
        let (class, listener) = Class::open(settings, loader, listen)?;
        listener.set_nonblocking(true)?;
        let sockets = Runtime::start(Builder::new_multi_thread().enable_all())?;
        let runtime = &sockets.handle;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let service = router(class.clone()).into_make_service_with_connect_info::<SocketAddr>();
        if let Some(certificate) = &class.records.settings.certificate {
            let advice = class.records.language().text("refused-plain-http", &[]);
            let listener = TlsListener::new(listener, certificate.config(), advice);
            let listener = listener.tap_io(|stream| _ = stream.get_ref().0.set_nodelay(true));
            runtime.spawn(axum::serve(listener, service).into_future());
        } else {
            let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
            runtime.spawn(axum::serve(listener, service).into_future());
        }
        Ok(Self { class, _sockets: sockets })
    }

    pub fn title(&self) -> String {
        self.class.records.library.entries[0].localized_title()
    }

    pub fn trainer_url(&self) -> String {
        self.class.records.link("trainer", &self.class.records.register().trainer_token)
    }

    pub fn join_url(&self) -> String {
        self.class.records.link("join", &self.class.records.register().join_token)
    }

    /// Whether the links work only on this machine.
    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.class.records.url)
    }

    /// The class's link as a QR code in block characters. The blocks are the code's light parts.
    pub fn join_code(&self) -> Option<String> {
        qr::as_text(&self.join_url())
    }

    pub fn invitations(&self) -> Vec<Invitation> {
        let register = self.class.records.register();
        let invite = |trainee: &Trainee| Invitation {
            id: trainee.id.clone(),
            name: trainee.name.clone(),
            language: self.class.records.language_of(trainee).to_owned(),
            scenario: trainee.assignment.scenario.clone(),
            role: trainee.assignment.role.clone(),
            join_url: self.class.records.link("join", &trainee.token),
        };
        register.enrolled().map(invite).collect()
    }

    pub fn lti_urls(&self) -> LtiUrls {
        LtiUrls::of(&self.class)
    }

    /// The course package, as a ZIP file.
    pub fn course(&self, mode: Mode, format: CourseFormat) -> Result<Vec<u8>, Problem> {
        course(&self.class.records, None, mode, format).map_err(|refusal| Problem::new(refusal.message))
    }
}

/// URLs contain tokens, so they must not be cached or sent to other sites as referrers.
pub(crate) fn with_guard_headers(mut response: Response, policy: &'static str) -> Response {
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, policy),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn router(class: Arc<Class>) -> Router {
    let guarded = |response: Response| async { with_guard_headers(response, POLICY) };
    Router::new()
        .merge(trainee::routes())
        .merge(attempts::routes())
        .merge(qr::routes())
        .merge(trainer::routes(class.clone()))
        .merge(scorm::routes())
        .merge(lti::routes())
        .fallback(pages::not_found)
        .layer(axum::middleware::from_fn(pages::serve_assets))
        .layer(axum::middleware::map_response(guarded))
        .layer(axum::middleware::from_fn_with_state(class.clone(), framing::limit))
        .with_state(class)
}

/// Refuses requests from another site's pages, even with a valid link. Programs send no origin, and are
/// allowed.
fn require_origin(class: &Class, headers: &HeaderMap) -> Result<(), Refusal> {
    let Some(origin) = headers.get(ORIGIN) else { return Ok(()) };
    let host = headers.get(HOST).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let own_urls = [class.records.url.clone(), format!("http://{host}"), format!("https://{host}")];
    if own_urls.iter().filter_map(|url| origin_of(url).ok()).any(|allowed| origin == allowed.as_str()) {
        return Ok(());
    }
    Err(Refusal::localizable(RefusalCode::Origin, "refused-origin", &[]))
}

/// Runs work that reads the disk or waits for a room on a blocking thread, so that it does not stall the
/// sockets.
async fn run_blocking<Made: Send + 'static>(
    work: impl FnOnce() -> Result<Made, Refusal> + Send + 'static,
) -> Result<Made, Refusal> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|error| Refusal::new(RefusalCode::Server, error.to_string()))?
}

impl Refusal {
    fn status(&self) -> StatusCode {
        match self.code {
            RefusalCode::Token | RefusalCode::Origin => StatusCode::FORBIDDEN,
            RefusalCode::Missing => StatusCode::NOT_FOUND,
            RefusalCode::Storage => StatusCode::INSUFFICIENT_STORAGE,
            RefusalCode::Lms => StatusCode::BAD_GATEWAY,
            RefusalCode::Server | RefusalCode::Unavailable => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status(), Json(storm_protocol::wire::Refusal::from(self))).into_response()
    }
}
