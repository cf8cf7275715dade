//! Which sites may show the server's pages in a frame.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::middleware::Next;
use axum::response::Response;

use crate::class::Class;

/// Adds `frame-ancestors` to the policy of every response. The server's own origin is allowed because a SCORM
/// launch frames the player.
pub(super) async fn limit(State(class): State<Arc<Class>>, request: Request, next: Next) -> Response {
    let ancestors = if request.uri().path().starts_with("/trainer/") {
        vec!["'none'"]
    } else {
        ["'self'"].into_iter().chain(class.records.lms_origins()).collect()
    };
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    let policy = headers.get(CONTENT_SECURITY_POLICY).and_then(|value| value.to_str().ok());
    let policy = format!("{}; frame-ancestors {}", policy.unwrap_or_default(), ancestors.join(" "));
    let closed = HeaderValue::from_static("default-src 'none'; frame-ancestors 'none'");
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::try_from(policy).unwrap_or(closed));
    response
}
