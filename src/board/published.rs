//! Counts from the On-Line Encyclopedia of Integer Sequences (<https://oeis.org>, CC BY-SA 4.0), and two totals that
//! it does not have yet. Results are compared with them; no result ever comes from them.

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// One published table, by board size.
pub struct Sequence {
    /// Its number in the encyclopedia.
    pub id: &'static str,
    first_size: usize,
    terms: &'static [u64],
}

/// All solutions. [`total`] goes further.
pub const TOTAL: Sequence = Sequence {
    id: "A000170",
    first_size: 0,
    terms: &[
        1,
        1,
        0,
        0,
        2,
        10,
        4,
        40,
        92,
        352,
        724,
        2680,
        14200,
        73712,
        365596,
        2279184,
        14772512,
        95815104,
        666090624,
        4968057848,
        39029188884,
        314666222712,
        2691008701644,
        24233937684440,
        227514171973736,
        2207893435808352,
        22317699616364044,
        234907967154122528,
    ],
};

/// Solutions that differ under rotation and reflection.
pub const CLASSES: Sequence = Sequence {
    id: "A002562",
    first_size: 1,
    terms: &[
        1,
        0,
        0,
        1,
        2,
        1,
        6,
        12,
        46,
        92,
        341,
        1787,
        9233,
        45752,
        285053,
        1846955,
        11977939,
        83263591,
        621012754,
        4878666808,
        39333324973,
        336376244042,
        3029242658210,
        28439272956934,
        275986683743434,
        2789712466510289,
        29363495934315694,
    ],
};

/// Solutions that a half turn leaves as they are.
pub const HALF_TURN: Sequence = Sequence {
    id: "A032522",
    first_size: 1,
    terms: &[
        1,
        0,
        0,
        2,
        2,
        4,
        8,
        4,
        16,
        12,
        48,
        80,
        136,
        420,
        1240,
        3000,
        8152,
        18104,
        44184,
        144620,
        375664,
        1250692,
        3581240,
        11675080,
        34132592,
        115718268,
        320403024,
        1250901440,
        3600075088,
        14589438024,
        43266334696,
        181254386312,
    ],
};

/// Solutions that a quarter turn leaves as they are.
pub const QUARTER_TURN: Sequence = Sequence {
    id: "A033148",
    first_size: 0,
    terms: &[
        1, 1, 0, 0, 2, 2, 0, 0, 0, 0, 0, 0, 8, 8, 0, 0, 64, 128, 0, 0, 480, 704, 0, 0, 3328, 3264, 0, 0, 32896, 43776,
        0, 0, 406784,
    ],
};

/// Who published a total. It displays as words that fit after "matches".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Source {
    /// The On-Line Encyclopedia of Integer Sequences, up to N = 27.
    #[strum(to_string = "OEIS A000170")]
    Oeis,
    /// Two programs that agree, for N = 28.
    #[strum(to_string = "the count by pnqueens and ColorSplit")]
    TwoPrograms,
    /// One computation, for N = 29. If a count differs from it, either may be wrong.
    #[strum(to_string = "the only earlier count, by pnqueens")]
    OneProgram,
}

/// The total for boards of this size, and who published it. The last two are from the READMEs of
/// <https://github.com/peterallenwebb/pnqueens> and <https://github.com/SergeyChere/colorsplit-nqueens>.
pub fn total(size: usize) -> Option<(u128, Source)> {
    match size {
        28 => Some((2_564_269_152_506_723_832, Source::TwoPrograms)),
        29 => Some((28_898_919_943_828_158_328, Source::OneProgram)),
        _ => TOTAL.get(size).map(|count| (count, Source::Oeis)),
    }
}

/// What to say if the classes, or the solutions that a half or a quarter turn leaves, are not the published ones.
pub fn classes_mismatch(size: usize, found: [u128; 3], counter: &str) -> Option<String> {
    [CLASSES, HALF_TURN, QUARTER_TURN].iter().zip(found).find_map(|(table, found)| table.mismatch(size, found, counter))
}

/// By Burnside's lemma, total + half turn + 2 x quarter turn is 8 times the classes. `None` below N = 2.
pub fn is_divisible(size: usize, total: u128) -> Option<bool> {
    let size = Some(size).filter(|&size| size >= 2)?;
    Some((total % 8 + HALF_TURN.get(size)? + 2 * QUARTER_TURN.get(size)?).is_multiple_of(8))
}

impl Sequence {
    /// The published count for boards of this size, if there is one.
    pub fn get(&self, size: usize) -> Option<u128> {
        self.terms.get(size.checked_sub(self.first_size)?).map(|&term| term.into())
    }

    /// What to say if `counter` found something other than the published count.
    pub fn mismatch(&self, size: usize, found: u128, counter: &str) -> Option<String> {
        let published = self.get(size).filter(|&published| published != found)?;
        Some(format!("{counter} gave {found} for N = {size}, but OEIS {} has {published}", self.id))
    }

    /// The same, as an error.
    pub fn prove(&self, size: usize, found: u128, counter: &str) -> Result<(), Error> {
        self.mismatch(size, found, counter).map_or(Ok(()), |mismatch| Err(Error::WrongCount(mismatch)))
    }

    /// The same for a self-test that counts each solution `factor` times.
    pub fn prove_multiple(&self, size: usize, factor: u128, found: u128, counter: &str) -> Result<(), Error> {
        if !found.is_multiple_of(factor) {
            return Err(Error::WrongCount(format!(
                "{counter} gave {found} for {factor} times the count of N = {size}"
            )));
        }
        self.prove(size, found / factor, counter)
    }
}

/// How a count stands against the published one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Agreement {
    /// They are equal.
    Match,
    /// They differ.
    Mismatch,
    /// Nothing is published for this board.
    #[default]
    Unknown,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_satisfy_burnsides_lemma() {
        for size in 2..=27 {
            let [total, classes, half, quarter] =
                [TOTAL, CLASSES, HALF_TURN, QUARTER_TURN].map(|s| s.get(size).unwrap());
            assert_eq!(total + half + 2 * quarter, 8 * classes, "N = {size}");
        }
    }

    #[test]
    fn the_later_totals_divide_into_classes() {
        for (size, classes) in [(28, 320_533_644_219_711_383), (29, 3_612_364_993_428_540_121)] {
            let symmetric = HALF_TURN.get(size).unwrap() + 2 * QUARTER_TURN.get(size).unwrap();
            assert_eq!(total(size).unwrap().0 + symmetric, 8 * classes, "N = {size}");
        }
    }
}
