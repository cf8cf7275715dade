//! Numbers in messages: plurals, exact variants and `NUMBER`.
//!
//! A value reaches a message as the reader sees it, such as `0,5 L`. `NUMBER` takes the number back out, and is
//! put around each selector that needs one.

use fluent_bundle::types::FluentNumber;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_syntax::ast::{
    CallArguments, Entry, Expression, Identifier, InlineExpression, Pattern, PatternElement, Resource,
    VariantKey,
};

pub(crate) const NUMBER: &str = "NUMBER";
/// `other` is left out, since it is also the usual name for the default among texts.
const PLURAL_CATEGORIES: [&str; 5] = ["zero", "one", "two", "few", "many"];
/// Fluent's plural rules overflow on many more.
const DECIMALS_AT_MOST: usize = 15;

/// Rewrites the messages so that each variable or literal which selects by number is wrapped in `NUMBER`,
/// which also limits its decimals.
pub(crate) fn with_numeric_selectors(resource: FluentResource) -> FluentResource {
    let mut body: Vec<_> = resource.entries().cloned().collect();
    let mut is_changed = false;
    for entry in &mut body {
        let (value, attributes) = match entry {
            Entry::Message(message) => (message.value.as_mut(), &mut message.attributes),
            Entry::Term(term) => (Some(&mut term.value), &mut term.attributes),
            _ => continue,
        };
        for pattern in value.into_iter().chain(attributes.iter_mut().map(|attribute| &mut attribute.value)) {
            is_changed |= rewrite_pattern(pattern);
        }
    }
    if !is_changed {
        return resource;
    }
    // A resource can be made from text only.
    FluentResource::try_new(fluent_syntax::serializer::serialize(&Resource { body })).unwrap_or(resource)
}

fn rewrite_pattern(pattern: &mut Pattern<&str>) -> bool {
    let mut is_changed = false;
    for element in &mut pattern.elements {
        if let PatternElement::Placeable { expression } = element {
            is_changed |= rewrite_expression(expression);
        }
    }
    is_changed
}

fn rewrite_expression(expression: &mut Expression<&str>) -> bool {
    let (selector, variants) = match expression {
        Expression::Select { selector, variants } => (selector, variants),
        Expression::Inline(InlineExpression::Placeable { expression }) => {
            return rewrite_expression(expression);
        }
        Expression::Inline(_) => return false,
    };
    let is_numeric = variants.iter().any(|variant| match variant.key {
        VariantKey::Identifier { name } => PLURAL_CATEGORIES.contains(&name),
        VariantKey::NumberLiteral { .. } => true,
    });
    // Fluent takes the first variant that matches, so in French `[one]` would hide a later `[0]`.
    variants.sort_by_key(|variant| matches!(variant.key, VariantKey::Identifier { .. }));
    let is_bare = matches!(
        selector,
        InlineExpression::VariableReference { .. } | InlineExpression::NumberLiteral { .. }
    );
    if is_numeric && is_bare {
        let arguments = CallArguments { positional: vec![selector.clone()], named: Vec::new() };
        *selector = InlineExpression::FunctionReference { id: Identifier { name: NUMBER }, arguments };
    }
    let mut is_changed = is_numeric;
    for variant in variants {
        is_changed |= rewrite_pattern(&mut variant.value);
    }
    is_changed
}

/// Fluent's `NUMBER`. A quantity loses its unit, and what is no number, such as a hidden value, stays as it is.
pub(crate) fn number<'a>(arguments: &[FluentValue<'a>], options: &FluentArgs<'_>) -> FluentValue<'a> {
    let Some(value) = arguments.first() else { return FluentValue::Error };
    let number = match value {
        FluentValue::Number(number) => Some(number.clone()),
        FluentValue::String(text) => leading_number(text),
        _ => None,
    };
    let Some(mut number) = number else { return value.clone() };
    if let Some(FluentValue::Number(most)) = options.get("maximumFractionDigits") {
        let decimals = usize::from(most).min(DECIMALS_AT_MOST);
        let rounded = format!("{:.decimals$}", number.value).parse::<f64>();
        // Adding zero turns -0 into 0.
        number = rounded.map_or(number, |value| (value + 0.0).into());
    }
    number.options.merge(options);
    let fewest = &mut number.options.minimum_fraction_digits;
    *fewest = fewest.map(|decimals| decimals.min(DECIMALS_AT_MOST)).filter(|decimals| *decimals > 0);
    FluentValue::Number(number)
}

fn leading_number(text: &str) -> Option<FluentNumber> {
    let number: FluentNumber = text.split(' ').next()?.replacen(',', ".", 1).parse().ok()?;
    number.value.is_finite().then_some(number)
}

/// A formatter for the languages that write decimals with a comma.
pub(crate) fn with_decimal_comma<Memoizer>(value: &FluentValue<'_>, _: &Memoizer) -> Option<String> {
    let FluentValue::Number(number) = value else { return None };
    Some(number.as_string().replacen('.', ",", 1))
}
