//! Takes the values of an action, on a dial, on a keypad or from the keyboard.

use std::f32::consts::PI;

use kiss3d::egui::{self, Align, Align2, Color32, FontId, Id, Key, Rect, Sense, Stroke, TextEdit, Ui, vec2};
use storm_protocol::{MenuItem, Parameter};
use storm_scene::{dial_step, dial_stop};

use super::Viewer;
use super::controls::{CONTROL, GAP, Look, chip, field, heading, line, offer_focus, split, stack, text};
use crate::window::theme;
use crate::window::widgets::{add_traced, is_entered, trace_widget};

const DIAL_RADIUS: f32 = 66.0;
const ERASE: &str = "⬅";

pub(super) struct Entry {
    item: MenuItem,
    /// What has been given for each parameter, with the reader's decimal separator.
    typed: Vec<String>,
    /// The parameter that the dial and the keypad set.
    active: usize,
}

impl Entry {
    pub(super) fn new(item: MenuItem) -> Self {
        Self { typed: vec![String::new(); item.parameters.len()], item, active: 0 }
    }
}

fn number(typed: &str, separator: &str) -> Option<f64> {
    typed.trim().replace(separator, ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// What is sent for a parameter. None if it is missing, or is a number that cannot be read.
fn value(parameter: &Parameter, typed: &str, separator: &str) -> Option<String> {
    if typed.trim().is_empty() {
        (!parameter.is_required).then(String::new)
    } else if parameter.is_text {
        Some(typed.to_owned())
    } else if let Some(number) = number(typed, separator) {
        Some(number.to_string())
    } else {
        // The run judges a word, a list, or a number with a unit of its own.
        typed
            .contains(|character: char| character.is_alphabetic() || "[%°".contains(character))
            .then(|| typed.to_owned())
    }
}

/// After a field's text has been changed from outside it, typing goes on from its end.
fn move_cursor_to_end(ui: &Ui, field: Id) {
    TextEdit::store_state(ui.ctx(), field, Default::default());
}

/// The keys are for a pointer, so Tab passes them by.
pub(super) fn keypad(ui: &mut Ui, field: Id, typed: &mut String, separator: &str) {
    let keys = ["7", "8", "9", ERASE, "4", "5", "6", "-", "1", "2", "3", separator, "0"];
    let step = vec2((ui.available_width().min(320.0) + GAP) / 4.0, CONTROL + GAP);
    let (pad, _) = ui.allocate_exact_size(vec2(4.0, 4.0) * step - vec2(GAP, GAP), Sense::hover());
    for (position, key) in keys.into_iter().enumerate() {
        let corner = pad.min + vec2((position % 4) as f32, (position / 4) as f32) * step;
        let span = vec2(if key == "0" { 4.0 } else { 1.0 }, 1.0);
        let rect = Rect::from_min_size(corner, span * step - vec2(GAP, GAP));
        let response = ui.interact(rect, field.with(position), Sense::CLICK);
        Look::Raised.paint(ui, &response, "key", key);
        stack(ui, rect, Align::Center, [line(ui, key, 19.0, Color32::WHITE, rect.width())]);
        if response.clicked() {
            match key {
                ERASE => _ = typed.pop(),
                "-" if typed.starts_with('-') => _ = typed.remove(0),
                "-" => typed.insert(0, '-'),
                key if key == separator && typed.contains(separator) => {}
                key => typed.push_str(key),
            }
            move_cursor_to_end(ui, field);
        }
    }
}

/// Shows half a circle, with a needle if there is a value. Returns the value that the pointer sets.
fn dial(ui: &mut Ui, [low, high]: [f64; 2], value: Option<f64>, separator: &str) -> Option<f64> {
    let size = vec2(ui.available_width(), DIAL_RADIUS + 22.0);
    let (response, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
    let centre = response.rect.center_bottom() - vec2(0.0, 11.0);
    let point = |share: f32, radius: f32| centre + egui::Vec2::angled(PI * (share - 1.0)) * radius;
    let arc = |end: f32| (0..=48).map(|part| point(end * part as f32 / 48.0, DIAL_RADIUS)).collect();
    painter.line(arc(1.0), Stroke::new(8.0, theme::RAISED));
    for share in (0..=10).map(|mark| mark as f32 / 10.0) {
        let ends = [10.0, 16.0].map(|inset| point(share, DIAL_RADIUS - inset));
        painter.line_segment(ends, Stroke::new(1.0, theme::MUTED));
    }
    for (share, end, align) in [(0.0, low, Align2::RIGHT_CENTER), (1.0, high, Align2::LEFT_CENTER)] {
        let words = dial_stop(end, [low, high]).replace('.', separator);
        painter.text(
            point(share, DIAL_RADIUS + 14.0),
            align,
            words,
            FontId::proportional(13.0),
            theme::DETAIL,
        );
    }
    if let Some(value) = value.filter(|_| high > low) {
        let share = ((value - low) / (high - low)).clamp(0.0, 1.0) as f32;
        painter.line(arc(share), Stroke::new(8.0, theme::ACCENT));
        painter.line_segment([centre, point(share, DIAL_RADIUS)], Stroke::new(2.5, Color32::WHITE));
        painter.circle_filled(point(share, DIAL_RADIUS), 9.0, Color32::WHITE);
    }
    painter.circle_filled(centre, 5.0, theme::DETAIL);
    trace_widget(ui, "dial", "top", point(0.5, DIAL_RADIUS));
    let offset = response.interact_pointer_pos()? - centre;
    let share = 1.0 - (-offset.y).max(0.001).atan2(offset.x) / PI;
    Some(low + f64::from(share) * (high - low))
}

impl Viewer {
    pub(super) fn value_entry(&mut self, ui: &mut Ui) {
        let Some(Entry { item, typed, active }) = &mut self.screen.menu.entry else { return };
        let player = &self.player;
        let separator = player.text("window-decimal-separator");
        let is_closed = heading(ui, player, &item.title, |_| {});
        let id = |position: usize| Id::new(("value", position));
        let values = |typed: &[String]| -> Option<Vec<_>> {
            item.parameters
                .iter()
                .zip(typed)
                .map(|(parameter, typed)| value(parameter, typed, separator))
                .collect()
        };
        let look = Look::Primary.enabled_if(values(typed).is_some());
        let mut is_clicked = false;
        let mut is_confirmed = false;
        for (position, (parameter, typed)) in item.parameters.iter().zip(typed.iter_mut()).enumerate() {
            text(ui, &parameter.label, 13.0, theme::DETAIL);
            let unit = |ui: &mut Ui| {
                // It is above the keypad, so that it is in sight even in a low window.
                if position + 1 == item.parameters.len() {
                    let name = player.text("window-confirm");
                    is_clicked = chip(ui, name, name, look).clicked();
                }
                if !parameter.unit.is_empty() {
                    let unit = line(ui, &parameter.unit, 18.0, theme::TEXT, 100.0);
                    let (rect, _) =
                        ui.allocate_exact_size(vec2(unit.size().x + GAP, CONTROL), Sense::hover());
                    stack(ui, rect, Align::Center, [unit]);
                }
            };
            split(ui, unit, |ui| {
                let hint = if parameter.usual == parameter.unit { "" } else { &parameter.usual };
                let typed = field(ui, typed, hint).id(id(position));
                // The up and down arrows turn the dial, where there is one.
                let vertical_arrows = parameter.range.is_some();
                let filter =
                    egui::EventFilter { horizontal_arrows: true, vertical_arrows, ..Default::default() };
                let response = add_traced(ui, "field", &parameter.name, typed.event_filter(filter));
                is_confirmed |= is_entered(&response);
                if response.has_focus() {
                    *active = position;
                } else if position == *active && !ui.input(|input| input.key_pressed(Key::Tab)) {
                    offer_focus(ui, &response);
                }
            });
        }
        let parameter = &item.parameters[*active];
        if let Some(range) = parameter.range {
            let value = number(&typed[*active], separator);
            let presses = |key| ui.input(|input| input.num_presses(key)) as f64;
            let steps = presses(Key::ArrowUp) - presses(Key::ArrowDown);
            let is_stepped = steps != 0.0 && ui.memory(|memory| memory.has_focus(id(*active)));
            let stepped = is_stepped.then(|| value.unwrap_or(range[0]) + steps * dial_step(range));
            if let Some(value) = dial(ui, range, value, separator).or(stepped) {
                typed[*active] = dial_stop(value, range).replace('.', separator);
                move_cursor_to_end(ui, id(*active));
            }
        }
        if !parameter.is_text {
            keypad(ui, id(*active), &mut typed[*active], separator);
        }
        if let Some(values) = values(typed).filter(|_| is_confirmed || is_clicked) {
            let item = item.clone();
            self.choose(item, values);
        } else if is_closed {
            self.screen.menu.entry = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_sent_with_a_point_and_a_doubtful_one_is_not_sent() {
        let parameter = Parameter {
            name: "torque".into(),
            label: String::new(),
            usual: String::new(),
            unit: "Nm".into(),
            is_text: false,
            range: None,
            is_required: true,
        };
        assert_eq!(value(&parameter, " 2,5", ",").as_deref(), Some("2.5"));
        assert_eq!(value(&parameter, "-.5", ".").as_deref(), Some("-0.5"));
        assert_eq!(value(&parameter, "3 kNm", ".").as_deref(), Some("3 kNm"));
        for doubtful in ["", "-", "1,500", "1.2.3"] {
            assert_eq!(value(&parameter, doubtful, "."), None, "{doubtful}");
        }
        assert_eq!(value(&Parameter { is_required: false, ..parameter }, "", ".").as_deref(), Some(""));
    }
}
