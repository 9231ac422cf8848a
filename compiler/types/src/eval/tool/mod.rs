//! From a tool's file to how it is called and what it takes.

mod call;
mod context;
mod declarations;
mod exported;
mod guides;
mod output;
mod sighted;
mod written;

use bumpalo::Bump;

use self::call::ToolFunction;
pub use self::sighted::{Naming, Sighting, Survey, Surveyor};
use super::Evaluator;
use super::faults::EvalResult;
use super::notes::Noted;
use super::schemas::{excuse_losses, unenforced_bounds};
use super::walk::{Purpose, Walk};
use crate::constants::Limit;
use crate::libraries::Side;
use crate::refine::{
    Leniency, Overlay, add_parameter_comments, hold_keys_to_indexes, prune, settle_brands, settle_named_brands,
};
use crate::{
    Checked, Derived, Exported, Fault, FaultKind, FileId, Host, Options, Parameters, Reading, SchemaKind, Setting,
    Shape, ToolSource,
};

/// Evaluates one tool of `file`.
///
/// The thread needs a stack of [`toolc_syntax::STACK_BYTES`].
pub fn derive<'a>(host: &dyn Host<'a>, file: FileId, options: Options) -> Derived {
    let arena = Bump::with_capacity(super::ARENA_BYTES);
    Evaluator::new(host, &arena).tool(file, options)
}

fn is_declined<T>(result: &Result<T, Vec<Fault>>) -> bool {
    result.as_ref().is_err_and(|faults| faults.iter().any(|fault| fault.kind == FaultKind::Declined))
}

