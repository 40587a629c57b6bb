//! Sorting 64 bytes into classes at once, with the instructions that this CPU has.

pub(super) type Block = [u8; 64];

/// One bit for each byte of a block, the lowest for the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Classes {
    pub quotes: u64,
    pub backslashes: u64,
    pub opens: u64,
    pub closes: u64,
    pub colons: u64,
    pub commas: u64,
    pub spaces: u64,
    /// Control characters, and bytes beyond ASCII.
    pub unprintable: u64,
}

/// Implementations are inlined, so that a class which the caller ignores costs nothing.
pub(super) trait Lanes: Copy {
    fn classify(self, block: &Block) -> Classes;
}

/// Work that is compiled once for each instruction set. `run` must be `#[inline(always)]`.
pub(super) trait Kernel {
    type Output;

    fn run(self, lanes: impl Lanes) -> Self::Output;
}

#[derive(Clone, Copy, Debug)]
pub(in crate::wire) enum Instructions {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

impl Default for Instructions {
    fn default() -> Self {
        match crate::simd::arch() {
            pulp::Arch::Scalar => Self::Scalar,
            _ => Self::best(),
        }
    }
}

impl Instructions {
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            return Self::Avx2(simd);
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(simd) = pulp::aarch64::Neon::try_new() {
            return Self::Neon(simd);
        }
        Self::Scalar
    }

    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Scalar => kernel.run(Scalar),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(
                #[inline(always)]
                move || kernel.run(simd),
            ),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => simd.vectorize(
                #[inline(always)]
                move || kernel.run(simd),
            ),
        }
    }
}

#[derive(Clone, Copy)]
struct Scalar;

/// For each byte, one bit for each field of [`Classes`] that it belongs to.
const CLASS_BITS: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b'"' => 1,
            b'\\' => 1 << 1,
            b'{' | b'[' => 1 << 2,
            b'}' | b']' => 1 << 3,
            b':' => 1 << 4,
            b',' => 1 << 5,
            b' ' => 1 << 6,
            b'\n' | b'\r' | b'\t' => 1 << 6 | 1 << 7,
            0..0x20 | 0x80.. => 1 << 7,
            _ => 0,
        };
        byte += 1;
    }
    table
};

impl Lanes for Scalar {
    #[inline(always)]
    fn classify(self, block: &Block) -> Classes {
        let mut masks = [0; 8];
        for (at, bytes) in block.as_chunks::<8>().0.iter().enumerate() {
            let word = u64::from_le_bytes(bytes.map(|byte| CLASS_BITS[usize::from(byte)]));
            for (class, mask) in masks.iter_mut().enumerate() {
                // The product gathers the lowest bit of each byte in the top byte.
                let bits = ((word >> class) & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                *mask |= bits << (8 * at);
            }
        }
        let [quotes, backslashes, opens, closes, colons, commas, spaces, unprintable] = masks;
        Classes { quotes, backslashes, opens, closes, colons, commas, spaces, unprintable }
    }
}

#[cfg(target_arch = "x86_64")]
impl Lanes for pulp::x86::V3 {
    #[inline(always)]
    fn classify(self, block: &Block) -> Classes {
        use std::arch::x86_64::__m256i;

        let (avx, avx2) = (self.avx, self.avx2);
        let [low, high]: [__m256i; 2] = pulp::cast(*block);
        // A macro, since a closure would be compiled without AVX2 wherever it is not inlined.
        macro_rules! mask {
            (|$half:ident| $test:expr) => {{
                let $half = low;
                let first = avx2._mm256_movemask_epi8($test) as u32;
                let $half = high;
                u64::from(first) | u64::from(avx2._mm256_movemask_epi8($test) as u32) << 32
            }};
        }
        macro_rules! equal {
            ($bytes:expr, $byte:literal) => {
                avx2._mm256_cmpeq_epi8($bytes, avx._mm256_set1_epi8($byte as i8))
            };
        }
        // Square and curly brackets differ in this bit alone.
        let curl = avx._mm256_set1_epi8(0x20);
        // Each kind of white space stands at the index of its own low four bits.
        let spaces: __m256i = pulp::cast([*b" \0\0\0\0\0\0\0\0\t\n\0\0\r\0\0"; 2]);
        Classes {
            quotes: mask!(|half| equal!(half, b'"')),
            backslashes: mask!(|half| equal!(half, b'\\')),
            opens: mask!(|half| equal!(avx2._mm256_or_si256(half, curl), b'{')),
            closes: mask!(|half| equal!(avx2._mm256_or_si256(half, curl), b'}')),
            colons: mask!(|half| equal!(half, b':')),
            commas: mask!(|half| equal!(half, b',')),
            spaces: mask!(|half| avx2._mm256_cmpeq_epi8(half, avx2._mm256_shuffle_epi8(spaces, half))),
            // The comparison is signed, so bytes beyond ASCII are small too.
            unprintable: mask!(|half| avx2._mm256_cmpgt_epi8(avx._mm256_set1_epi8(0x20), half)),
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl Lanes for pulp::aarch64::Neon {
    #[inline(always)]
    fn classify(self, block: &Block) -> Classes {
        use std::arch::aarch64::uint8x16_t;

        let neon = self.neon;
        let quarters: [uint8x16_t; 4] = pulp::cast(*block);
        let weights: uint8x16_t = pulp::cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 2]);
        // NEON cannot gather a bit from each lane, so lanes are weighted and then added in pairs.
        let mask = |tests: [uint8x16_t; 4]| {
            let [a, b, c, d] = tests.map(|test| neon.vandq_u8(test, weights));
            let sums = neon.vpaddq_u8(neon.vpaddq_u8(a, b), neon.vpaddq_u8(c, d));
            pulp::cast::<_, [u64; 2]>(neon.vpaddq_u8(sums, sums))[0]
        };
        let equal = |bytes, byte| neon.vceqq_u8(bytes, neon.vdupq_n_u8(byte));
        let either = |bytes, a, b| neon.vorrq_u8(equal(bytes, a), equal(bytes, b));
        let below = |a, b| neon.vcltq_u8(a, b);
        let (first, last) = (neon.vdupq_n_u8(0x20), neon.vdupq_n_u8(0x7f));
        Classes {
            quotes: mask(quarters.map(|bytes| equal(bytes, b'"'))),
            backslashes: mask(quarters.map(|bytes| equal(bytes, b'\\'))),
            opens: mask(quarters.map(|bytes| either(bytes, b'{', b'['))),
            closes: mask(quarters.map(|bytes| either(bytes, b'}', b']'))),
            colons: mask(quarters.map(|bytes| equal(bytes, b':'))),
            commas: mask(quarters.map(|bytes| equal(bytes, b','))),
            spaces: mask(quarters.map(|bytes| neon.vorrq_u8(either(bytes, b' ', b'\n'), either(bytes, b'\r', b'\t')))),
            unprintable: mask(quarters.map(|bytes| neon.vorrq_u8(below(bytes, first), below(last, bytes)))),
        }
    }
}
