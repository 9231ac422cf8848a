//! Classes, as lists of members.

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{self as ast, ClassMember};

use super::Lowering;
use super::expr::private_name;
use crate::{Arity, Class, ExprKind, Key, Member, MemberKind, Parameter, Property, Signature, Type};

#[derive(Default)]
struct Modifiers {
    optional: bool,
    readonly: bool,
    hidden: bool,
    is_static: bool,
}

impl Lowering<'_> {
    pub(super) fn class(&mut self, class: &ast::Class) -> Box<Class> {
        let parameters = self.type_parameters(class.type_params.as_deref());
        let extends = class.super_class.as_deref();
        let extends = extends.map(|base| (self.expr(base), self.type_arguments(class.super_type_params.as_deref())));
        let (mut members, mut statics) = (Vec::new(), Vec::new());
        let header = [class.type_params.span(), class.super_class.span(), class.super_type_params.span()];
        let header = header.into_iter().chain(class.implements.iter().map(Spanned::span));
        let mut cursor = header.map(|span| span.hi).fold(class.span.lo, BytePos::max);
        for member in &class.body {
            let doc = self.doc(&mut cursor, member.span());
            let Some((key_span, modifiers)) = heading(member) else { continue };
            let id = self.id(key_span);
            let Some(kind) = self.class_member(member) else { continue };
            let Modifiers { optional, readonly, hidden, is_static } = modifiers;
            (if is_static { &mut statics } else { &mut members }).push(Member {
                id,
                doc,
                optional,
                readonly,
                hidden,
                kind,
            });
            if let ClassMember::Constructor(constructor) = member {
                self.parameter_properties(constructor, &mut members);
            }
        }
        let (members, statics) = (members.into(), statics.into());
        let accessors = class.body.iter().filter_map(|member| self.accessor(member)).collect();
        let mut effects: Vec<_> = decorators(class).map(|it| self.expr(&it.expr)).collect();
        for block in class.body.iter().filter_map(ClassMember::as_static_block) {
            let kind = self.other(block);
            effects.push(self.leaf(block.span, kind));
        }
        let (effects, is_abstract) = (effects.into(), class.is_abstract);
        Box::new(Class { parameters, extends, members, statics, accessors, effects, is_abstract })
    }

    fn accessor(&mut self, member: &ClassMember) -> Option<Property> {
        let (kind, function) = match member {
            ClassMember::Method(it) => (it.kind, &it.function),
            ClassMember::PrivateMethod(it) => (it.kind, &it.function),
            _ => return None,
        };
        let kind = match kind {
            ast::MethodKind::Getter if function.body.is_some() => ExprKind::Getter,
            ast::MethodKind::Setter if function.body.is_some() => ExprKind::Setter,
            _ => return None,
        };
        let key = match member {
            ClassMember::PrivateMethod(it) => Key::Name(private_name(&it.key)),
            _ => self.property_key(&member.as_method()?.key),
        };
        let (id, signature) = (self.id(member.span()), self.function_signature(function));
        Some(Property::Field { id, doc: None, key, value: self.leaf(function.span, kind(signature)) })
    }

    fn class_member(&mut self, member: &ClassMember) -> Option<MemberKind> {
        let private = |key: &ast::PrivateName| Key::Name(private_name(key));
        Some(match member {
            ClassMember::Constructor(it) => MemberKind::Construct {
                signature: Box::new(Signature {
                    is_async: false,
                    type_parameters: Box::default(),
                    parameters: it.params.iter().map(|parameter| self.constructor_parameter(parameter)).collect(),
                    this: None,
                    result: None,
                    body: self.constructor_body(it),
                }),
                has_body: it.body.is_some(),
            },
            ClassMember::Method(it) => {
                let key = self.property_key(&it.key);
                self.method(key, it.kind, &it.function)
            }
            ClassMember::PrivateMethod(it) => self.method(private(&it.key), it.kind, &it.function),
            ClassMember::ClassProp(it) => {
                let key = self.property_key(&it.key);
                self.field(key, it.type_ann.as_deref(), it.value.as_deref())
            }
            ClassMember::PrivateProp(it) => self.field(private(&it.key), it.type_ann.as_deref(), it.value.as_deref()),
            ClassMember::AutoAccessor(it) => {
                let key = match &it.key {
                    ast::Key::Private(key) => private(key),
                    ast::Key::Public(key) => self.property_key(key),
                };
                self.field(key, it.type_ann.as_deref(), it.value.as_deref())
            }
            ClassMember::TsIndexSignature(it) => self.index_signature(it),
            ClassMember::Empty(_) | ClassMember::StaticBlock(_) => return None,
        })
    }

    fn field(&mut self, key: Key, ty: Option<&ast::TsTypeAnn>, value: Option<&ast::Expr>) -> MemberKind {
        MemberKind::Property {
            key,
            ty: self.annotation(ty),
            initializer: value.map(|value| Box::new(self.expr(value))),
        }
    }

    fn method(&mut self, key: Key, kind: ast::MethodKind, function: &ast::Function) -> MemberKind {
        let signature = self.function_signature(function);
        match kind {
            ast::MethodKind::Method => MemberKind::Method { key, signature, has_body: function.body.is_some() },
            ast::MethodKind::Getter => MemberKind::Getter { key, ty: signature.result },
            ast::MethodKind::Setter => MemberKind::Setter { key, ty: first_type(*signature) },
        }
    }

    fn constructor_parameter(&mut self, parameter: &ast::ParamOrTsParamProp) -> Parameter {
        match parameter {
            ast::ParamOrTsParamProp::Param(it) => self.parameter(&it.pat),
            ast::ParamOrTsParamProp::TsParamProp(it) => match &it.param {
                ast::TsParamPropParam::Ident(binding) => self.named_parameter(binding),
                ast::TsParamPropParam::Assign(pattern) => self.defaulted_parameter(pattern),
            },
        }
    }

    fn parameter_properties(&mut self, constructor: &ast::Constructor, members: &mut Vec<Member>) {
        let mut cursor = constructor.key.span().hi;
        for parameter in &constructor.params {
            let doc = self.doc(&mut cursor, parameter.span());
            let ast::ParamOrTsParamProp::TsParamProp(property) = parameter else { continue };
            let Parameter { id, name: Some(name), ty, arity, default } = self.constructor_parameter(parameter) else {
                continue;
            };
            members.push(Member {
                id,
                doc,
                optional: arity == Arity::Optional && default.is_none(),
                readonly: property.readonly,
                hidden: is_hidden(property.accessibility),
                kind: MemberKind::Property { key: Key::Name(name), ty, initializer: default.map(Box::new) },
            });
        }
    }
}

