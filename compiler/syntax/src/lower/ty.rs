//! Types, and the members of object types.

use std::sync::Arc;

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{self as ast, TsKeywordTypeKind, TsType, TsTypeElement};

use super::{Lowering, entity_path, expression_path, lossy, name, template_texts};
use crate::parse::range;
use crate::{
    Arity, Conditional, DeclarationKind, Doc, Keyword, Mapped, Member, MemberKind, MemberList, Name, Number, Reference,
    TupleElement, Type, TypeKind,
};

impl Lowering<'_> {
    pub(super) fn ty(&mut self, mut ty: &TsType) -> Type {
        let mut doc = None;
        while let TsType::TsParenthesizedType(inner) = ty {
            ty = &inner.type_ann;
            doc = self.doc(&mut (inner.span.lo + BytePos(1)), ty.span()).or(doc);
        }
        let id = self.id(ty.span());
        let kind = self.nested(|lowering| lowering.type_kind(ty)).unwrap_or_else(|| {
            self.too_deep = Some(ty.span());
            TypeKind::Unsupported
        });
        Type { id, doc, kind }
    }

    /// `ty`, with the comment between `cursor` and `span`.
    fn documented(&mut self, ty: &TsType, cursor: &mut BytePos, span: Span) -> Type {
        let (doc, ty) = (self.doc(cursor, span), self.ty(ty));
        Type { doc: ty.doc.or(doc), ..ty }
    }

    /// A member's comment may stand before its `|` or after it.
    fn union_members(&mut self, union: &ast::TsUnionType) -> Box<[Type]> {
        let mut cursor = self.before_comments(union.span.lo);
        let members = union.types.iter().map(|member| {
            let gap = range(Span { lo: std::mem::replace(&mut cursor, member.span_hi()), hi: member.span_lo() });
            let doc = self.text.get(self.text.floor_char_boundary(gap.start.saturating_sub(1))..gap.end);
            let (doc, ty) = (doc.and_then(Doc::before_member).map(Arc::new), self.ty(member));
            Type { doc: ty.doc.or(doc), ..ty }
        });
        members.collect()
    }

    /// The start of the comment that ends just before the `|` at `position`, if there is one.
    fn before_comments(&self, position: BytePos) -> BytePos {
        let (before, after) = self.text.split_at(position.0 as usize - 1);
        let comment = before.trim_end().strip_suffix("*/").filter(|_| after.starts_with('|'));
        comment.and_then(|comment| comment.rfind("/**")).map_or(position, |start| BytePos(start as u32 + 1))
    }

    pub(super) fn annotation(&mut self, annotation: Option<&ast::TsTypeAnn>) -> Option<Type> {
        annotation.map(|annotation| self.ty(&annotation.type_ann))
    }

    fn types(&mut self, types: &[Box<TsType>]) -> Box<[Type]> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    pub(super) fn type_arguments(&mut self, arguments: Option<&ast::TsTypeParamInstantiation>) -> Box<[Type]> {
        let Some(arguments) = arguments else { return Box::default() };
        let mut cursor = arguments.span.lo + BytePos(1);
        arguments.params.iter().map(|ty| self.documented(ty, &mut cursor, ty.span())).collect()
    }

    fn reference(&mut self, path: Box<[Name]>, arguments: Option<&ast::TsTypeParamInstantiation>) -> Box<Reference> {
        Box::new(Reference { import: None, path, arguments: self.type_arguments(arguments) })
    }

    fn import_type(&mut self, import: &ast::TsImportType) -> Box<Reference> {
        let path = import.qualifier.as_ref().map(entity_path).unwrap_or_default();
        let arguments = self.type_arguments(import.type_args.as_deref());
        Box::new(Reference { import: Some(lossy(&import.arg)), path, arguments })
    }

    fn type_kind(&mut self, ty: &TsType) -> TypeKind {
        match ty {
            TsType::TsKeywordType(it) => TypeKind::Keyword(keyword(it.kind)),
            TsType::TsThisType(_) => TypeKind::This,
            TsType::TsFnOrConstructorType(ast::TsFnOrConstructorType::TsFnType(it)) => {
                TypeKind::Function(self.type_signature(it.type_params.as_deref(), &it.params, Some(&it.type_ann)))
            }
            TsType::TsFnOrConstructorType(ast::TsFnOrConstructorType::TsConstructorType(it)) => TypeKind::Constructor {
                signature: self.type_signature(it.type_params.as_deref(), &it.params, Some(&it.type_ann)),
                is_abstract: it.is_abstract,
            },
            TsType::TsTypeRef(it) => {
                TypeKind::Reference(self.reference(entity_path(&it.type_name), it.type_params.as_deref()))
            }
            TsType::TsImportType(it) => TypeKind::Reference(self.import_type(it)),
            TsType::TsTypeQuery(it) => TypeKind::TypeOf(match &it.expr_name {
                ast::TsTypeQueryExpr::TsEntityName(path) => self.reference(entity_path(path), it.type_args.as_deref()),
                ast::TsTypeQueryExpr::Import(import) => self.import_type(import),
            }),
            TsType::TsTypeLit(it) => TypeKind::Object(self.members(&it.members, it.span)),
            TsType::TsArrayType(it) => TypeKind::Array(Box::new(self.ty(&it.elem_type))),
            TsType::TsTupleType(it) => {
                let mut cursor = it.span.lo + BytePos(1);
                TypeKind::Tuple(it.elem_types.iter().map(|it| self.tuple_element(it, &mut cursor)).collect())
            }
            TsType::TsUnionOrIntersectionType(ast::TsUnionOrIntersectionType::TsUnionType(it)) => {
                TypeKind::Union(self.union_members(it))
            }
            TsType::TsUnionOrIntersectionType(ast::TsUnionOrIntersectionType::TsIntersectionType(it)) => {
                TypeKind::Intersection(self.types(&it.types))
            }
            TsType::TsConditionalType(it) => TypeKind::Conditional(Box::new(Conditional {
                check: self.ty(&it.check_type),
                extends: self.ty(&it.extends_type),
                then: self.ty(&it.true_type),
                otherwise: self.ty(&it.false_type),
            })),
            TsType::TsInferType(it) => TypeKind::Infer(Box::new(self.type_parameter(&it.type_param))),
            TsType::TsTypeOperator(it) => match it.op {
                ast::TsTypeOperatorOp::KeyOf => TypeKind::KeyOf(Box::new(self.ty(&it.type_ann))),
                ast::TsTypeOperatorOp::ReadOnly => TypeKind::Readonly(Box::new(self.ty(&it.type_ann))),
                ast::TsTypeOperatorOp::Unique => TypeKind::UniqueSymbol,
            },
            TsType::TsIndexedAccessType(it) => {
                TypeKind::Index { object: Box::new(self.ty(&it.obj_type)), index: Box::new(self.ty(&it.index_type)) }
            }
            TsType::TsMappedType(it) => self.mapped(it).unwrap_or(TypeKind::Unsupported),
            TsType::TsLitType(it) => self.literal(&it.lit).unwrap_or(TypeKind::Unsupported),
            TsType::TsTypePredicate(it) => TypeKind::Predicate { asserts: it.asserts },
            TsType::TsOptionalType(_) | TsType::TsRestType(_) | TsType::TsParenthesizedType(_) => TypeKind::Unsupported,
        }
    }

    fn literal(&mut self, literal: &ast::TsLit) -> Option<TypeKind> {
        Some(match literal {
            ast::TsLit::Number(it) => TypeKind::Number(Number::new(it.value)),
            ast::TsLit::Str(it) => TypeKind::String(it.value.as_str()?.into()),
            ast::TsLit::Bool(it) => TypeKind::Boolean(it.value),
            ast::TsLit::BigInt(it) => TypeKind::BigInt(it.value.to_string().into()),
            ast::TsLit::Tpl(it) => {
                TypeKind::Template { texts: template_texts(&it.quasis)?, holes: self.types(&it.types) }
            }
        })
    }

    fn mapped(&mut self, mapped: &ast::TsMappedType) -> Option<TypeKind> {
        let adds = |modifier| modifier != ast::TruePlusMinus::Minus;
        Some(TypeKind::Mapped(Box::new(Mapped {
            parameter: name(&mapped.type_param.name.sym),
            keys: self.ty(mapped.type_param.constraint.as_deref()?),
            name: mapped.name_type.as_deref().map(|ty| self.ty(ty)),
            value: mapped.type_ann.as_deref().map(|ty| self.ty(ty)),
            readonly: mapped.readonly.map(adds),
            optional: mapped.optional.map(adds),
        })))
    }

    fn tuple_element(&mut self, element: &ast::TsTupleElement, cursor: &mut BytePos) -> TupleElement {
        let (ty, arity) = match (&*element.ty, &element.label) {
            (TsType::TsRestType(rest), _) => (&*rest.type_ann, Arity::Rest),
            (TsType::TsOptionalType(optional), _) => (&*optional.type_ann, Arity::Optional),
            (ty, Some(ast::Pat::Rest(_))) => (ty, Arity::Rest),
            (ty, Some(ast::Pat::Ident(label))) if label.id.optional => (ty, Arity::Optional),
            (ty, _) => (ty, Arity::Required),
        };
        TupleElement { ty: self.documented(ty, cursor, element.span), arity }
    }

    pub(super) fn interface(&mut self, interface: &ast::TsInterfaceDecl) -> DeclarationKind {
        let parameters = self.type_parameters(interface.type_params.as_deref());
        let extends = interface.extends.iter().map(|base| Type {
            id: self.id(base.span),
            doc: None,
            kind: expression_path(&base.expr).map_or(TypeKind::Unsupported, |path| {
                TypeKind::Reference(self.reference(path, base.type_args.as_deref()))
            }),
        });
        let extends = extends.collect();
        DeclarationKind::Interface {
            parameters,
            extends,
            members: self.members(&interface.body.body, interface.body.span),
        }
    }

    fn members(&mut self, elements: &[TsTypeElement], braces: Span) -> MemberList {
        let mut cursor = braces.lo + BytePos(1);
        elements.iter().map(|element| self.member(element, &mut cursor)).collect()
    }

    fn member(&mut self, element: &TsTypeElement, cursor: &mut BytePos) -> Member {
        let (key_span, optional, readonly) = match element {
            TsTypeElement::TsPropertySignature(it) => (it.key.span(), it.optional, it.readonly),
            TsTypeElement::TsMethodSignature(it) => (it.key.span(), it.optional, false),
            TsTypeElement::TsGetterSignature(it) => (it.key.span(), false, false),
            TsTypeElement::TsSetterSignature(it) => (it.key.span(), false, false),
            TsTypeElement::TsIndexSignature(it) => (it.span, false, it.readonly),
            other => (other.span(), false, false),
        };
        let id = self.id(key_span);
        let kind = match element {
            TsTypeElement::TsPropertySignature(it) => MemberKind::Property {
                key: self.signature_key(&it.key, it.computed),
                ty: self.annotation(it.type_ann.as_deref()),
                initializer: None,
            },
            TsTypeElement::TsMethodSignature(it) => MemberKind::Method {
                key: self.signature_key(&it.key, it.computed),
                signature: self.type_signature(it.type_params.as_deref(), &it.params, it.type_ann.as_deref()),
                has_body: false,
            },
            TsTypeElement::TsGetterSignature(it) => MemberKind::Getter {
                key: self.signature_key(&it.key, it.computed),
                ty: self.annotation(it.type_ann.as_deref()),
            },
            TsTypeElement::TsSetterSignature(it) => MemberKind::Setter {
                key: self.signature_key(&it.key, it.computed),
                ty: self.type_level_parameter(&it.param).ty,
            },
            TsTypeElement::TsIndexSignature(it) => self.index_signature(it),
            TsTypeElement::TsCallSignatureDecl(it) => {
                MemberKind::Call(self.type_signature(it.type_params.as_deref(), &it.params, it.type_ann.as_deref()))
            }
            TsTypeElement::TsConstructSignatureDecl(it) => MemberKind::Construct {
                signature: self.type_signature(it.type_params.as_deref(), &it.params, it.type_ann.as_deref()),
                has_body: false,
            },
        };
        Member { id, doc: self.doc(cursor, element.span()), optional, readonly, hidden: false, kind }
    }

    pub(super) fn index_signature(&mut self, signature: &ast::TsIndexSignature) -> MemberKind {
        let key = signature.params.first().and_then(|parameter| self.type_level_parameter(parameter).ty);
        let key = key.unwrap_or_else(|| Type { id: self.id(signature.span), doc: None, kind: TypeKind::Unsupported });
        MemberKind::Index { key: Box::new(key), ty: self.annotation(signature.type_ann.as_deref()) }
    }
}

fn keyword(kind: TsKeywordTypeKind) -> Keyword {
    match kind {
        TsKeywordTypeKind::TsAnyKeyword => Keyword::Any,
        TsKeywordTypeKind::TsUnknownKeyword => Keyword::Unknown,
        TsKeywordTypeKind::TsNumberKeyword => Keyword::Number,
        TsKeywordTypeKind::TsObjectKeyword => Keyword::Object,
        TsKeywordTypeKind::TsBooleanKeyword => Keyword::Boolean,
        TsKeywordTypeKind::TsBigIntKeyword => Keyword::BigInt,
        TsKeywordTypeKind::TsStringKeyword => Keyword::String,
        TsKeywordTypeKind::TsSymbolKeyword => Keyword::Symbol,
        TsKeywordTypeKind::TsVoidKeyword => Keyword::Void,
        TsKeywordTypeKind::TsUndefinedKeyword => Keyword::Undefined,
        TsKeywordTypeKind::TsNullKeyword => Keyword::Null,
        TsKeywordTypeKind::TsNeverKeyword => Keyword::Never,
        TsKeywordTypeKind::TsIntrinsicKeyword => Keyword::Intrinsic,
    }
}
