//! Shares read-only work among threads. Results keep their order, so a run does not depend on the number of
//! threads.

use rayon::prelude::*;

/// Maps `work` over the items, giving each thread at least `min_per_thread` of them. The scratch buffer is
/// reused, so `work` must not read it before writing it.
pub(crate) fn parallel_map<Item: Send, Buffer: Default, Made: Send>(
    items: Vec<Item>,
    min_per_thread: usize,
    work: impl Fn(&mut Buffer, Item) -> Made + Sync + Send,
) -> Vec<Made> {
    if items.len() < 2 * min_per_thread || rayon::current_num_threads() == 1 {
        let mut buffer = Buffer::default();
        return items.into_iter().map(|item| work(&mut buffer, item)).collect();
    }
    items.into_par_iter().with_min_len(min_per_thread).map_init(Buffer::default, work).collect()
}
