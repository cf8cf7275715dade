//! The routes behind the trainer's token.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use storm_recording::debrief;

use super::{debriefs, overview, pages, require_origin, run_blocking, spectator};
use crate::class::Class;
use crate::library::mode_named;
use crate::records::{CourseFormat, course};
use crate::refusal::Refusal;
use crate::results;

const ORDER_BYTES_AT_MOST: usize = 512 << 10;
const CSV: &str = "text/csv; charset=utf-8";

#[derive(Deserialize)]
struct ClassQuery {
    trainee: Option<String>,
    scenario: Option<String>,
    mode: Option<String>,
    format: Option<String>,
}

pub(super) fn routes(class: Arc<Class>) -> Router<Arc<Class>> {
    Router::new()
        .route("/trainer/{token}", get(pages::trainer))
        .route("/trainer/{token}/orders", post(order).layer(DefaultBodyLimit::max(ORDER_BYTES_AT_MOST)))
        .route("/trainer/{token}/{name}", get(of_class))
        .route("/trainer/{token}/attempts/{id}/{name}", get(of_attempt))
        .route("/trainer/{token}/attempts/{id}/replay", get(spectator::replay))
        .route("/trainer/{token}/watch/{trainee}", get(spectator::watch))
        .route_layer(from_fn_with_state(class, guard))
}

async fn guard(State(class): State<Arc<Class>>, request: Request, next: Next) -> Response {
    let mut segments = request.uri().path().split('/').skip(2);
    let is_trainer = segments.next().is_some_and(|token| class.records.register().trainer_token.is(token));
    match require_origin(&class, request.headers())
        .and(is_trainer.then_some(()).ok_or_else(Refusal::wrong_token))
    {
        Ok(()) => next.run(request).await,
        Err(refusal) if segments.next().is_none() => pages::refusal(&class, &refusal),
        Err(refusal) => refusal.in_language(class.records.language()).into_response(),
    }
}

/// Runs the work on a blocking thread, and localizes any refusal for the trainer.
async fn answer<Made: Send + 'static>(
    class: &Arc<Class>,
    work: impl FnOnce(Arc<Class>) -> Result<Made, Refusal> + Send + 'static,
) -> Result<Made, Refusal> {
    let shared = class.clone();
    run_blocking(move || work(shared)).await.map_err(|refusal| refusal.in_language(class.records.language()))
}

async fn order(State(class): State<Arc<Class>>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let unreadable =
        |error: serde_json::Error| Refusal::request("refused-order", &[("cause", &error.to_string())]);
    answer(&class, move |class| class.execute_order(serde_json::from_slice(&body).map_err(unreadable)?))
        .await?;
    Ok(Json(json!({ "ok": true })))
}

fn download(name: &str, media_type: &str, bytes: Vec<u8>) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], bytes).into_response()
}

async fn of_class(
    State(class): State<Arc<Class>>,
    Path((_, name)): Path<(String, String)>,
    Query(query): Query<ClassQuery>,
) -> Result<Response, Refusal> {
    answer(&class, move |class| {
        let records = &class.records;
        Ok(match name.as_str() {
            "setup" => Json(overview::setup(records)).into_response(),
            "state" => {
                Json(overview::state(&class, &records.register(), query.trainee.as_deref())?).into_response()
            }
            "results" => Json(results::by_step(&class)).into_response(),
            "results.csv" => download(&name, CSV, results::attempts_csv(&class)),
            "steps.csv" => download(&name, CSV, results::steps_csv(&class)),
            "links.csv" => download(&name, CSV, results::links_csv(&class)),
            "course.zip" => {
                let mode = query.mode.as_deref().map_or(Ok(records.settings.course_mode), mode_named)?;
                let only = query.scenario.as_deref().filter(|scenario| !scenario.is_empty());
                let format = query.format.as_deref().map(CourseFormat::named).transpose()?;
                download(&name, "application/zip", course(records, only, mode, format.unwrap_or_default())?)
            }
            _ => return Err(Refusal::missing()),
        })
    })
    .await
}

async fn of_attempt(
    State(class): State<Arc<Class>>,
    Path((_, id, name)): Path<(String, String, String)>,
) -> Result<Response, Refusal> {
    let is_page = name == "debrief";
    let answered = answer(&class, move |class| {
        let record = class.records.register().attempt_record(&id).ok_or_else(Refusal::missing)?.clone();
        Ok(match name.as_str() {
            "plan.svg" => {
                let plan = class.room(&record).plan(&class.records).ok_or_else(Refusal::missing)?;
                ([(CONTENT_TYPE, "image/svg+xml")], plan.to_string()).into_response()
            }
            "debrief" => {
                debriefs::response(debrief(&debriefs::recording(&class, &record)?, class.records.localizer()))
            }
            "recording" => {
                let bytes =
                    std::fs::read(class.records.store.recording_path(&id)).map_err(|_| Refusal::missing())?;
                download(&format!("{id}.rec"), "application/octet-stream", bytes)
            }
            _ => return Err(Refusal::missing()),
        })
    })
    .await;
    answered.or_else(|refusal| if is_page { Ok(pages::refusal(&class, &refusal)) } else { Err(refusal) })
}
