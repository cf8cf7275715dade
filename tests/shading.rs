//! Materials, outlines, contact shadows and translucency, judged by the pixels of `storm shot`.

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::gltf::{document, textured_cube};
use crate::graphics::{Shot, can_draw};
use crate::support::{Desk, assert_says};

fn brightness(shot: &Shot, point: [f64; 2]) -> i32 {
    shot.color_at(point).into_iter().map(i32::from).sum()
}

/// The brightness of each pixel across the middle of an object, within this margin of its sides.
fn row(shot: &Shot, object: &str, margin: u32) -> Vec<i32> {
    let ([left, _, right, _], [_, y]) = (shot.extent(object), shot.centre(object));
    (left as u32 + margin..right as u32 - margin).map(|x| brightness(shot, [x.into(), y])).collect()
}

/// How much the brightness rises and falls in all.
fn variation(row: &[i32]) -> i32 {
    row.array_windows().map(|[one, next]| (one - next).abs()).sum()
}

#[test]
fn steel_has_streaks_that_paint_lacks_and_a_look_can_swap_the_two() {
    if !can_draw() {
        return;
    }
    let looks =
        ["'steel'", "'steel', metal = 0, roughness = 1", "'grey'", "'grey', metal = 1, roughness = 0.2"];
    let bar = |(number, look): (usize, &&str)| {
        format!(
            "objects.bar{number} = {{ at = [{number}, 1, 0], look = {{ shape = 'cylinder', size = [0.6, 1, 0.6], color = {look} }} }}\n"
        )
    };
    let desk = Desk::with(&[("s.toml", &looks.iter().enumerate().map(bar).collect::<String>())]);
    let shot = desk.shoot("s.toml", "--camera 1.5,2,5:1.5,1,0");
    let [steel, dulled, paint, plated] =
        [0, 1, 2, 3].map(|bar| variation(&row(&shot, &format!("bar{bar}"), 4)));
    assert!(steel > 3 * dulled && plated > 3 * paint, "{steel} {dulled} {paint} {plated}");
}

#[test]
fn a_finish_outside_its_range_is_refused() {
    let desk =
        Desk::with(&[("s.toml", "objects.bar.look = { shape = 'box', size = [1, 1, 1], roughness = 40 }")]);
    assert_says(desk.storm(&["run", "s.toml"]).exits(2).stderr, &["a number from 0 to 1", "roughness"]);
}

#[test]
fn a_line_parts_two_flush_blocks_of_one_color() {
    if !can_draw() {
        return;
    }
    let scenario = "objects.pair = { at = [0, 1, 0], look = { shape = 'box', size = [1, 1, 1], at = [-0.5, 0, 0], \
                    color = 'cream', repeat = { count = 2, step = [1, 0, 0] } } }";
    let row =
        row(&Desk::with(&[("s.toml", scenario)]).shoot("s.toml", "--camera 0.3,1,4:0.3,1,0"), "pair", 4);
    let dark = Vec::from_iter((0..row.len()).filter(|x| row[*x] + 40 < row[0]));
    assert!((1..=3).contains(&dark.len()) && dark[0].abs_diff(row.len() / 2) < 3, "{dark:?}");
}

#[test]
fn from_10_cm_a_bolt_has_a_shadow_and_at_high_quality_a_nut_darkens_what_it_touches() {
    if !can_draw() {
        return;
    }
    let scenario = "objects.plate = { size = [1, 1, 1] }\n\
                    objects.bolt = { at = [0, 1.005, 0], look = { shape = 'cylinder', size = [0.01, 0.01, 0.01] } }\n\
                    objects.nut = { at = [0.025, 1.001, 0.015], look = { shape = 'cylinder', size = [0.01, 0.002, 0.01] } }";
    let desk = Desk::with(&[("s.toml", scenario)]);
    let camera = "0,1.1,0:0,1,0";
    // A millimetre is 6.6 pixels, and the sun is at the lower right.
    let [shaded, beside, open] = [[265.0, 205.0], [526.0, 346.0], [150.0, 400.0]];
    let low = desk.shoot("s.toml", &format!("--camera {camera}"));
    assert!(brightness(&low, shaded) + 60 < brightness(&low, open));
    assert_eq!(brightness(&low, beside), brightness(&low, open));
    desk.storm(&["shot", "s.toml", "-o", "high.png", "--size", "640x480", "--camera", camera]).exits(0);
    let high = desk.picture("high.png");
    let [beside, open] = [beside, open].map(|[x, y]| high.get_pixel(x as u32, y as u32)[1]);
    assert!(beside + 6 < open, "{beside} {open}");
}

#[test]
fn the_nearer_pane_tints_most_from_either_side() {
    if !can_draw() {
        return;
    }
    let pane = |mesh: usize| json!({ "mesh": mesh, "translation": [0, 0, mesh], "scale": [1, 1, 0.01] });
    let mut model = document(json!([{ "children": [1, 2] }, pane(0), pane(1)]));
    let mesh = |material| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": material }] });
    let glass = |color| json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": color } });
    model["meshes"] = json!([0, 1].map(mesh));
    model["materials"] = json!([[1.0, 0.0, 0.0, 0.6], [0.0, 0.0, 1.0, 0.6]].map(glass));
    let desk = Desk::new();
    desk.write_model("panes", "m.gltf", &model);
    let [front, back] = ["front", "back"].map(|side| {
        let shot = desk.shoot("panes/m.gltf", &format!("--camera {side}"));
        shot.color_at(shot.centre("m"))
    });
    assert!(front[2] > front[0] + 30 && back[0] > back[2] + 30, "{front:?} {back:?}");
}

#[test]
fn maps_of_normals_and_of_finish_are_drawn_and_may_be_missing() {
    if !can_draw() {
        return;
    }
    let desk = Desk::new();
    let front = |material: Value, texel: Option<[u8; 3]>| {
        let mut model = textured_cube("map.png");
        model["materials"] = json!([material]);
        desk.write_model("cube", "m.gltf", &model);
        match texel {
            Some(texel) => RgbImage::from_pixel(4, 4, Rgb(texel)).save(desk.path("cube/map.png")).unwrap(),
            None => std::fs::remove_file(desk.path("cube/map.png")).unwrap(),
        }
        let shot = desk.shoot("cube/m.gltf", "--camera 0,0.75,4:0,0.75,0");
        brightness(&shot, shot.centre("m"))
    };
    let bumpy = json!({ "normalTexture": { "index": 0 }, "pbrMetallicRoughness": { "metallicFactor": 0 } });
    // The cube's V runs upwards, so its image is upside down. The sun is above and to the right.
    let [right, left, down, missing] =
        [Some([218, 128, 218]), Some([38, 128, 218]), Some([128, 218, 218]), None]
            .map(|texel| front(bumpy.clone(), texel));
    assert!(
        right > missing + 20 && left + 20 < missing && down + 20 < missing,
        "{right} {left} {down} {missing}"
    );
    let mapped = json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": { "index": 0 } } });
    let [chalk, mirror] = [[0, 255, 0], [0, 20, 255]].map(|texel| front(mapped.clone(), Some(texel)));
    assert!((chalk - missing).abs() < 4 && (mirror - chalk).abs() > 10, "{chalk} {mirror} {missing}");
}
