// Both sides start from the same arrays and write into a list of pairs that they keep.
#include <CGAL/box_intersection_d.h>

#include <vector>

#include "abut/abut.h"
#include "timing.h"

namespace {

template <int kDim>
struct CgalBox {
  using NT = float;
  using ID = std::ptrdiff_t;

  static int dimension() { return kDim; }
  float min_coord(int axis) const { return lo[axis]; }
  float max_coord(int axis) const { return hi[axis]; }
  ID id() const { return row; }

  std::array<float, kDim> lo, hi;
  std::int32_t row;
};

template <int kDim>
Timing time_cgal(const float* lo, const float* hi, std::int32_t count, int cutoff) {
  static std::vector<abut::Pair> found;
  return time_pairs([&]() -> const auto& {
    std::vector<CgalBox<kDim>> boxes(count);
    for (std::size_t row = 0; row < boxes.size(); ++row) {
      std::copy_n(lo + row * kDim, kDim, boxes[row].lo.begin());
      std::copy_n(hi + row * kDim, kDim, boxes[row].hi.begin());
      boxes[row].row = static_cast<std::int32_t>(row);
    }
    found.clear();
    const auto report = [](const CgalBox<kDim>& a, const CgalBox<kDim>& b) {
      found.push_back({std::min(a.row, b.row), std::max(a.row, b.row)});
    };
    CGAL::box_self_intersection_d(boxes.begin(), boxes.end(), report, std::ptrdiff_t{cutoff});
    return found;
  });
}

}  // namespace

extern "C" {

void configure(const char* instruction_set, int threads) {
  abut::set_instruction_set(instruction_set);
  abut::set_threads(threads);
}

Timing cgal_boxes(const float* lo, const float* hi, int count, int dim, int cutoff) {
  return dim == 2 ? time_cgal<2>(lo, hi, count, cutoff) : time_cgal<3>(lo, hi, count, cutoff);
}

Timing abut_boxes(const float* lo, const float* hi, int count, int dim) {
  static abut::Buffer<abut::Pair> found;
  const std::size_t size = static_cast<std::size_t>(count) * dim;
  return time_pairs([&]() -> const auto& {
    abut::pairs(found, abut::Boxes({{lo, size}, dim}, {{hi, size}, dim}));
    return found;
  });
}
}
