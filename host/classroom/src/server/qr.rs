//! QR codes of the links to join by. A code is served under its own link's token, so that a projector which shows
//! the browser's address bar does not show the trainer's token.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use maud::html;
use qrcode::QrCode;
use qrcode::render::svg;
use qrcode::render::unicode::Dense1x2;
use storm_language::Language;

use super::pages;
use crate::class::Class;
use crate::refusal::Refusal;
use crate::settings::is_loopback;

pub(super) fn routes() -> Router<Arc<Class>> {
    Router::new().route("/qr/{token}", get(poster)).route("/qr/{token}/code.svg", get(picture))
}

/// None if the link is too long.
pub(super) fn as_text(link: &str) -> Option<String> {
    Some(QrCode::new(link).ok()?.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build())
}

fn link_of(class: &Class, token: &str) -> Result<String, Refusal> {
    let register = class.records.register();
    let personal = register.holder_of(token).map(|trainee| &trainee.token);
    let known = personal.or(register.join_token.is(token).then_some(&register.join_token));
    Ok(class.records.link("join", known.ok_or_else(Refusal::wrong_token)?))
}

async fn picture(State(class): State<Arc<Class>>, Path(token): Path<String>) -> Result<Response, Refusal> {
    let code =
        QrCode::new(link_of(&class, &token)?).map_err(|_| Refusal::request("refused-link-long", &[]))?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], code.render::<svg::Color<'_>>().build()).into_response())
}

async fn poster(State(class): State<Arc<Class>>, Path(token): Path<String>) -> Response {
    let link = match link_of(&class, &token) {
        Ok(link) => link,
        Err(refusal) => return pages::refusal(&class, &refusal),
    };
    let (records, register) = (&class.records, class.records.register());
    let trainee = register.holder_of(&token);
    let preferred = trainee.and_then(|trainee| {
        let catalogues = &records.library.find_or_first(&trainee.assignment.scenario).scenario.catalogues;
        Language::new(records.language_of(trainee), catalogues).ok()
    });
    let language = preferred.as_ref().unwrap_or(records.language());
    let localize = |id| language.text(id, &[]);
    let usual = class.default_assignment(&register, None).map(|assignment| assignment.scenario);
    let title = || records.library.find_or_first(&usual.unwrap_or_default()).localized_title();
    let heading = trainee.map_or_else(title, |trainee| trainee.name.clone());
    let body = html! {
        main.poster {
            h1 dir="auto" { (heading) }
            p { (localize("qr-scan")) @if trainee.is_some() { " " (localize("qr-personal")) } }
            img src={ (token) "/code.svg" } alt=(localize("class-qr"));
            code { (link) }
            @if is_loopback(&link) { p.concern.warn { (localize("class-loopback")) } }
        }
    };
    pages::page(language, &heading, None, body).into_response()
}
