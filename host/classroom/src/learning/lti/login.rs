//! The OpenID Connect flow of a launch: the platform asks for a login, and then posts a signed token.

use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;

use super::claims::VERSION;
use super::jwt::PublicKey;
use super::tickets::Ticket;
use super::{Claims, Platform, Tool, refused};
use crate::learning::http;
use crate::lock;
use crate::refusal::{Refusal, RefusalCode};

const LOGIN_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
/// How far the platform's clock may differ from the server's.
const LEEWAY_SECONDS: u64 = 60;
/// A key that the platform has withdrawn is trusted for this long at most.
const KEYS_LIFETIME: SignedDuration = SignedDuration::from_mins(10);
/// Tokens with made-up key ids must not flood the platform with requests.
const PAUSE_BETWEEN_FETCHES: SignedDuration = SignedDuration::from_secs(2);

#[derive(Deserialize)]
pub(crate) struct LoginQuery {
    iss: String,
    login_hint: String,
    lti_message_hint: Option<String>,
    client_id: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct LaunchForm {
    state: Option<String>,
    id_token: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

/// The latest answer to a request for the platform's keys, and its time.
#[derive(Default)]
pub(super) struct KeyCache(Option<(Timestamp, Result<Vec<PublicKey>, String>)>);

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<PublicKey>,
}

impl Tool {
    /// Returns the platform's URL that the browser goes to next. The platform posts to `launch_url`.
    pub(crate) fn login(&self, query: &LoginQuery, launch_url: &str) -> Result<String, Refusal> {
        let platform = self.platform(&query.iss, query.client_id.as_deref())?;
        let ticket = Ticket::new([&platform.issuer, &platform.client_id], LOGIN_LIFETIME)?;
        let state = self.tickets.write(&ticket);
        let mut parameters = vec![
            ("scope", "openid"),
            ("response_type", "id_token"),
            ("response_mode", "form_post"),
            ("prompt", "none"),
            ("client_id", &platform.client_id),
            ("redirect_uri", launch_url),
            ("login_hint", &query.login_hint),
            ("state", &state),
            ("nonce", &ticket.nonce),
        ];
        parameters.extend(query.lti_message_hint.as_deref().map(|hint| ("lti_message_hint", hint)));
        let separator = if platform.login_url.contains('?') { '&' } else { '?' };
        Ok(format!("{}{separator}{}", platform.login_url, http::form(&parameters)))
    }

    /// Checks a launch, which then cannot be used again.
    pub(crate) fn accept(&self, form: &LaunchForm) -> Result<(&Platform, Claims), Refusal> {
        let ticket = self.tickets.read::<[String; 2]>(form.state.as_deref().unwrap_or_default())?;
        if let Some(error) = &form.error {
            let cause = format!("{:.200}", form.error_description.as_ref().unwrap_or(error));
            return Err(refused("lti-declined", &[("cause", &cause)]));
        }
        let [issuer, client_id] = &ticket.content;
        let platform = self.platform(issuer, Some(client_id))?;
        let claims = platform.verify(form.id_token.as_deref().unwrap_or_default())?;
        if claims.nonce != ticket.nonce {
            return Err(refused("lti-stale", &[]));
        }
        self.tickets.spend(&ticket)?;
        Ok((platform, claims))
    }
}

fn token_refusal(error: &jsonwebtoken::errors::Error) -> Refusal {
    let id = match error.kind() {
        ErrorKind::InvalidSignature => "lti-signature",
        ErrorKind::InvalidAlgorithm => "lti-algorithm",
        ErrorKind::InvalidIssuer => "lti-issuer",
        ErrorKind::InvalidAudience => "lti-audience",
        ErrorKind::ExpiredSignature | ErrorKind::ImmatureSignature => "lti-expired",
        _ => "lti-malformed",
    };
    refused(id, &[("cause", &format!("{:.200}", error.to_string()))])
}

impl Platform {
    fn verify(&self, token: &str) -> Result<Claims, Refusal> {
        let header = jsonwebtoken::decode_header(token).map_err(|error| token_refusal(&error))?;
        if header.alg != Algorithm::RS256 {
            return Err(refused("lti-algorithm", &[]));
        }
        let mut validation = Validation::new(Algorithm::RS256);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&self.issuer]);
        validation.set_audience(&[&self.client_id]);
        validation.validate_nbf = true;
        validation.leeway = LEEWAY_SECONDS;
        for key in self.keys_named(header.kid.as_deref())? {
            match jsonwebtoken::decode::<Claims>(token, &key, &validation) {
                Ok(decoded) => return self.check_claims(&decoded.claims).map(|()| decoded.claims),
                Err(error) if matches!(error.kind(), ErrorKind::InvalidSignature) => {}
                Err(error) => return Err(token_refusal(&error)),
            }
        }
        Err(refused("lti-signature", &[]))
    }

    /// The checks that OpenID Connect and LTI add to those of any token.
    fn check_claims(&self, claims: &Claims) -> Result<(), Refusal> {
        let has_one_audience = claims.aud.as_array().is_none_or(|audiences| audiences.len() == 1);
        if !claims.azp.as_ref().map_or(has_one_audience, |party| *party == self.client_id) {
            return Err(refused("lti-audience", &[]));
        }
        let age = storm_recording::now().as_second() as f64 - claims.iat;
        let leeway = LEEWAY_SECONDS as f64;
        if !(-leeway..LOGIN_LIFETIME.as_secs_f64() + leeway).contains(&age) {
            return Err(refused("lti-expired", &[]));
        }
        if !self.deployments.contains(&claims.deployment) {
            return Err(refused("lti-deployment", &[("deployment", &claims.deployment)]));
        }
        if claims.version != VERSION {
            return Err(refused("lti-malformed", &[("cause", &format!("LTI {}", claims.version))]));
        }
        Ok(())
    }

    /// The platform's keys with this id, or all its keys if there is no id. An unknown id may mean that the
    /// platform has a new key.
    fn keys_named(&self, id: Option<&str>) -> Result<Vec<DecodingKey>, Refusal> {
        let is_named = |key: &&PublicKey| id.is_none() || key.kid.as_deref() == id;
        let mut cache = lock(&self.keys);
        let kept = cache.0.take().filter(|(fetched, keys)| {
            let has_key = keys.iter().flatten().any(|key| is_named(&key));
            let lifetime = if has_key { KEYS_LIFETIME } else { PAUSE_BETWEEN_FETCHES };
            storm_recording::now().duration_since(*fetched).abs() < lifetime
        });
        let (_, keys) = cache.0.insert(kept.unwrap_or_else(|| {
            let keys = self.fetch_keys();
            (storm_recording::now(), keys)
        }));
        let no_keys =
            |cause: &String| Refusal::localizable(RefusalCode::Lms, "lti-no-keys", &[("cause", cause)]);
        Ok(keys
            .as_ref()
            .map_err(no_keys)?
            .iter()
            .filter(is_named)
            .filter_map(PublicKey::decoding_key)
            .collect())
    }

    fn fetch_keys(&self) -> Result<Vec<PublicKey>, String> {
        let reply = http::send(&self.keys_url, &[], None).map_err(|failure| failure.cause)?;
        reply.json::<KeySet>().map(|set| set.keys).ok_or_else(|| reply.summary())
    }
}
