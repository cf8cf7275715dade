//! Catalogues, parsed and formatted without a pack.

#[path = "../../../tests/fuzzing.rs"]
mod fuzzing;

use fuzzing::fuzz;
use storm_language::{Catalogue, Language};
use storm_world::catalog::PackId;

const CATALOGUE: &str = r#"# A comment
-tool = { $case ->
   *[plain] clé
    [many] clés
  }
    .gender = feminine
left = { $count ->
    [one] Une { -tool }
    [0] Aucune
    [1.50] Presque deux
   *[other] { $count } { -tool(case: "many") }
  }
    .in-text = { left } {"\u00e9"}
level = { NUMBER($count, maximumFractionDigits: 1, minimumFractionDigits: 2) } { left.in-text }
rank = { NUMBER(2, type: "ordinal") ->
    [one] premier
   *[other] { 2.50 }
  }
"#;
const SCRAPS: [&str; 14] =
    ["{", "}", "(", ")", "[", "]", "*", "->", "=", "$", "\"", "\\", "\\u", "0.00000000000000000000001"];

fn parse(text: &str) -> Result<Catalogue, Vec<storm_world::Problem>> {
    Catalogue::parse("fr".to_owned(), "fr.ftl".to_owned(), PackId(1), text)
}

fn french(catalogue: &Catalogue) -> Language {
    Language::new("fr", std::slice::from_ref(catalogue)).expect("a language with catalogues")
}

fn mangle(seed: &str) {
    fuzz(seed, &SCRAPS, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        match parse(&text) {
            Ok(catalogue) => {
                let language = french(&catalogue);
                for count in ["1", "0,5 L", "many"] {
                    catalogue.ids().for_each(|id| _ = language.text(id, &[("count", count)]));
                }
            }
            Err(problems) => assert!(problems.iter().all(|problem| text.get(problem.span.clone()).is_some())),
        }
    });
}

#[test]
fn an_exact_variant_wins_over_a_plural_category() {
    let language = french(&parse(CATALOGUE).expect("a valid catalogue"));
    let left = ["0", "1", "3"].map(|count| language.text("left", &[("count", count)]));
    assert_eq!(left, ["Aucune", "Une clé", "3 clés"]);
}

#[test]
fn a_letter_beyond_ascii_in_an_escape_is_refused() {
    for text in [r#"a = {"\u00é9"}"#, r#"a = {"\Ué"}"#] {
        let problems = parse(text).err().expect("a refusal");
        assert!(problems[0].message.contains("not Fluent"), "{problems:?}");
    }
    assert!(parse(r"a = C:\usé").is_ok());
}

#[test]
fn a_plural_is_chosen_for_a_number_of_any_length() {
    for number in ["0.00000000000000000000001", "2.00000000000000000000000", "99999999999999999999999", "-3"]
    {
        for selector in ["$count", number] {
            let text = format!("a = {{ {selector} ->\n [few] some\n *[other] others\n }}");
            let language = french(&parse(&text).expect("a valid catalogue"));
            assert_eq!(language.text("a", &[("count", number)]), "others");
        }
    }
}

#[test]
fn deep_nesting_is_refused_though_its_lines_have_equals_signs() {
    let text = format!("a{}", " = { $x ->\n *[other] text\n".repeat(100_000));
    let problems = parse(&text).err().expect("a refusal");
    assert!(problems[0].message.contains("brackets at most"), "{}", problems[0].message);
}

#[test]
fn mangled_catalogues_never_panic() {
    mangle(CATALOGUE);
}
