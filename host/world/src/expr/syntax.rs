//! Parses expressions, without resolving their names.
use std::ops::Range;

use super::lexer::{Token, next_token};
use crate::limits::{EXPRESSION_DEPTH, EXPRESSION_TOKENS};
use crate::{Problem, Unit};

/// An expression as it was written.
#[derive(Clone, Debug)]
pub struct Syntax {
    pub form: Form,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(f64, Unit),
    Text(String),
    Flag(bool),
    Nothing,
    Name(String),
    List(Vec<Syntax>),
    Member(Box<Syntax>, String),
    Call(Box<Syntax>, Vec<Syntax>),
    /// `name in domain: condition`, as the argument of a quantifier.
    Each(String, Box<Syntax>, Box<Syntax>),
    Unary(&'static str, Box<Syntax>),
    Binary(&'static str, Box<Syntax>, Box<Syntax>),
    Choice(Box<Syntax>, Box<Syntax>, Box<Syntax>),
    Assignment(&'static str, Box<Syntax>, Box<Syntax>),
}

pub(super) const ASSIGNMENTS: [&str; 6] = ["=", ":=", "+=", "-=", "*=", "/="];
pub(super) const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// Binary operators, from the lowest precedence to the highest.
const PRECEDENCE: [&[&str]; 8] =
    [&["||"], &["&&"], &COMPARISONS, &["|", "^"], &["&"], &[".."], &["+", "-"], &["*", "/"]];

impl Syntax {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let (syntax, end) = Self::parse_start(text)?;
        let (token, span) = next_token(text, end)?;
        match token {
            Token::End => Ok(syntax),
            Token::Symbol(",") if is_between_digits(text, &span) => Err(Problem::ambiguous_comma().at(span)),
            _ => Err(Problem::new(format!("unexpected `{}`", &text[span.clone()])).at(span)),
        }
    }

    /// The units that appear in a text, up to its first invalid token.
    pub fn units_in(text: &str) -> Vec<Unit> {
        let mut units = Vec::new();
        let mut position = 0;
        while let Ok((token, span)) = next_token(text, position)
            && token != Token::End
        {
            position = span.end;
            if let Token::Number(_, unit) = token {
                units.push(unit);
            }
        }
        units
    }

    /// Where a text uses a name as a value, up to its first invalid token. A member, a call and what a quantifier ranges
    /// over are not such uses.
    pub fn uses_of(name: &str, text: &str) -> Vec<Range<usize>> {
        let tokens = std::iter::successors(next_token(text, 0).ok(), |(token, span)| {
            next_token(text, span.end).ok().filter(|_| *token != Token::End)
        });
        let spans: Vec<_> = tokens.map(|(_, span)| span).collect();
        let written = |position: Option<usize>| {
            position.and_then(|at| spans.get(at)).map_or("", |span| &text[span.clone()])
        };
        let is_use = |at: &usize| {
            let (before, after) = (written(at.checked_sub(1)), written(Some(at + 1)));
            let is_class =
                before == "in" || (before == "," && ["is", "has"].contains(&written(at.checked_sub(4))));
            written(Some(*at)).trim_matches('`') == name && before != "." && after != "(" && !is_class
        };
        (0..spans.len()).filter(is_use).map(|at| spans[at].clone()).collect()
    }

    /// Parses the longest prefix of `text` that is an expression, and returns where it ends.
    pub fn parse_start(text: &str) -> Result<(Self, usize), Problem> {
        let mut parser = Parser::new(text, false)?;
        let syntax = parser.expression()?;
        Ok((syntax, parser.consumed))
    }

    /// Parses the statements of a tree's script. A statement needs no `;` before it if it starts a line or
    /// assigns. Any other missing `;` is an error, since it is more likely a missing operator.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, Problem> {
        let mut parser = Parser::new(text, true)?;
        let mut statements = Vec::new();
        let mut is_separated = true;
        while parser.token != Token::End {
            if parser.take(&[";"])?.is_some() {
                is_separated = true;
                continue;
            }
            let statement = if is_separated || parser.starts_line() {
                parser.expression()?
            } else if parser.token == Token::Symbol(",") && is_between_digits(text, &parser.span) {
                return Err(Problem::ambiguous_comma().at(parser.span));
            } else {
                let error = parser.expected("`;` or the end");
                parser.expression().ok().filter(Self::assigns).ok_or(error)?
            };
            statements.push(statement);
            is_separated = false;
        }
        Ok(statements)
    }

    /// For an assignment to a name: the name, and the whole new value. `a += 1` gives `a + 1`.
    pub fn as_assignment(&self) -> Option<(&str, Self)> {
        let Form::Assignment(operator, target, value) = &self.form else { return None };
        let Form::Name(name) = &target.form else { return None };
        Some((name, Self::assigned(operator, target, value)))
    }

    pub(super) fn assigned(operator: &str, target: &Self, value: &Self) -> Self {
        let symbol = ["+", "-", "*", "/"].into_iter().find(|symbol| operator.starts_with(symbol));
        let combined = |symbol| Form::Binary(symbol, Box::new(target.clone()), Box::new(value.clone()));
        Self { form: symbol.map_or_else(|| value.form.clone(), combined), span: value.span.clone() }
    }

    /// Adds the names that may stand for values. `is_class` recognises the names of types and interfaces.
    pub fn gather_names<'a>(&'a self, is_class: &impl Fn(&str) -> bool, names: &mut Vec<&'a str>) {
        let inner: Vec<&Self> = match &self.form {
            Form::Name(name) if name != "_" && !names.contains(&name.as_str()) => return names.push(name),
            Form::Name(_) | Form::Number(..) | Form::Text(_) | Form::Flag(_) | Form::Nothing => Vec::new(),
            Form::List(items) => items.iter().collect(),
            Form::Call(callee, arguments) => {
                let class: Option<usize> = match callee.path().as_deref() {
                    Some("is" | "has") => Some(1),
                    Some("nearby" | "any" | "count" | "first") => Some(0),
                    _ => None,
                };
                let is_value = |(position, argument): &(usize, &Self)| {
                    class != Some(*position) || !argument.path().is_some_and(|name| is_class(&name))
                };
                arguments.iter().enumerate().filter(is_value).map(|(_, argument)| argument).collect()
            }
            Form::Each(variable, domain, condition) => {
                let is_shadowed = !names.contains(&variable.as_str());
                condition.gather_names(is_class, names);
                names.retain(|name| !is_shadowed || name != variable);
                domain.path().is_none_or(|name| !is_class(&name)).then_some(&**domain).into_iter().collect()
            }
            Form::Member(only, _) | Form::Unary(_, only) => vec![only],
            Form::Binary(_, left, right) | Form::Assignment(_, left, right) => vec![left, right],
            Form::Choice(test, then, otherwise) => vec![test, then, otherwise],
        };
        inner.into_iter().for_each(|syntax| syntax.gather_names(is_class, names));
    }

