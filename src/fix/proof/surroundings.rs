//! The code that may show a bound on a wait.

use std::collections::BTreeMap;

use super::origins::{Origins, callees};
use crate::analysis::Analyser;
use crate::limits;
use crate::source::{Place, Source};
use crate::view::{Kind, Node, Slot, View};

/// How a piece of code stands to the wait, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// The wait itself, or a definition of its delay, with their comments.
    Beside,
    /// The function that waits, and its task.
    Own,
    /// Its callers, and the rest of a short file.
    Around,
    /// What it calls.
    Called,
}

/// Whether code is so near the wait that what it says is likely to be about it. A long file is about many things.
pub fn is_telling(source: &Source, distance: Distance) -> bool {
    distance <= Distance::Own || source.line(source.text.len() as u32) <= SHORT_FILE_LINES
}

pub struct Surroundings<'p> {
    pub regions: Vec<(Node<'p>, Distance)>,
    /// By path and line.
    lines: BTreeMap<(&'p str, usize), (&'p View, Distance)>,
}

/// A file up to this long is about one thing.
pub const SHORT_FILE_LINES: usize = 120;
/// How much is read of a long function: to each side of the wait or call, or else from its start.
const LINES_EACH_WAY: usize = 60;

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["#", "//", "/*", "* ", "*/"].iter().any(|mark| line.starts_with(mark)) || line == "*"
}

impl<'p> Surroundings<'p> {
    pub fn of(analyser: &Analyser<'p>, at: Node<'p>, tasks: &[Node<'p>], origins: &Origins<'p>) -> Self {
        let (index, mut this) = (analyser.index(), Self { regions: Vec::new(), lines: BTreeMap::new() });
        let outermost = |node: Node<'p>| node.ancestors().filter(|outer| outer.is(Kind::Function)).last();
        let home = at.named_owner().or(outermost(at));
        let top = at.steps_up().find(|(_, parent)| matches!(parent.kind(), Kind::Module | Kind::Class));
        let own = home.or(top.map(|step| step.0)).unwrap_or(at);

        this.add_line_of(at);
        this.add_line_of(at.statement());
        let definitions = origins.variables.iter().flat_map(|&variable| index.writes(variable));
        definitions.filter(|write| write.slot() != Slot::Param).for_each(|write| this.add_line_of(write));
        this.add(own, at, Distance::Own);
        let bodies: Vec<_> = tasks.iter().flat_map(|&task| index.runnables(task)).collect();
        bodies.iter().for_each(|&body| this.add(body, body, Distance::Own));

        let callers = home.map(|home| index.callers(home));
        for &reference in callers.iter().flat_map(|it| &it.references).take(limits::IMPLEMENTATION_FILES) {
            this.add(reference.named_owner().unwrap_or(reference.statement()), reference, Distance::Around);
        }
        this.add_short_file(analyser, at.view);
        origins.variables.iter().for_each(|variable| this.add_short_file(analyser, variable.view));
        let repeated = at.loops().last().unwrap_or(own);
        this.add_callees(analyser, [repeated].into_iter().chain(bodies).collect());
        this
    }

    /// Each line once, at its least distance, nearest first.
    pub fn lines(&self) -> Vec<(Place, Distance)> {
        let place = |view: &View, line| Place::new(&view.source, view.source.span_of(view.source.line_text(line)));
        let mut lines: Vec<_> = self.lines.iter().map(|(&(_, line), &(view, far))| (place(view, line), far)).collect();
        lines.sort_by_key(|&(_, distance)| distance);
        lines
    }

    /// The nodes on the lines that are read, nearest first.
    pub fn nodes(&self) -> impl Iterator<Item = (Node<'p>, Distance)> {
        self.regions.iter().flat_map(move |&(region, distance)| {
            let nodes = region.subtree().take(limits::NEIGHBOUR_NODES);
            nodes.filter(|node| self.distance(*node).is_some()).map(move |node| (node, distance))
        })
    }

    pub fn callers(&self) -> impl Iterator<Item = Node<'p>> {
        self.regions.iter().filter(|(_, distance)| *distance == Distance::Around).map(|&(region, _)| region)
    }

    pub fn distance(&self, node: Node<'p>) -> Option<Distance> {
        self.lines.get(&(node.path(), node.view.source.line(node.span().start))).map(|&(_, distance)| distance)
    }

    fn add_lines(&mut self, view: &'p View, first: usize, last: usize, distance: Distance) {
        let comments = (1..first).rev().take(LINES_EACH_WAY).take_while(|&it| is_comment(view.source.line_text(it)));
        for line in comments.chain(first..=last) {
            let known = self.lines.entry((&view.source.path, line)).or_insert((view, distance));
            known.1 = known.1.min(distance);
        }
    }

    fn add_line_of(&mut self, node: Node<'p>) {
        let line = node.place().line();
        self.add_lines(node.view, line, line, Distance::Beside);
    }

    fn add(&mut self, region: Node<'p>, focus: Node<'p>, distance: Distance) {
        if self.regions.iter().any(|(known, _)| *known == region) {
            return;
        }
        let line = |offset| region.view.source.line(offset);
        let first = line(region.span().start).max(line(focus.span().start).saturating_sub(LINES_EACH_WAY));
        let last = line(region.span().end).min(line(focus.span().start) + LINES_EACH_WAY);
        self.add_lines(region.view, first, last, distance);
        self.regions.push((region, distance));
    }

    /// The functions with a wait of their own are left out, since their bounds are that wait's.
    fn add_short_file(&mut self, analyser: &Analyser<'p>, view: &'p View) {
        let source = &view.source;
        let last = source.line(source.text.len() as u32);
        if last > SHORT_FILE_LINES || self.regions.iter().any(|(known, _)| *known == view.root()) {
            return;
        }
        let waits = view.root().subtree().filter(|&node| analyser.site(node).is_some());
        let others = waits.filter_map(Node::named_owner).map(Node::span);
        let skipped: Vec<_> = others.chain(view.facts.imports.iter().map(|import| import.span)).collect();
        let is_skipped = |line| skipped.iter().any(|it| (source.line(it.start)..=source.line(it.end)).contains(&line));
        (1..=last).filter(|&line| !is_skipped(line)).for_each(|it| self.add_lines(view, it, it, Distance::Around));
        self.regions.push((view.root(), Distance::Around));
    }

    fn add_callees(&mut self, analyser: &Analyser<'p>, mut callers: Vec<Node<'p>>) {
        let mut room = limits::PROOF_CALLEES;
        for _ in 0..limits::PROOF_HOPS {
            let calls = callers.iter().flat_map(|caller| caller.subtree().take(limits::NEIGHBOUR_NODES));
            let calls = calls.filter(|&node| node.is(Kind::Call) && !analyser.is_logging(node));
            let functions = calls.take(limits::FLOW_STEPS).flat_map(|call| callees(analyser.index(), call));
            callers = functions.take(room).collect();
            room -= callers.len();
            callers.iter().for_each(|&function| self.add(function, function, Distance::Called));
        }
    }
}
