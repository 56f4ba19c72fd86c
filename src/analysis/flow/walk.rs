//! Explores a graph with small values. Each visit is a step in one state, inside one stack of calls.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Graph, StepId};
use super::liveness::Liveness;
use super::relevance::Relevance;
use super::state::{State, Value};
use super::summary::Summary;
use crate::analysis::sites::{Site, Sites};
use crate::limits;
use crate::view::Node;

/// What the walks for one wait share: graphs, summaries and a budget.
pub struct Flows<'a, 'p> {
    pub sites: &'a Sites<'p>,
    graphs: Vec<Rc<Graph<'p>>>,
    graph_ids: FxHashMap<Node<'p>, Option<usize>>,
    pub(super) summaries: FxHashMap<Node<'p>, Option<Rc<Summary<'p>>>>,
    pub(super) summary_depth: usize,
    visits_left: usize,
    /// The budget has run out once, so states are no longer kept apart.
    pub(super) is_coarse: bool,
}

/// The wait that a walk is about.
#[derive(Clone, Debug, Default)]
pub struct Goal<'p> {
    pub site: Option<Site<'p>>,
    /// Where control pauses for it.
    pub points: Vec<Node<'p>>,
    /// The call that must have set its alarm for a pause to count.
    pub arming: Option<Node<'p>>,
    /// The calls that stop its repeating timer.
    pub cancels: Vec<Node<'p>>,
    /// The functions that are walked into. All others are summarised.
    pub leads: Vec<Node<'p>>,
    /// What follows it sends a message, which the code that set it may receive.
    pub posts_message: bool,
    /// Another thread may change any field at any time.
    pub distrusts_fields: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Plain,
    /// A call that is not walked into, or a send.
    Call,
    /// The goal's time is up.
    Wait,
    OtherWait,
    Head,
    /// The outermost function ends: with a result, or with a failure.
    Exit,
    GiveUp,
    NotHandled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure<'p> {
    /// What fails. It is no call where the value came from somewhere that was not followed.
    pub call: Node<'p>,
    /// The test or handler that notices.
    pub noticed: Node<'p>,
}

/// What must happen for an edge to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs<'p> {
    Nothing,
    Failure(Failure<'p>),
    /// A message or event from elsewhere.
    Message,
}

#[derive(Debug)]
pub struct Visit<'p> {
    pub node: Node<'p>,
    pub event: Event,
    /// The undecided value that picks among the edges.
    pub choice: Option<Value<'p>>,
    pub edges: SmallVec<[(usize, Needs<'p>); 1]>,
    pub(super) position: Position,
    pub(super) state: State<'p>,
}

impl Visit<'_> {
    /// Whether this is a test that is true when the call which it is about has worked.
    pub fn holds_on_success(&self) -> bool {
        matches!(self.edges.as_slice(), [_, (_, Needs::Failure(_))]) && self.event == Event::Plain
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Position {
    /// One more than the index of the innermost frame; 0 outside any call.
    pub stack: usize,
    pub graph: usize,
    pub step: StepId,
    /// The step is a wait, and its time is up.
    pub expired: bool,
}

impl Position {
    pub fn at(self, step: StepId) -> Self {
        Self { step, expired: false, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Frame<'p> {
    pub call: Node<'p>,
    pub resume: Position,
    pub failed: Position,
}

#[derive(Debug, Default)]
pub struct Walk<'p> {
    /// The first is the start.
    pub visits: Vec<Visit<'p>>,
    pub(super) frames: Vec<Frame<'p>>,
    /// A limit stopped it.
    pub is_cut_short: bool,
    giving_up: OnceCell<Vec<bool>>,
}

/// What one visit does.
pub(super) struct Moves<'p> {
    pub event: Event,
    pub choice: Option<Value<'p>>,
    pub onward: SmallVec<[(Position, State<'p>, Needs<'p>); 2]>,
}

impl<'p> Moves<'p> {
    pub fn none(event: Event) -> Self {
        Self { event, choice: None, onward: SmallVec::new() }
    }

    pub fn to(position: Position, state: State<'p>) -> Self {
        Self::none(Event::Plain).or(position, state, Needs::Nothing)
    }

    pub fn or(mut self, position: Position, state: State<'p>, needs: Needs<'p>) -> Self {
        self.onward.push((position, state, needs));
        self
    }
}

pub(super) struct Walker<'w, 'a, 'p> {
    pub flows: &'w mut Flows<'a, 'p>,
    pub goal: &'w Goal<'p>,
    pub relevance: Relevance<'p>,
    pub walk: Walk<'p>,
    liveness: Liveness<'p>,
    seen: FxHashMap<Position, SmallVec<[usize; 2]>>,
    pending: VecDeque<usize>,
}

impl<'a, 'p> Flows<'a, 'p> {
    pub fn new(sites: &'a Sites<'p>) -> Self {
        let (graphs, graph_ids, summaries) = Default::default();
        Self {
            sites,
            graphs,
            graph_ids,
            summaries,
            summary_depth: 0,
            visits_left: limits::WALK_VISITS,
            is_coarse: false,
        }
    }

    /// Walks `function` from its start.
    pub fn walk(&mut self, function: Node<'p>, goal: &Goal<'p>) -> Walk<'p> {
        let relevance = Relevance::default().extended(&[&[function], goal.leads.as_slice()].concat());
        let walk = self.walk_from(function, State::default(), goal, relevance);
        // With too many states to tell apart, the shape of the flow alone still shows its cycles.
        match walk.is_cut_short && !walk.visits.is_empty() && !std::mem::replace(&mut self.is_coarse, true) {
            true => {
                self.visits_left = limits::WALK_VISITS;
                self.walk(function, goal)
            }
            false => walk,
        }
    }

    pub(super) fn walk_from(
        &mut self,
        function: Node<'p>,
        state: State<'p>,
        goal: &Goal<'p>,
        relevance: Relevance<'p>,
    ) -> Walk<'p> {
        let Some(start) = self.entry(function, 0) else { return Walk { is_cut_short: true, ..Walk::default() } };
        let (walk, liveness, seen, pending) = Default::default();
        let mut walker = Walker { flows: self, goal, relevance, walk, liveness, seen, pending };
        walker.visit(start, state);
        walker.run();
        walker.walk
    }

    pub(super) fn entry(&mut self, function: Node<'p>, stack: usize) -> Option<Position> {
        let graphs = &mut self.graphs;
        let graph = (*self.graph_ids.entry(function).or_insert_with(|| {
            graphs.push(Rc::new(Graph::of(function)?));
            Some(graphs.len() - 1)
        }))?;
        Some(Position { stack, graph, step: self.graphs[graph].entry, expired: false })
    }

    pub(super) fn graph(&self, position: Position) -> Rc<Graph<'p>> {
        Rc::clone(&self.graphs[position.graph])
    }
}

