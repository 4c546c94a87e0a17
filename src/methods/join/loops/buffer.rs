//! Buffers that a worker keeps from one band to the next.

/// A buffer grows to an eighth more than is needed, so that the next band seldom makes it grow again.
pub fn with_slack(len: usize) -> usize {
    len + len / 8
}

/// The first `len` values of a buffer, which grows if it must. They may be anything.
#[inline(always)]
pub fn at_least<T: bytemuck::Zeroable>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        // Freed first, so that both are never held at once.
        *buffer = Vec::new();
        *buffer = bytemuck::zeroed_vec(with_slack(len));
    }
    &mut buffer[..len]
}
