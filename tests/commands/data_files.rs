//! People's files of pairs: what is read, what is said about it, and what is picked for a bare file.

use crate::common::{Done, Folder};
use crate::support::{DECODER_ONLY, RNN, scenario, validation_pairs};

fn holding(data: impl AsRef<[u8]>, keys: &str) -> Folder {
    let folder = Folder::with(&scenario(&format!("kind: pairs, file: data.txt, valid: 0, {keys}"), RNN, ""));
    folder.write("data.txt", data);
    folder
}

fn check(data: impl AsRef<[u8]>, keys: &str) -> Done {
    holding(data, keys).run("check s.yaml")
}

/// As `source>target`, sorted and joined by `|`.
#[track_caller]
fn read(data: impl AsRef<[u8]>, keys: &str) -> String {
    let pairs = validation_pairs(&holding(data, keys), "s.yaml");
    pairs.iter().map(|(source, target)| format!("{source}>{target}")).collect::<Vec<_>>().join("|")
}

const CAT_AND_DOG: &str = "cat>chat|dog>chien";

#[test]
fn tables_read_alike_however_they_are_laid_out() {
    for data in [
        "cat\tchat\rdog\tchien\r",
        "cat, chat\ndog, chien\n",
        "cat, \"chat\"\n\"dog\" ,chien\n",
        "sep=;\ncat;chat\n;\ndog;chien\n",
        "Target,Source\nchat,cat\nchien,dog\n",
        "id;Question;Answer\n1;cat;chat\n2;dog;chien\n",
        "My words,\n,\nEnglish,French\ncat,chat\ndog,chien\n",
        ",cat,chat,\n,dog,chien,\n",
        "\u{FEFF}source\ttarget\ncat\tchat\n\u{FEFF}source\ttarget\ndog\tchien\n",
    ] {
        assert_eq!(read(data, ""), CAT_AND_DOG, "{data:?}");
    }
    let big_endian = "\u{FEFF}cat\tchat\ndog\tchien".encode_utf16().flat_map(u16::to_be_bytes);
    assert_eq!(read(big_endian.collect::<Vec<_>>(), ""), CAT_AND_DOG);
}

#[test]
fn json_reads_alike_however_it_is_laid_out() {
    for data in [
        "{\"en\": \"cat\", \"fr\": \"chat\"}\n{\"fr\": \"chien\", \"en\": \"dog\"}\n",
        "[\"cat\", \"chat\"],\n[\"dog\", \"chien\"],\n",
        "// my words\n[\"cat\", \"chat\"]\n# more\n[\"dog\", \"chien\"]\n",
        "```json\n[\"cat\", \"chat\"]\n[\"dog\", \"chien\"]\n```\n",
        "[[\"cat\", \"chat\"], [\"dog\", \"chien\"]]",
        "[\n {\n  \"target\": \"chat\",\n  \"source\": \"cat\"\n },\n {\"source\": \"dog\", \"target\": \"chien\"}\n]\n",
    ] {
        assert_eq!(read(data, ""), CAT_AND_DOG, "{data:?}");
    }
}

#[test]
fn text_stays_as_typed() {
    assert_eq!(read("007,1.10\nnull,NA\n<eos>,\"a, \"\"b\"\"\"\n", ""), "007>1.10|<eos>>a, \"b\"|null>NA");
    assert_eq!(read("[1.10, 1e3]\n[true, \"null\"]\n", ""), "1.10>1e3|true>null");
    assert_eq!(read("\"Hi,\" I said\tsalut\n5\" nail\tclou\n", ""), "\"Hi,\" I said>salut|5\" nail>clou");
    assert_eq!(read("cafe\u{301}\u{A0} noir\tun\u{2028}deux\n", ""), "café noir>un deux");
}

#[test]
fn keys_overrule_the_guesses() {
    assert_eq!(read("input,output\ncat,chat\n", "header: false"), "cat>chat|input>output");
    assert_eq!(read("front,back\ncat,chat\ndog,chien\n", "header: true"), CAT_AND_DOG);
    assert_eq!(read("b,c,a\nchat,1,cat\nchien,2,dog\n", "columns: [a, b]"), CAT_AND_DOG);
    assert_eq!(read("chat,1,cat\nchien,2,dog\n", "columns: [2, 0]"), CAT_AND_DOG);
    assert_eq!(read("\"cat\"\t\"chat\"\n", "quotes: false"), "\"cat\">\"chat\"");
    assert_eq!(read("1,5;one\n2,5;two\n", "separator: semicolon"), "1,5>one|2,5>two");
    assert_eq!(read("The Cat!\tLe Chat\n", "tokens: words, lowercase: true"), "the cat !>le chat");
}

