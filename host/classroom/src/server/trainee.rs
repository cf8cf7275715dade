//! The routes that a trainee's link and a course's launch lead to.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::rejection::QueryRejection;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{ConnectInfo, Path, Query, State, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::response::Response;
use axum::routing::get;
use serde::Deserialize;
use storm_protocol::wire::MESSAGE_BYTES_AT_MOST;

use super::{pages, require_origin, run_blocking, socket};
use crate::assets;
use crate::class::Class;
use crate::learning::LaunchQuery;
use crate::refusal::Refusal;

pub(super) fn routes() -> Router<Arc<Class>> {
    Router::new()
        .route("/join/{token}", get(join).post(super::exit::exit))
        .route("/launch/{token}", get(launch))
        .merge(assets::routes())
}

#[derive(Deserialize)]
struct PageQuery {
    language: Option<String>,
}

/// A browser gets the player, and a client gets its socket.
async fn join(
    State(class): State<Arc<Class>>,
    Path(token): Path<String>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    query: Result<Query<PageQuery>, QueryRejection>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Refusal> {
    let is_known = class.admits(&token);
    let Ok(upgrade) = upgrade else {
        let refusal = || pages::refusal(&class, &Refusal::wrong_token());
        let chosen = query.ok().and_then(|query| query.0.language);
        let wishes =
            pages::LanguageWishes { chosen, accepted: assets::preferences(&headers, ACCEPT_LANGUAGE) };
        return Ok(if is_known { pages::invitation_in(&class, &token, &wishes) } else { refusal() });
    };
    require_origin(&class, &headers)?;
    is_known.then_some(()).ok_or_else(Refusal::wrong_token)?;
    let upgrade = upgrade.max_message_size(MESSAGE_BYTES_AT_MOST).max_frame_size(MESSAGE_BYTES_AT_MOST);
    let upgrade = upgrade.read_buffer_size(4096);
    // Behind a proxy, every connection has the proxy's address.
    let forwarded = headers.get("x-forwarded-for").and_then(|value| value.to_str().ok());
    let address = format!("{} {}", peer.ip(), forwarded.unwrap_or_default());
    Ok(upgrade.on_upgrade(move |web_socket| socket::serve_client(web_socket, class, token, address)))
}

async fn launch(
    State(class): State<Arc<Class>>,
    Path(token): Path<String>,
    query: Result<Query<LaunchQuery>, QueryRejection>,
) -> Response {
    let shared = class.clone();
    let launched = run_blocking(move || {
        shared.records.register().course_token.is(&token).then_some(()).ok_or_else(Refusal::wrong_token)?;
        let unreadable =
            |error: QueryRejection| Refusal::request("refused-launch", &[("cause", &error.body_text())]);
        shared.launch(&query.map_err(unreadable)?.0)
    });
    match launched.await {
        Ok(token) => pages::invitation(&class, token.as_str()),
        Err(refusal) => pages::refusal(&class, &refusal),
    }
}
