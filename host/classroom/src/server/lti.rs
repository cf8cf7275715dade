//! The routes of LTI 1.3. A platform posts to them from its own pages, so they trust signatures, not origins.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, RawQuery, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use maud::html;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use storm_language::Language;
use storm_recording::xapi::counts_for_credit;
use storm_training::Mode;

use super::{pages, run_blocking};
use crate::class::Class;
use crate::learning::lti::{ContentItem, Message, SCORE_SCOPE};
use crate::refusal::Refusal;

const BODY_BYTES_AT_MOST: usize = 256 << 10;
const RETURN_SCRIPT: &str = include_str!("../../page/lms/return.js");

/// The URLs that a platform's administrator enters.
#[derive(Serialize)]
pub struct LtiUrls {
    /// The page that lists the others.
    pub setup: String,
    pub launch: String,
    pub login: String,
    pub keys: String,
    pub canvas: String,
}

#[derive(Deserialize)]
struct Choice {
    ticket: String,
    scenario: Option<String>,
    mode: Option<String>,
    cancel: Option<String>,
}

impl LtiUrls {
    pub(super) fn of(class: &Class) -> Self {
        let [setup, launch, login, keys, canvas] = ["setup", "launch", "login", "keys", "canvas.json"]
            .map(|name| format!("{}/lti/{name}", class.records.url));
        Self { setup, launch, login, keys, canvas }
    }
}

pub(super) fn routes() -> Router<Arc<Class>> {
    Router::new()
        .route("/lti/setup", get(setup))
        .route("/lti/canvas.json", get(canvas_configuration))
        .route("/lti/keys", get(keys))
        .route("/lti/login", get(login).post(login))
        .route("/lti/launch", post(launch).get(setup))
        .route("/lti/choose", post(choose))
        .route("/lti/return.js", get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], RETURN_SCRIPT)))
        .layer(DefaultBodyLimit::max(BODY_BYTES_AT_MOST))
}

/// Reads a form, and answers it on a blocking thread. A refusal becomes a page.
async fn answer<Form: DeserializeOwned>(
    class: Arc<Class>,
    body: Bytes,
    work: impl FnOnce(&Class, Form) -> Result<Response, Refusal> + Send + 'static,
) -> Response {
    let shared = class.clone();
    let answered = run_blocking(move || {
        let form = serde_urlencoded::from_bytes(&body);
        work(
            &shared,
            form.map_err(|error| Refusal::request("lti-malformed", &[("cause", &error.to_string())]))?,
        )
    });
    answered.await.unwrap_or_else(|refusal| pages::refusal(&class, &refusal))
}

async fn keys(State(class): State<Arc<Class>>) -> Result<Json<Value>, Refusal> {
    run_blocking(move || class.records.lti.key_set().map(Json)).await
}

/// A platform may ask with a query or with a form.
async fn login(State(class): State<Arc<Class>>, RawQuery(query): RawQuery, body: Bytes) -> Response {
    let parameters = if body.is_empty() { query.unwrap_or_default().into() } else { body };
    answer(class, parameters, |class, query| {
        Ok(Redirect::to(&class.records.lti.login(&query, &LtiUrls::of(class).launch)?).into_response())
    })
    .await
}

async fn launch(State(class): State<Arc<Class>>, body: Bytes) -> Response {
    answer(class, body, |class, form| {
        let (platform, claims) = class.records.lti.accept(&form)?;
        Ok(match &claims.message {
            Message::ResourceLink { link } => {
                let token = class.launch_lti(platform, &claims, &link.id)?;
                Redirect::to(&class.records.link("join", &token)).into_response()
            }
            Message::DeepLinking { settings } => {
                chooser(class, &class.records.lti.begin_choice(platform, &claims, settings)?)
            }
        })
    })
    .await
}

fn mode_label(language: &Language, mode: &str) -> String {
    language.text(&format!("mode-{mode}"), &[])
}

