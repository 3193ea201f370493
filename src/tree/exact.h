// The last word on the matches that the float32 filter passes.
#pragma once

#include <cstdint>
#include <span>

#include "tree/matches.h"

namespace abut {

/// Clears the lanes that are no pairs. A shape that the tree knows only by its bounding box or
/// ball brings its own test.
class ExactTest {
 public:
  virtual ~ExactTest() = default;

  /// `doubtful` indexes the matches that the filter could not settle for the trees' own elements.
  /// Several threads call this at once.
  virtual void narrow(const Sides& sides, double within, std::span<Match> matches,
                      std::span<const std::uint32_t> doubtful) const = 0;
};

/// The float64 definition of a pair of points, balls or boxes.
const ExactTest& element_test();

/// Whether that definition is plain comparisons.
inline bool is_box_overlap(const Bvh& a, const Bvh& b, double within) {
  return a.kind == Kind::kBoxes && b.kind == Kind::kBoxes && within == 0;
}

}  // namespace abut
