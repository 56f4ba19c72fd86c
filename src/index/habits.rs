//! What one file's text shows of how it is written. Every fix in the file asks, so it is worked out once.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Index, fakes_a_clock};
use crate::substring::Substring;
use crate::view::View;

const WIDEST_LINES: usize = 8;

pub struct Habits<'p> {
    /// The widths of the longest lines that a formatter could have broken, widest first.
    pub widest: Vec<usize>,
    /// One level of indentation.
    pub step: Option<&'p str>,
    /// A test in the file itself replaces the clock.
    pub fakes_a_clock: bool,
}

impl<'p> Index<'p> {
    pub fn habits(&self, view: &'p View) -> Arc<Habits<'p>> {
        self.habits.get(&view.root(), || {
            let text = &view.source.text;
            let is_code =
                |line: &&str| !line.contains(['"', '\'', '`']) && !line.contains("//") && !line.contains("import ");
            let mut widest: Vec<_> = text.lines().filter(is_code).map(|line| line.chars().count()).collect();
            widest.sort_unstable_by_key(|&width| Reverse(width));
            widest.truncate(WIDEST_LINES);
            let indents = text.lines().map(|line| line.substring(..line.len() - line.trim_start().len()));
            let step = indents.filter(|it| *it == "\t" || it.len() > 1 && !it.contains('\t')).min_by_key(|it| it.len());
            Arc::new(Habits { widest, step, fakes_a_clock: fakes_a_clock(text) })
        })
    }
}