/// The page on which an instructor picks a scenario and a mode.
fn chooser(class: &Class, ticket: &str) -> Response {
    let records = &class.records;
    let language = records.language();
    let text = |id| language.text(id, &[]);
    let entries = records.library.entries.iter().filter(|entry| entry.scenario.procedure.is_some());
    let body = html! {
        main {
            form.sheet method="post" action="choose" {
                h1 { (text("lti-choose-title")) }
                input type="hidden" name="ticket" value=(ticket);
                label.field {
                    span { (text("class-scenario")) }
                    select name="scenario" { @for entry in entries { option value=(entry.name) { (entry.localized_title()) } } }
                }
                label.field {
                    span { (text("class-mode")) }
                    select name="mode" {
                        @for mode in Mode::ALL {
                            @let id = if counts_for_credit(mode.name(), &records.settings.credit) { "lti-graded" } else { "lti-ungraded" };
                            option value=(mode.name()) selected[mode == records.settings.course_mode] {
                                (language.text(id, &[("mode", &mode_label(language, mode.name()))]))
                            }
                        }
                    }
                }
                .actions {
                    button.primary { (text("lti-choose")) }
                    button name="cancel" value="yes" { (text("class-cancel")) }
                }
            }
        }
    };
    pages::page(language, &text("lti-choose-title"), None, body).into_response()
}

fn content_item(class: &Class, choice: &Choice) -> Result<ContentItem, Refusal> {
    let records = &class.records;
    let unit = class.unit_named(choice.scenario.as_deref(), choice.mode.as_deref())?;
    let entry = records.library.find(&unit.scenario)?;
    Ok(ContentItem {
        title: format!("{} · {}", entry.localized_title(), mode_label(records.language(), &unit.mode)),
        about: entry.about_in(&entry.localizer.language),
        url: LtiUrls::of(class).launch,
        is_graded: counts_for_credit(&unit.mode, &records.settings.credit),
        unit,
    })
}

async fn choose(State(class): State<Arc<Class>>, body: Bytes) -> Response {
    answer(class, body, |class, choice: Choice| {
        let item = choice.cancel.is_none().then(|| content_item(class, &choice)).transpose()?;
        let response = class.records.lti.end_choice(&choice.ticket, item)?;
        let language = class.records.language();
        let title = language.text("exit-return", &[]);
        let body = html! {
            main {
                form.sheet method="post" action=(response.return_url) {
                    h1 { (title) }
                    input type="hidden" name="JWT" value=(response.token);
                    .actions { button.primary { (language.text("lti-continue", &[])) } }
                }
            }
            script type="module" src="return.js" {}
        };
        Ok(pages::page(language, &title, None, body).into_response())
    })
    .await
}

/// The page for a platform's administrator. It holds no secret.
async fn setup(State(class): State<Arc<Class>>) -> Response {
    let language = class.records.language();
    let text = |id| language.text(id, &[]);
    let LtiUrls { launch, login, keys, canvas, .. } = LtiUrls::of(&class);
    let row = |id, url: &str| html! { .field { span { (text(id)) } .command { code dir="ltr" { (url) } } } };
    let body = html! {
        main.sheet {
            p.kicker { "Storm" }
            h1 { (text("lti-setup-title")) }
            p { (text("lti-setup")) }
            (row("lti-launch-url", &launch))
            (row("lti-login-url", &login))
            (row("lti-keys-url", &keys))
            (row("lti-canvas-url", &canvas))
            p { (text("lti-setup-next")) }
        }
    };
    pages::page(language, &text("lti-setup-title"), None, body).into_response()
}

/// Canvas fills in a developer key from this.
async fn canvas_configuration(State(class): State<Arc<Class>>) -> Json<Value> {
    let urls = LtiUrls::of(&class);
    let placements = ["assignment_selection", "link_selection"].map(|placement| {
        json!({ "placement": placement, "message_type": "LtiDeepLinkingRequest", "target_link_uri": urls.launch })
    });
    Json(json!({
        "title": "Storm",
        "description": class.records.library.entries[0].localized_title(),
        "oidc_initiation_url": urls.login,
        "target_link_uri": urls.launch,
        "public_jwk_url": urls.keys,
        "scopes": [SCORE_SCOPE],
        "extensions": [{
            "platform": "canvas.instructure.com",
            "privacy_level": "name_only",
            "settings": { "placements": placements },
        }],
    }))
}
