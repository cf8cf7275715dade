//! Short rosters, which give detection the least to go on.

use encoding_rs::{KOI8_R, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253, WINDOWS_1254};
use storm_text::decode;

fn roster(names: &str) -> String {
    let rows = names.split('|').zip(1..).map(|(name, id)| format!("{id};{name}\r\n"));
    format!("id;name\r\n{}", rows.collect::<String>())
}

#[test]
fn a_few_names_are_read_in_the_encoding_that_a_spreadsheet_saved_them_in() {
    let rosters = [
        ("Michał Dąbrowski|Anna Nowak", WINDOWS_1250),
        ("Piotr Zając|Ewa Bąk", WINDOWS_1250),
        ("Jiří Dvořák|Jan Novák", WINDOWS_1250),
        ("Aleš Beneš|Žofie Králová", WINDOWS_1250),
        ("Kovács Győző|Szűcs Erzsébet", WINDOWS_1250),
        ("Иван Петров|Ольга Ким", WINDOWS_1251),
        ("Łukasz Wąsik|Małgorzata Śliwińska|Paweł Żółć", WINDOWS_1250),
        ("Michał Dąbrowski|Anna Wiśniewska", WINDOWS_1250),
        ("Jiří Dvořák|Tomáš Černý", WINDOWS_1250),
        ("Иван Петров|Мария Смирнова", WINDOWS_1251),
        ("Иван Петров|Мария Смирнова", KOI8_R),
        ("Олексій Ґудзь|Наталія Їжак", WINDOWS_1251),
        ("Zoé Lefèvre|François Noël", WINDOWS_1252),
        ("Jürgen Weiß|José Muñoz|Søren Kjær", WINDOWS_1252),
        ("Ayşe Yılmaz|Ali Kaya", WINDOWS_1254),
        ("Άννα Νικολάου|Ελένη Βλάχου", WINDOWS_1253),
        ("Hélène Dupont|Éric Petit", WINDOWS_1252),
        ("Jürgen Weiß|Hans Meyer", WINDOWS_1252),
    ];
    for (names, encoding) in rosters {
        let text = roster(names);
        let marked = format!("\u{feff}{text}");
        let narrow = [encoding, UTF_8].map(|encoding| encoding.encode(&text).0.into_owned());
        let wide =
            [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
        for bytes in narrow.into_iter().chain(wide).chain([marked.into_bytes()]) {
            assert_eq!(decode(&bytes).text, text);
        }
    }
}

#[test]
fn bytes_that_are_names_in_two_code_pages_are_reported_as_a_guess() {
    let bytes = WINDOWS_1250.encode(&roster("Szőke Anna")).0.into_owned();
    assert_eq!(bytes, *WINDOWS_1252.encode(&roster("Szõke Anna")).0);
    assert!(decode(&bytes).guessed.is_some());
    assert_eq!(decode(roster("Szőke Anna").as_bytes()).guessed, None);
}
