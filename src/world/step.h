// What the phases of one step share.
#pragma once

#include <vector>

#include "world/flight.h"
#include "world/neighbours.h"
#include "world/scene.h"
#include "world/statics.h"

namespace abut {

/// By row: the way into `Scene::loads`.
struct Support {
  std::int32_t first = -1;  ///< of the loads that the ball owns
  float largest = 0;        ///< of the normal forces on it, owned or not
};

/// By place.
struct Status {
  std::uint16_t hits = 0;  ///< its impacts so far
  bool engaged = false;    ///< it rests on something or overlaps it, so the solver takes it
  bool frozen = false;     ///< its events wait for the seam's turn
};

/// Impulses, by rows.
struct alignas(128) TouchLog {
  Buffer<Pair> rows;  ///< a ball and its `Partner`
  Buffer<double> impulses;
};

struct Step {
  Scene* scene = nullptr;
  double dt = 0;
  double mean_radius = 0;
  double margin = 0;        ///< obstacles are known this far beyond each swept ball
  bool sweeps_cut = false;  ///< some swept balls do not hold their paths

  Statics statics;
  Neighbours neighbours;
  Buffer<Support> supports;
  Buffer<std::int32_t> next_load;
  Buffer<Status> statuses;
  Buffer<double> flight_memory;
  double* flights = nullptr;   ///< by row
  std::vector<TouchLog> logs;  ///< by zone

  template <int kDim>
  Flight<kDim> flight_at(std::int32_t place, Dim<kDim> dim) const {
    return {flights, static_cast<std::size_t>(neighbours.row_at(place)), dim};
  }

  /// Visits each bound and obstacle that the ball at `place` may come within `reach` of on a
  /// segment.
  template <int kDim, class Visit>
  void for_each_static(std::int32_t place, const Vec<kDim>& from, const Vec<kDim>& to, double reach,
                       const Visit& visit) const {
    statics.for_each_wall(from, to, reach, visit);
    if (!statics.tree()) return;
    const Bvh& swept = neighbours.tree();
    const Vec<kDim> centre(from.dim, [&](int k) { return swept.doubles[k][place]; });
    const double room = swept.radii[0][place] + margin - reach;
    const double farthest =
        std::max(dot(from - centre, from - centre), dot(to - centre, to - centre));
    if (room < 0 || farthest > room * room)
      return statics.for_each_obstacle(from, to, reach, visit);
    neighbours.for_each_neighbour(place, [&](std::int32_t other) {
      if (other < 0) visit(~other);
      return other < 0;
    });
  }
};

}  // namespace abut
