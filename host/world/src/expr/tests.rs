//! Seeded property tests of the expression parser and checker, and of the unit parser.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{Closure, Effect, Expression, Fact, Scope, Syntax, Template, constant};
use crate::catalog::{Module, Outline, Pack, PackId};
use crate::declarations::{self, Field, Interface, Kind, Relation, Role, Wording};
use crate::{
    Archetype, Audience, Catalog, Content, ObjectId, ObjectSpec, Pose, Problem, Scalar, Unit, Value,
    ValueType, World,
};

const PIECES: &str = "( ) [ ] , : ? . .. ; := = == != < <= > && || ! + - * / % ^ \" ' ` “ ” \\ # _ 0 1 2.5 1e308 1e-320 1,5 \
    1/2 ½ 9999999999999999999 m mm Nm N·m ft-lb psi bar °C °F deg s min tick L/min m2 m^-99 µm é true false none all any \
    in min( max( abs( round( sqrt( clamp( count( x self \n \u{a0} \0";

const ATOMS: &str = "0,1,-2.5,1e308,-1e308,3 mm,1e300 m,40 Nm,-40 °F,2 s,true,none,'on','7',pump,pump.valve,'pump',x,entry,\
    self,_,fitting,machine,time(),pump.torque,pump.mate,pump.tags,pump.position,pump.state,[]";
/// Each `$` stands for an operand.
const FORMS: &str = "$ + $;$ - $;$ * $;$ / $;$ == $;$ < $;$ <= $ < $;$ && $;$ || $;$ & $;$ .. $;!$;-$;~$;($);$ ? $ : $;$ = $;\
    $ += $;[$];[$, $, $];$.torque;$.mate;$.valve;$.fitting.mate;$.mate.mate;$.position.x;$.root;$.reset($);abs($);sqrt($);exp($);\
    min($, $);clamp($, $, $);distance($, $);inside($, $);idle($);is($, machine);has($, fitting);joined($, $);joined(one = $);\
    nearby(fitting, $, $);nearby(machine, [$, 0, $], 2 m);count($);any(x in $: $);all(x in fitting: $);first(x in machine: $)";
const UNIT_PIECES: &str =
    "m mm km um N Nm lb lbs ft in s h tick bar psi GPa kWh cSt deg ° °C K % Ω µ İ nm 2 3 4 ^2 ^ ² / · * - .";

fn runner() -> TestRunner {
    let cases = std::env::var("STORM_CASES").map_or(5000, |cases| cases.parse().unwrap());
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

fn jumbles() -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(PIECES.split(' ').chain([" "; 20]).collect::<Vec<_>>());
    prop::collection::vec(pieces, 0..10).prop_map(|pieces| pieces.concat())
}

/// Expressions that parse, and that often have sound types.
fn expressions() -> impl Strategy<Value = String> {
    let atoms = prop::sample::select(ATOMS.split(',').collect::<Vec<_>>()).prop_map(str::to_owned);
    atoms.prop_recursive(4, 12, 2, |inner| {
        let forms = prop::sample::select(FORMS.split(';').collect::<Vec<_>>());
        (forms, prop::array::uniform3(inner)).prop_map(|(form, operands)| {
            operands.iter().fold(form.to_owned(), |text, operand| text.replacen('$', operand, 1))
        })
    })
}

/// Expressions in which a few characters have been replaced by other text.
fn mutants() -> impl Strategy<Value = String> {
    let noise = prop_oneof![jumbles(), any::<char>().prop_map(String::from), Just(String::new())];
    (expressions(), any::<prop::sample::Index>(), 0..4_usize, noise).prop_map(|(text, place, cut, noise)| {
        let start = place.index(text.chars().count());
        text.chars().take(start).chain(noise.chars()).chain(text.chars().skip(start + cut)).collect()
    })
}

/// Compound units, some of them with a piece repeated many times.
fn units() -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(UNIT_PIECES.split(' ').chain([" ", "/", "·"]).collect::<Vec<_>>());
    let word = prop::collection::vec(pieces, 0..5).prop_map(|pieces| pieces.concat());
    (word.clone(), word, prop_oneof![0..3_usize, 0..60_usize])
        .prop_map(|(first, repeated, count)| first + &repeated.repeat(count))
}

