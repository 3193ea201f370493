#pragma once

#include "hash_grid/store.h"

namespace abut {

/// The pairs that the store's journal has made and broken.
PairChanges find_changes(const Store& store);

/// How much work on cells is worth doing before a search of all bodies would have been quicker.
inline std::size_t cell_budget(std::size_t bodies) { return 10 * bodies + 4096; }

}  // namespace abut
