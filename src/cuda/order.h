// Sorts elements by their class of width, and then along the Morton curve.
#pragma once

#include "cuda/elements.h"

namespace abut::cuda {

/// Narrow elements look for wide ones, so that no thread has to list all that a giant touches.
struct WidthClasses {
  static constexpr int kCount = 4;

  double typical_width;  ///< with infinity, all are of one class
  double within;

  ABUT_SCALAR std::uint32_t operator()(const Element3& body) const {
    const double width = width_of(body, within);
    return width <= 3 * typical_width    ? 0
           : width <= 12 * typical_width ? 1
           : width <= 48 * typical_width ? 2
                                         : 3;
  }
};

struct Order {
  Array<std::int32_t> rows;
  /// Entry i is the larger, the nearer to the root the tree parts positions i and i + 1.
  Array<std::uint16_t> heights;
};

/// Where many elements share a code, they are coded again within their own bounds, and so on.
Order sort_along_curve(const Placed& set, const Bounds3& half_centres, WidthClasses classes,
                       Stream stream);

}  // namespace abut::cuda
