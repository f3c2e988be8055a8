//! A tokenizer's own files. The older forms are turned into what `tokenizer.json` would hold.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::settings::{Settings, read_json};
use super::{JSON_BYTES, TOKENIZER};
use crate::error::{Error, Result};
use crate::scenario::read_limited;

const WORD_PIECES: &str = "vocab.txt";
const BYTE_PAIRS: [&str; 2] = ["vocab.json", "merges.txt"];
/// The best first.
pub const FORMS: [&[&str]; 3] = [&[TOKENIZER], &[WORD_PIECES], &BYTE_PAIRS];
/// How Qwen cuts text before it merges bytes.
const QWEN_WORDS: &str =
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";

pub fn names_in(folder: &Path) -> Option<&'static [&'static str]> {
    FORMS.into_iter().find(|names| names.iter().all(|name| folder.join(name).is_file()))
}

/// With its name for messages. `family` is the model's type, for a tokenizer that names no class.
pub fn as_json(folder: &Path, named: &Settings, family: &str) -> Result<(String, Vec<u8>)> {
    let first = names_in(folder).map_or(TOKENIZER, |names| names[0]);
    let name = folder.join(first).display().to_string();
    if first == TOKENIZER {
        return Ok((name, read_limited(&folder.join(TOKENIZER), JSON_BYTES)?));
    }
    let class = named.or("tokenizer_class", family.to_string())?.to_lowercase();
    let whole = match (first, class.trim_end_matches("fast").trim_end_matches("tokenizer")) {
        (WORD_PIECES, "bert" | "distilbert") => word_pieces(folder, named)?,
        ("vocab.json", kind @ ("gpt2" | "roberta" | "qwen2" | "qwen3")) => byte_pairs(folder, named, kind)?,
        _ => {
            let error = Error::new(format!("{name} cannot be read as the tokenizer of `{class}`"));
            return Err(
                error.help(format!("transformers writes a {TOKENIZER} with `tokenizer.save_pretrained(FOLDER)`"))
            );
        }
    };
    Ok((name, whole.to_string().into_bytes()))
}

fn text_of(path: &Path) -> Result<String> {
    crate::encoding::decode(&path.display().to_string(), &read_limited(path, JSON_BYTES)?)
}

fn word_pieces(folder: &Path, named: &Settings) -> Result<Value> {
    let text = text_of(&folder.join(WORD_PIECES))?;
    let vocabulary: Map<String, Value> = text.lines().zip(0..).map(|(token, id)| (token.into(), id.into())).collect();
    let usual = [("unk", "[UNK]"), ("sep", "[SEP]"), ("cls", "[CLS]"), ("pad", "[PAD]"), ("mask", "[MASK]")];
    let tokens = SpecialTokens::read(folder, named, &usual, &vocabulary)?;
    Ok(json!({
        "added_tokens": tokens.added(),
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": named.or("tokenize_chinese_chars", true)?,
            "strip_accents": named.get::<bool>("strip_accents")?,
            "lowercase": named.or("do_lower_case", true)?,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": tokens.pair("sep")?, "cls": tokens.pair("cls")?},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": true},
        "model": {
            "type": "WordPiece",
            "unk_token": tokens.pair("unk")?.0,
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    }))
}

fn byte_pairs(folder: &Path, named: &Settings, kind: &str) -> Result<Value> {
    let vocabulary: Map<String, Value> = read_json(&folder.join(BYTE_PAIRS[0]))?;
    let text = text_of(&folder.join(BYTE_PAIRS[1]))?;
    let merges: Vec<&str> = text.lines().filter(|line| !line.is_empty() && !line.starts_with("#version")).collect();
    let usual: &[_] = match kind {
        "roberta" => &[("cls", "<s>"), ("sep", "</s>"), ("unk", "<unk>"), ("pad", "<pad>"), ("mask", "<mask>")],
        _ => &[("bos", "<|endoftext|>"), ("eos", "<|endoftext|>")],
    };
    let tokens = SpecialTokens::read(folder, named, usual, &vocabulary)?;
    let adds_space = named.or("add_prefix_space", false)?;
    let is_qwen = kind.starts_with("qwen");
    let bytes =
        json!({"type": "ByteLevel", "add_prefix_space": adds_space, "trim_offsets": true, "use_regex": !is_qwen});
    let words = json!({"type": "Split", "pattern": {"Regex": QWEN_WORDS}, "behavior": "Isolated", "invert": false});
    let frame = if kind == "roberta" {
        let [sep, cls] = [tokens.pair("sep")?, tokens.pair("cls")?];
        json!({"type": "RobertaProcessing", "sep": sep, "cls": cls, "trim_offsets": true, "add_prefix_space": adds_space})
    } else {
        tokens.frame(named)?
    };
    Ok(json!({
        "added_tokens": tokens.added(),
        "normalizer": is_qwen.then(|| json!({"type": "NFC"})),
        "pre_tokenizer": if is_qwen { json!({"type": "Sequence", "pretokenizers": [words, bytes]}) } else { bytes.clone() },
        "post_processor": frame,
        "decoder": bytes,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    }))
}