/// A pump with a valve. `fitting` names both an interface and one of its fields, as packs may do.
fn world() -> World {
    let fields = vec![
        Field::new("torque", Scalar::Number, "Nm"),
        Field::new("mate", Scalar::Object, ""),
        Field::new("fitting", Scalar::Object, ""),
        Field { is_list: true, ..Field::new("tags", Scalar::Text, "") },
    ];
    let name = "fitting".to_owned();
    let role = |name: &str| Role { name: name.to_owned(), needs: "fitting".to_owned(), ..Role::default() };
    let relation = Relation { roles: vec![role("one"), role("other")], ..Relation::default() };
    let description = declarations::Description {
        interfaces: vec![Interface { name: name.clone(), major: 1, fields, ..Interface::default() }],
        kinds: vec![
            Kind { name: name.clone(), implements: vec![name], ..Kind::default() },
            Kind { name: "joined".to_owned(), relation: Some(relation), ..Kind::default() },
        ],
        ..Default::default()
    };
    let pack = PackId(1);
    let outline = Outline { types: [("machine".into(), Vec::new())].into(), parts: ["valve".into()].into() };
    let module = Module { pack, plugin: None, origin: String::new(), description, outline };
    let packs = vec![Pack::host(), Pack { name: "local".to_owned(), imports: Vec::new() }];
    let (catalog, errors) = Catalog::link(packs, &[module]);
    assert!(errors.is_empty(), "{errors:?}");
    let mut archetype = Archetype::default();
    archetype.lineage.push(catalog.name(pack, "machine"));
    archetype.set_kinds(&catalog, vec![catalog.find_capacity(pack, "fitting").unwrap()]);
    let spec = |name: &str, owner: Option<ObjectId>, parts: Vec<ObjectId>| ObjectSpec {
        name: name.to_owned(),
        label: name.to_owned(),
        archetype: Arc::new(archetype.clone()),
        owner,
        parts,
        pose: Pose::default(),
        support: None,
        loose: false,
        joint: None,
        settings: Vec::new(),
    };
    let [pump, valve] = [0, 1].map(ObjectId::authored);
    let objects = vec![spec("pump", None, vec![valve]), spec("pump.valve", Some(pump), Vec::new())];
    World::new(Arc::new(Content::new(catalog, pack, archetype.lineage.clone(), objects)), 0)
}

/// Reads a text in every way that authors' text is read, and evaluates whatever passes the checker.
fn exercise(world: &World, text: &str) -> Result<(), TestCaseError> {
    let scope = Scope::of_scenario(world.content()).with("self", ValueType::OBJECT);
    let tree_scope = scope.clone().with_dynamic("entry");
    let slots = [Some(Value::object(ObjectId::authored(0))), Some(Value::text("2"))];
    let mut compiled = vec![Expression::compile(text, &scope, None)];
    compiled.push(Syntax::parse(text).and_then(|syntax| Expression::explainable(&syntax, text, &scope)));
    let mut problems = vec![Effect::compile(text, &scope).err(), Fact::compile(text, &scope).err()];
    match Syntax::parse_all(text) {
        Ok(all) => {
            compiled.extend(all.iter().map(|syntax| Expression::of_tree(syntax, text, &tree_scope, None)))
        }
        Err(problem) => problems.push(Some(problem)),
    }
    for expression in compiled.iter().flatten() {
        let closure = Closure { expression, slots: &slots };
        if let Ok(value) = closure.value(world, Audience::Author) {
            prop_assert!(
                expression.is_dynamic() || expression.value_type().admits(&value),
                "{value:?} is not {}",
                expression.value_type()
            );
            prop_assert_eq!(closure.shortfall(world).is_none(), value.is_true());
        }
        prop_assert!(closure.reads(world).is_sorted());
    }
    for problem in compiled.into_iter().filter_map(Result::err).chain(problems.into_iter().flatten()) {
        prop_assert!(text.get(problem.span.clone()).is_some(), "{problem:?}");
    }
    let wording = Wording { code: String::new(), text: format!("é {{{text}}}") };
    if let Err(problem) = Template::compile(&wording, &scope) {
        prop_assert!(wording.text.get(problem.span.clone()).is_some(), "{problem:?}");
    }
    Ok(())
}

