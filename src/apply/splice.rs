//! Edits on raw bytes.

use std::ops::Range;

use crate::source::BOM;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice<'t> {
    pub range: Range<usize>,
    pub text: &'t str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpliceError {
    #[error("its edits overlap")]
    Overlap,
    #[error("it edits past the end of the file")]
    OutOfBounds,
    #[error("it would rewrite bytes that are not UTF-8")]
    Undecodable,
}

/// Applies splices, given in any order. Equal ones count once, insertions at one offset keep their order,
/// and a BOM stays first.
pub fn splice(bytes: &[u8], splices: &[Splice]) -> Result<Vec<u8>, SpliceError> {
    let mut sorted: Vec<_> = splices.iter().collect();
    sorted.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let body = if bytes.starts_with(BOM.encode_utf8(&mut [0; 4]).as_bytes()) { BOM.len_utf8() } else { 0 };
    let (mut result, mut done) = (Vec::with_capacity(bytes.len()), 0);
    for same_range in sorted.chunk_by(|a, b| a.range == b.range) {
        for (index, &splice) in same_range.iter().enumerate() {
            if same_range[..index].contains(&splice) {
                continue;
            }
            let range = splice.range.start.max(body)..splice.range.end.max(body);
            let replaced = bytes.get(range.clone()).ok_or(SpliceError::OutOfBounds)?;
            // The new text was made from a copy in which such bytes are masked.
            str::from_utf8(replaced).map_err(|_| SpliceError::Undecodable)?;
            result.extend(bytes.get(done..range.start).ok_or(SpliceError::Overlap)?);
            result.extend(splice.text.as_bytes());
            done = range.end;
        }
    }
    result.extend(&bytes[done..]);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(range: Range<usize>, text: &str) -> Splice<'_> {
        Splice { range, text }
    }

    #[test]
    fn a_shared_import_goes_in_once_and_after_the_bom() {
        let edits = [edit(0..0, "import\n"), edit(3..4, "b"), edit(0..0, "import\n")];
        assert_eq!(splice("\u{feff}a".as_bytes(), &edits).unwrap(), "\u{feff}import\nb".as_bytes());
    }

    #[test]
    fn unsound_edits_are_refused() {
        assert_eq!(splice(b"abc", &[edit(0..2, "x"), edit(1..3, "y")]), Err(SpliceError::Overlap));
        assert_eq!(splice(b"abc", &[edit(2..4, "x")]), Err(SpliceError::OutOfBounds));
        assert_eq!(splice(b"a\xe9c", &[edit(0..3, "a_c")]), Err(SpliceError::Undecodable));
    }

    #[test]
    fn bytes_between_edits_survive_in_any_order_of_edits() {
        let kept: [&[u8]; 5] = [b"a", b"\r\n", b"\xe9", b"\xff\xfe", "é".as_bytes()];
        let words = ["", "x", "sleep(5)", "ü\n"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let (mut before, mut after, mut edits) = (Vec::new(), Vec::new(), Vec::new());
            for _ in 0..random.usize(..8) {
                let [old, new] = [(); 2].map(|()| random.choice(words).unwrap());
                let gap = random.choice(kept).unwrap();
                edits.extend(vec![edit(before.len()..before.len() + old.len(), new); random.usize(1..=2)]);
                before.extend([old.as_bytes(), gap].concat());
                after.extend([new.as_bytes(), gap].concat());
            }
            random.shuffle(&mut edits);
            assert_eq!(splice(&before, &edits), Ok(after));
        }
    }

    #[test]
    fn arbitrary_edits_never_lose_an_undecodable_byte() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5_000 {
            let bytes: Vec<_> = (0..random.usize(..12)).map(|_| random.choice(*b"ab\n\xff").unwrap()).collect();
            let edits: Vec<_> =
                (0..random.usize(..4)).map(|_| edit(random.usize(..14)..random.usize(..14), "x")).collect();
            let undecodable = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == 0xff).count();
            if let Ok(result) = splice(&bytes, &edits) {
                assert_eq!(undecodable(&result), undecodable(&bytes), "{bytes:?} {edits:?}");
            }
        }
    }
}
