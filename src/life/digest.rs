//! The digest: a hash of a set of cells that can be worked out in parts, in any order.
//!
//! The digest is the sum of A^x B^y C^z over the live cells, modulo a prime. `docs/definitions.md`
//! gives the constants, which never change.

use std::array::from_fn;
use std::fmt;
use std::ops::Add;
use std::sync::LazyLock;

use super::{Block, Cell};

/// The modulus is the safe prime 2^64 - 1469.
const PRIME_GAP: u64 = 1469;
const PRIME: u64 = PRIME_GAP.wrapping_neg();

/// Primitive roots for x, y and z: the first at or after the fractions of √2, √3 and √5.
const ROOTS: [u64; 3] = [0x6a09_e667_f3bc_c90e, 0xbb67_ae85_84ca_a73c, 0x3c6e_f372_fe94_f82d];

/// A hash of a set of cells and their positions. It prints as 16 hexadecimal digits.
///
/// The digests of disjoint sets add up to the digest of their union.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    /// The digest of the live cells of one block.
    pub fn of_block(block: &Block) -> Self {
        Self::of_rows(block.rows()).translated(block.corner())
    }

    /// Parses the 16 hexadecimal digits that a digest prints as.
    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16).map(Self)
    }

    /// The digest of the same cells, moved by `offset`.
    pub(crate) fn translated(self, offset: Cell) -> Self {
        let distances = offset.to_array().into_iter().enumerate();
        distances.fold(self, |sum, (axis, distance)| sum.moved(Shift::along(axis, distance)))
    }

    /// The digest of up to 64 rows of bits whose top-left cell is the origin.
    pub(crate) fn of_rows(rows: &[u64]) -> Self {
        let tables = &*TABLES;
        // The products are summed in two halves, so that only the total needs reducing.
        let (mut low, mut high) = (0, 0);
        for (&row, &power) in rows.iter().zip(&tables.powers[1][0]).filter(|&(&row, _)| row != 0) {
            let terms = row.to_le_bytes().into_iter().zip(&tables.bytes);
            let sum: u128 = terms.map(|(byte, table)| u128::from(table[usize::from(byte)])).sum();
            let product = u128::from(sum as u64) * u128::from(power);
            low += u128::from(product as u64);
            high += (product >> 64) + (sum >> 64) * u128::from(power);
        }
        Self(reduce(low + high * u128::from(PRIME_GAP)))
    }

    /// The digest of the same cells, moved by `shift`.
    pub(crate) fn moved(self, shift: Shift) -> Self {
        Self(multiply(self.0, shift.0))
    }

    /// The digest as a number.
    pub fn to_u64(self) -> u64 {
        self.0
    }
}

/// The factor by which a digest is multiplied when its cells move. Shifts can be combined, so they
/// can express distances beyond 64 bits.
#[derive(Clone, Copy)]
pub(crate) struct Shift(u64);

impl Shift {
    /// The shift that moves cells by `distance` along `axis`, where 0 is x.
    pub fn along(axis: usize, distance: i64) -> Self {
        Self(TABLES.power(axis, distance))
    }

    /// The shift that moves cells by `self` and then by `other`.
    pub fn then(self, other: Self) -> Self {
        Self(multiply(self.0, other.0))
    }
}

impl Add for Digest {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(add(self.0, other.0))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A look-up table for each of the eight bytes of a word.
type ByteTables = [[u64; 256]; 8];

struct Tables {
    /// `powers[axis][place][byte]` is the axis's root to the power `byte << 8 * place`.
    powers: [ByteTables; 3],
    /// `bytes[place][byte]` is the sum of A^x over the bits x of `byte << 8 * place`.
    bytes: ByteTables,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let powers = ROOTS.map(|root| {
        let mut base = root;
        from_fn(|_| {
            let mut power = 1;
            let table = from_fn(|_| {
                let next = multiply(power, base);
                std::mem::replace(&mut power, next)
            });
            base = power;
            table
        })
    });
    let bytes = from_fn(|place| {
        from_fn(|byte| {
            let bits = (0..8).filter(|bit| byte >> bit & 1 == 1);
            bits.map(|bit| powers[0][0][8 * place + bit]).fold(0, add)
        })
    });
    Tables { powers, bytes }
});

impl Tables {
    fn power(&self, axis: usize, exponent: i64) -> u64 {
        // The group has order PRIME - 1, which is more than any |exponent|.
        let order = if exponent < 0 { PRIME - 1 } else { 0 };
        let bytes = order.wrapping_add_signed(exponent).to_le_bytes();
        let factors = bytes.into_iter().zip(&self.powers[axis]).filter(|&(byte, _)| byte != 0);
        factors.fold(1, |product, (byte, table)| multiply(product, table[usize::from(byte)]))
    }
}

fn add(a: u64, b: u64) -> u64 {
    reduce(u128::from(a) + u128::from(b))
}

fn multiply(a: u64, b: u64) -> u64 {
    reduce(u128::from(a) * u128::from(b))
}

/// 2^64 is `PRIME_GAP` modulo the prime, so the high word folds into the low one without a
/// division.
fn reduce(value: u128) -> u64 {
    let fold = |value: u128| (value >> 64) * u128::from(PRIME_GAP) + u128::from(value as u64);
    let folded = fold(fold(value));
    folded.checked_sub(PRIME.into()).unwrap_or(folded) as u64
}
