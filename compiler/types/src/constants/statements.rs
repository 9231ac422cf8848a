//! Statements. Under an unknown condition every branch is followed, in doubt.

use toolc_syntax::{Binder, Block, Each, Expr, Loop, Name, Stmt};

use super::{Evaluator, Kind, Known, Scope, Value};
use crate::Site;

/// How a statement ends.
enum Flow<'v> {
    Next,
    /// No path continues. A module that throws as it loads has no values, so the other paths needn't allow for a
    /// `throw`.
    Stop,
    Return(Value<'v>),
    Break(Option<&'v Name>),
    Continue(Option<&'v Name>),
}

/// One call of a function.
struct Activation<'v> {
    site: Site,
    /// The jumps that may have been taken. Until each has landed, what follows is in doubt.
    jumps: Vec<Flow<'v>>,
    /// The condition of the last one.
    cause: Site,
}

impl<'h: 'v, 'v> Evaluator<'_, 'h, 'v> {
    /// The result of a function's statements. `scope` has their names.
    pub(super) fn execute(&self, statements: &'v [Stmt], scope: Scope, site: Site) -> Value<'v> {
        let (outer, mut call) = (self.run().doubt, Activation { site, jumps: Vec::new(), cause: site });
        let last = self.statements(statements, scope, &mut call);
        self.set_doubt(outer);
        let results = call.jumps.into_iter().chain([last]).filter_map(|flow| match flow {
            Flow::Return(value) => Some(value),
            Flow::Next => Some(Value::undefined(site)),
            Flow::Stop => None,
            Flow::Break(_) | Flow::Continue(_) => {
                self.spoil(site);
                None
            }
        });
        let mut results: Vec<_> = results.collect();
        if results.len() > 1 && !results.iter().all(|result| self.is_same(&results[0], result)) {
            if let Some(list) = self.either(&results, call.cause) {
                return list;
            }
            results.drain(..).for_each(|result| self.escape(&result, call.cause));
        }
        results.pop().unwrap_or(Value::unknown(call.cause))
    }

    fn statements(&self, statements: &'v [Stmt], scope: Scope, call: &mut Activation<'v>) -> Flow<'v> {
        for statement in statements {
            match self.deeper(call.site, || Ok(self.statement(statement, None, scope, call))) {
                Ok(Flow::Next) => {}
                other => return other.unwrap_or(Flow::Stop),
            }
        }
        Flow::Next
    }

    fn block(&self, block: &'v Block, scope: Scope, call: &mut Activation<'v>) -> Flow<'v> {
        self.statements(&block.statements, self.open_block(scope, &block.names), call)
    }

    fn statement(
        &self,
        statement: &'v Stmt,
        label: Option<&Name>,
        scope: Scope,
        call: &mut Activation<'v>,
    ) -> Flow<'v> {
        let is_plain_break = |flow: &Flow| matches!(flow, Flow::Break(None));
        match statement {
            Stmt::Expr(expr) if self.touches_nothing(expr, scope) => {}
            Stmt::Expr(expr) => drop(self.evaluate(expr, scope)),
            Stmt::Declare { binder, target, value } => {
                self.bind(target, self.evaluate(value, scope), scope, *binder != Binder::Var);
            }
            Stmt::Type => {}
            Stmt::Return(value) => {
                return Flow::Return(value.as_ref().map_or(Value::undefined(call.site), |it| self.evaluate(it, scope)));
            }
            Stmt::Throw(error) => {
                self.perhaps_evaluate(error, scope, scope.site(error.id));
                return Flow::Stop;
            }
            Stmt::Block(block) => return self.block(block, scope, call),
            Stmt::If { test, then, otherwise } => {
                let blocks = [then, otherwise];
                return match Self::truth(self.evaluate(test, scope)) {
                    Ok(is_true) => self.block(blocks[usize::from(!is_true)], scope, call),
                    Err(unknown) => self.any_of(blocks, unknown.site, call, |it, call| self.block(it, scope, call)),
                };
            }
            Stmt::Loop(it) => return self.landing(call, is_plain_break, |call| self.repeat(it, label, scope, call)),
            Stmt::Each(it) => return self.landing(call, is_plain_break, |call| self.each(it, label, scope, call)),
            Stmt::Switch { value, cases, block } => {
                return self.landing(call, is_plain_break, |call| self.switch(value, cases, block, scope, call));
            }
            Stmt::Try { id, block, handler, finalizer } => {
                let flow = match handler {
                    Some(it) => self.any_of([block, it], scope.site(*id), call, |it, call| self.block(it, scope, call)),
                    None => self.block(block, scope, call),
                };
                return self.finally(flow, finalizer, scope, call);
            }
            Stmt::Labeled(label, block) => {
                let is_own = |flow: &Flow| matches!(flow, Flow::Break(Some(name)) if *name == label);
                return self.landing(call, is_own, |call| match &*block.statements {
                    [only] if block.names.is_empty() => self.statement(only, Some(label), scope, call),
                    _ => self.block(block, scope, call),
                });
            }
            Stmt::Break(label) => return Flow::Break(label.as_ref()),
            Stmt::Continue(label) => return Flow::Continue(label.as_ref()),
        }
        Flow::Next
    }

    /// Follows each of `branches`, one of which runs.
    fn any_of<B>(
        &self,
        branches: impl IntoIterator<Item = B>,
        cause: Site,
        call: &mut Activation<'v>,
        follow: impl Fn(B, &mut Activation<'v>) -> Flow<'v>,
    ) -> Flow<'v> {
        let (outer, earlier, mut flow) = (self.run().doubt, call.jumps.len(), Flow::Stop);
        for branch in branches {
            self.begin_doubt(cause);
            match follow(branch, call) {
                Flow::Next => flow = Flow::Next,
                Flow::Stop => {}
                jump => call.jumps.push(jump),
            }
        }
        if call.jumps.len() == earlier {
            self.set_doubt(outer);
        } else {
            call.cause = cause;
            self.begin_doubt(cause);
        }
        flow
    }

    /// Follows code that catches the jumps for which `is_own` holds, as a loop catches its `break`.
    fn landing(
        &self,
        call: &mut Activation<'v>,
        is_own: impl Fn(&Flow<'v>) -> bool,
        follow: impl FnOnce(&mut Activation<'v>) -> Flow<'v>,
    ) -> Flow<'v> {
        let (outer, earlier) = (self.run().doubt, call.jumps.len());
        let flow = follow(call);
        let has_landed = call.jumps.extract_if(earlier.., |jump| is_own(jump)).count() > 0;
        let flow = match flow {
            _ if is_own(&flow) => Flow::Next,
            Flow::Next | Flow::Stop if has_landed => Flow::Next,
            jump if has_landed => {
                call.jumps.push(jump);
                Flow::Next
            }
            flow => flow,
        };
        if call.jumps.len() == earlier {
            self.set_doubt(outer);
        } else {
            self.begin_doubt(call.cause);
        }
        flow
    }

    fn finally(&self, flow: Flow<'v>, finalizer: &'v Block, scope: Scope, call: &mut Activation<'v>) -> Flow<'v> {
        let earlier = call.jumps.len();
        let own = self.block(finalizer, scope, call);
        // A jump out of a finalizer swallows errors, which are otherwise supposed not to happen.
        if call.jumps.len() > earlier || !matches!(own, Flow::Next | Flow::Stop) {
            self.spoil(call.site);
        }
        if let Flow::Next = own { flow } else { own }
    }

    fn turn(&self, body: &'v Block, label: Option<&Name>, scope: Scope, call: &mut Activation<'v>) -> Flow<'v> {
        let is_own = |flow: &Flow| matches!(flow, Flow::Continue(name) if name.is_none() || *name == label);
        self.landing(call, is_own, |call| self.block(body, scope, call))
    }

    /// Follows `turn` until all that it may change is unknown.
    fn any_number_of(&self, cause: Site, call: &mut Activation<'v>, turn: impl Fn(&mut Activation<'v>) -> Flow<'v>) {
        let (frames, cells) = (self.frames.borrow().len(), self.heap.borrow().len());
        loop {
            let losses = self.runs.losses.borrow().len();
            self.any_of([()], cause, call, |(), call| turn(call));
            let is_settled = self.runs.losses.borrow()[losses..].iter().all(|loss| loss.is_since(frames, cells));
            if is_settled || self.spend(1, cause).is_err() {
                return;
            }
        }
    }

    fn repeat(&self, it: &'v Loop, label: Option<&Name>, outer: Scope, call: &mut Activation<'v>) -> Flow<'v> {
        let (mut scope, site, earlier) = (self.open_block(outer, &it.start.names), outer.site(it.id), call.jumps.len());
        self.statements(&it.start.statements, scope, call);
        let test = |scope| it.test.as_ref().map_or(Ok(true), |test| Self::truth(self.evaluate(test, scope)));
        let update = |scope| it.update.iter().for_each(|update| drop(self.evaluate(update, scope)));
        // Each turn has variables of its own, which its closures keep.
        let renewed = |scope: Scope| match scope.frame().filter(|_| scope != outer) {
            Some(frame) => {
                let copy = self.frames.borrow()[frame].clone();
                self.enter(copy)
            }
            None => scope,
        };
        scope = renewed(scope);
        let mut goes_on = if it.tests_first { test(scope) } else { Ok(true) };
        let mut turns = 0..self.survey.as_ref().map_or(usize::MAX, |_| super::survey::MOST_TURNS);
        let cause = loop {
            match self.spend(1, site).and(goes_on) {
                Ok(false) => return Flow::Next,
                Ok(true) if call.jumps.len() > earlier => break call.cause,
                Ok(true) if turns.next().is_none() => break site,
                Ok(true) => {}
                Err(unknown) => break unknown.site,
            }
            match self.turn(&it.body, label, scope, call) {
                Flow::Next => scope = renewed(scope),
                other => return other,
            }
            update(scope);
            goes_on = test(scope);
        };
        self.any_number_of(cause, call, |call| {
            let flow = self.turn(&it.body, label, scope, call);
            update(scope);
            drop(test(scope));
            flow
        });
        Flow::Next
    }

    fn each(&self, it: &'v Each, label: Option<&Name>, outer: Scope, call: &mut Activation<'v>) -> Flow<'v> {
        let turn = |value: Value<'v>, call: &mut Activation<'v>| {
            let scope = self.open_block(outer, &it.names);
            self.bind(&it.target, value, scope, !it.names.is_empty());
            self.turn(&it.body, label, scope, call)
        };
        let (source, site) = (self.evaluate(&it.source, outer), outer.site(it.source.id));
        if let Some(elements) = self.inexact_elements(&source).filter(|_| !it.takes_keys) {
            for element in elements {
                self.any_of([()], site, call, |(), call| turn(self.load(element), call));
            }
            return Flow::Next;
        }
        let list = match source.kind {
            _ if it.takes_keys => self.own_keys(&source).map(|keys| self.new_array(keys, site)),
            Kind::String(_) => self.iterated(&source).map(|characters| self.new_array(characters, site)),
            _ => Ok(source.clone()),
        };
        let mut position = 0;
        let unknown = loop {
            // The body may change the list.
            let next = list.clone().and_then(|list| self.with_elements(&list, |all| all.get(position).copied()));
            let value = match self.spend(1, site).and(next) {
                Ok(Some(element)) => self.load(element),
                Ok(None) => return Flow::Next,
                Err(unknown) => break unknown,
            };
            // A key that is deleted before its turn is left out.
            if it.takes_keys && !matches!(self.has_key(&source, &value), Ok(true)) {
                break Value::unknown(site);
            }
            match turn(value, call) {
                Flow::Next => position += 1,
                other => return other,
            }
        };
        if !it.takes_keys {
            self.escape(&source, unknown.site);
        }
        self.any_number_of(unknown.site, call, |call| turn(unknown.clone(), call));
        Flow::Next
    }

    fn switch(
        &self,
        value: &'v Expr,
        cases: &'v [(Option<Expr>, usize)],
        block: &'v Block,
        outer: Scope,
        call: &mut Activation<'v>,
    ) -> Flow<'v> {
        let (value, scope) = (self.evaluate(value, outer), self.open_block(outer, &block.names));
        let default = cases.iter().find(|case| case.0.is_none()).map_or(block.statements.len(), |case| case.1);
        let mut tests = cases.iter().filter_map(|(test, start)| Some((test.as_ref()?, *start)));
        let chosen: Known<usize> = loop {
            let Some((test, start)) = tests.next() else { break Ok(default) };
            match self.are_equal(&value, &self.evaluate(test, scope)) {
                Ok(false) => {}
                verdict => break verdict.map(|_| start),
            }
        };
        let from = |start: usize, call: &mut Activation<'v>| self.statements(&block.statements[start..], scope, call);
        match chosen {
            Ok(start) => from(start, call),
            Err(unknown) => {
                tests.for_each(|(test, _)| self.perhaps_evaluate(test, scope, unknown.site));
                self.any_of(cases.iter().map(|case| case.1).chain([default]), unknown.site, call, from)
            }
        }
    }
}
