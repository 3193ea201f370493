// Pairs with their distance, normal and nearest points.
#pragma once

#include <memory>

#include "abut/buffer.h"
#include "abut/pairs.h"
#include "abut/tree.h"

namespace abut {

class PeriodicSearch;

/// (K, D) each: the points on the two surfaces, with `point_b = point_a + distance * normal`.
struct ContactPoints {
  Buffer<double> point_a, point_b;
};

struct Contacts {
  int dim = 0;
  Buffer<Pair> pairs;
  Buffer<double> distance;  ///< for an overlap, minus the shortest move that separates
  Buffer<double> normal;    ///< (K, D) unit vectors from the first element to the second
  /// (K, D) in a cell, and else empty: the vector from i to j is `x[j] - x[i] + shifts @ vectors`.
  Buffer<std::int32_t> shifts;

  /// Computed on request, for the geometry as it was when the contacts were found.
  ContactPoints points() const;

  std::shared_ptr<const Bvh> a, b;  ///< that geometry
  std::shared_ptr<const PeriodicSearch> periodic;
};

Contacts contacts(const Operand& a, const PairOptions& options = {});
Contacts contacts(const Operand& a, const Operand& b, const PairOptions& options = {});

/// Replaces the contents of `out`, and reuses its memory.
void contacts(Contacts& out, const Operand& a, const PairOptions& options = {});
void contacts(Contacts& out, const Operand& a, const Operand& b, const PairOptions& options = {});

}  // namespace abut
