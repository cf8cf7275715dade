//! The button that ends a cmi5 session and returns to the LMS.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use super::{aside, pages, require_origin, wrong_token};
use crate::class::Class;

pub(super) async fn exit(
    State(class): State<Arc<Class>>,
    Path(token): Path<String>,
    headers: HeaderMap,
) -> Response {
    let shared = class.clone();
    let ended = aside(move || {
        require_origin(&shared, &headers)?;
        let register = shared.register();
        let trainee = register.holder_of(&token).ok_or_else(wrong_token)?;
        shared.end_session(&trainee.id)?;
        let return_url = trainee.launch.as_ref().and_then(|session| session.return_url.as_deref());
        Ok(Redirect::to(return_url.unwrap_or(&token)))
    });
    ended.await.map_or_else(|refusal| pages::refusal(&class, &refusal), IntoResponse::into_response)
}
