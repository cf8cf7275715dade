//! The pages, and the files that they load. All are in the binary.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use storm_language::Language;

use crate::class::Class;
use crate::refusal::{Refusal, RefusalCode};

macro_rules! assets {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "icon.svg",
    "page.css",
    "elements.js",
    "invitation.js",
    "trainer.js",
    "server.js",
    "cards.js",
    "plan.js",
    "table.js",
    "detail.js",
    "dialogs.js",
    "links.js",
    "delivery.js",
    "results.js"
];

pub(super) async fn asset(Path(name): Path<String>) -> Result<Response, StatusCode> {
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let (_, text) = ASSETS.iter().find(|(asset, _)| *asset == name).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(CONTENT_TYPE, media_type)], *text).into_response())
}

pub(super) async fn not_found(State(class): State<Arc<Class>>) -> Response {
    refusal(&class, &Refusal::localizable(RefusalCode::Missing, "refused-no-link", &[]))
}

/// Wraps a body in a page. URLs are relative, so that a proxy may put the class under any path.
pub(super) fn page(language: &Language, title: &str, script: Option<&str>, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang=(language.tag) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Storm" }
                link rel="icon" href="../assets/icon.svg";
                link rel="stylesheet" href="../assets/page.css";
                @if let Some(name) = script { script type="module" src={ "../assets/" (name) } {} }
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

pub(super) async fn trainer(State(class): State<Arc<Class>>) -> Html<String> {
    let language = class.records.language();
    let text = |id| language.text(id, &[]);
    let body = html! { noscript { (text("class-needs-script")) } p.empty { (text("class-loading")) } };
    page(language, &text("class-title"), Some("trainer.js"), body)
}

pub(super) fn refusal(class: &Class, refusal: &Refusal) -> Response {
    let language = class.records.language();
    let title = language.text("join-refused", &[]);
    let body = html! { main.sheet { p.kicker { "Storm" } h1 { (title) } p.cause { (refusal.in_language(language).message) } } };
    (refusal.status(), page(language, &title, None, body)).into_response()
}

/// The page that says how to join with this token, which is the class's or a trainee's.
pub(super) fn invitation(class: &Class, token: &str) -> Response {
    // An LMS may launch somebody who has been removed, and they must not be shown the class's link.
    if !class.admits(token) {
        return refusal(class, &Refusal::localizable(RefusalCode::Token, "refused-removed", &[]));
    }
    let register = class.records.register();
    let trainee = register.holder_of(token);
    let usual = register.assigned_to_all.as_ref().map(|all| &all.assignment);
    let assignment = trainee.map(|trainee| &trainee.assignment).or(usual);
    let title = class.records.library.find_or_first(assignment.map_or("", |assignment| &assignment.scenario));
    let preferred = trainee
        .and_then(|trainee| Language::new(trainee.language.as_ref()?, &title.scenario.catalogues).ok());
    let language = preferred.as_ref().unwrap_or(&title.localizer.language);
    let localize = |id: &str| language.text(id, &[]);
    let heading = language.translation("title").unwrap_or_else(|| title.scenario.title.clone());
    let link = class.records.link("join", trainee.map_or(&register.join_token, |trainee| &trainee.token));
    let name =
        if trainee.is_some() { String::new() } else { format!(" --name \"{}\"", localize("join-your-name")) };
    let body = html! {
        main.sheet {
            p.kicker { "Storm" @if let Some(trainee) = trainee { " · " bdi { (trainee.name) } } }
            h1 { (heading) }
            p.quiet { (title.about_in(language)) }
            h2 { (localize("join-how")) }
            .command {
                code #command { "storm join " (link) (name) }
                button #copy type="button" data-done=(localize("class-copied")) { (localize("class-copy")) }
            }
            p.quiet { (localize(if trainee.is_some() { "join-own-link" } else { "join-class-link" })) }
            @if let Some(session) = trainee.and_then(|trainee| trainee.launch.as_ref()) {
                h2 { (localize("join-results")) }
                @if session.is_over { p { (localize("join-session-over")) } } @else { p { (localize("join-session")) } }
                @if !session.is_over || session.return_url.is_some() {
                    form method="post" action={ "../join/" (token) } { button.primary { (localize("join-exit")) } }
                }
            }
        }
    };
    page(language, &heading, Some("invitation.js"), body).into_response()
}

/// A page for somebody who only watches. `root` is the relative path to the server's root.
pub(super) fn spectator(class: &Class, title: &str, root: &str) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang=(class.records.language().tag) {
            head { meta charset="utf-8"; title { (title) } link rel="icon" href={ (root) "assets/icon.svg" }; }
            body data-spectator data-socket="" { h1 { (title) } }
        }
    };
    Html(page.into_string()).into_response()
}
