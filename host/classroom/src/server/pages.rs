//! The pages, and the files that they load. All are in the binary.

mod player;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
pub(super) use player::{LanguageWishes, invitation_in, spectator};
use storm_language::Language;

use crate::assets::media_type;
use crate::class::Class;
use crate::refusal::{Refusal, RefusalCode};

macro_rules! assets {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "icon.svg",
    "page.css",
    "elements.js",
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

/// Answers for `assets/NAME` under any path, since a page of any depth names its files as `../assets/NAME`.
pub(super) async fn serve_assets(request: Request, next: Next) -> Response {
    let wanted = request.uri().path().rsplit_once("/assets/").map(|(_, name)| name);
    match ASSETS.iter().find(|(name, _)| Some(*name) == wanted) {
        Some((name, text)) => ([(CONTENT_TYPE, media_type(name))], *text).into_response(),
        None => next.run(request).await,
    }
}

pub(super) async fn not_found(State(class): State<Arc<Class>>) -> Response {
    refusal(&class, &Refusal::localizable(RefusalCode::Missing, "refused-no-link", &[]))
}

/// Wraps a body in a page. URLs are relative, so that a proxy may put the class under any path.
pub(super) fn page(language: &Language, title: &str, script: Option<&str>, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang=(language.tag) dir=[language.is_right_to_left().then_some("rtl")] {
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

/// The player for this token, in the trainee's language or else the class's.
pub(super) fn invitation(class: &Class, token: &str) -> Response {
    invitation_in(class, token, &LanguageWishes::default())
}
