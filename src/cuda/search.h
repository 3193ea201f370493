// Counts each leaf's pairs, and then writes them where the counts say.
#pragma once

#include "cuda/elements.h"

namespace abut::cuda {

enum class Wanted : std::uint8_t { kCount, kPairs, kEveryImage };

struct Found {
  std::uint64_t count = 0;
  Array<Pair> pairs;
  Array<Shift> shifts;  ///< for every image in a cell
};

Found search(const Geometry& a, const Geometry* b, const PairOptions& options, Wanted wanted,
             Stream stream);

}  // namespace abut::cuda
