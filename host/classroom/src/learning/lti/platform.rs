//! The platforms that the trainer has registered, as the file of `--lti` lists them.

use std::path::Path;
use std::sync::Mutex;

use serde::Deserialize;
use storm_world::Problem;

use super::login::KeyCache;
use super::refused;
use super::scores::AccessToken;
use crate::refusal::Refusal;
use crate::settings::{is_loopback, origin_of};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlatformFile {
    #[serde(default)]
    platform: Vec<Platform>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Platform {
    pub(crate) issuer: String,
    pub(super) client_id: String,
    pub(super) deployments: Vec<String>,
    pub(super) login_url: String,
    pub(super) token_url: String,
    pub(super) keys_url: String,
    /// The audience of a request for an access token, if it is not `token_url`.
    pub(super) token_audience: Option<String>,
    /// The origins that may frame the player, and that a signed claim may name. The origins of the three
    /// URLs are added when the file is read.
    #[serde(default)]
    pub(crate) origins: Vec<String>,
    #[serde(skip)]
    pub(super) keys: Mutex<KeyCache>,
    #[serde(skip)]
    pub(super) access_token: Mutex<Option<AccessToken>>,
}

/// Anybody on the network could forge launches by answering a plain request for the platform's keys.
fn secure_origin(url: &str) -> Result<String, Problem> {
    let origin = origin_of(url)?;
    if origin.starts_with("https:") || is_loopback(&origin) {
        return Ok(origin);
    }
    Err(Problem::new(format!("`{url}` does not start with https://, which LTI requires")))
}

impl Platform {
    fn check(&mut self) -> Result<(), Problem> {
        let has_blank =
            [&self.issuer, &self.client_id].into_iter().chain(&self.deployments).any(String::is_empty);
        if has_blank || self.deployments.is_empty() {
            return Err(Problem::new("`issuer`, `client_id` and `deployments` cannot be empty"));
        }
        let urls = [&self.login_url, &self.token_url, &self.keys_url].into_iter().chain(&self.origins);
        self.origins = urls.map(|url| secure_origin(url)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Checks a URL from a signed claim, before the server or a browser is sent to it.
    pub(super) fn require_url(&self, url: &str) -> Result<(), Refusal> {
        let origin = origin_of(url)?;
        self.origins
            .contains(&origin)
            .then_some(())
            .ok_or_else(|| refused("lti-origin", &[("origin", &origin)]))
    }
}

pub(crate) fn read_platforms(path: &Path) -> Result<Vec<Platform>, Problem> {
    let wrong = |cause: &str| {
        let problem =
            Problem::new(format!("cannot use `{}` for --lti: {}", path.display(), cause.trim_end()));
        problem.or_help("docs/lms.md has an example for Moodle and one for Canvas")
    };
    let bytes = std::fs::read(path).map_err(|error| wrong(&error.to_string()))?;
    let file = toml::from_slice::<PlatformFile>(storm_text::without_bom(&bytes));
    let mut platforms = Vec::<Platform>::new();
    for mut platform in file.map_err(|error| wrong(&error.to_string()))?.platform {
        platform.check().map_err(|problem| wrong(&storm_pack::Diagnostic::from(problem).brief()))?;
        let Platform { issuer, client_id, .. } = &platform;
        if platforms.iter().any(|other| other.issuer == *issuer && other.client_id == *client_id) {
            return Err(wrong(&format!("the client `{client_id}` of `{issuer}` is listed twice")));
        }
        platforms.push(platform);
    }
    Ok(platforms)
}
