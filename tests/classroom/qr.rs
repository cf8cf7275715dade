//! QR codes, as another program reads them.

use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::json;

use super::{Class, http, text};
use crate::support::{Desk, Run, Stopped, assert_says, skip};

/// Paints the SVG's dark squares, and has `zbarimg` read them.
fn decode(desk: &Desk, svg: &str) -> String {
    let numbers = |text: &str| -> Vec<u32> {
        text.split([' ', 'h', 'v', '"']).map_while(|word| word.parse().ok()).collect()
    };
    let side = numbers(svg.split("viewBox=\"").nth(1).unwrap())[2];
    let mut picture = image::GrayImage::from_pixel(side, side, [255].into());
    for square in svg.rsplit(" d=\"").next().unwrap().split('M').skip(1).map(numbers) {
        let dark = image::GrayImage::new(square[2], square[3]);
        image::imageops::replace(&mut picture, &dark, square[0].into(), square[1].into());
    }
    picture.save(desk.path("code.png")).unwrap();
    let read =
        Run::of(Command::new("zbarimg").args(["--quiet", "--raw", "--nodbus"]).arg(desk.path("code.png")));
    read.exits(0).stdout.trim().to_owned()
}

#[test]
fn each_link_has_a_code_on_a_page_that_holds_no_other_token() {
    if Command::new("zbarimg").arg("--version").output().is_err() {
        return skip("there is no zbarimg");
    }
    let desk = Desk::with(&[("r.csv", "id,name,language\n1,<b>Zoé,fr\n")]);
    let class = Class::serve(&desk, &["workshop/nailing", "--roster", "r.csv"]);
    let links = [class.join_url(), class.link("<b>Zoé"), text(&class.listening["trainer_url"])];
    let poster = |link: &str| link.replace("/join/", "/qr/").replace("/trainer/", "/qr/");
    for (link, words) in
        links.iter().zip([["Scan the code", "a phone cannot"], ["&lt;b&gt;Zoé", "un téléphone"]])
    {
        assert_eq!(decode(&desk, &http(&format!("{}/code.svg", poster(link)), None, &[]).1), *link);
        let page = http(&poster(link), None, &[]).1;
        assert_says(&page, &words);
        for other in &links {
            assert_eq!(page.contains(other.rsplit('/').next().unwrap()), other == link);
        }
    }
    class.order(json!({ "order": "new_link", "trainee": "1" }));
    for link in &links[1..] {
        assert_eq!(http(&poster(link), None, &[]).0, 403);
        assert_eq!(http(&format!("{}/code.svg", poster(link)), None, &[]).0, 403);
    }
}

#[test]
fn serve_leads_with_the_browser_and_says_when_only_this_machine_can_join() {
    let announcement = |flags: &[&str]| {
        let desk = Desk::new();
        let mut command = desk.command(&[&["serve", "workshop/nailing", "--port", "0"], flags].concat());
        let mut server = Stopped(command.spawn().unwrap());
        let lines = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
        lines.take_while(|line| !line.contains("Ctrl-C")).collect::<Vec<_>>()
    };
    let local = announcement(&[]);
    assert_says(&local[2], &["in a browser", "/join/"]);
    assert_says(local.concat(), &["only on this machine"]);
    assert!(!announcement(&["--url", "https://class.example"]).concat().contains("only on this machine"));
}
