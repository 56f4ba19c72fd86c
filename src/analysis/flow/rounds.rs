//! The cycles through a wait: what is called on them, what fails on them, and what ends them.

use super::state::{Origin, Value};
use super::walk::{Event, Failure, Needs, Visit, Walk};
use crate::view::{Kind, Node};

/// Which run of the code is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    /// Every call works.
    Success,
    /// Any call may fail.
    Failure,
}

/// A test on the cycle that can end it.
#[derive(Clone, Copy, Debug)]
pub struct End<'p> {
    pub test: Node<'p>,
    pub origin: Origin<'p>,
    /// It compares with a named stage.
    pub is_stage: bool,
    /// The code then fails, as opposed to going on.
    pub gives_up: bool,
}

/// A set of counts, a bit for each: how often a way passes the start of a round. The top bit stands for any more.
type Passes = u8;
const TOP: Passes = 1 << 4;

fn once_more(passes: Passes) -> Passes {
    (passes << 1 | passes & TOP) & (2 * TOP - 1)
}

/// The shortest ways from the wait back to it.
pub struct Rounds<'w, 'p> {
    walk: &'w Walk<'p>,
    /// The loop that they stay in, if they are not a recursion.
    scope: Option<Node<'p>>,
    course: Course,
    inside: Vec<bool>,
    /// For each visit, the ways from the wait to it, and those from it to a wait that can come again without end.
    since: Vec<Passes>,
    until: Vec<Passes>,
    /// The passes of a shortest round. A state machine takes several.
    length: u32,
}

impl<'w, 'p> Rounds<'w, 'p> {
    /// None if the wait does not keep coming round.
    pub fn find(walk: &'w Walk<'p>, scope: Option<Node<'p>>, course: Course) -> Option<Self> {
        let inside = walk.visits.iter().map(|visit| scope.is_none_or(|scope| walk.is_within(visit, scope))).collect();
        let mut rounds = Self { walk, scope, course, inside, since: Vec::new(), until: Vec::new(), length: 0 };
        let mut waits = rounds.waits();
        loop {
            rounds.until = rounds.ways_to(&waits, course);
            let before = waits.len();
            waits.retain(|&id| rounds.until[id] > 1);
            if waits.len() == before {
                break;
            }
        }
        rounds.length = waits.iter().map(|&id| (rounds.until[id] & !1).trailing_zeros()).min()?;
        rounds.since = rounds.ways_from(&waits, |_, _| true);
        Some(rounds)
    }

    fn waits(&self) -> Vec<usize> {
        (0..self.inside.len()).filter(|&id| self.inside[id] && self.walk.visits[id].event == Event::Wait).collect()
    }

    fn edges(&self, id: usize, course: Course) -> impl Iterator<Item = (usize, Needs<'p>)> {
        let is_open = move |(to, needs): &(usize, Needs)| {
            self.inside[*to] && (course == Course::Failure || !matches!(needs, Needs::Failure(_)))
        };
        self.walk.visits[id].edges.iter().copied().filter(is_open)
    }

    fn arriving(&self, id: usize, passes: Passes) -> Passes {
        let visit = &self.walk.visits[id];
        let starts_a_round = self.scope.map_or(matches!(visit.event, Event::Wait | Event::OtherWait), |it| {
            visit.event == Event::Head && visit.node == it
        });
        if starts_a_round { once_more(passes) } else { passes }
    }

    fn ways_from(&self, starts: &[usize], takes: impl Fn(usize, Needs<'p>) -> bool) -> Vec<Passes> {
        let (mut ways, mut pending) = (vec![0; self.inside.len()], starts.to_vec());
        starts.iter().for_each(|&id| ways[id] = 1);
        while let Some(id) = pending.pop() {
            for (to, _) in self.edges(id, self.course).filter(|&(to, needs)| takes(to, needs)) {
                let more = ways[to] | self.arriving(to, ways[id]);
                pending.extend((std::mem::replace(&mut ways[to], more) != more).then_some(to));
            }
        }
        ways
    }

    fn ways_to(&self, ends: &[usize], course: Course) -> Vec<Passes> {
        let mut sources = vec![Vec::new(); self.inside.len()];
        for id in (0..self.inside.len()).filter(|&id| self.inside[id]) {
            self.edges(id, course).for_each(|(to, _)| sources[to].push(id));
        }
        let (mut ways, mut pending) = (vec![0; self.inside.len()], ends.to_vec());
        ends.iter().for_each(|&id| ways[id] = 1);
        while let Some(id) = pending.pop() {
            for &from in &sources[id] {
                let more = ways[from] | self.arriving(id, ways[id]);
                pending.extend((std::mem::replace(&mut ways[from], more) != more).then_some(from));
            }
        }
        ways
    }

    fn holds(&self, id: usize) -> bool {
        (0..=self.length)
            .any(|before| self.since[id] & 1 << before != 0 && self.until[id] & 1 << (self.length - before) != 0)
    }

    fn ids(&self) -> impl Iterator<Item = usize> {
        (0..self.inside.len()).filter(|&id| self.holds(id))
    }

    pub fn visits(&self) -> impl Iterator<Item = &'w Visit<'p>> {
        self.ids().map(|id| &self.walk.visits[id])
    }

    /// The nodes at which this happens in a round, each once.
    pub fn nodes(&self, event: Event) -> Vec<Node<'p>> {
        let mut nodes = Vec::new();
        for visit in self.visits().filter(|visit| visit.event == event) {
            nodes.extend((!nodes.contains(&visit.node)).then_some(visit.node));
        }
        nodes
    }

