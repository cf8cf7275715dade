//! Requests to an LRS or an LMS.

use std::io::ErrorKind;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Http};
use ureq::http::{HeaderMap, Request};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error};

use crate::settings::proxy_for;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
/// A wrong `Retry-After` from a store must not delay results for days.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);
const VERSION_HEADER: &str = "X-Experience-API-Version";
const REPLY_BYTES_AT_MOST: u64 = 1 << 20;

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) text: String,
    /// The reply has the version header that a record store always sends.
    pub(crate) is_xapi: bool,
    pub(crate) retry_after: Option<Duration>,
}

/// A request that got no whole reply.
pub(crate) struct Failure {
    pub(crate) cause: String,
    /// The server may have received the request and acted on it.
    pub(crate) was_sent: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let was_sent = match &error {
            Error::Io(error) => error.kind() != ErrorKind::ConnectionRefused,
            Http(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) => false,
            _ => true,
        };
        Self { cause: error.to_string(), was_sent }
    }
}

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    _ = crate::crypto_provider().install_default();
    // An organisation's servers are often signed by its own authority, which only the system knows.
    let native = rustls_native_certs::load_native_certs().certs;
    let certificates: Vec<_> = native.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    let roots = if native.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&certificates) };
    let config = Agent::config_builder().timeout_global(Some(REQUEST_TIMEOUT)).http_status_as_error(false);
    // A redirection could lead away from the origins that are allowed.
    config.max_redirects(0).tls_config(TlsConfig::builder().root_certs(roots).build()).build().new_agent()
});

/// Sends a request to an xAPI endpoint. A body is JSON.
pub(super) fn request(
    url: &str,
    authorization: Option<&str>,
    body: Option<String>,
) -> Result<Reply, Failure> {
    let mut headers = vec![(VERSION_HEADER, "1.0.3")];
    headers.extend(authorization.map(|value| ("Authorization", value)));
    headers.extend(body.is_some().then_some(("Content-Type", "application/json")));
    send(url, &headers, body)
}

/// Sends a POST if there is a body, and otherwise a GET.
pub(crate) fn send(url: &str, headers: &[(&str, &str)], body: Option<String>) -> Result<Reply, Failure> {
    let request = Request::builder().uri(url).header("Accept", "application/json, */*");
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let proxy = proxy_for(url);
    let mut response = match body {
        Some(body) => {
            let request = request.method("POST").body(body);
            AGENT.run(AGENT.configure_request(request.map_err(Error::from)?).proxy(proxy).build())
        }
        None => {
            AGENT.run(AGENT.configure_request(request.body(()).map_err(Error::from)?).proxy(proxy).build())
        }
    }?;
    let body = response.body_mut().with_config().limit(REPLY_BYTES_AT_MOST).lossy_utf8(true);
    Ok(Reply {
        text: body.read_to_string()?,
        status: response.status().as_u16(),
        is_xapi: response.headers().contains_key(VERSION_HEADER),
        retry_after: retry_after(response.headers()).map(|wait| wait.min(LONGEST_RETRY_AFTER)),
    })
}

/// Reads `Retry-After`, which is a number of seconds or a date. A date is compared with the server's clock,
/// which may differ from ours.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let date = |name: &str| httpdate::parse_http_date(header(name)?).ok();
    let seconds = header("Retry-After")?.parse().ok().map(Duration::from_secs);
    let now = date("Date").unwrap_or_else(|| SystemTime::from(storm_recording::now()));
    seconds.or_else(|| date("Retry-After")?.duration_since(now).ok())
}

/// Encodes a query, or the body of a form.
pub(crate) fn form(pairs: &[(&str, &str)]) -> String {
    serde_urlencoded::to_string(pairs).unwrap_or_default()
}

/// The URL of a resource under an endpoint.
pub(crate) fn resource(endpoint: &str, name: &str) -> String {
    format!("{}/{name}", endpoint.trim_end_matches('/'))
}

impl Reply {
    pub(crate) fn json<Body: DeserializeOwned>(&self) -> Option<Body> {
        let body = storm_text::without_bom(self.text.as_bytes());
        serde_json::from_slice(body).ok().filter(|_| self.status == 200)
    }

    /// The status and the start of the body, for error messages.
    pub(crate) fn summary(&self) -> String {
        let text = self.text.replace(char::is_control, " ");
        format!("HTTP {} {text:.200}", self.status).trim_end().to_owned()
    }
}
