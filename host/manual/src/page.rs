//! Writes the manual as one HTML page, which needs no other file and runs no script.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use storm_language::{Localizer, capitalised};
use storm_protocol::{Stage, Warning};

use crate::contents::{Contents, Group, Section, Step};
use crate::exploded::Exploded;
use crate::inventory::{Item, items};
use crate::pictures::{Illustration, Mark, Pictures, TEXT_SIZE};

/// Marks the page as Storm's own, so that a later one may replace it.
pub const SIGNATURE: &str = r#"<meta name="generator" content="storm manual">"#;
const STYLE: &str = include_str!("manual.css");
const WARNING_SIGN: &str = r##"<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 2 23 22H1Z" fill="#ffd21f" stroke="#18222b" stroke-width="1.8" stroke-linejoin="round"/><path d="M12 9v6.5m0 3v.1" stroke="#18222b" stroke-width="2.2" stroke-linecap="round"/></svg>"##;
/// A parts list with more lines than this is set in two columns.
const SHORT_LIST: usize = 6;

struct Page<'a> {
    stage: &'a Stage,
    contents: &'a Contents,
    pictures: &'a Pictures,
    localizer: &'a Localizer,
}

pub(crate) fn write(
    stage: &Stage,
    contents: &Contents,
    pictures: &Pictures,
    localizer: &Localizer,
) -> String {
    let page = Page { stage, contents, pictures, localizer };
    let document = html! {
        (DOCTYPE)
        html lang=(stage.language) dir=(if stage.is_right_to_left { "rtl" } else { "ltr" }) {
            head {
                meta charset="utf-8";
                (PreEscaped(SIGNATURE))
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (stage.title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (page.cover())
                (page.preparation())
                @for exploded in &pictures.exploded { (page.exploded(exploded)) }
                main.page {
                    h2 { (page.text("procedure")) }
                    @for section in &contents.sections { (page.section(section, 0)) }
                }
                (page.job_card())
            }
        }
    };
    document.into_string()
}

/// Text from content keeps its own direction, since it may lack a translation.
fn isolated(text: &str) -> Markup {
    html! { bdi { (text) } }
}

fn data_url(bytes: &[u8]) -> String {
    let format = if bytes.starts_with(b"\x89PNG") { "png" } else { "jpeg" };
    format!("data:image/{format};base64,{}", STANDARD.encode(bytes))
}

fn figure(Illustration { jpeg, size: [width, height], marks }: &Illustration, description: &str) -> Markup {
    html! {
        figure {
            img src=(data_url(jpeg)) alt=(description) width=(width) height=(height);
            @if !marks.is_empty() {
                svg viewBox={ "0 0 " (width) " " (height) } font-size=(TEXT_SIZE) {
                    @for mark in marks { (leader(mark)) }
                    @for mark in marks { (label(mark)) }
                }
            }
        }
    }
}

fn leader(Mark { centre, anchor, .. }: &Mark) -> Markup {
    let [from, to] = [centre, anchor].map(|point| point.round());
    html! {
        line.halo x1=(from.x) y1=(from.y) x2=(to.x) y2=(to.y) {}
        line x1=(from.x) y1=(from.y) x2=(to.x) y2=(to.y) {}
        circle.dot cx=(to.x) cy=(to.y) r="6" {}
    }
}

fn label(Mark { text, centre, size, is_balloon, .. }: &Mark) -> Markup {
    let [corner, centre, size] = [*centre - *size / 2.0, *centre, *size].map(|point| point.round());
    html! {
        @if *is_balloon {
            circle cx=(centre.x) cy=(centre.y) r=(size.x / 2.0) {}
        } @else {
            rect x=(corner.x) y=(corner.y) width=(size.x) height=(size.y) rx="6" {}
        }
        text x=(centre.x) y=(centre.y) { (text) }
    }
}

fn counted(item: &Item) -> Markup {
    html! { (isolated(&capitalised(&item.label))) @if item.things.len() > 1 { " ×\u{a0}" (item.things.len()) } }
}

fn notes(notes: &[String]) -> Markup {
    html! { @for note in notes { p.note.lead { (isolated(note)) } } }
}

/// The numbers of the first and the last step in a section.
fn span(section: &Section) -> Option<[usize; 2]> {
    match section {
        Section::Step(step) => Some([step.number; 2]),
        // A group that only lends rules has no steps.
        Section::Group(group) => {
            group.sections.iter().filter_map(span).reduce(|[first, _], [_, last]| [first, last])
        }
    }
}

/// The outermost groups that have headings.
fn chapters<'a>(sections: &'a [Section], found: &mut Vec<(&'a str, [usize; 2])>) {
    for section in sections {
        match section {
            Section::Group(Group { heading: Some(heading), .. }) => {
                found.extend(span(section).map(|span| (heading.as_str(), span)));
            }
            Section::Group(group) => chapters(&group.sections, found),
            Section::Step(_) => {}
        }
    }
}

impl Page<'_> {
    fn text(&self, id: &str) -> String {
        self.localizer.text(&format!("manual-{id}"), &[])
    }

    fn cover(&self) -> Markup {
        let mut found = Vec::new();
        chapters(&self.contents.sections, &mut found);
        let steps = |[first, last]: [usize; 2]| {
            let id = if first == last { "manual-one-step" } else { "manual-steps" };
            self.localizer.text(id, &[("first", &first.to_string()), ("last", &last.to_string())])
        };
        html! {
            header {
                p.kind { (self.text("kind")) }
                h1 { (isolated(&self.stage.title)) }
                @if !self.stage.about.is_empty() { p.about { (isolated(&self.stage.about)) } }
                (figure(&self.pictures.overview, &self.stage.title))
                @if !found.is_empty() {
                    h2 { (self.text("contents")) }
                    ol.contents { @for (heading, span) in found {
                        li { a href={ "#step-" (span[0]) } { (isolated(heading)) } span { (steps(span)) } }
                    } }
                }
                @if self.contents.has_faults { p.remark { (self.text("examples")) } }
            }
        }
    }

    fn warning(&self, warning: &Warning) -> Markup {
        let id = if warning.is_minor { "film-caution" } else { "film-warning" };
        html! {
            p.warning.lead.minor[warning.is_minor] {
                (PreEscaped(WARNING_SIGN))
                (isolated(&self.localizer.text(id, &[("text", &warning.text)])))
            }
        }
    }

    fn preparation(&self) -> Markup {
        let Pictures { tools, parts, .. } = self.pictures;
        let warnings = &self.contents.warnings;
        html! { @if !(warnings.is_empty() && tools.is_empty() && parts.is_empty()) {
            section.page {
                @if !warnings.is_empty() {
                    h2 { (self.text("safety")) }
                    .warnings { @for warning in warnings { (self.warning(warning)) } }
                }
                @for (id, list) in [("tools", tools), ("parts", parts)] { @if !list.is_empty() {
                    h2 { (self.text(id)) }
                    ul.items { @for (item, picture) in list { li { (figure(picture, &item.label)) (counted(item)) } } }
                } }
            }
        } }
    }

    fn exploded(&self, Exploded { label, picture, items }: &Exploded) -> Markup {
        let heading = self.localizer.text("manual-exploded", &[("thing", label)]);
        let numbered: Vec<_> = (1..).zip(items).collect();
        let rows = if items.len() > SHORT_LIST { items.len().div_ceil(2) } else { SHORT_LIST };
        html! {
            section.exploded {
                h2 { (isolated(&heading)) }
                (figure(picture, &heading))
                .legend { @for column in numbered.chunks(rows) {
                    table {
                        thead { tr {
                            th.narrow { (self.text("number")) }
                            th { (self.text("part")) }
                            th.narrow { (self.text("quantity")) }
                        } }
                        tbody { @for (number, item) in column { tr {
                            td.narrow { (number) }
                            td { (isolated(&capitalised(&item.label))) }
                            td.narrow { (item.things.len()) }
                        } } }
                    }
                } }
            }
        }
    }

    /// `depth` is the number of headings above the section.
    fn section(&self, section: &Section, depth: usize) -> Markup {
        let group = match section {
            Section::Step(step) => return self.step(step),
            Section::Group(group) => group,
        };
        html! {
            @match &group.heading {
                Some(heading) if depth == 0 => h3 { (isolated(heading)) },
                Some(heading) => h4 { (isolated(heading)) },
                None => {}
            }
            .group.branch[group.is_branch].named[group.heading.is_some()] {
                (notes(&group.notes))
                @if let Some(warning) = &group.warning { (self.warning(warning)) }
                @for inner in &group.sections { (self.section(inner, depth + usize::from(group.heading.is_some()))) }
            }
        }
    }

    fn step(&self, step: &Step) -> Markup {
        let views = self.pictures.steps.get(&step.number).map_or(&[][..], Vec::as_slice);
        let tools = items(step.tools.iter().copied(), self.stage).into_iter().map(|item| item.label);
        let facts = [
            ("role", Vec::from_iter(step.role.clone())),
            ("tool", tools.collect()),
            ("value", step.values.clone()),
        ];
        html! {
            article.step id={ "step-" (step.number) } {
                (notes(&step.notes))
                @for warning in &step.warnings { (self.warning(warning)) }
                .body.plain[views.is_empty()].strip[views.len() > 1] {
                    .number { (step.number) }
                    div {
                        p.say { (isolated(&step.text)) }
                        @if !step.passes.is_empty() { ol.passes { @for (heading, text) in &step.passes { li {
                            @match heading {
                                Some(heading) => { b { (isolated(heading)) } small { (isolated(text)) } }
                                None => b { (isolated(text)) },
                            }
                        } } } }
                        @if let Some(hint) = &step.hint { p.hint { (isolated(hint)) } }
                        dl { @for (id, list) in facts { @if !list.is_empty() {
                            dt { (self.text(id)) }
                            dd { @for (position, fact) in list.iter().enumerate() { @if position > 0 { " · " } (isolated(fact)) } }
                        } } }
                        (record(step))
                        @if let Some(own) = step.picture.and_then(|picture| self.stage.pictures.get(picture)) {
                            img.own src=(data_url(own)) alt=(step.text);
                        }
                    }
                    @if !views.is_empty() { .views { @for view in views { (figure(view, &step.text)) } } }
                }
            }
        }
    }

    fn job_card(&self) -> Markup {
        let fields = |ids: &[&str]| html! { tr { @for id in ids { td { (self.text(id)) } } } };
        html! {
            section.page.card {
                h2 { (self.text("job-card")) }
                p.say { (isolated(&self.stage.title)) }
                table.fields { (fields(&["equipment", "work-order"])) }
                table {
                    thead { tr {
                        th.narrow { (self.text("number")) }
                        th { (self.text("step")) }
                        th.record { (self.text("record")) }
                        th.narrow { (self.text("done")) }
                    } }
                    tbody { @for step in self.contents.steps() { (self.card_row(step)) } }
                }
                table.fields {
                    (fields(&["done-by", "date", "signature"]))
                    (fields(&["checked-by", "date", "signature"]))
                }
            }
        }
    }

    fn card_row(&self, step: &Step) -> Markup {
        html! {
            tr {
                td.narrow { (step.number) }
                td {
                    (isolated(&step.text))
                    @for (heading, text) in &step.passes { br; (isolated(heading.as_ref().unwrap_or(text))) }
                    @if step.may_be_skipped { " " small { (self.text("if-it-applies")) } }
                }
                td {
                    (record(step))
                    @if step.readings.is_empty() && !step.values.is_empty() {
                        small { (isolated(&step.values.join(" · "))) }
                        span.blank {}
                    }
                }
                td.narrow { span.tick {} }
            }
        }
    }
}

/// The boxes for a step's readings or its answer.
fn record(step: &Step) -> Markup {
    html! {
        @for name in &step.readings { small { (isolated(&capitalised(name))) } span.blank {} }
        @for choice in &step.choices { span.choice { span.tick {} (isolated(choice)) } }
    }
}