impl<'p> Walker<'_, '_, 'p> {
    fn run(&mut self) {
        while let Some(id) = self.pending.pop_front() {
            let Some(left) = self.flows.visits_left.checked_sub(1) else {
                self.walk.is_cut_short = true;
                return;
            };
            self.flows.visits_left = left;
            let Visit { position, ref state, .. } = self.walk.visits[id];
            let Moves { event, choice, onward } = self.step(position, state.clone());
            let edges =
                onward.into_iter().map(|(position, state, needs)| (self.visit(position, state), needs)).collect();
            let visit = &mut self.walk.visits[id];
            (visit.event, visit.choice, visit.edges) = (event, choice, edges);
        }
    }

    /// The visit for a state. Past a handful at one step, a state is merged with the one that is most like it.
    fn visit(&mut self, position: Position, mut state: State<'p>) -> usize {
        let graph = &self.flows.graphs[position.graph];
        let node = graph.steps[position.step].node;
        // A summary tells the ways that failed from those that worked by what they leave behind.
        if self.flows.summary_depth == 0 {
            self.liveness.prune(&mut state, graph.function, node);
        }
        let (known, visits) = (self.seen.entry(position).or_default(), &mut self.walk.visits);
        let find = |state: &State<'p>| known.iter().copied().find(|&id| visits[id].state == *state);
        let handful = if self.flows.is_coarse { 1 } else { limits::STATES_PER_STEP };
        let mut found = find(&state);
        if known.len() >= handful && found.is_none() {
            let agreement = |id: &&usize| visits[**id].state.agreement(&state);
            let is_crowded = known.len() >= 2 * handful;
            let nearest = if is_crowded { known.last() } else { known.iter().max_by_key(agreement) };
            state = nearest.map(|&id| visits[id].state.merged(&state)).unwrap_or(state);
            found = find(&state);
        }
        found.unwrap_or_else(|| {
            visits.push(Visit { node, event: Event::Plain, choice: None, edges: SmallVec::new(), position, state });
            known.push(visits.len() - 1);
            self.pending.push_back(visits.len() - 1);
            visits.len() - 1
        })
    }

    /// Where `function` starts, called from `from`. A recursive call starts the running one again.
    pub(super) fn enter(&mut self, function: Node<'p>, from: Position, frame: Frame<'p>) -> Option<Position> {
        let entry = self.flows.entry(function, 0)?;
        let running: Vec<_> =
            std::iter::once(from).chain(self.walk.frames_of(from).map(|frame| frame.resume)).collect();
        if let Some(earlier) = running.iter().find(|it| it.graph == entry.graph && !it.expired) {
            return Some(Position { stack: earlier.stack, ..entry });
        }
        let frames = &mut self.walk.frames;
        let index = frames.iter().position(|known| *known == frame).unwrap_or_else(|| {
            frames.push(frame);
            frames.len() - 1
        });
        (running.len() <= limits::WALK_DEPTH).then_some(Position { stack: index + 1, ..entry })
    }
}

