//! The routes of a SCORM launch.
//!
//! The package's page frames the bridge, which frames the player. The bridge passes messages between the
//! package's page and these routes, so no request crosses origins.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::rejection::QueryRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use maud::{DOCTYPE, html};
use serde::Serialize;
use storm_language::Language;

use super::{require_origin, run_blocking};
use crate::class::{Class, ScormLearner};
use crate::learning::Receipt;
use crate::refusal::Refusal;
use crate::register::{Register, Token, Trainee, Unit};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-src 'self'; base-uri 'none'";
const BODY_BYTES_AT_MOST: usize = 64 << 10;
const SCRIPT: &str = include_str!("../../page/lms/bridge.js");
const STYLE: &str = include_str!("../../page/lms/frame.css");

#[derive(Serialize)]
struct Launched {
    token: Token,
    secret: String,
    language: String,
    texts: BTreeMap<String, String>,
}

/// What the LMS is told. An attempt that is under way adds only to the time, so its score stays hidden.
#[derive(Serialize)]
struct Report {
    /// The time that the trainee has worked, over all their attempts.
    seconds: f64,
    outcome: Option<Outcome>,
}

/// The trainee's best outcome.
#[derive(Serialize)]
struct Outcome {
    id: String,
    is_completed: bool,
    is_passed: Option<bool>,
    score: Option<f64>,
    /// The server waits for a receipt.
    is_pending: bool,
}

pub(super) fn routes() -> Router<Arc<Class>> {
    Router::new()
        .route("/scorm/bridge.js", get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], SCRIPT)))
        .route("/scorm/bridge.css", get(([(CONTENT_TYPE, "text/css; charset=utf-8")], STYLE)))
        .route("/scorm/{token}", get(bridge).post(launch))
        .route("/scorm/{token}/report", get(report))
        .route("/scorm/{token}/receipts/{outcome}", post(receipt))
        .layer(DefaultBodyLimit::max(BODY_BYTES_AT_MOST))
}

/// The token signs the unit, so a learner cannot turn an assessment into practice by editing the URL.
fn signed_unit(
    class: &Class,
    token: &str,
    query: Result<Query<Unit>, QueryRejection>,
) -> Result<Unit, Refusal> {
    let unit = query.ok().map(|query| query.0);
    unit.filter(|unit| class.records.register().unit_token(unit).is(token)).ok_or_else(Refusal::wrong_token)
}

/// Only a trainee of SCORM may say what the LMS has stored.
fn scorm_trainee<'a>(register: &'a Register, token: &str) -> Result<&'a Trainee, Refusal> {
    register.holder_of(token).filter(|trainee| trainee.is_from_scorm()).ok_or_else(Refusal::wrong_token)
}

async fn bridge(
    State(class): State<Arc<Class>>,
    Path(token): Path<String>,
    query: Result<Query<Unit>, QueryRejection>,
) -> Response {
    let records = &class.records;
    let language = records.language();
    // A wrong link is refused by the launch, since only the bridge can tell the package's page to show that.
    let title = match signed_unit(&class, &token, query) {
        Ok(unit) => records.library.find_or_first(&unit.scenario).localized_title(),
        Err(_) => language.text("join-refused", &[]),
    };
    let page = html! {
        (DOCTYPE)
        html lang=(language.tag) dir=[language.is_right_to_left().then_some("rtl")] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="stylesheet" href="bridge.css";
                script type="module" src="bridge.js" {}
            }
            body data-origins=(records.lms_origins().collect::<Vec<_>>().join(" "))
                data-offline=(language.text("bridge-offline", &[])) {
                main { p #notice role="status" { (language.text("bridge-from-lms", &[])) } }
                footer hidden { p #status role="status" {} button #exit type="button" {} }
            }
        }
    };
    ([(CONTENT_SECURITY_POLICY, POLICY)], Html(page.into_string())).into_response()
}

async fn launch(
    State(class): State<Arc<Class>>,
    Path(token): Path<String>,
    query: Result<Query<Unit>, QueryRejection>,
    headers: HeaderMap,
    Json(learner): Json<ScormLearner>,
) -> Result<Json<Launched>, Refusal> {
    let shared = class.clone();
    let launched = run_blocking(move || {
        require_origin(&shared, &headers)?;
        let (token, secret) = shared.launch_scorm(signed_unit(&shared, &token, query)?, &learner)?;
        let register = shared.records.register();
        let tag = shared.records.language_of(scorm_trainee(&register, token.as_str())?);
        let language = Language::new(tag, &shared.records.library.entries[0].scenario.catalogues);
        let language = language.as_ref().unwrap_or(shared.records.language());
        let texts = language.texts("bridge-", &["score"]);
        Ok(Json(Launched { token, secret, language: language.tag.clone(), texts }))
    });
    launched.await.map_err(|refusal| refusal.in_language(class.records.language()))
}

async fn report(State(class): State<Arc<Class>>, Path(token): Path<String>) -> Result<Json<Report>, Refusal> {
    let register = class.records.register();
    let trainee = scorm_trainee(&register, &token)?;
    let seconds = register.attempts.iter().filter_map(|record| {
        let seat = record.seat_of(&trainee.id)?;
        Some(class.room(record).summary().figures(seat).seconds())
    });
    let outcome = class.records.outbox.best_outcome(&trainee.id).map(|(statement, is_pending)| {
        let score = statement.score();
        let result = statement.result.unwrap_or_default();
        let is_completed = result.completion == Some(true);
        Outcome { id: statement.id, is_completed, is_passed: result.success, score, is_pending }
    });
    Ok(Json(Report { seconds: seconds.sum(), outcome }))
}

async fn receipt(
    State(class): State<Arc<Class>>,
    Path((token, outcome)): Path<(String, String)>,
    headers: HeaderMap,
    Json(receipt): Json<Receipt>,
) -> Result<(), Refusal> {
    run_blocking(move || {
        require_origin(&class, &headers)?;
        let register = class.records.register();
        class.records.outbox.record_receipt(&scorm_trainee(&register, &token)?.id, &outcome, receipt);
        Ok(())
    })
    .await
}
