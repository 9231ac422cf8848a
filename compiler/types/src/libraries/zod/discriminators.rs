//! Discriminated unions, which ask more of their options than other unions do.

use rustc_hash::FxHashSet;

use crate::constants::{Evaluator, Kind, Lazy};
use crate::libraries::objects::{Mask, changed};
use crate::libraries::{Form, Schema, Side, Wrapper};

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// Gives `union` its options. One that `falls_back` tries each of them if the discriminator picks none.
    pub(super) fn discriminated(
        &self,
        mut union: Schema<'v>,
        key: Lazy<'v>,
        mut options: Vec<Lazy<'v>>,
        falls_back: bool,
    ) -> Schema<'v> {
        let Kind::String(key) = self.force(key).kind else {
            return Schema { form: Form::Union(options.into()), ..union };
        };
        let version = union.reader.version;
        let (mut taken, mut may_lack, mut claim_lack) = (FxHashSet::default(), Vec::new(), Vec::new());
        for (position, &option) in options.iter().enumerate() {
            let Form::Object { fields, .. } = &self.part(&union, option).form else { continue };
            let field = match fields.get(&key) {
                Ok(Some(field)) => self.part(&union, field),
                Ok(None) => {
                    let help = "give each option that field, as a `z.literal(…)`";
                    union.throws(format_args!("this option has no field `{key}`"), help, option.site());
                    continue;
                }
                Err(_) => continue,
            };
            let (mut inner, mut is_optional) = (field.clone(), false);
            while let Form::Wrapped(wrapper, part) = inner.form
                && self.spend(1, union.site).is_ok()
            {
                (inner, is_optional) = (self.part(&inner, part), is_optional || wrapper == Wrapper::Optional);
            }
            if self.may_be_absent(&field, Side::Sent) {
                may_lack.push(position);
                // Before 4.5, a default did not make an option the one for a call without the discriminator.
                claim_lack.extend((is_optional || version >= (4, 5)).then_some(position));
            }
            let values = if let Form::Literals(literals) = &inner.form { &literals.values[..] } else { &[] };
            let values = values.iter().map(|it| self.force(it.1));
            let values: FxHashSet<_> = values.filter_map(|it| Some((it.text()?, it.noun()))).collect();
            let is_repeat = !taken.is_disjoint(&values)
                || version < (4, 6) && claim_lack[..].ends_with(&[position]) && claim_lack.len() > 1;
            if is_repeat {
                let cause = format_args!("an earlier option takes the same `{key}` as this one");
                union.throws(cause, "give each option values of its own, and at most one a default", option.site());
            }
            taken.extend(values);
        }
        let mask = Mask::Only([key].into_iter().collect());
        for position in may_lack.into_iter().filter(|&position| !falls_back && claim_lack != [position]) {
            let mut option = self.copy_of(options[position], union.reader);
            let demanded =
                |it| self.schemas.lazy(Schema::new(union.reader, union.site, Form::Wrapped(Wrapper::Demanded, it)));
            if let Form::Object { fields, .. } = &mut option.form {
                *fields = changed(fields, &mask, demanded);
            }
            options[position] = self.schemas.lazy(option);
        }
        Schema { form: Form::Union(options.into()), ..union }
    }
}
