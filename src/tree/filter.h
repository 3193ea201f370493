// The conservative filter: one block against its neighbours, in float32 on SIMD lanes.
#pragma once

#include <cstdint>
#include <span>

#include "tree/matches.h"

namespace abut {

struct Batch {
  Sides sides;
  double within;
  double reach;          ///< `within`, widened by more than the exact test's rounding
  std::int32_t block;    ///< of the own tree
  const double* region;  ///< that block's bounds, grown by `reach`
  bool with_itself;
  std::span<const std::int32_t> partners;  ///< blocks of the other tree
};

/// Appends matches that include every pair of the batch. Those that may also include others are
/// listed in `doubtful`, counting from the first one appended.
void filter(const Batch& batch, Buffer<Match>& matches, Buffer<std::uint32_t>& doubtful);

/// Lists the first `count` of `boxes` that touch `region`, and returns how many. `out` needs room
/// for `count + kPacketSize`.
std::size_t select_touching(const Columns<double>& boxes, std::size_t count, int dim,
                            const double* region, std::int32_t* out);

/// Bounds that hold everything within `reach` of the given ones.
inline void grow(const double* bounds, int dim, double reach, double* grown) {
  for (int k = 0; k < dim; ++k) {
    grown[k] = bounds[k] - reach;
    grown[dim + k] = bounds[dim + k] + reach;
  }
}

}  // namespace abut
