// Pairs in the compact form that the filter finds them in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abut/pairs.h"
#include "tree/bvh.h"

namespace abut {

/// Two trees as one thread's task sees them: it puts packets of `own` in the SIMD lanes, and tries
/// elements of `other` against them.
struct Sides {
  const Bvh* own;
  const Bvh* other;
  std::int32_t base;  ///< the position of the task's first own element
  bool one_set;       ///< then both are the same tree
  bool swapped;       ///< `own` is the search's second set
  bool smaller_first;
};

/// One element of the other tree, and which elements of one own packet it pairs with.
struct Match {
  std::int32_t other;   ///< its sorted position
  std::uint16_t lanes;  ///< bit i stands for the own position `base + packet + i`
  std::uint16_t packet;
};

/// Consecutive matches of one task.
struct Run {
  Sides sides;
  std::span<const Match> matches;
  std::size_t pairs;
};

std::size_t pairs_in(std::span<const Match> matches);

/// Writes the `run.pairs` pairs of input rows.
void write_rows(const Run& run, Pair* out);

}  // namespace abut