    /// The calls of a round. A timer that sets itself again first does its work after that, off the way back.
    pub fn calls(&self) -> Vec<Node<'p>> {
        let is_fork = |visit: &&Visit| self.scope.is_none() && visit.choice.is_none() && visit.node.is(Kind::Call);
        let branches = self.visits().filter(is_fork).flat_map(|visit| &visit.edges);
        let asides: Vec<_> =
            branches.filter(|&&(to, needs)| needs == Needs::Nothing && !self.holds(to)).map(|edge| edge.0).collect();
        let later = self.ways_from(&asides, |_, needs| needs == Needs::Nothing);
        let mut calls = self.nodes(Event::Call);
        for (visit, _) in
            self.walk.visits.iter().zip(later).filter(|(visit, ways)| visit.event == Event::Call && ways & 1 != 0)
        {
            calls.extend((!calls.contains(&visit.node)).then_some(visit.node));
        }
        calls
    }

    /// The calls on any way back to the wait, however long.
    pub fn calls_now_and_then(&self) -> Vec<Node<'p>> {
        let ids = (0..self.inside.len()).filter(|&id| self.since[id] != 0 && self.until[id] != 0);
        ids.map(|id| &self.walk.visits[id]).filter(|visit| visit.event == Event::Call).map(|visit| visit.node).collect()
    }

    /// A test or handler that `is_one` picks, if every round passes it and goes on only where it holds.
    pub fn continue_only_at(&self, is_one: impl Fn(&Visit<'p>) -> bool) -> Option<Node<'p>> {
        let gates = |visit: &Visit<'p>| {
            is_one(visit) && visit.edges.iter().enumerate().all(|(side, edge)| self.holds(edge.0) == (side == 0))
        };
        let first = self.visits().find(|visit| gates(visit))?;
        self.all_pass(gates).then_some(first.node)
    }

    fn exist_with(&self, takes: impl Fn(usize, Needs<'p>) -> bool) -> bool {
        let waits: Vec<_> = self.waits().into_iter().filter(|&id| self.holds(id)).collect();
        let ways = self.ways_from(&waits, |to, needs| self.holds(to) && takes(to, needs));
        waits.iter().any(|&id| ways[id] > 1)
    }

    /// Whether every round passes a visit that `is_one` picks.
    pub fn all_pass(&self, is_one: impl Fn(&Visit<'p>) -> bool) -> bool {
        !self.exist_with(|to, _| !is_one(&self.walk.visits[to]))
    }

    /// Where every round waits for a message, if they all do.
    pub fn awaited_message(&self) -> Option<Node<'p>> {
        let awaits =
            |&id: &usize| self.edges(id, self.course).any(|(to, needs)| needs == Needs::Message && self.holds(to));
        let first = self.ids().find(awaits).filter(|_| !self.exist_with(|_, needs| needs != Needs::Message))?;
        Some(self.walk.visits[first].node)
    }

    /// The failures that lead to the wait with no further one. Those without which it would not come as soon are preferred.
    pub fn failures(&self) -> Vec<Failure<'p>> {
        let calm = self.ways_to(&self.waits(), Course::Success);
        let (mut decisive, mut others) = (Vec::new(), Vec::new());
        for id in self.ids() {
            for (to, needs) in self.edges(id, self.course) {
                if let Needs::Failure(failure) = needs
                    && calm[to] != 0
                    && self.holds(to)
                {
                    let is_decisive = self.arriving(to, calm[to]).trailing_zeros() < calm[id].trailing_zeros();
                    let list = if is_decisive { &mut decisive } else { &mut others };
                    list.extend((!list.contains(&failure)).then_some(failure));
                }
            }
        }
        if decisive.is_empty() { others } else { decisive }
    }

    /// The tests on the rounds after which the wait stops coming round. Of a test that is met in several states, the most telling.
    pub fn ends(&self) -> Vec<End<'p>> {
        let mut ends: Vec<End<'p>> = Vec::new();
        for visit in self.visits() {
            let Some(choice) = visit.choice else { continue };
            let mut out = visit
                .edges
                .iter()
                .filter(|(to, needs)| {
                    self.until[*to] == 0 && !matches!(needs, Needs::Failure(_)) && !self.walk.is_impossible(*to)
                })
                .peekable();
            if out.peek().is_none() {
                continue;
            }
            let gives_up = out.all(|&(to, _)| self.walk.gives_up_from(to));
            let end = End {
                test: visit.node,
                origin: choice.origin(),
                is_stage: matches!(choice, Value::Stage(_)),
                gives_up,
            };
            match ends.iter_mut().find(|known| known.test == end.test) {
                Some(known) if known.origin.rank() < end.origin.rank() => *known = end,
                Some(_) => {}
                None => ends.push(end),
            }
        }
        ends
    }

    /// The visits in the scope, after the wait, from which the code goes on without it and without giving up.
    pub fn ways_out(&self) -> impl Iterator<Item = &'w Visit<'p>> {
        let leaves = |to: usize| self.until[to] == 0 && !self.walk.gives_up_from(to);
        let after = (0..self.inside.len()).filter(|&id| self.since[id] != 0).map(|id| &self.walk.visits[id]);
        after.filter(move |visit| visit.edges.first().is_some_and(|&(to, _)| leaves(to)))
    }

    /// Whether the code keeps going round for as long as its calls work, as a service does.
    pub fn go_on_after_success(&self) -> bool {
        let ways = self.ways_from(&self.waits(), |_, needs| !matches!(needs, Needs::Failure(_)));
        let waits_otherwise = |id: usize| self.scope.is_none() && self.walk.visits[id].event == Event::OtherWait;
        (0..ways.len()).any(|id| ways[id] >= TOP || ways[id] != 0 && waits_otherwise(id))
    }
}
