// The SIMD loop of the sorted grid: some bodies of one level against the cells of another.
#pragma once

#include "hash_grid/sorted_grid.h"

namespace abut {

struct Scan {
  enum class First : std::uint8_t { kSmaller, kSource, kTarget };

  const SortedGrid *source, *target;
  const SortedGrid::Level* level;  ///< of the target
  std::size_t begin, end;          ///< positions in the source
  bool same_level;                 ///< then each body meets half of its neighbours
  First first;                     ///< in each pair
  double within;
};

/// Appends pairs, and returns the position that it stopped at: before `scan.end` once it has
/// `enough`.
std::size_t run_scan(const Scan& scan, Buffer<Pair>& out, std::size_t enough);

}  // namespace abut
