// The nearest points or balls of a whole packet of queries at once, one query in each SIMD lane.
#pragma once

#include "abut/proximity.h"
#include "tree/nearby.h"

namespace abut {

inline constexpr std::size_t kMostInLanes = 16;
inline constexpr int kMostAxesInLanes = 8;

/// Writes the packet's rows of `out`. It gives up, and returns false, where the queries are so far
/// apart that they share few sites. With `skips_own`, a query is not its own neighbour.
bool nearest_in_lanes(NearbySearch& search, std::size_t packet, const NearestOptions& options,
                      bool skips_own, Nearest& out);

}  // namespace abut