#[test]
fn nothing_is_dropped_or_guessed_in_silence() {
    let long = "x".repeat(65);
    check(format!("a\tb\n\nc\t\n{long}\td\n\te\n"), "").ok().says(&[
        "2 rows with one side missing (the first is line 3)",
        "1 row longer than max_length",
        "line 4",
    ]);
    check("Title\nEnglish,French\ncat,chat\n", "").ok().says(&["line 2", "taken as a header", "1 row above"]);
    check("1,cat\n2,dog\n3,hen\n4,ox\n", "").ok().says(&["column 0 looks like row numbers"]);
    check("[\"a\", \"b\"]\n// [\"c\", \"d\"]\n", "").ok().says(&["1 row with a comment", "line 2"]);
    check("[\n[\"a\",\n\"b\"],\n[\"c\", null]\n]", "").ok().says(&["one side missing (the first is line 4)"]);
}

#[test]
fn a_doubtful_file_is_refused_with_its_line_and_the_cause() {
    check("1,5;one\n2,5;two\n", "").refused(&["data.txt:1", "commas and semicolons", "separator:"]);
    check("a,b\nc,d\nwell, well,bien\n", "").refused(&["data.txt:3", "3 fields", "quotes"]);
    check("a,b\n\"c,d\ne,f\n", "").refused(&["data.txt:2", "quote"]);
    check(b"a\tb\ncaf\xE9\tc\n", "").refused(&["data.txt:2", "UTF-8"]);
    check(b"PK\x03\x04\0\0", "").refused(&["workbook", "CSV UTF-8"]);
    check("[\"a\", \"b\"]\n[\"c\", \n", "").refused(&["data.txt:2", "JSON"]);
    check("[\n[\"a\", \"b\"]\n[\"c\", \"d\"]\n]\n", "").refused(&["data.txt:3", "not valid JSON"]);
    check("{\n\"data\": [[\"cat\", \"chat\"]]\n}\n", "").refused(&["one JSON document"]);
    check("source,target\n", "").refused(&["nothing to learn from"]);
    check("source,target\na,b\n", "columns: [sorce, target]").refused(&["no column `sorce`", "`source`"]);
}

#[test]
fn two_files_must_match_line_by_line() {
    let folder = Folder::with(&scenario("kind: pairs, file: {source: a.en, target: a.fr}, valid: 0", RNN, ""));
    folder.write("a.en", "cat\ndog\n").write("a.fr", "chat\n");
    folder.run("check s.yaml").refused(&["a.en has 2 lines", "a.fr has 1"]);
}

#[test]
fn text_is_read_a_whole_line_at_a_time() {
    let folder = Folder::with(&scenario("kind: text, file: lines.txt, valid: 0", DECODER_ONLY, ""));
    folder.write("lines.txt", "one, two\n\n\"three\n");
    folder.run("check s.yaml").ok().prints(&["2 to train on", "one, two", "\"three"]);
}

#[test]
fn a_bare_file_gets_tokens_that_suit_it() {
    let rows = |count: usize, row: fn(usize) -> String| (0..count).map(row).collect::<String>();
    let sentences = rows(300, |n| format!("The cat{n} sat down.\tLe chat{n} est assis.\n"));
    let sounds = rows(60, |n| format!("{}방\tk a p a {}\n", char::from_u32(0xAC00 + n as u32).unwrap(), n % 3));
    for (data, picks) in [
        ("cat\tchat\ndog\tchien\n".into(), ["{source: characters, target: characters}", "valid: 0"]),
        (sentences, ["{source: words, target: words}", "lowercase: true"]),
        (sounds, ["{source: decomposed, target: spaces}", "kind: rnn"]),
        (rows(9, |n| format!("{n}\tcat{n}\tchat{n}\n")), ["columns: [1, 2]", "valid: 0"]),
        (rows(9, |n| format!("{}\tx{n}\n", "ab".repeat(40))), ["max_length: 96", "valid: 0"]),
    ] {
        let folder = Folder::empty();
        let shown = folder.write("my data/words.tsv", data).run("show 'my data/words.tsv'");
        // What `show` prints is the same scenario.
        folder.write("s.yaml", shown.ok().says(&["picked for"]).prints(&picks).stdout);
        let [bare, written] = ["'my data/words.tsv'", "s.yaml"].map(|what| format!("{what} --set train.steps=2"));
        assert_eq!(folder.train(&bare).losses(), folder.train(&written).losses());
    }
}
