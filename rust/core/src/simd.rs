//! The vector instructions in use.

use std::sync::OnceLock;

use pulp::{Arch, Simd, WithSimd};

/// The best that this CPU has, or none with `KSCALE_SIMD=off`.
pub fn arch() -> Arch {
    static ARCH: OnceLock<Arch> = OnceLock::new();
    *ARCH.get_or_init(|| match std::env::var("KSCALE_SIMD").as_deref() {
        Ok("off") => Arch::Scalar,
        _ => Arch::new(),
    })
}

pub fn name() -> &'static str {
    match arch() {
        Arch::Scalar => "none",
        _ if cfg!(target_arch = "aarch64") => "neon",
        _ => "avx2",
    }
}

/// pulp's own way to run a closure goes through a shim that is not always inlined, and then nothing is vectorised.
pub struct Inlined<F>(F);

impl<T, F: FnMut() -> T> Inlined<F> {
    #[inline(always)]
    pub fn run(body: F) -> T {
        arch().dispatch(Self(body))
    }
}

impl<T, F: FnMut() -> T> WithSimd for Inlined<F> {
    type Output = T;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) -> T {
        (self.0)()
    }
}

/// Runs the expression in a function that is compiled for [`arch`], where its loops become vector code.
/// Whatever it calls in its loops must be `#[inline(always)]`.
macro_rules! vectorized {
    ($body:expr) => {
        $crate::simd::Inlined::run(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;
