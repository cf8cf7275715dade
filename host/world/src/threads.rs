//! Work that only reads the world can be shared among threads. Its results keep their order, so no run depends on how many there are.

use rayon::prelude::*;

/// Fewer than `share` items are not worth waking a thread for. `work` has a buffer that it must not read before writing.
pub(crate) fn spread<Item: Send, Buffer: Default, Made: Send>(
    items: Vec<Item>,
    share: usize,
    work: impl Fn(&mut Buffer, Item) -> Made + Sync + Send,
) -> Vec<Made> {
    if items.len() < 2 * share || rayon::current_num_threads() == 1 {
        let mut buffer: Buffer = Buffer::default();
        return items.into_iter().map(|item| work(&mut buffer, item)).collect();
    }
    items.into_par_iter().with_min_len(share).map_init(Buffer::default, work).collect()
}
