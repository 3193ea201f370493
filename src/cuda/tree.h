// Karras's binary radix tree, with one element in each leaf. It is walked without a stack: each
// node names the one to go to when it is skipped (Prokopenko and Lebrun-Grandié, 2024).
#pragma once

#include "cuda/order.h"

namespace abut::cuda {

inline constexpr std::uint32_t kEnd = ~0U;

template <class T>
struct Box {
  T lo[3], hi[3];

  ABUT_SCALAR bool overlaps(const Box& other) const {
    bool all = true;
    for (int k = 0; k < 3; ++k) all &= scalar::overlap(lo[k], hi[k], other.lo[k], other.hi[k]);
    return all;
  }
  ABUT_SCALAR Element3 body() const { return {{lo[0], lo[1], lo[2]}, {hi[0], hi[1], hi[2]}, 0}; }
};

/// The box of a body, rounded outward, and grown by `reach` unless that is 0.
template <class T>
ABUT_SCALAR Box<T> box_of(const Element3& body, double reach) {
  constexpr T kFar = std::numeric_limits<T>::infinity();
  const Element3 grown{body.low, body.high, body.radius() + reach};
  Box<T> box;
  for (int k = 0; k < 3; ++k) {
    const Interval side = bounds_on_axis(grown, k, grown.radius() != 0);
    box.lo[k] = static_cast<T>(side.lo);
    box.hi[k] = static_cast<T>(side.hi);
    if (box.lo[k] > side.lo) box.lo[k] = std::nextafter(box.lo[k], -kFar);
    if (box.hi[k] < side.hi) box.hi[k] = std::nextafter(box.hi[k], kFar);
  }
  return box;
}

template <class T>
struct alignas(sizeof(T) == 4 ? 16 : 8) Node {
  Box<T> box;
  std::uint32_t first;  ///< a leaf's row, or else the first child, whose `next` is the second
  std::uint32_t next;
};

/// The leaves come first, in the order of the curve.
template <class T>
struct Nodes {
  const Node<T>* nodes;
  std::uint32_t leaves;

  ABUT_SCALAR std::uint32_t root() const { return leaves > 1 ? leaves : leaves == 1 ? 0 : kEnd; }

  /// From node `at` to the last leaf, calls `visit(leaf, row)` for the leaves that pass
  /// `enters(box)`, as their ancestors must.
  template <class Enters, class Visit>
  ABUT_SCALAR void walk(std::uint32_t at, const Enters& enters, const Visit& visit) const {
    while (at != kEnd) {
      const Node<T> node = nodes[at];
      const bool is_leaf = at < leaves;
      const bool is_entered = enters(node.box);
      if (is_entered && is_leaf) visit(at, node.first);
      at = is_entered && !is_leaf ? node.first : node.next;
    }
  }
};

template <class T>
struct DeviceTree {
  DeviceTree(const Placed& set, const Survey& survey, WidthClasses classes, Stream stream);

  Array<Node<T>> memory;
  Nodes<T> nodes{};
};

}  // namespace abut::cuda
