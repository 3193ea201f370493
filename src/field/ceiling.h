// A coarse upper bound on a field. One pivot leaves all sites within a box's diagonal of it, but
// where sites are dense this shows that only those just around the box can be nearest.
#pragma once

#include "field/site_list.h"

namespace abut {

class Ceiling {
 public:
  /// Without `has_radii` it bounds the distance to the centres.
  void build(const SiteList& sites, bool has_radii, const Samples& samples);
  /// In `Samples::unit`. It is infinite for a box too small to gain from it.
  float over(const IndexBox& box) const;

 private:
  float& at(const Index3& cell) {
    return bounds_[(cell[0] * std::size_t{1} * cells_[1] + cell[1]) * cells_[2] + cell[2]];
  }

  Index3 shifts_{};  // a cell is a power of two samples wide
  Index3 cells_{};
  float slack_ = 0;
  Buffer<float> bounds_;  // at the cells' centres
};

}  // namespace abut
