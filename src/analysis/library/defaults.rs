//! Cron expressions that are the default of a setting, far from the scheduler that runs them.

use std::sync::LazyLock;

use regex::Regex;

use super::options::usage;
use super::{can_anchor, judge};
use crate::analysis::context::mitigation;
use crate::analysis::record::scope_name;
use crate::analysis::record::{Amount, Analysed, Subject};
use crate::analysis::sites::Sites;
use crate::analysis::usage::Usage;
use crate::cron::{self, Layout};
use crate::index::{Query, Shape};
use crate::limits;
use crate::models::{Calendar, Entry, Policy, PolicyRole, WORDS, split};
use crate::source::{Place, Span};
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, Delay, Reach, Role, Wait};

const SCHEDULES: &str = "cron crontab cronjob cronspec schedule";
/// A name with one of these holds something to show or to choose from.
const SAMPLES: &str = "example examples sample placeholder preset presets hint help template mock fake dummy test";
/// A name made only of these says when, and not what runs then: `CRON_DAILY`.
const TIMES: &str = "every each at once per minute minutes hour hours hourly day daily nightly \
    midnight noon week weekly weekday weekdays month monthly quarterly year yearly";
const FORMS: &str = "expr expression pattern spec string";
/// An entry beside one of these is a choice in a menu.
const CAPTIONS: &str = "label title text value";
const SPREADS: &str = "jitter splay stagger random randomize randomized";
/// Calls that yield their argument where a setting is absent.
const FALLBACKS: &str = "default setdefault or get getenv env environ string str var field config setting";
const CONVERSIONS: &str = "into owned string from some";
/// An annotation is at most this many lines above its field.
const ANNOTATION_LINES: usize = 4;

