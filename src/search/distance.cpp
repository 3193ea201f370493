// `distance` and `touches`.
#include <stdexcept>
#include <string>

#include "abut/proximity.h"
#include "geometry/contact.h"
#include "parallel/interrupt.h"
#include "parallel/loops.h"
#include "parallel/memory.h"
#include "solid/solids.h"
#include "tree/collect.h"
#include "tree/nearby.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 128;

// Whether the element reaches anything in a tree of elements, or the solid anything in any tree.
template <class Query, class Reaches>
bool reaches_any(NearbySearch& search, const Query& query, double within,
                 const Reaches& reaches_at) {
  bool found = false;
  search.run(query, within, [&](std::size_t position, double /*squared*/) {
    found = found || reaches_at(position);
    return found ? NearbySearch::kStop : within;
  });
  return found;
}

struct BoundsQuery {
  Bounds3 bounds;

  double lo(int axis) const { return bounds.lo[axis]; }
  double hi(int axis) const { return bounds.hi[axis]; }
  double radius() const { return 1e-9 * scalar::Min(length(bounds.half()), kLargestSolid); }
};

}  // namespace

Distances distance(const Operand& a, const Operand& b) {
  check_search(a, &b, 0);
  const SolidRows first(a, "a", true);
  const SolidRows second(b, "b", true);
  if (first.size() != second.size() && first.size() != 1 && second.size() != 1) {
    throw std::invalid_argument("a has " + std::to_string(first.size()) + " rows and b has " +
                                std::to_string(second.size()) +
                                ": one must have as many as the other, or one row");
  }
  const std::size_t count = first.size() == 1 ? second.size() : first.size();
  const int dim = first.dim();
  require_memory(count * (2 + 3 * dim) * sizeof(double), "the distances", "fewer rows at a time");
  Distances out{dim,
                Buffer<double>(count),
                Buffer<double>(count),
                Buffer<double>(count * dim),
                Buffer<double>(count * dim),
                Buffer<double>(count * dim)};
  const bool are_elements = first.elements() != nullptr && second.elements() != nullptr;
  parallel_chunks(
      count, are_elements ? 32 * kChunk : kChunk, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
          const std::size_t i = first.size() == 1 ? 0 : row;
          const std::size_t j = second.size() == 1 ? 0 : row;
          const std::size_t at = row * dim;
          if (are_elements) {
            const Element one{*first.elements(), i};
            const Element other{*second.elements(), j};
            out.distance[row] = signed_distance(one, other, dim, &out.normal[at]);
            out.error[row] = 0;
            nearest_points(one, other, dim, &out.normal[at], &out.point_a[at], &out.point_b[at]);
            continue;
          }
          const Separation found = separate(first[i], second[j], {dim});
          out.distance[row] = found.distance;
          out.error[row] = found.error;
          for (int k = 0; k < dim; ++k) {
            out.point_a[at + k] = found.point_a[k];
            out.point_b[at + k] = found.point_b[k];
            out.normal[at + k] = found.normal[k];
          }
        }
      });
  return out;
}

Buffer<bool> touches(const Operand& a, const Operand& b, double within) {
  check_search(a, &b, within);
  const SolidRows rows(a, "a", true);
  const int dim = rows.dim();
  const bool is_mesh = b.solids() && b.solids()->triangles() && b.solids()->size() != 0;
  const std::shared_ptr<const Bvh> tree = is_mesh ? nullptr : b.bvh("b");
  const Solid mesh = is_mesh ? b.solids()->whole() : Solid();
  Buffer<bool> out(rows.size());
  parallel_chunks(rows.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    if (is_mesh) {
      for (std::size_t row = begin; row < end; ++row)
        out[row] = reaches(rows[row], mesh, dim, within);
      return;
    }
    NearbySearch search(*tree);
    for (std::size_t row = begin; row < end; ++row) {
      if (rows.elements() != nullptr && !tree->solids) {
        const Element element{*rows.elements(), row};
        const bool is_plain =
            within == 0 && tree->kind == Kind::kBoxes && rows.elements()->kind() == Kind::kBoxes;
        out[row] = reaches_any(search, element, within, [&](std::size_t position) {
          const SortedElement other{*tree, position};
          return is_plain ? boxes_overlap(element, other, dim)
                          : within_reach(element, other, dim, within);
        });
      } else {
        const Solid solid = rows[row];
        out[row] =
            reaches_any(search, BoundsQuery{solid.bounds()}, within, [&](std::size_t position) {
              return reaches(solid, solid_at(*tree, position), dim, within);
            });
      }
    }
  });
  return out;
}

}  // namespace abut