fn value(text: &str) -> Result<f64, Problem> {
    Ok(constant(&Syntax::parse(text)?, None)?.0.as_number())
}

/// Sums and products of small whole numbers, each with its value.
fn arithmetic() -> impl Strategy<Value = (String, f64)> {
    (0..10_u8).prop_map(|number| (number.to_string(), f64::from(number))).prop_recursive(4, 16, 2, |inner| {
        (inner.clone(), inner, 0..3).prop_map(|((left, one), (right, other), operator)| match operator {
            0 => (format!("{left} + {right}"), one + other),
            1 => (format!("{left} - ({right})"), one - other),
            _ => (format!("({left}) * ({right})"), one * other),
        })
    })
}

#[test]
fn any_text_gives_a_finite_value_or_an_error_that_points_into_it() {
    let test = |text: String| {
        match value(&text) {
            Ok(number) => prop_assert!(number.is_finite()),
            Err(problem) => prop_assert!(text.get(problem.span.clone()).is_some(), "{problem:?}"),
        }
        Ok(())
    };
    runner().run(&jumbles(), test).unwrap();
}

#[test]
fn mangled_text_gives_a_value_of_its_type_or_an_error_that_points_into_it() {
    let world = world();
    runner().run(&prop_oneof![expressions(), mutants(), jumbles()], |text| exercise(&world, &text)).unwrap();
}

#[test]
fn arithmetic_has_its_usual_value() {
    let test = |(text, expected): (String, f64)| {
        prop_assert_eq!(value(&text).unwrap(), expected);
        Ok(())
    };
    runner().run(&arithmetic(), test).unwrap();
}

#[test]
fn a_unit_that_is_read_is_printed_as_the_same_unit() {
    let test = |text: String| {
        if let Ok(unit) = Unit::parse(&text) {
            let again = Unit::parse(&unit.symbol()).unwrap();
            prop_assert_eq!((again.dimension, again.to_si(3.0)), (unit.dimension, unit.to_si(3.0)));
            prop_assert!((unit.value_in_unit(unit.to_si(3.0)) - 3.0).abs() < 1e-9);
        }
        Ok(())
    };
    runner().run(&prop_oneof![units(), jumbles()], test).unwrap();
}

fn value_in_world(text: &str) -> Result<Value, Problem> {
    let world = world();
    let expression = Expression::compile(text, &Scope::of_scenario(world.content()), None)?;
    Ok(world.evaluate(&expression, Audience::Author).unwrap())
}

#[test]
fn nothing_is_near_a_place_beyond_the_grid() {
    assert_eq!(value_in_world("count(nearby(machine, [1e308, 0, 1e308], 2 m))"), Ok(Value::Number(0.0)));
}

#[test]
fn nested_lists_are_checked_without_delay() {
    let text = format!("{}1{}", "count([".repeat(30), "])".repeat(30));
    // A debug build needs more stack for this depth than a test's thread has.
    let checking = std::thread::Builder::new().stack_size(16 << 20).spawn(move || value_in_world(&text));
    assert_eq!(checking.unwrap().join().unwrap(), Ok(Value::Number(1.0)));
}

#[test]
fn a_path_with_too_many_readings_is_refused() {
    let problem = value_in_world(&format!("pump.root{}", ".fitting.mate".repeat(30))).unwrap_err();
    assert_eq!(problem.message, "this path can be read in too many ways");
}

#[test]
fn a_unit_whose_scale_is_out_of_range_is_refused() {
    for factor in ["km4 ", "um4 "] {
        assert!(Unit::parse(&factor.repeat(30)).is_err());
    }
}
