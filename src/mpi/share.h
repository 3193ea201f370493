// A rank's elements with their ids, and how they travel.
#pragma once

#include "mpi/team.h"

namespace abut::mpi {

/// What all ranks' elements have in common, once each is as wide as the widest.
struct Layout {
  Kind kind;
  int dim;
  bool is_double, radii_are_double;
  bool has_radii;  ///< or else all have `radius`
  double radius;
};

/// Rows of a share, sorted by the rank that they go to. A row may go to several.
struct Parcels {
  Buffer<std::int32_t> rows;
  Starts starts;
};

struct Share {
  Geometry geometry;
  std::span<const std::int64_t> ids;
  std::span<const std::int32_t> homes{};  ///< the rank that brought each, once elements have moved
  Starts senders{};
  std::vector<Buffer<std::byte>> memory{};
};

/// What the others send to this rank, and it to itself, in the order of the ranks.
Share ship(Team& team, const Layout& layout, const Share& share, const Parcels& parcels);

}  // namespace abut::mpi
