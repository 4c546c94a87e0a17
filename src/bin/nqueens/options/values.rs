//! Parsers for the values of options. Each error names the cause.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use nqueens::{Board, Counter, Kernel};
use strum::VariantArray;

/// A list such as `8,10..12`, in the order given and without repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbers(pub Vec<usize>);

impl Numbers {
    pub fn given(option: &Option<Self>) -> &[usize] {
        option.as_ref().map_or(&[], |numbers| &numbers.0)
    }
}

/// The values of a list, or `None` alone for one that was not given.
pub fn or_default<T: Copy>(list: &[T]) -> impl Iterator<Item = Option<T>> {
    list.iter().copied().map(Some).chain(list.is_empty().then_some(None))
}

fn number(text: &str, allowed: &RangeInclusive<usize>) -> Result<usize, String> {
    let text = text.trim();
    let least = allowed.start();
    let most = allowed.end();
    let range = if *most == usize::MAX { format!("from {least} up") } else { format!("from {least} to {most}") };
    text.parse()
        .ok()
        .filter(|number| allowed.contains(number))
        .ok_or_else(|| format!("{text:?} is not a whole number {range}"))
}

/// Numbers above `cap` are taken as that.
fn numbers(text: &str, allowed: &RangeInclusive<usize>, cap: usize) -> Result<Numbers, String> {
    let mut all = Vec::new();
    for item in text.split(',').map(str::trim) {
        let ends =
            ["..=", "..", "-"].iter().find_map(|dash| item.split_once(dash)).filter(|(first, _)| !first.is_empty());
        let (first, last) = ends.unwrap_or((item, item));
        let first = number(first, allowed)?;
        let last = number(last, allowed)?;
        if first > last {
            return Err(format!("the range {item} runs backwards"));
        }
        let new: Vec<usize> = (first.min(cap)..=last.min(cap)).filter(|number| !all.contains(number)).collect();
        all.extend(new);
    }
    Ok(Numbers(all))
}

pub fn whole(allowed: RangeInclusive<usize>) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| number(text, &allowed)
}

pub fn size(text: &str) -> Result<usize, String> {
    number(text, &(0..=Board::MAX_SIZE))
}

pub fn sizes(text: &str) -> Result<Numbers, String> {
    numbers(text, &(0..=Board::MAX_SIZE), Board::MAX_SIZE)
}

pub fn depths(text: &str) -> Result<Numbers, String> {
    numbers(text, &(0..=usize::MAX), Board::MAX_SIZE)
}

pub fn threads(text: &str) -> Result<usize, String> {
    number(text, &(1..=Counter::MAX_THREADS))
}

pub fn thread_counts(text: &str) -> Result<Numbers, String> {
    numbers(text, &(1..=Counter::MAX_THREADS), Counter::MAX_THREADS)
}

pub fn cpus(text: &str) -> Result<Numbers, String> {
    numbers(text, &(0..=Counter::MAX_THREADS - 1), Counter::MAX_THREADS)
}

/// `90s`, `2h 30m`, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or_else(|| humantime::parse_duration(text).ok())
        .ok_or_else(|| "expected a time such as 90s, 15m or 2h".to_owned())
}

pub fn bytes(text: &str) -> Result<u64, String> {
    text.parse::<bytesize::ByteSize>()
        .map(|size| size.0)
        .map_err(|_| "expected a size such as 500MiB or 4GiB".to_owned())
}

/// One of the library's named choices.
pub fn name<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Display + FromStr<Err = strum::ParseError> + Copy + Send + Sync,
{
    name_among(|_| true)
}

/// A kernel. Help names only those that this build has.
pub fn kernel() -> impl TypedValueParser<Value = Kernel> {
    name_among(|kernel| match kernel {
        Kernel::Avx2 | Kernel::Avx512 => cfg!(target_arch = "x86_64"),
        Kernel::Neon => cfg!(target_arch = "aarch64"),
        _ => true,
    })
}

/// The same as [`name`], but help names only some. The others are still parsed, so that the command can say why it refuses them.
pub fn name_among<T>(is_offered: fn(T) -> bool) -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Display + FromStr<Err = strum::ParseError> + Copy + Send + Sync,
{
    let names = T::VARIANTS.iter().map(|&choice| PossibleValue::new(choice.to_string()).hide(!is_offered(choice)));
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_numbers_ranges_and_lists() {
        for (text, expected) in
            [("8", &[8][..]), ("8..10", &[8, 9, 10]), ("8-10", &[8, 9, 10]), ("12, 0..=1,12", &[12, 0, 1])]
        {
            assert_eq!(sizes(text).unwrap().0, expected);
        }
        for text in ["", "8,", "-1", "8..", "..8", "1-2-3", "33", "9..4", "8.5", "1e1"] {
            assert!(sizes(text).is_err(), "{text}");
        }
    }
}
