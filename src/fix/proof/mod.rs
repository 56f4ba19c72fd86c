//! Looks for everything that a wait's length is tied to. A fix is safe only if each tie is understood and kept.

mod bounds;
mod calendar;
mod callee;
mod coverage;
mod lengths;
mod neighbours;
mod origins;
mod prose;
mod surroundings;
mod uses;

pub use prose::{comment_beside, comment_in};

use self::origins::Origins;
use self::surroundings::Surroundings;
use super::{Patch, Reservations, dialects};
use crate::analysis::{Amount, Analysed, Analyser, Site, Subject};
use crate::budget;
use crate::finding::Fix;
use crate::source::{Place, Span};
use crate::substring::Substring;
use crate::view::{Kind, Node};
use crate::wait::{Role, Wait};

/// How sure it is that a bound is real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// A common word, or one far from the wait. It picks a side, and gives way to any better sign.
    Hint,
    /// A telling word or a close number, near the wait.
    Sign,
    /// A fact of the code or the platform.
    Fact,
}

/// Something in the code that a wait may not pass.
#[derive(Clone, Debug)]
pub struct Bound {
    /// Such as "the clamp on line 4".
    pub shown_by: String,
    pub weight: Weight,
}

#[derive(Default)]
pub struct Proof<'p> {
    /// The wait may not get shorter.
    pub floor: Option<Bound>,
    /// The wait may not get longer.
    pub ceiling: Option<Bound>,
    /// Where log lines beside the wait print its delay, and so must print the new one.
    pub logged: Vec<Node<'p>>,
    /// Where log lines and comments beside the wait spell its length out.
    stated: Vec<Span>,
    /// The last comment line beside the wait that lists the steps of a backoff.
    steps: Option<Span>,
    reservations: Reservations,
    notes: Vec<String>,
}

/// A reader will not go through more than these.
const MOST_CHECKS: usize = 3;

