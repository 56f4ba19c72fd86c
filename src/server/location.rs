//! Files and places, as the protocol names them.

use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, Range, Uri};
use percent_encoding::{percent_decode_str, utf8_percent_encode};

use crate::paths;
use crate::source::{Place, Source, Span};

/// Nothing for a buffer that is no file.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let path = percent_decode_str(uri.as_str().strip_prefix("file://")?).decode_utf8().ok()?;
    // On Windows, `/c:/a` is `c:/a`.
    let path = if cfg!(windows) { path.trim_start_matches('/') } else { &path };
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}

pub fn uri_of(file: &Path) -> Option<Uri> {
    let path = paths::below(file, Path::new(""));
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), paths::ENCODED_IN_URIS)).parse().ok()
}

/// `home` is an open file, which keeps the editor's own name for it: that may lead through a link.
pub fn of(place: &Place, home: (&Source, &Uri)) -> Option<Location> {
    let uri = if place.is_in(home.0) { home.1.clone() } else { uri_of(&place.source.absolute())? };
    Some(Location { uri, range: range(place) })
}

pub fn range(place: &Place) -> Range {
    Range::new(position(&place.source, place.span.start), position(&place.source, place.span.end))
}

/// Lines count from 0, and columns in UTF-16 code units.
fn position(source: &Source, offset: u32) -> Position {
    let before = Span { start: source.line_span(offset).start.min(offset), end: offset };
    Position::new(source.line(offset) as u32 - 1, source.slice(before).encode_utf16().count() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf_16_units() {
        let source = Source::sample("a", "a\r\n🦀é = b\r\n");
        assert_eq!([9, 15].map(|offset| position(&source, offset)), [Position::new(1, 3), Position::new(2, 0)]);
    }

    #[cfg(unix)]
    #[test]
    fn any_name_survives_the_trip() {
        let file = Path::new("/a b/[id]/100%#é?.ts");
        assert_eq!(path_of(&uri_of(file).unwrap()).unwrap(), file);
        assert_eq!(path_of(&"untitled:one".parse().unwrap()), None);
    }
}