/// The tokens that are found in a text before it is cut.
struct SpecialTokens {
    by_id: BTreeMap<u64, Value>,
    /// `cls` and its like.
    by_role: BTreeMap<String, (String, u64)>,
}

impl SpecialTokens {
    fn read(folder: &Path, named: &Settings, usual: &[(&str, &str)], vocabulary: &Map<String, Value>) -> Result<Self> {
        let listed: BTreeMap<String, Value> = named.or("added_tokens_decoder", BTreeMap::new())?;
        let mut by_id: BTreeMap<u64, Value> =
            listed.into_iter().filter_map(|(id, token)| Some((id.parse().ok()?, token))).collect();
        let older = Settings::read_if_there(&folder.join("added_tokens.json"))?;
        for token in older.keys() {
            by_id.entry(older.or(token, 0)?).or_insert(json!({"content": token, "special": false, "normalized": true}));
        }
        let of_roles = named.keys().filter_map(|key| Some((key.strip_suffix("_token")?, named.token(key)?)));
        let others: Vec<Value> = named.or("additional_special_tokens", Vec::new())?;
        let others = others.iter().filter_map(|token| Some(("", token.as_str().or(token["content"].as_str())?)));
        let roles: BTreeMap<&str, &str> = usual.iter().copied().chain(of_roles).collect();
        let mut by_role = BTreeMap::new();
        for (role, token) in roles.into_iter().chain(others) {
            let added = by_id.iter().find(|(_, own)| own["content"] == token).map(|(id, _)| *id);
            let Some(id) = added.or_else(|| vocabulary.get(token)?.as_u64()) else { continue };
            // RoBERTa's mask takes in the space before it, as the word in its place would.
            let own = named.or(&format!("{role}_token"), Value::Null)?;
            let usual = if own.is_object() { own } else { json!({"content": token, "lstrip": token == "<mask>"}) };
            if let Some(own) = by_id.entry(id).or_insert(usual).as_object_mut() {
                own.insert("special".into(), true.into());
            }
            by_role.insert(role.into(), (token.into(), id));
        }
        Ok(Self { by_id, by_role })
    }

    fn added(&self) -> Value {
        let whole = |(id, own): (&u64, &Value)| {
            let mut token = json!({"id": id, "content": own["content"]});
            for flag in ["single_word", "lstrip", "rstrip", "normalized", "special"] {
                token[flag] = (own[flag] == true).into();
            }
            token
        };
        self.by_id.iter().map(whole).collect()
    }

    fn pair(&self, role: &str) -> Result<&(String, u64)> {
        self.by_role.get(role).ok_or_else(|| Error::new(format!("the tokenizer's vocabulary lacks its `{role}_token`")))
    }

    /// What `add_bos_token` and `add_eos_token` put round a text.
    fn frame(&self, named: &Settings) -> Result<Value> {
        let mut single = vec![json!({"Sequence": {"id": "A", "type_id": 0}})];
        let mut special = Map::new();
        for role in ["bos", "eos"] {
            if named.or(&format!("add_{role}_token"), false)? {
                let (token, id) = self.pair(role)?;
                single.insert(
                    if role == "bos" { 0 } else { single.len() },
                    json!({"SpecialToken": {"id": token, "type_id": 0}}),
                );
                special.insert(token.clone(), json!({"id": token, "ids": [id], "tokens": [token]}));
            }
        }
        let pair = [single.clone(), vec![json!({"Sequence": {"id": "B", "type_id": 1}})]].concat();
        Ok(json!({"type": "TemplateProcessing", "single": single, "pair": pair, "special_tokens": special}))
    }
}
