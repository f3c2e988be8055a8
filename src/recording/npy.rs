//! NumPy's `.npy`: a header that is a Python dictionary, and then the elements. Pickled objects are never read.

use half::{bf16, f16};
use itertools::Itertools;
use serde::Deserialize;

use super::array::{Array, count_of};

const MAGIC: &[u8] = b"\x93NUMPY";
const CUT: &str = "is cut short";

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<usize>,
}

pub struct Npy<'a> {
    header: Header,
    elements: &'a [u8],
}

impl<'a> Npy<'a> {
    /// An error goes after the file's name.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let (length, rest) = match bytes.strip_prefix(MAGIC).ok_or("is not a NumPy array")? {
            [1, _, a, b, rest @ ..] => (u16::from_le_bytes([*a, *b]).into(), rest),
            [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            _ => return Err(CUT.into()),
        };
        let (header, elements) = rest.split_at_checked(length as usize).ok_or(CUT)?;
        let header = String::from_utf8_lossy(header).replace('(', "[").replace(')', "]");
        if header.matches(['[', '{']).count() > 2 {
            return Err("holds records, and not plain numbers".into());
        }
        let header = json5::from_str(&header.replace("True", "true").replace("False", "false"));
        Ok(Self { header: header.map_err(|_| "has a damaged header")?, elements })
    }

    fn kind(&self) -> &str {
        self.header.descr.trim_start_matches(['<', '>', '|', '='])
    }

    pub fn is_grid(&self) -> bool {
        self.kind().starts_with(['f', 'V']) && self.header.shape.len() >= 2
    }

    pub fn numbers(&self) -> Result<Array, String> {
        let numbers = match self.kind() {
            "f2" => self.each(|bytes| f16::from_le_bytes(bytes).to_f32())?,
            // JAX's bfloat16, which NumPy knows only as two bytes.
            "V2" => self.each(|bytes| bf16::from_le_bytes(bytes).to_f32())?,
            "f4" => self.each(f32::from_le_bytes)?,
            "f8" => self.each(|bytes| f64::from_le_bytes(bytes) as f32)?,
            "f16" => self.each(extended)?,
            "O" => return Err("holds pickled objects, which are never read: save one array of floats".into()),
            _ => return Err(format!("holds elements of the type `{}`, and not floats", self.header.descr)),
        };
        let shape = self.header.shape.clone();
        Ok(Array { numbers: if self.header.fortran_order { by_rows(&numbers, &shape) } else { numbers }, shape })
    }

    /// Each is as long as the longest, in UTF-32, and filled up with zeros.
    pub fn strings(&self) -> Result<Vec<String>, String> {
        let width = self.kind().strip_prefix('U').and_then(|width| width.parse().ok()).filter(|width| *width > 0);
        let width: usize = width.ok_or("must be an array of strings")?;
        let letters = self.elements.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect_vec();
        let text =
            |codes: &[u32]| codes.iter().filter(|code| **code != 0).filter_map(|code| char::from_u32(*code)).collect();
        Ok(letters.chunks(width).take(crate::limits::POSITIONS + 1).map(text).collect())
    }

    /// `read` gets an element's bytes, the least significant first.
    fn each<const N: usize>(&self, read: impl Fn([u8; N]) -> f32) -> Result<Vec<f32>, String> {
        let elements = self.elements.as_chunks::<N>().0.get(..count_of(&self.header.shape)?).ok_or(CUT)?;
        let is_big_endian = self.header.descr.starts_with('>');
        let one = |&(mut bytes): &[u8; N]| {
            if is_big_endian {
                bytes.reverse();
            }
            read(bytes)
        };
        Ok(elements.iter().map(one).collect())
    }
}

/// x86's `longdouble`: 64 bits of significand, 15 of exponent, and the sign.
fn extended(bytes: [u8; 16]) -> f32 {
    let bits = u128::from_le_bytes(bytes);
    let size = match (bits >> 64) as i32 & 0x7FFF {
        0x7FFF => f64::NAN,
        exponent => bits as u64 as f64 * 2_f64.powi(exponent - 16383 - 63),
    };
    (if bits >> 79 & 1 == 1 { -size } else { size }) as f32
}

/// From Fortran's order, where the first index moves fastest.
fn by_rows(numbers: &[f32], shape: &[usize]) -> Vec<f32> {
    let stored_at = |place: usize| {
        let step = |(rest, at): (usize, usize), size: &usize| (rest / size, at * size + rest % size);
        shape.iter().rev().fold((place, 0), step).1
    };
    (0..numbers.len()).map(|place| numbers[stored_at(place)]).collect()
}
