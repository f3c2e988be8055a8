//! Bytes as text.

use crate::error::{Error, Location, Result};

/// UTF-8, or UTF-16 with a byte-order mark. Every line comes out ending in LF.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let (decoded, malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let text = if decoded.contains('\r') { with_line_feeds(&decoded) } else { decoded.into() };
    // NUL gives away UTF-16 without its mark, UTF-32, and files that are not text.
    let Some(offset) = text.find('\0').or_else(|| text.find('\u{FFFD}').filter(|_| malformed)) else {
        return Ok(text);
    };
    let spreadsheet = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0");
    Err(if spreadsheet {
        Error::new(format!("{file} is a workbook or an archive, not UTF-8 text"))
    } else {
        Error::new(format!("{file} is not UTF-8 text")).located(Some(Location::at_offset(file, &text, offset, 3)))
    }
    .help("save it again as UTF-8 (in a spreadsheet: \"CSV UTF-8\")"))
}

/// A CR by itself ends a line only in a file where most lines end so. Elsewhere it is a stray, and is white space.
fn with_line_feeds(text: &str) -> String {
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n");
    let inner_lines = text.trim_end().matches('\n').count();
    if text.matches('\r').count() > inner_lines { text.replace('\r', "\n") } else { text }
}
