//! Waits that are spread, or left aligned, by another wait near them.

use super::delay::Traced;
use super::role::{self, Cycle, Work};
use super::{Analyser, Site};
use crate::limits;
use crate::models::{WORDS, WaitKind};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Delay, Role};

/// The statements that run before `node` in its function.
fn before(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let steps = node.steps_up().take_while(|(child, _)| {
        !child.is(Kind::Function) || child.slot() == Slot::Arg || child.slot() == Slot::Callee
    });
    let in_blocks = steps.filter(|(_, parent)| matches!(parent.kind(), Kind::Block | Kind::Module));
    in_blocks
        .flat_map(|(child, _)| child.earlier_siblings().take(limits::NEIGHBOUR_STATEMENTS))
        .filter(|statement| !matches!(statement.kind(), Kind::Function | Kind::Class))
}

impl<'p> Analyser<'p> {
    fn spreads(&self, site: &Site<'p>) -> bool {
        self.trace(site, site.delay).answer.value.spreads()
    }

    /// A random sleep that runs in the ordinary course of a region, or of the functions that it calls.
    fn random_sleep_in(&self, region: Node<'p>, own: Option<&Site<'p>>, hops: usize) -> Option<Node<'p>> {
        let is_ordinary = |node: Node<'p>| {
            role::failure(node, region).is_none()
                && node.ancestors().take_while(|outer| *outer != region).all(|outer| !outer.is(Kind::Loop))
                || node == region
        };
        let pauses = |site: &Site<'p>| {
            site.sleeps() || site.kind == WaitKind::Alarm && !WORDS.role.resets.has(site.call.callee_name())
        };
        let is_rival_arm = |site: &Site<'p>| {
            own.is_some_and(|own| {
                own.at.enclosing(Kind::Select).is_some_and(|select| {
                    select.contains(site.at) && role::arm_of(site.at).is_some_and(|arm| arm.parent() == Some(select))
                })
            })
        };
        let mut sites = self
            .sites_in(region)
            .filter(|site| pauses(site) && own.is_none_or(|own| own.call != site.call) && !is_rival_arm(site));
        sites.find(|site| is_ordinary(site.at) && self.spreads(site)).map(|site| site.call).or_else(|| {
            let calls = region
                .own_nodes()
                .take(limits::NEIGHBOUR_NODES)
                .filter(|node| hops > 0 && node.is(Kind::Call) && is_ordinary(*node));
            let is_near = |callee: &Node<'p>| {
                WORDS.delay.sleeps.is_in(callee.name())
                    || WORDS.delay.random.is_in(callee.name())
                    || region
                        .view
                        .root()
                        .occurrences(callee.name())
                        .take(limits::FLOW_STEPS)
                        .any(|node| node.is(Kind::Function))
            };
            let mut functions = calls
                .filter_map(Node::callee)
                .filter(is_near)
                .take(limits::NEIGHBOUR_STATEMENTS)
                .flat_map(|callee| self.index.runnables(callee));
            functions.find_map(|function| self.random_sleep_in(function, own, hops - 1))
        })
    }

    /// A random sleep between the tick and the work.
    pub(super) fn random_sleep_within(&self, work: &Work<'p>, own: Option<&Site<'p>>) -> Option<Node<'p>> {
        let bodies = work.tasks.iter().flat_map(|&task| {
            self.index.runnables(task).into_iter().chain(task.subtree().filter(|node| node.is(Kind::Function)))
        });
        let regions: Vec<_> = work.regions.iter().copied().chain(bodies).collect();
        let is_in_round = |sleep: &Node<'p>| !work.except.iter().any(|part| part.contains(*sleep));
        regions.into_iter().find_map(|region| {
            self.random_sleep_in(region, own, 2).filter(is_in_round).or_else(|| self.random_timer_in(region, own))
        })
    }

    /// A callback that only hands its work to a timer with a random delay.
    fn random_timer_in(&self, function: Node<'p>, own: Option<&Site<'p>>) -> Option<Node<'p>> {
        let is_whole_body = |site: &Site<'p>| {
            site.kind == WaitKind::Timer
                && role::failure(site.at, function).is_none()
                && own.is_none_or(|own| own.call != site.call)
        };
        self.sites_in(function.of_kind(Kind::Function)?)
            .find(|site| is_whole_body(site) && self.spreads(site))
            .map(|site| site.call)
    }

    /// A random wait before `start` is first reached: above it, around it, or at its callers.
    fn random_lead_in(&self, start: Node<'p>, hops: usize) -> Option<Node<'p>> {
        let timer_around = || {
            start
                .ancestors()
                .filter_map(|outer| self.modelled_site(outer))
                .find(|site| site.kind == WaitKind::Timer && self.spreads(site))
                .map(|site| site.call)
        };
        let at_callers = || {
            let function = start.named_owner().filter(|_| hops > 0)?;
            let references =
                self.index.nearby_references(function).into_iter().filter(|reference| !function.contains(*reference));
            references.take(limits::NEIGHBOUR_STATEMENTS).find_map(|reference| self.random_lead_in(reference, hops - 1))
        };
        before(start)
            .filter(|statement| !statement.is(Kind::Loop))
            .find_map(|statement| self.random_sleep_in(statement, None, 1))
            .or_else(timer_around)
            .or_else(at_callers)
    }

    /// The delays that a ticker is reset to.
    fn resets(&self, site: &Site<'p>) -> Vec<Traced<'p>> {
        let methods = self.handles(site).into_iter().filter_map(|handle| handle.fills(Slot::Object, Kind::Field));
        let calls = methods.filter(|method| WORDS.role.resets.has(method.name())).filter_map(Node::as_callee);
        calls.filter_map(|call| call.arg(0)).map(|delay| self.trace(site, Some(delay))).collect()
    }

    /// The verdict on a repeating wait, once its first delay and its neighbours are taken into account.
    pub(super) fn in_company(&self, site: &Site<'p>, cycle: &Cycle<'p>, period: Traced<'p>) -> Traced<'p> {
        let first = site.first.map(|first| self.trace(site, Some(first)));
        match &first {
            Some(first) if !first.answer.value.aligns() && period.answer.value.aligns() => {
                return Traced { answer: first.answer.clone(), ..period };
            }
            Some(first) if matches!(first.answer.value, Delay::Boundary | Delay::Weak(_)) => {
                return Traced { answer: first.answer.clone(), ..period };
            }
            Some(first)
                if period.answer.value.spreads()
                    && first.answer.value == Delay::Fixed
                    && first.value.exact().is_some_and(|seconds| seconds > 0.0) =>
            {
                return Traced {
                    answer: crate::wait::Answer::new(Delay::FixedFirst, first.answer.evidence.clone()),
                    ..first.clone()
                };
            }
            _ if !period.answer.value.aligns() => return period,
            _ => {}
        }
        if cycle.role.value != Role::Periodic {
            let statement = site.at.statement();
            let mut beside = statement
                .earlier_siblings()
                .take(2)
                .chain(statement.later_siblings().take(2))
                .filter(|other| matches!(other.kind(), Kind::Call | Kind::Assign));
            return match beside.find_map(|other| self.random_sleep_in(other, Some(site), 0)) {
                Some(sleep) => period.overruled(Delay::Random, sleep, "a random wait follows the same failure"),
                None => period,
            };
        }
        let start = if site.kind == WaitKind::Ticker && period.answer.value != Delay::Boundary {
            site.at
        } else {
            cycle.repetition.unwrap_or(site.at)
        };
        let lead_in = || {
            self.random_lead_in(start, 2)
                .or_else(|| self.first_alarm(site, cycle))
                .filter(|_| period.answer.value != Delay::Boundary)
        };
        if let Some(sleep) = self.random_sleep_within(&cycle.work, Some(site)) {
            period.overruled(Delay::Random, sleep, "a random wait comes between the tick and the work")
        } else if let Some(sleep) = lead_in() {
            period.overruled(Delay::Random, sleep, "each instance starts after this random wait")
        } else if site.kind == WaitKind::Ticker
            && let Some(reset) = self.resets(site).into_iter().find(|reset| !reset.answer.value.aligns())
        {
            let is_at_once = site.first.is_none() && site.unit == crate::models::Unit::Duration;
            if is_at_once || !reset.answer.value.spreads() {
                reset
            } else {
                Traced { answer: crate::wait::Answer::new(Delay::FixedFirst, period.answer.evidence.clone()), ..period }
            }
        } else {
            period
        }
    }

    /// The random first setting of an alarm that `site` sets again.
    fn first_alarm(&self, site: &Site<'p>, cycle: &Cycle<'p>) -> Option<Node<'p>> {
        let handle = site.at.destination().or(site.call.receiver()).filter(|_| cycle.repetition.is_some())?;
        let mut settings =
            handle.declaration()?.writes().filter_map(Node::assigned).filter_map(|value| self.site(value));
        settings.find(|first| first.call != site.call && self.spreads(first)).map(|first| first.call)
    }

    /// The jittered periodic wait that a one-off, fixed `site` leads into.
    pub(super) fn jittered_sequel(&self, site: &Site<'p>, cycle: &Cycle<'p>) -> Option<(Site<'p>, Cycle<'p>)> {
        let regions: Vec<_> = match site.kind {
            WaitKind::Timer => cycle.work.tasks.iter().flat_map(|&task| self.index.runnables(task)).collect(),
            _ => {
                let later = site.at.statement().later_siblings().take(limits::NEIGHBOUR_STATEMENTS);
                later
                    .take_while(|next| next.is(Kind::Loop) || self.random_sleep_in(*next, None, 0).is_none())
                    .filter(|next| next.is(Kind::Loop))
                    .take(1)
                    .collect()
            }
        };
        let sequels = regions
            .into_iter()
            .flat_map(|region| self.sites_in(region))
            .filter(|next| next.call != site.call && next.kind != WaitKind::Repeat);
        let mut periodic =
            sequels.map(|next| (self.cycle(&next), next)).filter(|(cycle, _)| cycle.role.value == Role::Periodic);
        let works_first = |next: &Site<'p>, cycle: &Cycle<'p>| {
            cycle.repetition.is_none()
                || cycle.anchor == next.at
                    && cycle.work.calls().any(|call| {
                        call.precedes(next.at)
                            && !WORDS.reach.inert.has(call.callee_name())
                            && !WORDS.delay.random.is_in(call.callee_name())
                    })
                || cycle.anchor != next.at && site.at.destination().is_some()
        };
        periodic
            .find(|(cycle, next)| self.spreads(next) && works_first(next, cycle))
            .map(|(cycle, next)| (next, cycle))
            .filter(|_| self.random_lead_in(site.at, 1).is_none())
    }
}
