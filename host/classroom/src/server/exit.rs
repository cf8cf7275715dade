//! The button that ends a cmi5 session and returns to the LMS.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::http::header::REFRESH;
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use storm_language::Language;

use super::{pages, require_origin, run_blocking};
use crate::class::Class;
use crate::learning::Ending;
use crate::refusal::Refusal;
use crate::register::Trainee;

const READING_SECONDS: u32 = 20;

pub(super) async fn exit(
    State(class): State<Arc<Class>>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Response {
    let shared = class.clone();
    let ended = run_blocking(move || {
        require_origin(&shared, &headers)?;
        let register = shared.records.register();
        let trainee = register.holder_of(&token).ok_or_else(Refusal::wrong_token)?;
        let ending = shared.records.end_session(trainee)?;
        let return_url = trainee.launch.as_ref().and_then(|session| session.return_url.as_deref());
        Ok(match ending {
            Ending::Terminated => Redirect::to(return_url.unwrap_or(&token)).into_response(),
            _ => notice(&shared, trainee, &ending, return_url),
        })
    });
    ended.await.unwrap_or_else(|refusal| pages::refusal(&class, &refusal))
}

/// Says why the LMS will not show the learner's result yet.
fn notice(class: &Class, trainee: &Trainee, ending: &Ending, return_url: Option<&str>) -> Response {
    let preferred = trainee.language.as_ref().and_then(|tag| Language::new(tag, &[]).ok());
    let language = preferred.as_ref().unwrap_or(class.records.language());
    let localize = |id: &str| language.text(id, &[]);
    let id = match ending {
        Ending::PassHeld => "exit-pass-held",
        Ending::Lapsed => "exit-lapsed",
        Ending::Pending | Ending::Terminated => "exit-pending",
    };
    let title = localize(&format!("{id}-title"));
    let body = html! {
        main.sheet {
            p.kicker { "Storm · " bdi { (trainee.name) } }
            h1 { (title) }
            p { (localize(id)) }
            form.actions method="post" {
                @if *ending == Ending::Pending { button.primary { (localize("exit-retry")) } }
                @if let Some(url) = return_url { a.button href=(url) { (localize("exit-return")) } }
            }
        }
    };
    // cmi5 requires a unit to return to the LMS once it has terminated.
    let refresh = return_url
        .filter(|_| *ending == Ending::PassHeld)
        .map(|url| [(REFRESH, format!("{READING_SECONDS}; url={url}"))]);
    (refresh, pages::page(language, &title, None, body)).into_response()
}