impl<'p> Walk<'p> {
    /// Innermost first.
    pub(super) fn frames_of(&self, position: Position) -> impl Iterator<Item = Frame<'p>> {
        let frame = |position: Position| Some(self.frames[position.stack.checked_sub(1)?]);
        std::iter::successors(frame(position), move |inner| frame(inner.resume))
    }

    /// Whether a visit is in `region`, or in a function that is called from there.
    pub(super) fn is_within(&self, visit: &Visit<'p>, region: Node<'p>) -> bool {
        region.contains(visit.node) || self.frames_of(visit.position).any(|frame| region.contains(frame.call))
    }

    /// The visits that can be reached from `start` by the edges that `takes` allows.
    pub(super) fn reachable(&self, start: usize, takes: impl Fn(&Visit<'p>, Needs<'p>) -> bool) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.visits.len()], vec![start]);
        while let Some(id) = pending.pop().filter(|&id| id < reached.len()) {
            if !std::mem::replace(&mut reached[id], true) {
                let visit = &self.visits[id];
                pending.extend(visit.edges.iter().filter(|(_, needs)| takes(visit, *needs)).map(|(to, _)| to));
            }
        }
        reached
    }

    pub(super) fn reachable_on_success(&self, start: usize) -> Vec<bool> {
        self.reachable(start, |_, needs| !matches!(needs, Needs::Failure(_)))
    }

    fn any(&self, among: &[bool], event: Event) -> bool {
        self.visits.iter().zip(among).any(|(visit, &is_among)| is_among && visit.event == event)
    }

    pub fn meets(&self, event: Event) -> bool {
        self.visits.iter().any(|visit| visit.event == event)
    }

    /// Whether the wait is reached from the start with no failure on the way.
    pub fn waits_on_success(&self) -> bool {
        self.any(&self.reachable_on_success(0), Event::Wait)
    }

    /// The failures from which the wait is reached with no other, and without which it is not.
    pub fn failures_before_wait(&self) -> Vec<Failure<'p>> {
        let leads_to_wait = self.leading_to(Event::Wait);
        let edges =
            self.visits.iter().enumerate().flat_map(|(id, visit)| visit.edges.iter().map(move |edge| (id, edge)));
        let failing = edges
            .filter_map(|(id, &(to, needs))| if let Needs::Failure(it) = needs { Some((id, to, it)) } else { None });
        failing
            .take(limits::FLOW_STEPS)
            .filter(|&(id, to, _)| leads_to_wait[to] && !leads_to_wait[id])
            .map(|edge| edge.2)
            .collect()
    }

    /// The calls that can follow the wait.
    pub fn calls_after_wait(&self) -> Vec<Node<'p>> {
        let Some(wait) = self.visits.iter().position(|visit| visit.event == Event::Wait) else { return Vec::new() };
        let later = self.visits.iter().zip(self.reachable_on_success(wait));
        later.filter(|(visit, is_later)| *is_later && visit.event == Event::Call).map(|(visit, _)| visit.node).collect()
    }

    /// Whether, short of a failure, a visit only leads past the last arm of a match that covers every variant.
    pub(super) fn is_impossible(&self, id: usize) -> bool {
        self.visits
            .iter()
            .zip(self.reachable_on_success(id))
            .all(|(visit, is_met)| !is_met || visit.event == Event::Plain)
    }

    /// Whether every way on from a visit ends in a failure.
    pub(super) fn gives_up_from(&self, id: usize) -> bool {
        self.giving_up.get_or_init(|| {
            let (gives_up, exits) = (self.leading_to(Event::GiveUp), self.leading_to(Event::Exit));
            gives_up.into_iter().zip(exits).map(|(gives_up, exits)| gives_up && !exits).collect()
        })[id]
    }

    /// The visits from which an event is reached with no failure on the way.
    fn leading_to(&self, event: Event) -> Vec<bool> {
        let edges = self.visits.iter().enumerate().flat_map(|(from, visit)| {
            visit.edges.iter().filter(|(_, needs)| !matches!(needs, Needs::Failure(_))).map(move |&(to, _)| (from, to))
        });
        let ends = (0..self.visits.len()).filter(|&id| self.visits[id].event == event);
        reaching(self.visits.len(), edges, ends.collect())
    }
}

/// Which of `count` visits lead to one of `ends` by these edges.
pub(super) fn reaching(count: usize, edges: impl Iterator<Item = (usize, usize)>, mut ends: Vec<usize>) -> Vec<bool> {
    let mut backwards = Vec::from_iter(edges.map(|(from, to)| (to, from)));
    backwards.sort_unstable();
    let mut leads = vec![false; count];
    while let Some(id) = ends.pop() {
        if !std::mem::replace(&mut leads[id], true) {
            let into = backwards[backwards.partition_point(|edge| edge.0 < id)..].iter();
            ends.extend(into.take_while(|edge| edge.0 == id).map(|edge| edge.1));
        }
    }
    leads
}
