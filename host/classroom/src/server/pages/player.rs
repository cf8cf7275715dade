//! The player's page, for a trainee and for a spectator. It has the way in, and its script builds the rest.

use std::collections::BTreeSet;

use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use storm_language::Language;
use storm_protocol::wire::encode;

use crate::assets::{player_scripts, player_texts, player_url};
use crate::class::Class;
use crate::library::LibraryEntry;
use crate::refusal::{Refusal, RefusalCode};
use crate::register::Trainee;

/// The policy of the other pages, with leave to compile WebAssembly.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'";

/// The languages that a visitor asks for.
#[derive(Default)]
pub(in crate::server) struct LanguageWishes {
    /// It was picked on the page, and wins over the trainee's language.
    pub(in crate::server) chosen: Option<String>,
    /// These are the browser's, and count only for a trainee who has no language yet.
    pub(in crate::server) accepted: Vec<String>,
}

struct Page<'a> {
    language: &'a Language,
    title: &'a str,
    /// The relative path to the server's root.
    root: &'a str,
    /// The relative address of the WebSocket.
    socket: &'a str,
    is_spectator: bool,
    /// The languages on offer, and whether the server has yet to be told of the page's.
    languages: BTreeSet<String>,
    is_language_new: bool,
}

impl Page<'_> {
    fn around(&self, entrance: Markup) -> Response {
        let url = |name| player_url(self.root, name);
        let texts = player_texts(self.language);
        let page = html! {
            (DOCTYPE)
            html lang=(self.language.tag) dir=(if self.language.is_right_to_left() { "rtl" } else { "ltr" }) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
                    title { (self.title) " · Storm" }
                    link rel="icon" href=(url("icon.svg"));
                    link rel="stylesheet" href=(url("player/player.css"));
                    script type="module" src=(url("player/main.js")) {}
                    @for name in player_scripts() { link rel="modulepreload" href=(url(name)); }
                }
                body data-socket=(self.socket) data-root=(self.root) data-spectator[self.is_spectator]
                    data-languages=(encode(&self.languages)) data-new-language[self.is_language_new]
                    data-texts=(encode(&texts)) {
                    main #entrance {
                        .card {
                            (entrance)
                            noscript { p.problem { (self.language.text("player-needs-script", &[])) } }
                        }
                    }
                }
            }
        };
        ([(CONTENT_SECURITY_POLICY, POLICY)], Html(page.into_string())).into_response()
    }
}

/// The class's language, and those that the course is translated into.
fn offered_languages(entry: &LibraryEntry) -> BTreeSet<String> {
    let catalogues = &entry.scenario.catalogues;
    let is_translated = |tag: &String| {
        Language::new(tag, catalogues).is_ok_and(|language| language.translation("title").is_some())
    };
    let mut tags: BTreeSet<_> = catalogues.iter().map(|catalogue| catalogue.tag.clone()).collect();
    tags.retain(is_translated);
    let usual = entry.localizer.language.tag.clone();
    // A course that needs translating for the class is taken to be written in the host's own language.
    tags.extend(is_translated(&usual).then(|| Language::default().tag));
    tags.insert(usual);
    tags
}

/// The offered tag that suits a wish best: the same one, or else one of the same language.
fn best_match<'a>(wish: &str, offered: &'a BTreeSet<String>) -> Option<&'a String> {
    let base = |tag: &str| tag.split('-').next().unwrap_or_default().to_lowercase();
    let same = offered.iter().find(|tag| tag.eq_ignore_ascii_case(wish));
    same.or_else(|| offered.iter().find(|tag| base(tag) == base(wish)))
}

/// The player for this token, which is the class's or a trainee's.
pub(in crate::server) fn invitation_in(class: &Class, token: &str, wishes: &LanguageWishes) -> Response {
    // An LMS may launch somebody who has been removed, and they must not be shown the class's link.
    if !class.admits(token) {
        return super::refusal(class, &Refusal::localizable(RefusalCode::Token, "refused-removed", &[]));
    }
    let register = class.records.register();
    let trainee = register.holder_of(token);
    let usual = register.assigned_to_all.as_ref().map(|all| &all.assignment);
    let assignment = trainee.map(|trainee| &trainee.assignment).or(usual);
    let entry = class.records.library.find_or_first(assignment.map_or("", |assignment| &assignment.scenario));

    let mut languages = offered_languages(entry);
    let known = trainee.and_then(|trainee| trainee.language.as_ref());
    let accepted = wishes.accepted.iter().filter(|_| known.is_none());
    let wished = wishes.chosen.iter().chain(accepted).find_map(|wish| best_match(wish, &languages));
    let preferred = wished.or(known).and_then(|tag| Language::new(tag, &entry.scenario.catalogues).ok());
    let language = preferred.as_ref().unwrap_or(&entry.localizer.language);
    let is_language_new = wished.is_some() && language.tag != *known.unwrap_or(&entry.localizer.language.tag);
    languages.insert(language.tag.clone());

    let localize = |id: &str| language.text(id, &[]);
    let title = language.translation("title").unwrap_or_else(|| entry.scenario.title.clone());
    let link = class.records.link("join", trainee.map_or(&register.join_token, |trainee| &trainee.token));
    let name =
        if trainee.is_some() { String::new() } else { format!(" --name \"{}\"", localize("join-your-name")) };
    let socket = format!("../join/{token}");
    let entrance = html! {
        p.brand { "Storm" @if let Some(trainee) = trainee { " · " bdi { (trainee.name) } } }
        h1 dir="auto" { (title) }
        p.quiet dir="auto" { (entry.about_in(language)) }
        @if trainee.is_none() {
            form #join {
                label for="name" { (localize("join-your-name")) }
                .row {
                    input #name type="text" dir="auto" autocomplete="name" enterkeyhint="go" required autofocus;
                    button.primary { (localize("player-start")) }
                }
            }
        }
        p #progress role="status" {}
        @if let Some(trainee) = trainee { (exit_form(trainee, language, &socket)) }
        details #terminal {
            summary { (localize("player-in-window")) }
            p { (localize("join-how")) }
            .row {
                code #command dir="ltr" { "storm join " (link) (name) }
                button #copy type="button" data-done=(localize("class-copied")) { (localize("class-copy")) }
            }
            p.quiet #link-advice data-own=(localize("join-own-link")) {
                (localize(if trainee.is_some() { "join-own-link" } else { "join-class-link" }))
            }
        }
    };
    let page = Page {
        language,
        title: &title,
        root: "../",
        socket: &socket,
        is_spectator: false,
        languages,
        is_language_new,
    };
    page.around(entrance)
}

/// Ends the session of a trainee whom a learning system has launched.
fn exit_form(trainee: &Trainee, language: &Language, action: &str) -> Markup {
    let localize = |id: &str| language.text(id, &[]);
    html! {
        @if let Some(session) = &trainee.launch {
            section #results {
                h2 { (localize("join-results")) }
                p.quiet { (localize(if session.is_over { "join-session-over" } else { "join-session" })) }
                @if !session.is_over || session.return_url.is_some() {
                    form #exit method="post" action=(action) { button.primary { (localize("join-exit")) } }
                }
            }
        }
    }
}

/// The player for somebody who only watches. Its socket has the page's own address, and `root` is the relative
/// path to the server's root.
pub(in crate::server) fn spectator(class: &Class, title: &str, root: &str) -> Response {
    let language = class.records.language();
    let languages = BTreeSet::new();
    let page =
        Page { language, title, root, socket: "", is_spectator: true, languages, is_language_new: false };
    page.around(html! { p.brand { "Storm" } h1 dir="auto" { (title) } p #progress role="status" {} })
}
