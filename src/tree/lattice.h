// The cubic cells that Morton codes number.
#pragma once

#include <array>
#include <span>

#include "abut/geometry.h"
#include "parallel/radix_sort.h"

namespace abut {

/// Lengths are halved (see `half_centre`), so that no difference of two overflows.
struct Lattice {
  static constexpr int kMaxAxes = 15;

  /// Spans the finite centres of the rows that `words` name.
  Lattice(const Geometry& geometry, std::span<const Word> words);

  /// Sets the code in each word from the row in it.
  void encode(const Geometry& geometry, std::span<Word> words) const;
  int last_cell() const { return (1 << bits) - 1; }

  int axis_count;
  int bits;                               ///< for each axis
  std::array<int, kMaxAxes> axes{};       ///< all up to 3D, and above that the widest
  std::array<double, kMaxAxes> origin{};  ///< on each of those
  double scale;
};

}  // namespace abut
