//! One gettext file: English texts, and their translations.

use std::collections::HashMap;
use std::io::BufWriter;

use itertools::Itertools;
use polib::catalog::Catalog;
use polib::message::Message;
use polib::metadata::CatalogMetadata;
use polib::po_file;

use crate::error::{Error, Result};

#[derive(Debug, Default, PartialEq)]
pub struct Catalogue(pub HashMap<String, String>);

fn parse(name: &str, bytes: &[u8]) -> Result<Catalog> {
    const HEADER: &str = "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\n\"\n\n";
    let mut text = crate::encoding::decode(name, bytes)?.lines().map(str::trim).join("\n");
    // A file that is typed from nothing has no header.
    if !text.contains("msgid \"\"\nmsgstr") {
        text.insert_str(0, HEADER);
    }
    let parsed =
        crate::panics::contain(|| po_file::parse_from_reader(text.as_bytes()).map_err(|error| error.to_string()));
    let parsed = parsed.unwrap_or(Err("a text is not in double quotes".into()));
    parsed.map_err(|cause| Error::new(format!("{name} is not a gettext file: {cause}")))
}

impl Catalogue {
    /// Entries that are empty, or marked as fuzzy, are left out.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let parsed = parse(name, bytes)?;
        let done = parsed.messages().filter(|message| message.is_translated() && !message.is_fuzzy());
        Ok(Self(done.filter_map(|message| Some((message.msgid().into(), message.msgstr().ok()?.into()))).collect()))
    }

    /// The English itself, where it has no translation.
    pub fn get<'a>(&'a self, english: &'a str) -> &'a str {
        self.0.get(english).map_or(english, String::as_str)
    }

    /// A file of these texts, with the translations that are known. An `old` one keeps all its entries, drafts too.
    pub fn template<'a>(
        &self,
        texts: impl Iterator<Item = &'a str>,
        name: &str,
        old: Option<&[u8]>,
    ) -> Result<Vec<u8>> {
        let metadata = CatalogMetadata { content_type: "text/plain; charset=UTF-8".into(), ..CatalogMetadata::new() };
        let mut file = old.map_or_else(|| Ok(Catalog::new(metadata)), |bytes| parse(name, bytes))?;
        for english in texts {
            if file.find_message(None, english, None).is_none() {
                let known = self.0.get(english).cloned().unwrap_or_default();
                file.append_or_update(Message::build_singular().with_msgid(english.into()).with_msgstr(known).done());
            }
        }
        let mut bytes = Vec::new();
        po_file::write(&file, &mut BufWriter::new(&mut bytes)).map_err(|cause| Error::failure(cause.to_string()))?;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_no_header_is_read_whole() {
        let typed = "# mine\nmsgid \"\"\n\"one\"\nmsgstr \"un\"\n\nmsgid \"two\"\nmsgstr \"deux\"";
        let catalogue = Catalogue::read("fr.po", typed.as_bytes()).unwrap();
        assert_eq!([catalogue.get("one"), catalogue.get("two")], ["un", "deux"]);
    }
}
