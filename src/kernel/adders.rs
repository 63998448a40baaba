//! Addition of bit-sliced numbers. A number is an array of vectors, one for each binary digit with
//! the lowest first, so each call does 512 additions.

use super::Vector;

/// Whether the sum of three bits is odd, and whether the bits are not all the same.
///
/// This takes four gates. Two calls that have `b` and `c` in common share one of them.
#[inline(always)]
pub fn odd_and_mixed<V: Vector>(a: V, b: V, c: V) -> [V; 2] {
    let (first, second) = (a.xor(b), b.xor(c));
    [second.xor(a), first.or(second)]
}

/// The sum of three bits: its ones digit and its twos digit.
#[inline(always)]
pub fn add3<V: Vector>(a: V, b: V, c: V) -> [V; 2] {
    [V::gate::<0x96>(a, b, c), V::gate::<0xe8>(a, b, c)]
}

/// The sum of two bits.
#[inline(always)]
pub fn add2<V: Vector>(a: V, b: V) -> [V; 2] {
    [a.xor(b), a.and(b)]
}

/// The sum of three numbers of two digits, lowest digit first.
#[inline(always)]
pub fn add_three_pairs<V: Vector>(a: [V; 2], b: [V; 2], c: [V; 2]) -> [V; 4] {
    let [ones, twos] = add3(a[0], b[0], c[0]);
    let [more_twos, fours] = add3(a[1], b[1], c[1]);
    let [twos, more_fours] = add2(twos, more_twos);
    let [fours, eights] = add2(fours, more_fours);
    [ones, twos, fours, eights]
}

/// The sum of three numbers from 0 to 9.
#[inline(always)]
pub fn add_three_digits<V: Vector>(a: &[V; 4], b: &[V; 4], c: &[V; 4]) -> [V; 5] {
    let [ones, carried_two] = add3(a[0], b[0], c[0]);
    let [twos, carried_four] = add3(a[1], b[1], c[1]);
    let [fours, carried_eight] = add3(a[2], b[2], c[2]);
    let [eights, sixteens] = add3(a[3], b[3], c[3]);
    let [twos, carry] = add2(twos, carried_two);
    let [fours, carry] = add3(fours, carried_four, carry);
    let [eights, carry] = add3(eights, carried_eight, carry);
    [ones, twos, fours, eights, sixteens.or(carry)]
}