    /// The dotted name that this is, if it is one: `pump.p1`, or a quoted name.
    pub(crate) fn path(&self) -> Option<String> {
        match &self.form {
            Form::Name(name) | Form::Text(name) => Some(name.clone()),
            Form::Member(base, name) => Some(format!("{}.{name}", base.path()?)),
            _ => None,
        }
    }

    pub(super) fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(message).at(self.span.clone())
    }

    /// Splits `name = value`, the form of a named argument.
    pub(crate) fn as_named(&self) -> Option<(&str, &Self)> {
        let Form::Assignment("=", target, value) = &self.form else { return None };
        let Form::Name(name) = &target.form else { return None };
        Some((name, value))
    }
}

fn is_between_digits(text: &str, span: &Range<usize>) -> bool {
    text[..span.start].ends_with(|digit: char| digit.is_ascii_digit())
        && text[span.end..].starts_with(|digit: char| digit.is_ascii_digit())
}

struct Parser<'a> {
    text: &'a str,
    /// In a script, the start of a line is never read as a unit or as arguments for the end of the previous
    /// line.
    is_script: bool,
    token: Token,
    span: Range<usize>,
    /// Where the last token that was taken ends.
    consumed: usize,
    depth: usize,
    count: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, is_script: bool) -> Result<Self, Problem> {
        let mut parser =
            Self { text, is_script, token: Token::End, span: 0..0, consumed: 0, depth: 0, count: 0 };
        (parser.token, parser.span) = parser.peek_token()?;
        Ok(parser)
    }

    fn peek_token(&self) -> Result<(Token, Range<usize>), Problem> {
        let rest = self.text[self.span.end..].trim_start();
        let is_number = rest.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        let later_lines =
            rest.find('\n').filter(|_| self.is_script && is_number).map_or(0, |end| rest.len() - end);
        next_token(&self.text[..self.text.len() - later_lines], self.span.end)
    }

    fn starts_line(&self) -> bool {
        self.is_script && self.text[self.consumed..self.span.start].contains('\n')
    }

    fn advance(&mut self) -> Result<Token, Problem> {
        self.count += 1;
        if self.count > EXPRESSION_TOKENS {
            return Err(self.problem(format!("an expression can have {EXPRESSION_TOKENS} tokens at most")));
        }
        self.consumed = self.span.end;
        let (token, span) = self.peek_token()?;
        self.span = span;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn take(&mut self, symbols: &[&str]) -> Result<Option<&'static str>, Problem> {
        match self.token {
            Token::Symbol(symbol) if symbols.contains(&symbol) => self.advance().map(|_| Some(symbol)),
            _ => Ok(None),
        }
    }

    fn require(&mut self, symbol: &str) -> Result<(), Problem> {
        self.take(&[symbol])?.map(|_| ()).ok_or_else(|| self.expected(&format!("`{symbol}`")))
    }

    fn problem(&self, message: String) -> Problem {
        Problem::new(message).at(self.span.clone())
    }

    fn expected(&self, what: &str) -> Problem {
        match self.token {
            Token::End => self.problem(format!("expected {what}, but the expression ends")),
            _ => self.problem(format!("expected {what}, found `{}`", &self.text[self.span.clone()])),
        }
    }

    fn finish(&self, start: usize, form: Form) -> Syntax {
        Syntax { form, span: start..self.consumed }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Syntax, Problem>) -> Result<Box<Syntax>, Problem> {
        self.depth += 1;
        if self.depth > EXPRESSION_DEPTH {
            return Err(self.problem(format!("an expression can nest {EXPRESSION_DEPTH} deep at most")));
        }
        let syntax = parse(self)?;
        self.depth -= 1;
        Ok(Box::new(syntax))
    }

    fn expression(&mut self) -> Result<Syntax, Problem> {
        let first = self.binary(0)?;
        let start = first.span.start;
        let form = if self.take(&["?"])?.is_some() {
            let then = self.nested(Self::expression)?;
            self.require(":")?;
            Form::Choice(Box::new(first), then, self.nested(Self::expression)?)
        } else if let Some(operator) = self.take(&ASSIGNMENTS)? {
            Form::Assignment(operator, Box::new(first), self.nested(Self::expression)?)
        } else {
            return Ok(first);
        };
        Ok(self.finish(start, form))
    }

    fn binary(&mut self, level: usize) -> Result<Syntax, Problem> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        let start = left.span.start;
        let mut last_compared = None;
        while let Some(operator) = self.take(operators)? {
            let right = self.binary(level + 1)?;
            let compared = COMPARISONS.contains(&operator).then(|| right.clone());
            // `a < b < c` means `a < b && b < c`.
            let form = match std::mem::replace(&mut last_compared, compared) {
                Some(middle) => {
                    self.count += middle.span.len();
                    let link = self.finish(start, Form::Binary(operator, Box::new(middle), Box::new(right)));
                    Form::Binary("&&", Box::new(left), Box::new(link))
                }
                None => Form::Binary(operator, Box::new(left), Box::new(right)),
            };
            left = self.finish(start, form);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Syntax, Problem> {
        let start = self.span.start;
        let Some(operator) = self.take(&["-", "+", "!", "~"])? else { return self.postfix() };
        let operand = self.nested(Self::unary)?;
        let form = match (operator, &operand.form) {
            // The sign belongs to the number as written: -40 °F is not the negative of 40 °F.
            ("-", Form::Number(si, unit)) => {
                let negated = if unit.to_si(0.0) == 0.0 { -si } else { unit.to_si(-unit.value_in_unit(*si)) };
                Form::Number(negated + 0.0, unit.clone())
            }
            ("+", _) => operand.form,
            _ => Form::Unary(operator, operand),
        };
        Ok(self.finish(start, form))
    }

    fn postfix(&mut self) -> Result<Syntax, Problem> {
        let mut syntax = self.primary()?;
        let start = syntax.span.start;
        while let Some(symbol) = self.take(if self.starts_line() { &["."] } else { &[".", "("] })? {
            let form = match (symbol, self.token.clone()) {
                ("(", _) => Form::Call(Box::new(syntax), self.items(")")?),
                (_, Token::Name(name) | Token::QuotedName(name) | Token::Text(name)) => {
                    self.advance()?;
                    Form::Member(Box::new(syntax), name)
                }
                _ => return Err(self.expected("a name after `.`")),
            };
            syntax = self.finish(start, form);
        }
        Ok(syntax)
    }

    fn primary(&mut self) -> Result<Syntax, Problem> {
        let start = self.span.start;
        if matches!(self.token, Token::End | Token::Symbol(_))
            && !matches!(self.token, Token::Symbol("(" | "["))
        {
            return Err(self.expected("a value"));
        }
        let form = match self.advance()? {
            Token::Number(number, unit) => Form::Number(number, unit),
            Token::Text(text) => Form::Text(text),
            Token::Name(name) if name == "true" || name == "false" => Form::Flag(name == "true"),
            Token::Name(name) if name == "none" => Form::Nothing,
            Token::Name(name) | Token::QuotedName(name) => Form::Name(name),
            Token::Symbol("[") => Form::List(self.items("]")?),
            Token::Symbol(_) | Token::End => {
                let inner = self.nested(Self::expression)?;
                self.require(")")?;
                inner.form
            }
        };
        Ok(self.finish(start, form))
    }

    fn items(&mut self, closing: &str) -> Result<Vec<Syntax>, Problem> {
        let mut items = Vec::new();
        while self.take(&[closing])?.is_none() {
            items.push(*self.nested(Self::item)?);
            if self.take(&[","])?.is_none() {
                self.require(closing)?;
                break;
            }
        }
        Ok(items)
    }

    fn item(&mut self) -> Result<Syntax, Problem> {
        let first = self.expression()?;
        let variable = match (&first.form, &self.token) {
            (Form::Name(variable), Token::Name(word)) if word == "in" => variable,
            _ => return Ok(first),
        };
        self.advance()?;
        let domain = self.binary(0)?;
        self.take(&[":", ","])?.ok_or_else(|| self.expected("`:` and a condition"))?;
        let form = Form::Each(variable.clone(), Box::new(domain), self.nested(Self::expression)?);
        Ok(self.finish(first.span.start, form))
    }
}
