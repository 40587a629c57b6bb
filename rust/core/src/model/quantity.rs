//! Kubernetes quantities, as exact integers.

use std::str::FromStr;

/// An amount in thousandths, rounded up as the API server rounds a resource list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantityError {
    #[error("is not a quantity (write it like 500m, 2 or 1.5Gi)")]
    Malformed,
    #[error("is negative")]
    Negative,
}

/// Amounts are capped here (1 EiB), so that a few of them can be added without overflow.
pub const MAX_AMOUNT: i64 = 1 << 60;
const MAX_MILLIS: i128 = MAX_AMOUNT as i128 * 1000;

impl Quantity {
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis as i128)
    }

    pub const fn from_units(units: i64) -> Self {
        Self(units as i128 * 1000)
    }

    pub fn exact_millis(self) -> i128 {
        self.0
    }

    pub fn millis(self) -> i64 {
        self.0.min(MAX_AMOUNT.into()) as i64
    }

    /// Whole units, rounded up.
    pub fn units(self) -> i64 {
        match i64::try_from(self.0 + 999) {
            Ok(small) => small / 1000,
            Err(_) => ((self.0.min(MAX_MILLIS) + 999) / 1000) as i64,
        }
    }
}

impl std::ops::Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0).min(MAX_MILLIS))
    }
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.len() + fraction.len() == 0 || fraction.contains('.') {
            return Err(QuantityError::Malformed);
        }
        let (twos, tens) = scale_of(suffix).ok_or(QuantityError::Malformed)?;
        let digits = whole.bytes().chain(fraction.bytes()).map(|digit| u128::from(digit - b'0'));
        let millis = scaled_up(digits, whole.len() as i64 + i64::from(tens) + 3, twos);
        if millis > 0 && text.starts_with('-') { Err(QuantityError::Negative) } else { Ok(Self(millis)) }
    }
}

/// The powers of two and of ten that a suffix stands for.
fn scale_of(suffix: &str) -> Option<(u32, i32)> {
    if let Some(at) = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().position(|known| *known == suffix) {
        return Some((0, 3 * at as i32 - 9));
    }
    if let Some(at) = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|known| *known == suffix) {
        return Some((10 * (at as u32 + 1), 0));
    }
    Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
}

/// The number written by `digits` with its point after `point` of them, times `2^twos`, rounded up and capped.
fn scaled_up(digits: impl DoubleEndedIterator<Item = u128> + Clone, point: i64, twos: u32) -> i128 {
    // More zeros than this on either side overflow the cap, or vanish into the rounding.
    const ZEROS: i64 = 40;
    let count = digits.clone().count() as i64;
    let before = point.clamp(0, count) as usize;
    let whole = digits
        .clone()
        .take(before)
        .chain((0..(point - count).min(ZEROS)).map(|_| 0))
        .fold(0u128, |sum, digit| sum.saturating_mul(10).saturating_add(digit));
    // Long multiplication from the last digit: what is carried over the point is the fraction's whole part.
    let fraction = digits.rev().take(count as usize - before).chain((0..(-point).min(ZEROS)).map(|_| 0));
    let (carry, inexact) = fraction.fold((0, false), |(carry, inexact), digit| {
        let product = (digit << twos) + carry;
        (product / 10, inexact || !product.is_multiple_of(10))
    });
    whole.saturating_mul(1 << twos).saturating_add(carry + u128::from(inexact)).min(MAX_MILLIS as u128) as i128
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_gives_exact_thousandths() {
        let cases = [
            ("0", 0),
            ("-0", 0),
            ("+2", 2000),
            ("500m", 500),
            (".5", 500),
            ("5.", 5000),
            ("0.0001", 1),
            ("1n", 1),
            ("1500001u", 1501),
            ("129e6", 129_000_000_000),
            ("1E3", 1_000_000),
            ("1e-3", 1),
            ("1e-999", 1),
            ("1.5Gi", 1_610_612_736_000),
            ("0.1Ki", 102_400),
            ("0.0001Ki", 103),
            ("1.000000000000000000000000000000000000000000001", 1001),
            ("1E", 10i128.pow(21)),
            ("9Ei", MAX_MILLIS),
            ("1e999999", MAX_MILLIS),
            ("0e999999", 0),
        ];
        for (text, millis) in cases {
            assert_eq!(text.parse(), Ok(Quantity(millis)), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", ".", "Gi", "1GB", "1K", "1 Gi", "1,5", "1.2.3", "1e", "1e1.5", "--1", "${CPU}", "１"] {
            assert_eq!(text.parse::<Quantity>(), Err(QuantityError::Malformed), "{text}");
        }
        assert_eq!("-1m".parse::<Quantity>(), Err(QuantityError::Negative));
    }
}
