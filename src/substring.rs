//! Slicing text without a panic. Clippy denies `text[range]`, which ends the work if an offset is inside a character.

use std::ops::{Bound, RangeBounds};

pub trait Substring {
    /// The text in a range of bytes. An offset that is inside a character, or past the end, is moved back.
    fn substring(&self, range: impl RangeBounds<usize>) -> &str;
}

impl Substring for str {
    #[inline]
    fn substring(&self, range: impl RangeBounds<usize>) -> &str {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last + 1,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        let (head, _) = self.split_at(self.floor_char_boundary(end));
        head.split_at(head.floor_char_boundary(start)).1
    }
}

#[cfg(test)]
mod tests {
    use super::Substring;

    #[test]
    fn any_range_gives_whole_characters() {
        let (text, past) = ("aéb", 9);
        assert_eq!(
            [
                text.substring(1..3),
                text.substring(..2),
                text.substring(2..),
                text.substring(..=past),
                text.substring(past..1)
            ],
            ["é", "a", "éb", text, ""]
        );
    }
}
