//! Tuples.

use crate::eval::faults::{EvalResult, TypeLimit};
use crate::eval::lazy::{Derivation, Lazy};
use crate::eval::model::{Element, Kind, TupleSlot, Ty};
use crate::eval::{Evaluator, List};

impl<'e> Evaluator<'e, '_> {
    pub(in crate::eval) fn tuple(&mut self, written: &[Element<'e>], readonly: bool) -> EvalResult<'e, Ty> {
        let mut elements = List::new();
        for (position, &element) in written.iter().enumerate() {
            if element.slot != TupleSlot::Spread {
                elements.push(element);
                continue;
            }
            let spread = self.force(element.ty)?;
            match self.kind(spread) {
                Kind::Union(_) | Kind::Never => {
                    return self.map_union(spread, |it, member| {
                        let mut written = written.to_vec();
                        written[position].ty = Lazy::Ready(member);
                        it.nested(|it| it.tuple(&written, readonly))
                    });
                }
                Kind::Variable(_) => elements.push(element),
                Kind::Any => elements.push(Element { slot: TupleSlot::Rest, ..element }),
                _ => match self.elements(spread) {
                    Some((inner, _)) => elements.extend_from_slice(inner),
                    None => return self.decline(format_args!("a spread of `{}`", self.display(spread))),
                },
            }
            self.within(TypeLimit::TupleElements, elements.len())?;
        }
        self.spend(elements.len() / 4)?;
        if let Some(last) = elements.iter().rposition(|element| element.slot == TupleSlot::Required) {
            let optional = elements[..last].iter_mut().filter(|element| element.slot == TupleSlot::Optional);
            optional.for_each(|element| element.slot = TupleSlot::Required);
        }
        let first_rest = elements.iter().position(|element| element.slot == TupleSlot::Rest);
        let last_open =
            elements.iter().rposition(|element| matches!(element.slot, TupleSlot::Rest | TupleSlot::Optional));
        if let (Some(first), Some(last)) = (first_rest, last_open)
            && first < last
        {
            if elements[first..last].iter().any(|element| element.slot == TupleSlot::Spread) {
                return self.decline("`infer` between two rest elements");
            }
            let merged: List<_> = elements.drain(first..=last).map(|element| element.ty).collect();
            let ty = self.shared(Derivation::Union(self.slice(&merged)));
            elements.insert(first, Element { ty, slot: TupleSlot::Rest });
        }
        Ok(match elements[..] {
            [Element { ty: element, slot: TupleSlot::Rest }] => self.intern(Kind::Array { element, readonly }),
            _ => self.intern(Kind::Tuple { elements: self.slice(&elements), readonly }),
        })
    }

    /// The elements of a tuple, or the one rest element of an array, and whether it is read-only.
    pub(in crate::eval) fn elements(&self, ty: Ty) -> Option<(&'e [Element<'e>], bool)> {
        match self.kind(ty) {
            Kind::Array { element, readonly } => {
                Some((self.slice(&[Element { ty: element, slot: TupleSlot::Rest }]), readonly))
            }
            Kind::Tuple { elements, readonly } => Some((elements, readonly)),
            _ => None,
        }
    }

    pub(in crate::eval) fn element_union(&mut self, elements: &[Element<'e>]) -> EvalResult<'e, Ty> {
        if elements.iter().any(|element| element.slot == TupleSlot::Spread) {
            return self.decline("an element of an inferred tuple");
        }
        self.spend(elements.len() / 4)?;
        let types = self.each(elements, |it, element| it.force(element.ty))?;
        self.union(&types)
    }
}

/// How many elements come before the first that is not fixed.
pub(in crate::eval) fn fixed_length(elements: &[Element]) -> usize {
    elements.iter().take_while(|element| element.slot.is_fixed()).count()
}

pub(in crate::eval) fn least_length(elements: &[Element]) -> usize {
    elements.iter().filter(|element| element.slot == TupleSlot::Required).count()
}