static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i-u)cron|schedule").expect("valid"));
static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    let fields = r"(?:(?:CRON_)?TZ=[A-Za-z_/]+ )?[0-9*][0-9*/,-]*(?: [0-9A-Za-z*?/,#-]+){4,6}";
    Regex::new(&format!(r#"["'`:]({fields}|@(?:hourly|daily|midnight|weekly|monthly))["'`}}]"#)).expect("valid")
});
/// The start of a line up to the default in a struct tag, attribute or annotation, which the view leaves out.
static ANNOTATED: LazyLock<Regex> = LazyLock::new(|| {
    let tag = r#"[^/]*`.*[dD]efault:""#;
    let attribute = r#"(?:#\[|@).*default(?:_value|Value)? ?= ?""#;
    Regex::new(&format!(r#"^\s*(?:{tag}|{attribute}|@Value\("\$\{{[^:]+:)$"#)).expect("valid")
});
static UNSEEN_SCHEDULER: LazyLock<Policy> = LazyLock::new(|| Policy {
    library: "a scheduler".into(),
    role: PolicyRole::Calendar,
    calendar: toml::from_str::<Calendar>(r#"layout = "five""#).ok(),
    ..Policy::default()
});

pub fn may_hold_a_schedule(text: &str) -> bool {
    MENTION.is_match(text) && EXPRESSION.is_match(text)
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn holds_any(name: &str, list: &str) -> bool {
    split(name).split_whitespace().any(|word| is_listed(list, word))
}

fn names_a_schedule(name: &str) -> bool {
    let is_plain = |word: &str| [SCHEDULES, FORMS, TIMES].iter().any(|list| is_listed(list, word));
    // A library's constant may have its name in front, as in `ACME_SCHEDULE_HOURLY`.
    let prefix = usize::from(
        !name.contains(char::is_lowercase)
            && split(name).split_whitespace().next_back().is_some_and(|last| is_listed(TIMES, last)),
    );
    let says_only_when = holds_any(name, TIMES) && split(name).split_whitespace().skip(prefix).all(is_plain);
    holds_any(name, SCHEDULES) && !name.contains(' ') && !says_only_when
}

/// A setting whose default is a cron expression.
struct Preset<'p> {
    /// The literal, or the field whose annotation holds it.
    node: Node<'p>,
    /// The keys that it is looked up by, and the name that it is stored under.
    names: Vec<&'p str>,
}

pub fn default_schedules<'p>(sites: &Sites<'p>, view: &'p View) -> Vec<Analysed<'p>> {
    let text = &view.source.text;
    if !MENTION.is_match(text) {
        return Vec::new();
    }
    let spans = EXPRESSION.captures_iter(text).filter_map(|found| Some(Span::from(found.get(1)?.range())));
    spans.take(limits::ITEMS_PER_FILE).filter_map(|span| default_schedule(sites, view, span)).collect()
}

fn default_schedule<'p>(sites: &Sites<'p>, view: &'p View, span: Span) -> Option<Analysed<'p>> {
    let text = view.source.slice(span);
    let layout = match text.split_whitespace().filter(|field| !field.contains('=')).count() {
        ..=5 => Layout::Five,
        _ if text.contains('?') => Layout::Quartz,
        _ => Layout::SecondsFirst,
    };
    let cron = cron::parse(text, layout).ok().filter(|_| text.contains(['*', '?', '@']))?;
    let literal = view.root().subtree().find(|node| node.is(Kind::Text) && node.name_span() == span);
    let preset = literal.map_or_else(|| in_annotation(view, span), in_code)?;
    let name = preset.names.iter().find(|name| names_a_schedule(name))?;
    if preset.names.iter().any(|name| holds_any(name, SAMPLES)) {
        return None;
    }

    let role = Answer::new(Role::Calendar, None);
    let mut wait = Wait::new(Place::new(&view.source, span), scope_name(preset.node), role);
    wait.delay = Answer::new(Delay::Fixed, [wait.place.clone().says(format!("the default of `{name}`"))]);
    wait.schedule =
        Some(cron.schedule(&UNSEEN_SCHEDULER.library, "every installation starts it in the same second", false));
    let mut runs = runs(sites, &preset, text)?;
    runs.sort_by_key(|run| (!run.delay.value.aligns(), run.reach.value == Reach::Local, run.mitigation.is_some()));
    if let Some(run) = runs.into_iter().next() {
        wait.role.evidence.push(run.place.says("the scheduler reads it here"));
        (wait.schedule, wait.reach, wait.mitigation) = (run.schedule, run.reach, run.mitigation);
        if !run.delay.value.aligns() {
            wait.delay = run.delay;
        }
    }
    wait.mitigation = mitigation(sites, &wait, preset.node, None, None).or(wait.mitigation.take());
    let subject = Subject::Library(Usage::new(&UNSEEN_SCHEDULER, preset.node));
    Some(Analysed { wait, subject, amount: Amount::default() })
}

fn in_annotation(view: &View, span: Span) -> Option<Preset<'_>> {
    let source = &view.source;
    let ahead = source.slice(Span { end: span.start, ..source.line_span(span.start) });
    let line = source.line(span.start);
    let is_near = |field: &Node| {
        let below = source.line(field.name_span().start).checked_sub(line);
        field.is(Kind::Bind) && below.is_some_and(|lines| lines <= ANNOTATION_LINES)
    };
    let field = ANNOTATED.is_match(ahead).then(|| view.root().subtree().find(is_near))??;
    (!is_beside(field, SPREADS)).then(|| Preset { node: field, names: vec![field.name()] })
}

/// Follows a literal up through fallbacks and conversions to what it is stored in.
fn in_code<'p>(literal: Node<'p>) -> Option<Preset<'p>> {
    let (mut node, mut names, mut is_fallback) = (literal, Vec::new(), false);
    let key_of = |call: Node<'p>| call.args().find(|key| key.is(Kind::Text) && *key != literal).map(Node::name);
    for _ in 0..limits::NEIGHBOUR_STATEMENTS {
        let parent = node.parent()?;
        node = match (parent.kind(), node.slot()) {
            (Kind::Cast, _) => parent,
            (Kind::Operator, _) if parent.name() == "||" => {
                is_fallback = true;
                parent
            }
            (Kind::Field, _) if is_fallback || holds_any(parent.name(), CONVERSIONS) => parent.as_callee()?,
            (Kind::Pair, _) if matches!(split(parent.name()).trim(), "default" | "default value") => {
                is_fallback = true;
                names.extend(parent.parent().and_then(key_of));
                parent.parent()?
            }
            (Kind::Call, Slot::Arg) if holds_any(parent.callee_name(), FALLBACKS) => {
                is_fallback = true;
                names.extend(key_of(parent));
                parent
            }
            (Kind::Call, Slot::Arg) if is_listed(CONVERSIONS, &parent.callee_name().to_lowercase()) => parent,
            (Kind::Return, _) if parent.owner().results().count() == 1 => match parent.owner() {
                function if function.label().is_empty() => function,
                function if is_fallback || holds_any(function.label(), "default") => {
                    names.push(function.label());
                    return Some(Preset { node: literal, names });
                }
                _ => return None,
            },
            _ => break,
        };
    }
    match node.destination() {
        Some(target) if is_beside(target, SPREADS) || !is_fallback && !is_a_setting(target) => return None,
        Some(target) => names.push(target.name()),
        None if is_fallback => {}
        None => return None,
    }
    Some(Preset { node: literal, names })
}

