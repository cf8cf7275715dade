//! Blanks the code with which a plugin describes itself. It is a third of a small plugin's compile time, and is not
//! called once the description is stored.

use std::collections::BTreeSet;
use std::ops::Range;

use wasmparser::{
    ElementItems, ExternalKind, FunctionBody, Operator, OperatorsReader, Parser, Payload, TypeRef,
};

/// The end of the names of the export and of its clean-up.
const DESCRIBE: &str = "#describe";
const NO_LOCALS: u8 = 0x00;
const UNREACHABLE: u8 = 0x00;
const END: u8 = 0x0b;

/// The call graph of one core module.
#[derive(Default)]
struct Module<'a> {
    imports: usize,
    bodies: Vec<FunctionBody<'a>>,
    /// The functions that can be reached from outside, other than through `describe`.
    roots: Vec<u32>,
    describes: bool,
}

fn referenced(operators: OperatorsReader<'_>) -> wasmparser::Result<Vec<u32>> {
    let function = |operator| match operator {
        Operator::Call { function_index }
        | Operator::ReturnCall { function_index }
        | Operator::RefFunc { function_index } => Some(function_index),
        _ => None,
    };
    operators.into_iter().filter_map(|operator| operator.map(function).transpose()).collect()
}

impl<'a> Module<'a> {
    fn read(&mut self, payload: Payload<'a>) -> wasmparser::Result<()> {
        match payload {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    self.imports +=
                        usize::from(matches!(import?.ty, TypeRef::Func(_) | TypeRef::FuncExact(_)));
                }
            }
            Payload::ExportSection(section) => {
                for export in section {
                    match export? {
                        export if export.name.ends_with(DESCRIBE) => self.describes = true,
                        export if export.kind == ExternalKind::Func => self.roots.push(export.index),
                        _ => {}
                    }
                }
            }
            Payload::ElementSection(section) => {
                for element in section {
                    match element?.items {
                        ElementItems::Functions(functions) => {
                            self.roots.extend(functions.into_iter().collect::<Result<Vec<_>, _>>()?)
                        }
                        ElementItems::Expressions(_, items) => {
                            for item in items {
                                self.roots.extend(referenced(item?.get_operators_reader())?);
                            }
                        }
                    }
                }
            }
            Payload::GlobalSection(section) => {
                for global in section {
                    self.roots.extend(referenced(global?.init_expr.get_operators_reader())?);
                }
            }
            Payload::TableSection(section) => {
                for table in section {
                    if let wasmparser::TableInit::Expr(initial) = table?.init {
                        self.roots.extend(referenced(initial.get_operators_reader())?);
                    }
                }
            }
            Payload::StartSection { func, .. } => self.roots.push(func),
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            _ => {}
        }
        Ok(())
    }

    fn unreachable_bodies(mut self) -> wasmparser::Result<Vec<Range<usize>>> {
        let mut unreached: BTreeSet<usize> = (0..self.bodies.len()).filter(|_| self.describes).collect();
        while let Some(function) = self.roots.pop() {
            if let Some(body) =
                (function as usize).checked_sub(self.imports).and_then(|body| unreached.take(&body))
            {
                self.roots.extend(referenced(self.bodies[body].get_operators_reader()?)?);
            }
        }
        Ok(unreached.into_iter().map(|body| self.bodies[body].range()).collect())
    }
}

/// Each body keeps its length, so that nothing else in the file has to change.
pub(crate) fn without_describe(component: &[u8]) -> wasmparser::Result<Vec<u8>> {
    let (mut pruned, mut module) = (component.to_vec(), Module::default());
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::End(_) => {
                for range in std::mem::take(&mut module).unreachable_bodies()? {
                    if let [locals, code @ .., end] = &mut pruned[range]
                        && !code.is_empty()
                    {
                        code.fill(UNREACHABLE);
                        (*locals, *end) = (NO_LOCALS, END);
                    }
                }
            }
            other => module.read(other)?,
        }
    }
    Ok(pruned)
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{
        CodeSection, ElementSection, Elements, ExportKind, ExportSection, Function, FunctionSection,
        TypeSection,
    };

    use super::*;

    #[test]
    fn only_what_describe_alone_reaches_is_blanked() {
        // 0 describes and calls 2 and 3. 1 steps and calls 3. 4 is in a table, and calls 5.
        let calls: [&[u32]; 6] = [&[2, 3], &[3], &[3], &[3], &[5], &[5]];
        let (mut types, mut functions, mut code) =
            (TypeSection::new(), FunctionSection::new(), CodeSection::new());
        types.ty().function([], []);
        for callees in calls {
            let mut body = Function::new([]);
            callees.iter().for_each(|callee| _ = body.instructions().call(*callee));
            body.instructions().end();
            functions.function(0);
            code.function(&body);
        }
        let (mut exports, mut elements) = (ExportSection::new(), ElementSection::new());
        exports.export("behavior#describe", ExportKind::Func, 0).export("behavior#step", ExportKind::Func, 1);
        elements.passive(Elements::Functions([4].as_slice().into()));
        let mut module = wasm_encoder::Module::new();
        module.section(&types).section(&functions).section(&exports).section(&elements).section(&code);
        let pruned = without_describe(&module.finish()).unwrap();
        let left = Parser::new(0).parse_all(&pruned).filter_map(|payload| match payload.unwrap() {
            Payload::CodeSectionEntry(body) => {
                Some(referenced(body.get_operators_reader().unwrap()).unwrap())
            }
            _ => None,
        });
        assert_eq!(left.collect::<Vec<_>>(), [&[][..], &[3], &[], &[3], &[5], &[5]]);
    }
}
