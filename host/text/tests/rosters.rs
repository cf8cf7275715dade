//! Short rosters, which give detection the least to go on.

use encoding_rs::{WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253, WINDOWS_1254};
use storm_text::decode;

fn roster(names: &str) -> String {
    let rows = names.split('|').zip(1..).map(|(name, id)| format!("{id};{name}\r\n"));
    format!("id;name\r\n{}", rows.collect::<String>())
}

#[test]
fn two_names_are_read_in_the_code_page_that_a_spreadsheet_saved_them_in() {
    let rosters = [
        ("Michał Dąbrowski|Anna Nowak", WINDOWS_1250),
        ("Piotr Zając|Ewa Bąk", WINDOWS_1250),
        ("Jiří Dvořák|Jan Novák", WINDOWS_1250),
        ("Aleš Beneš|Žofie Králová", WINDOWS_1250),
        ("Kovács Győző|Szűcs Erzsébet", WINDOWS_1250),
        ("Иван Петров|Ольга Ким", WINDOWS_1251),
        ("Ayşe Yılmaz|Ali Kaya", WINDOWS_1254),
        ("Άννα Νικολάου|Ελένη Βλάχου", WINDOWS_1253),
        ("Hélène Dupont|Éric Petit", WINDOWS_1252),
        ("Jürgen Weiß|Hans Meyer", WINDOWS_1252),
    ];
    for (names, encoding) in rosters {
        let text = roster(names);
        assert_eq!(decode(&encoding.encode(&text).0).text, text);
    }
}

#[test]
fn bytes_that_are_names_in_two_code_pages_are_reported_as_a_guess() {
    let bytes = WINDOWS_1250.encode(&roster("Szőke Anna")).0.into_owned();
    assert_eq!(bytes, *WINDOWS_1252.encode(&roster("Szõke Anna")).0);
    assert!(decode(&bytes).guessed.is_some());
    assert_eq!(decode(roster("Szőke Anna").as_bytes()).guessed, None);
}