fn decorators(class: &ast::Class) -> impl Iterator<Item = &ast::Decorator> {
    class.decorators.iter().chain(class.body.iter().flat_map(|member| match member {
        ClassMember::Method(it) => &it.function.decorators[..],
        ClassMember::PrivateMethod(it) => &it.function.decorators,
        ClassMember::ClassProp(it) => &it.decorators,
        ClassMember::PrivateProp(it) => &it.decorators,
        ClassMember::AutoAccessor(it) => &it.decorators,
        _ => &[],
    }))
}

fn heading(member: &ClassMember) -> Option<(Span, Modifiers)> {
    let modifiers = |optional, readonly, hidden, is_static| Modifiers { optional, readonly, hidden, is_static };
    Some(match member {
        ClassMember::Constructor(it) => (it.key.span(), modifiers(false, false, is_hidden(it.accessibility), false)),
        ClassMember::Method(it) => {
            (it.key.span(), modifiers(it.is_optional, false, is_hidden(it.accessibility), it.is_static))
        }
        ClassMember::PrivateMethod(it) => (it.key.span, modifiers(it.is_optional, false, true, it.is_static)),
        ClassMember::ClassProp(it) => {
            (it.key.span(), modifiers(it.is_optional, it.readonly, is_hidden(it.accessibility), it.is_static))
        }
        ClassMember::PrivateProp(it) => (it.key.span, modifiers(it.is_optional, it.readonly, true, it.is_static)),
        ClassMember::AutoAccessor(it) => {
            (it.key.span(), modifiers(false, false, it.key.is_private() || is_hidden(it.accessibility), it.is_static))
        }
        ClassMember::TsIndexSignature(it) => (it.span, modifiers(false, it.readonly, false, it.is_static)),
        ClassMember::Empty(_) | ClassMember::StaticBlock(_) => return None,
    })
}

fn is_hidden(accessibility: Option<ast::Accessibility>) -> bool {
    matches!(accessibility, Some(ast::Accessibility::Private | ast::Accessibility::Protected))
}

fn first_type(signature: Signature) -> Option<Type> {
    signature.parameters.into_iter().next()?.ty
}