/// Whether a member of the same literal, class or module holds one of these words.
fn is_beside(target: Node, list: &str) -> bool {
    let member = target.fills(Slot::Target, Kind::Assign).unwrap_or(target);
    let mut members = member.parent().into_iter().flat_map(Node::children).take(limits::NEIGHBOUR_NODES);
    members.any(|other| holds_any(other.get(Slot::Target).unwrap_or(other).name(), list))
}

/// Whether what is given a plain literal is a setting, as opposed to a choice, an argument or a local variable.
fn is_a_setting(target: Node) -> bool {
    let mut around = target.ancestors().take_while(|outer| !outer.is(Kind::Function));
    let mut holders = target.ancestors().filter_map(Node::destination).chain(target.enclosing(Kind::Class));
    let is_chosen = |outer: Node| match outer.kind() {
        Kind::Match => true,
        // `if schedule == "" { schedule = … }` fills in a default.
        Kind::Branch => !outer.get(Slot::Test).is_some_and(|test| test.identifiers().any(|name| name == target.name())),
        Kind::Call => !WORDS.code.transparent.has(outer.callee_name()),
        _ => false,
    };
    let is_local = target.declaration().is_some_and(|variable| {
        variable.as_parameter().is_none() && variable.owner().is(Kind::Function) && !variable.scope().is(Kind::Class)
    });
    let is_in_a_menu = target.is(Kind::Pair) && is_beside(target, CAPTIONS);
    !is_local && !is_in_a_menu && !around.any(is_chosen) && !holders.any(|holder| holds_any(holder.name(), SAMPLES))
}

/// The scheduler calls that read the setting, judged with its default. None if one of them finds the default itself.
fn runs<'p>(sites: &Sites<'p>, preset: &Preset<'p>, text: &str) -> Option<Vec<Wait>> {
    let mut runs = Vec::new();
    for view in readers(sites, preset) {
        for anchor in view.root().subtree().filter(|node| node.is(Kind::Call) || can_anchor(*node)) {
            for policy in sites.entries(anchor).into_iter().filter_map(scheduler) {
                let supplied = Usage { supplied: Some(text.to_owned()), ..usage(sites, anchor, policy) };
                let Some(Analysed { wait, subject: Subject::Library(usage), .. }) = judge(sites, supplied) else {
                    continue;
                };
                match usage.written.as_ref().map(|written| written.literal) {
                    Some(Some(literal)) if literal == preset.node => return None,
                    Some(None) if reads(&usage, preset) => runs.push(wait),
                    _ => {}
                }
            }
        }
    }
    Some(runs)
}

fn scheduler(entry: Entry<'_>) -> Option<&Policy> {
    let Entry::Policy(policy) = entry else { return None };
    policy.calendar.as_ref().filter(|calendar| !calendar.expression.is_empty()).map(|_| policy)
}

/// The setting's own file, and the others that name both it and a scheduler.
fn readers<'p>(sites: &Sites<'p>, preset: &Preset<'p>) -> Vec<&'p View> {
    let (index, own) = (&sites.index, preset.node.view);
    let schedules = |text: &str| {
        let mut entries = index.model(preset.node).entries().filter(|entry| scheduler(*entry).is_some());
        entries.any(|entry| entry.applies_to(text))
    };
    let words = preset.names.iter().filter_map(|name| name.rsplit(['.', '-']).next()).filter(|word| !word.is_empty());
    let mut paths: Vec<_> =
        words.flat_map(|word| index.search(&Query::new(own.language, word, Shape::Mention)).to_vec()).collect();
    paths.sort_unstable();
    paths.dedup();
    let is_reader =
        |path: &&str| *path != preset.node.path() && index.with_text(path, own.language, schedules) == Some(true);
    let others = paths.into_iter().filter(is_reader).take(limits::SEARCH_FILES).filter_map(|path| index.view(path));
    std::iter::once(own).chain(others).collect()
}

fn reads(usage: &Usage, preset: &Preset) -> bool {
    let options = usage.policy.calendar.iter().flat_map(|calendar| &calendar.expression);
    let values = options
        .filter_map(|name| usage.get(name))
        .flat_map(|setting| setting.value.into_iter().chain(setting.definition));
    let parts = values.filter(|value| !value.is(Kind::Function)).flat_map(Node::own_nodes).take(limits::FLOW_STEPS);
    parts.map(|part| split(part.name())).any(|words| preset.names.iter().any(|name| words.ends_with(&split(name))))
}
