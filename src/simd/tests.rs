//! One suite for every instruction set, against scalar arithmetic.

use std::array;
use std::io::Write;

use strum::VariantArray;

use super::kernel::{Isa, Kernel};
use super::*;

struct AgreesWithScalars;

impl Routine for AgreesWithScalars {
    type Output = ();
    const GAINS_FROM_EXTENSIONS: bool = true;

    #[inline(always)]
    fn run<V: Vector>(self) {
        let mut rng = fastrand::Rng::with_seed(1);
        for keep in 0..=u16::MAX {
            let chosen = |lane: usize| keep >> lane & 1 == 1;
            let a = Bits(array::from_fn(|lane| if chosen(lane) { (rng.u32(..) | 1) << rng.u32(..32) } else { 0 }));
            let b = Bits(array::from_fn(|_| rng.u32(..)));
            let places = rng.u32(..32);
            let x = V::read(&a);
            let y = V::read(&b);
            let lanewise = |f: &dyn Fn(u32, u32) -> u32| Bits(array::from_fn(|lane| f(a.0[lane], b.0[lane])));

            assert_eq!(V::splat(places).bits(), Bits([places; LANES]));
            assert_eq!(x.and(y).bits(), lanewise(&|a, b| a & b));
            assert_eq!(x.or(y).bits(), lanewise(&|a, b| a | b));
            assert_eq!(x.without(y).bits(), lanewise(&|a, b| a & !b));
            assert_eq!(x.add(y).bits(), lanewise(&u32::wrapping_add));
            assert_eq!(x.min(y).bits(), lanewise(&u32::min));
            assert_eq!(y.shift_left(places).bits(), lanewise(&|_, b| b << places));
            assert_eq!(y.shift_right(places).bits(), lanewise(&|_, b| b >> places));
            assert_eq!(x.drop_lowest().bits(), lanewise(&|a, _| a & a.wrapping_sub(1)));
            assert_eq!(x.any(), keep != 0);
            assert_eq!(x.nonzero_lanes(), keep);
            for (bit, word) in V::WORD_ORDER.into_iter().enumerate() {
                assert_eq!(x.nonzero_words() >> bit & 1 == 1, a.words()[usize::from(word)] != 0);
            }
            assert_eq!(*y.count_byte_bits().bits().bytes(), b.bytes().map(|byte| byte.count_ones() as u8));

            let mut packed = [0; LANES];
            y.compress(keep, &mut packed);
            let kept: Vec<u32> = (0..LANES).filter(|&lane| chosen(lane)).map(|lane| b.0[lane]).collect();
            assert_eq!(packed[..kept.len()], kept);

            let halves = |bits: Bits| bytemuck::cast::<_, [u16; 32]>(bits);
            for (side, mixed) in x.interleave_halves(y).into_iter().enumerate() {
                let expected = array::from_fn(|i| halves([a, b][i % 2])[i / 8 * 8 + side * 4 + i % 8 / 2]);
                assert_eq!(halves(mixed.bits()), expected);
            }
            let sums = array::from_fn(|i| halves(a)[i].saturating_add(halves(b)[i]));
            assert_eq!(halves(x.add_halves_saturating(y).bits()), sums);
            let below = V::splat(0x7fff_7fff);
            let products = lanewise(&|a, b| (a & 0x7fff) * (b & 0x7fff) + (a >> 16 & 0x7fff) * (b >> 16 & 0x7fff));
            assert_eq!(x.and(below).multiply_halves(y.and(below)).bits(), products);
            let sums = Bits(array::from_fn(|lane| products.0[lane].wrapping_add(b.0[lane])));
            assert_eq!(y.add_products(x.and(below), y.and(below)).bits(), sums);

            let third = rng.u32(..);
            let [low, high] = V::splat(third).full_add(x, || y);
            assert_eq!(x.xor(y).bits(), lanewise(&|a, b| a ^ b));
            let [first, second] = x.trade(y, 2);
            assert_eq!(first.bits(), lanewise(&|a, b| a & 0x3333_3333 | (b & 0x3333_3333) << 2));
            assert_eq!(second.bits(), lanewise(&|a, b| (a & 0xcccc_cccc) >> 2 | b & 0xcccc_cccc));
            assert_eq!(low.bits(), lanewise(&|a, b| a ^ b ^ third));
            assert_eq!(high.bits(), lanewise(&|a, b| a & b | a & third | b & third));
        }
    }
}

#[test]
fn every_operation_agrees_with_scalar_arithmetic() {
    for &kernel in &Kernel::VARIANTS[1..] {
        match Isa::new(kernel) {
            Ok(isa) => isa.run(AgreesWithScalars),
            // The test harness hides what `println!` says in a test that passes.
            Err(missing) => writeln!(std::io::stderr(), "SKIPPED: {}", crate::error::Error::from(missing)).unwrap(),
        }
    }
}
