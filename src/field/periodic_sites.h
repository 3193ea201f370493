#pragma once

#include "abut/tree.h"
#include "field/samples.h"

namespace abut {

/// The images of the sites that can be nearest to some sample, in the order of their rows.
struct PeriodicSites {
  PeriodicSites(const Operand& sites, const Cell& cell, const Samples& samples);
  Geometry view() const {
    return radii.empty() ? Balls({centres, dim}, radius) : Balls({centres, dim}, radii);
  }

  int dim;
  double radius;
  Buffer<double> centres, radii;
  Buffer<std::int32_t> rows;
};

}  // namespace abut
