// What one element touches in a tree: the work of one thread.
#pragma once

#include "cuda/tree.h"

namespace abut::cuda {

/// Rules that hold for a whole search.
struct Rules {
  double within;
  bool one_set;
  bool boxes_suffice;  ///< the leaves' overlap is the exact test
  bool has_rivals;     ///< then only the nearest image makes a pair
  double most_steps;
  double magnitude;

  /// The squares of a longer reach overflow, so that all is within it.
  ABUT_SCALAR double reach() const { return within < 1e154 ? within : kInfinity; }
  ABUT_SCALAR Bounds3 steps(const Translations& cell, const Element3& wrapped,
                            double radius) const {
    return cell.steps_near({{0, 0, 0}, {1, 1, 1}}, wrapped.low, within + wrapped.radius() + radius,
                           magnitude, most_steps);
  }
};

template <class T, bool kIsPeriodic>
struct Probe {
  Rules rules;
  Placed own;
  Elements other;
  Nodes<T> own_tree, other_tree;
  double other_radius;  ///< the largest
  bool own_is_b;
  WidthClasses classes;
  const std::uint32_t* first_nodes;  ///< between two sets: where each class starts its walk

  ABUT_DEVICE std::int32_t row_at(std::size_t leaf) const {
    return static_cast<std::int32_t>(own_tree.nodes[leaf].first);
  }
  ABUT_DEVICE bool is_reversed(std::int32_t row, std::int32_t found) const {
    return rules.one_set ? row > found : own_is_b;
  }
  ABUT_DEVICE Pair pair_of(std::int32_t row, std::int32_t found) const {
    return is_reversed(row, found) ? Pair{found, row} : Pair{row, found};
  }

  /// Calls `emit(other row, the pair's shift)` for the pairs that are this leaf's to find.
  template <class Emit>
  ABUT_DEVICE void operator()(std::size_t leaf, const Emit& emit) const {
    const Node<T> node = own_tree.nodes[leaf];
    const auto row = static_cast<std::int32_t>(node.first);
    const std::uint32_t start = rules.one_set ? node.next : first_nodes[classes(own.elements[row])];
    if constexpr (kIsPeriodic) {
      walk_images(row, start, emit);
    } else if (rules.boxes_suffice) {
      walk(start, node.box, [&](std::int32_t found) { emit(found, Shift{}); });
    } else {
      const Element3 body = own.elements[row];
      walk(start, box_of<T>(body, rules.reach() + 0x1p-530), [&](std::int32_t found) {
        if (within_reach(body, other[found], 3, rules.within)) emit(found, Shift{});
      });
    }
  }

 private:
  template <class Visit>
  ABUT_DEVICE void walk(std::uint32_t start, const Box<T>& query, const Visit& visit) const {
    other_tree.walk(
        start, [&](const Box<T>& box) { return box.overlaps(query); },
        [&](std::uint32_t /*leaf*/, std::uint32_t row) { visit(static_cast<std::int32_t>(row)); });
  }

  template <class Emit>
  ABUT_DEVICE void walk_images(std::int32_t row, std::uint32_t start, const Emit& emit) const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only a periodic search gets here
    const Translations& cell = *own.cell;
    const Element3 body = own.elements[row];
    const Shift wrapping = cell.wrapping(body.low);
    const Bounds3 steps = rules.steps(cell, own[row], other_radius);
    cell.for_each_step(steps.lo, steps.hi, [&](const Vec3& step) {
      const Shift moved = wrapping - cell.shift_of(-step);
      const auto test = [&](std::int32_t found, const Element3& near, Shift shift) {
        Vec3 offset = near.low - body.low;
        if (is_reversed(row, found)) {
          offset = body.low - near.low;
          shift = Shift{} - shift;
        }
        const Vec3 apart = offset + cell.vector_of(shift);
        if (!scalar::within_reach(dot(apart, apart), body.radius(), near.radius(), rules.within))
          return;
        const Shift excess = rules.has_rivals ? shift - cell.shortening(offset) : Shift{};
        if ((excess[0] | excess[1] | excess[2]) == 0) emit(found, shift);
      };
      if (rules.one_set && !rules.has_rivals && is_forward(wrapping - moved))
        test(row, body, wrapping - moved);
      const Vec3 centre = body.low + cell.vector_of(moved);
      const double slack = 1e-14 * (rules.magnitude + dot(absolute(centre), Vec3{3, 3, 3}));
      walk(start, box_of<T>({centre, centre, body.radius()}, rules.reach() + slack + 0x1p-530),
           [&](std::int32_t found) {
             const Element3 near = other[found];
             test(found, near, cell.wrapping(near.low) - moved);
           });
    });
  }
};

}  // namespace abut::cuda
