// Stores all the pairs of a search.
#pragma once

#include <cstddef>

#include "abut/pairs.h"
#include "tree/walk.h"

namespace abut {

/// Checks all but the values in the sets. `b` may be null.
void check_search(const Operand& a, const Operand* b, double within);
/// Checks the arguments of a verb, and builds the trees that it lacks.
Search prepare(const Operand& a, const Operand* b, double within);

/// Replaces the contents of `out`. Throws `OutOfMemory` if there is no room for the pairs with
/// `extra_bytes` more for each.
void collect(Buffer<Pair>& out, const Search& search, bool sort, std::size_t extra_bytes = 0);

/// The inverse of `Bvh::order`.
Buffer<std::int32_t> positions_of_rows(const Bvh& bvh);

/// Lexicographically.
void sort_pairs(Buffer<Pair>& pairs);

}  // namespace abut
