//! The server's settings, and checks on URLs and proxies.
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gethostname::gethostname;
use hyper_util::client::proxy::matcher::Matcher;
use storm_pack::Diagnostic;
use storm_training::Mode;
use storm_world::Problem;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use crate::Certificate;

pub struct Settings {
    /// What trainees do unless they are given something else.
    pub scenario: PathBuf,
    pub mode: Mode,
    /// The mode of a course package, and of a launch that names none.
    pub course_mode: Mode,
    pub role: Option<String>,
    pub seed: Option<u64>,
    /// The language of the trainer, of the recordings, and of trainees who choose none.
    pub language: String,
    pub host: String,
    /// If `None`, the port that the class last had.
    pub port: Option<u16>,
    /// The server's public URL, if it is behind a proxy.
    pub url: Option<String>,
    /// With a certificate, the server speaks HTTPS.
    pub certificate: Option<Certificate>,
    pub data: PathBuf,
    pub roster: Option<PathBuf>,
    pub lrs: Option<Lrs>,
    /// The origins that may launch a course, and frame the player.
    pub lms: Vec<String>,
    /// The file that lists the LTI platforms.
    pub lti: Option<PathBuf>,
    /// The modes that count for credit, besides `assess`.
    pub credit: Vec<String>,
    /// Replaces the home page of the trainees' accounts.
    pub home_page: Option<String>,
}

/// A learning record store, which takes xAPI statements.
#[derive(Clone)]
pub struct Lrs {
    pub endpoint: String,
    /// The whole value of the `Authorization` header.
    pub authorization: Option<String>,
}

impl Settings {
    /// The start of every link, for a server that listens on this address.
    pub(crate) fn base_url(&self, address: SocketAddr) -> String {
        let secure = || Some(self.certificate.as_ref()?.url_for(&self.host, address));
        let url = match self.url.clone().or_else(secure) {
            Some(url) => url.trim_end_matches('/').to_owned(),
            None if address.ip().is_unspecified() => {
                format!("http://{}:{}", gethostname().display(), address.port())
            }
            None => format!("http://{address}"),
        };
        self.certificate.iter().for_each(|certificate| certificate.warn_unless_valid_for(&url));
        if !is_loopback(&url) && !url.starts_with("https:") {
            tracing::warn!(
                "links and results cross the network unencrypted: add --cert and --key, or see docs/classroom.md"
            );
        }
        url
    }
}

impl Lrs {
    /// `credentials` are `NAME:PASSWORD`, or a header's whole value, such as `Bearer …`.
    pub fn new(endpoint: &str, credentials: Option<&str>) -> Self {
        let header = |value: &str| match value.split_once(' ') {
            Some((scheme, _)) if !scheme.contains(':') => value.to_owned(),
            _ if value.contains(':') => format!("Basic {}", STANDARD.encode(value)),
            _ => format!("Basic {value}"),
        };
        let endpoint = endpoint.trim_end_matches('/');
        Self {
            endpoint: endpoint.strip_suffix("/statements").unwrap_or(endpoint).to_owned(),
            authorization: credentials.map(str::trim).filter(|value| !value.is_empty()).map(header),
        }
    }
}

pub enum StartError {
    Input(Vec<Diagnostic>),
    Machine(Problem),
}

impl From<Vec<Diagnostic>> for StartError {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Input(diagnostics)
    }
}

impl From<std::io::Error> for StartError {
    fn from(error: std::io::Error) -> Self {
        Self::Machine(Problem::new(format!("cannot start the server: {error}")))
    }
}

impl From<Problem> for StartError {
    fn from(problem: Problem) -> Self {
        Self::Input(vec![problem.into()])
    }
}

/// The scheme, host and port of an HTTP address, as an `Origin` header has them.
pub(crate) fn origin_of(url: &str) -> Result<String, Problem> {
    let wrong = || Problem::new(format!("`{url}` is not an address that starts with http:// or https://"));
    let uri: Uri = url.parse().map_err(|_| wrong())?;
    let (scheme, usual): (&str, u16) = match uri.scheme_str() {
        Some("http") => ("http", 80),
        Some("https") => ("https", 443),
        _ => return Err(wrong()),
    };
    if uri.authority().is_some_and(|authority| authority.as_str().contains('@')) {
        return Err(Problem::new("an address must not have a name or password in it"));
    }
    let host = uri.host().filter(|host| !host.is_empty()).ok_or_else(wrong)?.to_ascii_lowercase();
    let port =
        uri.port_u16().filter(|port| *port != usual).map(|port| format!(":{port}")).unwrap_or_default();
    Ok(format!("{scheme}://{host}{port}"))
}

/// Whether a URL's host is a loopback address.
pub(crate) fn is_loopback(url: &str) -> bool {
    let uri: Option<Uri> = url.parse().ok();
    let host = uri.as_ref().and_then(Uri::host).unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The HTTP proxy that the environment names for this address's scheme, unless `NO_PROXY` excepts its host.
pub(crate) fn proxy_for(url: &str) -> Option<Proxy> {
    // The matcher applies `*` to names, and not to IP addresses.
    let is_off =
        std::env::var("NO_PROXY").or_else(|_| std::env::var("no_proxy")).is_ok_and(|hosts| hosts == "*");
    // A proxy's loopback is not this machine's.
    if is_off || is_loopback(url) {
        return None;
    }
    let found = Matcher::from_env().intercept(&url.parse().ok()?)?;
    let protocol = match found.uri().scheme_str()? {
        "http" => ProxyProtocol::Http,
        "https" => ProxyProtocol::Https,
        _ => return None,
    };
    let mut proxy = Proxy::builder(protocol).host(found.uri().host()?);
    if let Some(port) = found.uri().port_u16() {
        proxy = proxy.port(port);
    }
    if let Some(header) = found.basic_auth() {
        let credentials =
            String::from_utf8(STANDARD.decode(header.as_bytes().strip_prefix(b"Basic ")?).ok()?).ok()?;
        let (name, password) = credentials.split_once(':')?;
        proxy = proxy.username(name).password(password);
    }
    proxy.build().ok()
}