impl Proof<'_> {
    /// Gives a fix what could not be proved.
    pub fn qualify(self, mut fix: Fix) -> Fix {
        fix.doubt = fix.doubt.or(self.reservations.doubt);
        match (self.floor.map(|it| it.shown_by), self.ceiling.map(|it| it.shown_by)) {
            (Some(floor), Some(ceiling)) => {
                fix.checks
                    .push(format!("there is room to spread, since {floor} sets a minimum and {ceiling} a maximum"));
            }
            (Some(floor), None) => fix.notes.push(format!("{floor} is taken for a minimum")),
            (None, Some(ceiling)) => fix.notes.push(format!("{ceiling} is taken for a maximum")),
            (None, None) => {}
        }
        fix.checks.extend(self.reservations.checks);
        fix.checks.truncate(MOST_CHECKS);
        fix.notes.extend(self.notes);
        fix
    }

    /// Keeps the words around a wait true once it is scaled.
    pub fn restate(&self, patch: &mut Patch) {
        self.stated.iter().for_each(|length| patch.insert(length.start, "about "));
        if let Some(comment) = self.steps {
            patch.line_below(
                comment.start,
                &format!("{} That is before jitter.", dialects::of(patch.focus).comment_mark()),
            );
        }
    }

    /// Of two bounds on opposite sides, a hint gives way. Of two hints, a retry keeps the floor.
    fn settle(&mut self, is_retry: bool) {
        let weights = self.floor.as_ref().zip(self.ceiling.as_ref()).map(|(low, high)| (low.weight, high.weight));
        match weights {
            Some((Weight::Hint, Weight::Hint)) if !is_retry => self.floor = None,
            Some((_, Weight::Hint)) => self.ceiling = None,
            Some((Weight::Hint, _)) => self.floor = None,
            _ => {}
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn doubt(&mut self, reason: impl Into<String>) {
        self.reservations.doubt(reason.into());
    }

    fn check(&mut self, clause: impl Into<String>) {
        self.reservations.check(clause.into());
    }

    fn at_least(&mut self, shown_by: String, weight: Weight) {
        keep_weightiest(&mut self.floor, Bound { shown_by, weight });
    }

    fn at_most(&mut self, shown_by: String, weight: Weight) {
        keep_weightiest(&mut self.ceiling, Bound { shown_by, weight });
    }
}

fn keep_weightiest(known: &mut Option<Bound>, found: Bound) {
    if known.as_ref().is_none_or(|known| found.weight > known.weight) {
        *known = Some(found);
    }
}

/// The wait that a proof is about.
struct Case<'a, 'p> {
    analyser: &'a Analyser<'p>,
    wait: &'a Wait,
    amount: Amount,
    /// The call or option that waits.
    at: Node<'p>,
    /// The expression that gives the length, where one does.
    length: Option<Node<'p>>,
    origins: Origins<'p>,
    surroundings: Surroundings<'p>,
}

impl Case<'_, '_> {
    fn is_retry(&self) -> bool {
        self.wait.role.value.follows_failure()
    }

    fn is_lifetime(&self) -> bool {
        self.wait.role.value == Role::Expiry
    }

    /// "line 4", or with its path if it is in another file.
    fn locate(&self, place: &Place) -> String {
        match place.is_in(&self.wait.place.source) {
            true => format!("line {}", place.line()),
            false => format!("{}:{}", place.source.path, place.line()),
        }
    }

    /// "`code` on line 4".
    fn cite(&self, node: Node) -> String {
        const MOST_BYTES: usize = 40;
        let code = node.text().lines().next().unwrap_or_default();
        let shown = code.substring(..code.floor_char_boundary(MOST_BYTES));
        format!("`{shown}{}` on {}", if shown == node.text() { "" } else { "…" }, self.locate(&node.place()))
    }
}

/// The length of a schedule's first delay, also where it is written as `now() + length`. None if it starts at once.
pub fn first_length<'p>(analyser: &Analyser<'p>, site: &Site<'p>) -> Option<Node<'p>> {
    let is_now = |node: Node<'p>| node.is(Kind::Call) && analyser.reads_clock(node);
    let first = site.first.filter(|&first| !is_now(first) && analyser.value(first).exact() != Some(0.0))?;
    match Vec::from_iter(first.children())[..] {
        [now, length] if first.is(Kind::Operator) && first.name() == "+" && is_now(now) => Some(length),
        _ => Some(first),
    }
}

/// A proof that runs out of steps costs the fix, and not the finding.
pub fn prove<'p>(analyser: &Analyser<'p>, analysed: &Analysed<'p>, amount: Amount) -> Proof<'p> {
    let given_up = |_| {
        let mut proof = Proof::default();
        proof.doubt("the code around the wait is too large to check");
        proof
    };
    budget::within(|| gather(analyser, analysed, amount)).unwrap_or_else(given_up)
}

fn gather<'p>(analyser: &Analyser<'p>, analysed: &Analysed<'p>, amount: Amount) -> Proof<'p> {
    let (at, length, tasks) = match &analysed.subject {
        Subject::Site(site) => (site.at, site.delay, Vec::from_iter(site.work)),
        Subject::Library(usage) => {
            let length = usage.first_of(&usage.policy.delay).and_then(|setting| setting.value);
            (usage.focus(), length, usage.tasks.clone())
        }
        &Subject::Lifetime { call, ttl, .. } => (call, Some(ttl), Vec::new()),
        &Subject::Age { age: at, .. } | &Subject::Computed(at) | &Subject::Attempt(at) => (at, Some(at), Vec::new()),
    };
    let first = if let Subject::Site(site) = &analysed.subject { first_length(analyser, site) } else { None };
    let origins = Origins::of(analyser, length.into_iter().chain(first));
    let surroundings = Surroundings::of(analyser, at, &tasks, &origins);
    let case = Case { analyser, wait: &analysed.wait, amount, at, length, origins, surroundings };
    let mut proof = Proof::default();
    if analysed.wait.role.value == Role::Calendar {
        calendar::of_a_job(&case, &mut proof);
        return proof;
    }
    match &analysed.subject {
        Subject::Site(site) => {
            let reads_clock = |part: &Node<'p>| part.is(Kind::Call) && analyser.reads_clock(*part);
            if Origins::of(analyser, first).parts.iter().any(reads_clock) {
                proof.doubt("the first run is set for a time of day, which may be the point");
            }
            callee::of_site(&case, site, &mut proof);
        }
        Subject::Library(usage) => callee::of_library(&case, usage, &mut proof),
        _ => {}
    }
    for step in [
        bounds::in_the_delay,
        uses::of_the_delay,
        lengths::nearby,
        prose::nearby,
        neighbours::nearby,
        lengths::held_by_callers,
    ] {
        step(&case, &mut proof);
    }
    calendar::of_periodic_work(&case, &mut proof);
    coverage::by_tests(&case, &mut proof);
    proof.settle(case.is_retry());
    proof
}
