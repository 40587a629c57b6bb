//! The vector instructions in use.

use std::sync::OnceLock;

use pulp::Arch;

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

/// Runs the expression in a function that is compiled for [`arch`], where its loops become vector code.
/// Whatever it calls in its loops must be `#[inline(always)]`.
macro_rules! vectorized {
    ($body:expr) => {
        $crate::simd::arch().dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;
