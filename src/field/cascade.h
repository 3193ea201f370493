// Halves the grid again and again, culling the sites for each half, until few are left.
#pragma once

#include "field/sites.h"

namespace abut {

/// Takes the results. Several threads call it at once, for boxes that together tile the samples.
class FieldSink {
 public:
  virtual ~FieldSink() = default;
  /// The whole box is beyond the band.
  virtual void fill(const IndexBox& box, Side side) = 0;
  /// Values beyond the band may be anything beyond it on their side.
  virtual void take(const Block3& block) = 0;
};

/// With `labelled`, all blocks are.
void run_cascade(const Sites& sites, const Samples& samples, bool labelled, FieldSink& sink,
                 const std::function<void(double)>& progress);

}  // namespace abut