impl<'e> Evaluator<'e, '_> {
    fn tool(&mut self, file: FileId, options: Options<'e>) -> Derived {
        let found;
        let source = match options.source.filter(|source| source.is_bare_function()) {
            Some(source) => source,
            None => {
                found = self.constants.tool_source(file, options.path);
                &found
            }
        };
        self.lacks_checker = !source.suits_checker();
        let setting = |it: &Self, name| it.constants.setting(source, name);
        let schema = setting(self, "schema").filter(|schema| self.may_be_schema(schema));
        let tool_function = self.tool_function(source, schema.is_some());
        let mut derived = self.native_input(&tool_function, schema.as_ref());
        if let Some(checked) = options.checked.filter(|_| options.prefers_checker || is_declined(&derived.parameters)) {
            derived =
                self.checked_input(file, &tool_function, schema.as_ref(), checked, is_declined(&derived.parameters));
        }
        let tool_function = tool_function.ok();
        self.name_limit(&mut derived);
        tool_function.iter().for_each(|tool_function| self.check_other_parameters(tool_function));
        self.refine(source, tool_function.as_ref(), &mut derived);
        let stated = setting(self, "outputSchema");
        if derived.call.is_some() && (stated.is_some() || options.wants_output) {
            derived.output =
                self.output(stated.as_ref(), tool_function.as_ref(), options.checked.and_then(|it| it.output.as_ref()));
            derived.warnings.append(&mut self.warnings);
        }
        // A tool works without an output schema.
        let faults = derived.output.iter_mut().filter(|_| self.lacks_checker).filter_map(|it| it.as_mut().err());
        faults.flatten().filter(|it| it.kind == FaultKind::Declined).for_each(|it| it.kind = FaultKind::NotJson);
        derived
    }

    /// If a limit of the constant evaluator made something unknown, the fault names that limit rather than the code.
    fn name_limit(&mut self, derived: &mut Derived) {
        let Some((limit, site)) = self.constants.limit() else { return };
        let is_unread =
            |it: &Fault| matches!(it.kind, FaultKind::UnreadSchema | FaultKind::UnseenSchema | FaultKind::UnknownBound);
        if self.warnings.iter().any(is_unread) || derived.parameters.is_err() && derived.exported.is_some() {
            let fault = Fault::new(FaultKind::TooLarge, format!("this value {limit}"), Limit::HELP);
            derived.parameters = Err(vec![fault.at(site)]);
        }
    }

    fn native_input(
        &mut self,
        tool_function: &EvalResult<'e, ToolFunction<'e>>,
        schema: Option<&Setting<'e>>,
    ) -> Derived {
        let mut call = tool_function.as_ref().ok().map(|tool_function| tool_function.call);
        match (tool_function, schema) {
            (Err(fault), _) => Derived::new(None, Err(vec![fault.to_fault(None, Vec::new())])),
            // A JSON Schema changes no value, so the function's own input type can stand in for one that is not known.
            (Ok(tool_function), Some(schema)) if !self.lacks_checker && self.is_unknown_json(&schema.value) => {
                let input = self.input(tool_function, &mut call);
                let stand_in = Checked { call, shape: self.shape(input), schema: Some(SchemaKind::Json), output: None };
                self.exported_schema(schema, call, Some(&stand_in))
            }
            (Ok(_), Some(schema)) => self.exported_schema(schema, call, None),
            (Ok(tool_function), None) => {
                let input = self.input(tool_function, &mut call);
                Derived::new(call, self.shape(input).map(Parameters::Shape))
            }
        }
    }

    fn checked_input(
        &mut self,
        file: FileId,
        tool_function: &EvalResult<'e, ToolFunction<'e>>,
        schema: Option<&Setting<'e>>,
        checked: &Checked,
        is_declined: bool,
    ) -> Derived {
        let derived = match (checked.call, schema, checked.schema) {
            (None, ..) => Derived::new(None, checked.shape.clone().map(Parameters::Shape)),
            (call, Some(schema), _) => self.exported_schema(schema, call, Some(checked)),
            // A function that can't be followed made the default export, and gave it a `schema`.
            (call, None, Some(kind))
                if kind != SchemaKind::Invalid
                    && let Some(site) = self.host.value_export(file, "default") =>
            {
                let exported = Some(Exported { site, member: Some("schema"), reading: Reading::TypeOnly });
                Derived { exported, ..Derived::new(call, self.typed_schema(site, "this schema", Some(checked))) }
            }
            (call, None, _) => {
                let guide = tool_function.clone().and_then(|tool_function| self.input(&tool_function, &mut None));
                let shape = checked.shape.clone().map(|mut shape| {
                    if is_declined {
                        shape = self.with_loose_guides(shape, file);
                    }
                    self.annotated(shape, Some(guide), Side::Output)
                });
                Derived::new(call, shape.map(Parameters::Shape))
            }
        };
        Derived { is_checked: true, ..derived }
    }

    /// The checker's `shape`, with the notes of `guide` and of each field's declarations. `side` is the one of a
    /// library's schemas that it is likely to show.
    fn annotated(&mut self, mut shape: Shape, guide: Option<EvalResult<'e, Noted>>, side: Side) -> Shape {
        settle_named_brands(&mut shape);
        let (mut walk, mut overlay) = (Walk::new(self.arena, shape), Overlay::default());
        if let Some(guide) = guide {
            let (root, guide) = (walk.shape.root, self.walk_from(&mut walk, guide, Purpose::Guide));
            walk.shape.root = overlay.lay(&mut walk.shape, root, guide);
        }
        self.read_declarations(&mut walk, &mut overlay, side);
        walk.shape
    }

    fn refine(&mut self, source: &ToolSource<'e>, tool_function: Option<&ToolFunction<'e>>, derived: &mut Derived) {
        let mut warnings = std::mem::take(&mut self.warnings);
        if let Ok(Parameters::Shape(shape)) = &mut derived.parameters {
            settle_brands(shape);
            hold_keys_to_indexes(shape);
            let is_foreign = |file| self.host.package(file).is_some();
            let leniency =
                if derived.exported.is_some() { Leniency::Everywhere } else { Leniency::InPackages(&is_foreign) };
            derived.left_out = prune(shape, leniency, &mut warnings);
            if let Some(doc) = source.comment(self.host, |doc| doc.tag("param").is_some()) {
                // The comment knows nothing of the names that a wrapper gives to its parameters.
                let function = tool_function
                    .and_then(|tool_function| tool_function.callable)
                    .filter(|it| !self.binds_pending(it.env));
                let parameters = function.map_or(&[][..], |it| &it.signature.0.parameters);
                let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_deref()).collect();
                add_parameter_comments(shape, doc, &names, &mut warnings);
            }
        }
        if derived.exported.is_some() {
            excuse_losses(&mut warnings);
        } else if let unenforced @ [_, ..] = &unenforced_bounds(&mut warnings)[..]
            && derived.parameters.is_ok()
        {
            derived.parameters = Err(unenforced.into());
        } else if source.has_exports
            && !self.uses_schema
            && let Some(site) = self.host.value_export(source.file, "inputSchema")
        {
            let message = "nothing uses `inputSchema`: the export that validates calls is called `schema`";
            warnings.push(Fault::new(FaultKind::UnrunSchema, message, "export it as `schema`").at(site));
        }
        let input =
            derived.exported.map(|it| crate::Origin::Node(it.site)).or(derived.call.and_then(|call| call.origin));
        for fault in derived.parameters.as_mut().err().into_iter().flatten().chain(&mut warnings) {
            fault.origin = fault.origin.or(input);
        }
        derived.warnings = warnings;
    }
}
