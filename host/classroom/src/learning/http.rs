//! Requests to an LRS or an LMS.

use std::sync::OnceLock;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{Request, Response};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};

const PATIENCE: Duration = Duration::from_secs(15);
const REPLY_BYTES_AT_MOST: u64 = 1 << 20;

pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) text: String,
}

fn agent() -> &'static Agent {
    static AGENT: OnceLock<Agent> = OnceLock::new();
    AGENT.get_or_init(|| {
        crate::choose_ciphers();
        // An organisation's servers are often signed by its own authority, which only the system knows.
        let own = rustls_native_certs::load_native_certs().certs;
        let own: Vec<Certificate<'static>> =
            own.iter().map(|each| Certificate::from_der(each).to_owned()).collect();
        let roots: RootCerts =
            if own.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&own) };
        // A redirection could lead away from the origins that are allowed.
        let config = Agent::config_builder()
            .timeout_global(Some(PATIENCE))
            .max_redirects(0)
            .http_status_as_error(false);
        config.tls_config(TlsConfig::builder().root_certs(roots).build()).build().new_agent()
    })
}

/// With a body it is a POST.
pub(super) fn request(url: &str, authorization: Option<&str>, body: Option<String>) -> Result<Reply, String> {
    let mut request = Request::builder().uri(url).header("X-Experience-API-Version", "1.0.3");
    if let Some(value) = authorization {
        request = request.header("Authorization", value);
    }
    let response: Result<Response<Body>, ureq::Error> = match body {
        Some(body) => request
            .method("POST")
            .header("Content-Type", "application/json")
            .body(body)
            .map(|own| agent().run(own)),
        None => request.body(()).map(|own| agent().run(own)),
    }
    .map_err(|error| error.to_string())?;
    let mut response: Response<Body> = response.map_err(|error| error.to_string())?;
    let text = response.body_mut().with_config().limit(REPLY_BYTES_AT_MOST).lossy_utf8(true).read_to_string();
    Ok(Reply { status: response.status().as_u16(), text: text.map_err(|error| error.to_string())? })
}

/// A resource of an xAPI endpoint.
pub(super) fn resource(endpoint: &str, name: &str) -> String {
    format!("{}/{name}", endpoint.trim_end_matches('/'))
}

impl Reply {
    pub(super) fn json(&self) -> Option<Value> {
        serde_json::from_str(self.text.trim_start_matches('\u{feff}')).ok().filter(|_| self.status == 200)
    }

    pub(super) fn words(&self) -> String {
        let start: String =
            self.text.chars().map(|own| if own.is_control() { ' ' } else { own }).take(200).collect();
        format!("it answered {} {start}", self.status).trim_end().to_owned()
    }
}
