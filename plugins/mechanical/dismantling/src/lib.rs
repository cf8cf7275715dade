//! Places whose parts go in and come out only along a clear way, and only while something bears them.

mod sliding;

use sliding::{REMOVALS, Sliding, StartSliding};
use storm_sdk::events::RelationStarted;
use storm_sdk::prelude::*;

const THREAD_VERBS: [&str; 8] =
    ["insert", "remove", "screw", "unscrew", "hand_tighten", "hand_loosen", "slacken", "angle_tighten"];

/// The bolt that a thread is a part of.
fn bolt_of(thread: &str) -> String {
    format!("(has({thread}, component) ? {thread} : {thread}.owner)")
}

/// Whether a thread is the one that a nut's site is on. A bolt that is being fitted counts as in its seat.
fn is_at(thread: &str, site: &str, seat: &str) -> String {
    let bolt = bolt_of(thread);
    format!(
        "{thread}.bolt_end.end_number == {site}.nut_site.on_end \
         && (seated({bolt}, {site}.nut_site.on_bolt) || ({site}.nut_site.on_bolt == {seat} && {bolt} == part))"
    )
}

fn is_filled(site: &str, seat: &str) -> String {
    let on_site = is_at("tail", site, seat);
    format!(
        "(has({site}, nut_site) ? any(tail in bolt_end: {on_site} && engaged(_, tail)) : (seated(_, {site}) || engaged(_, {site})))"
    )
}

fn is_in(thing: &str, site: &str, seat: &str) -> String {
    let on_site = is_at(&format!("{thing}.carrier"), site, seat);
    format!(
        "({thing}.carrier == {site} || (has({thing}.carrier, bolt_end) && has({site}, nut_site) && {on_site}))"
    )
}

fn is_clear(way: &str, seat: &str) -> String {
    format!("all(other in {way}.way_out.blocked_by: !{})", is_filled("other", seat))
}

/// The condition that a site has a clear way or none at all, and the refusal.
fn clear_way(site: &str, seat: &str) -> (String, String) {
    let ways = format!("path in {site}.site.ways");
    let blockers = format!("other in first({ways}: true).way_out.blocked_by");
    let blocker = format!("first(thing in graspable: any({blockers}: {}))", is_in("thing", "other", seat));
    (
        format!("any({ways}: {}) || !any({ways}: true)", is_clear("path", seat)),
        format!("{{{blocker}}} is in the way of {{part}}"),
    )
}

/// One path out of a site. A part can take it only while the sites that block it are empty.
#[derive(Default, Interface)]
#[storm(id = "way_out@1")]
struct WayOut {
    /// The part's first move, in the site's own frame.
    #[storm(unit = "m")]
    along: Vector,
    /// Its second move, if it turns a corner.
    #[storm(unit = "m")]
    then: Vector,
    /// The sites whose parts are in the way.
    #[storm(constant)]
    blocked_by: Vec<Id>,
}

/// A seat, a thread or a `nut_site` of an assembly. Its part goes in and comes out only along a clear `way_out`.
#[derive(Capacity)]
#[storm(handles(RelationStarted), sends(StartSliding))]
struct Site {
    /// Its ways out, the best first. If there are none, nothing blocks it.
    #[storm(constant)]
    pub ways: Vec<Id>,
    /// Its part needs a part in one of these sites to bear it. If there are none, it needs nothing.
    #[storm(constant)]
    pub rests_on: Vec<Id>,
}

impl Behavior for Site {
    fn declare(kind: &mut Declaration) {
        let (is_clear, blocked) = clear_way("self", "self");
        let threads = THREAD_VERBS.map(|verb| (verb, "hole"));
        for (verb, role) in [("fit", "seat"), ("remove", "seat")].into_iter().chain(threads) {
            kind.guard_as(verb, role, &is_clear, "in_the_way", &blocked);
        }
        let is_borne = format!(
            "count(under in self.site.rests_on: true) == 0 || any(under in self.site.rests_on: {})",
            is_filled("under", "self")
        );
        let falls = format!(
            "above in site: any(under in above.site.rests_on: under == self) && {} \
             && !any(under in above.site.rests_on: under != self && {})",
            is_filled("above", "self"),
            is_filled("under", "self"),
        );
        let left_hanging = format!(
            "{{first(thing in graspable: any({falls} && {}))}} rests on {{part}}",
            is_in("thing", "above", "self")
        );
        for (verb, role) in [("fit", "seat"), ("insert", "hole")] {
            kind.guard_as(
                verb,
                role,
                &is_borne,
                "nothing_under",
                "nothing would bear {part} while {first(under in self.site.rests_on: true)} is empty",
            );
            kind.guard_as("remove", role, &format!("!any({falls})"), "bears_another", &left_hanging);
        }
    }
}

fn slide_on_removal(started: &RelationStarted, removals: &[&str], cx: &mut Context) {
    if removals.contains(&started.name.as_str()) && started.participants.get(1) != Some(&cx.id()) {
        cx.start(StartSliding { holder: cx.id() });
    }
}

impl Handles<RelationStarted> for Site {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        slide_on_removal(&started, &REMOVALS, cx);
    }
}

/// Makes a `site` the place of a nut, on whichever bolt is in a certain seat.
#[derive(Default, Interface)]
#[storm(id = "nut_site@1")]
struct NutSite {
    /// The bolt's seat.
    #[storm(constant)]
    on_bolt: Id,
    /// Which of the bolt's threads it is on.
    #[storm(default = "1", min = "1", constant)]
    on_end: i32,
}

/// The thread of a loose bolt, or of a part of it, that takes a nut at a `nut_site`.
#[derive(Capacity)]
#[storm(handles(RelationStarted), sends(StartSliding))]
struct BoltEnd {
    /// Tells it from the bolt's other threads.
    #[storm(default = "1", min = "1", constant)]
    pub end_number: i32,
}

impl Behavior for BoltEnd {
    fn declare(kind: &mut Declaration) {
        let own = format!("spot in nut_site: {}", is_at("self", "spot", "self"));
        let is_clear = format!("!any({own} && !({}))", clear_way("spot", "self").0);
        let (_, blocked) = clear_way(&format!("first({own})"), "self");
        for verb in THREAD_VERBS {
            kind.guard_as(verb, "hole", &is_clear, "in_the_way", &blocked);
        }
    }
}

impl Handles<RelationStarted> for BoltEnd {
    fn handle(&mut self, started: RelationStarted, cx: &mut Context) {
        slide_on_removal(&started, &REMOVALS[1..], cx);
    }
}

storm_sdk::plugin! {
    interfaces: [WayOut, NutSite],
    kinds: [Plain<WayOut>, Plain<NutSite>, Site, BoltEnd, Sliding],
}
