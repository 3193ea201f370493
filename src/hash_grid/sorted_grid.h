// A hash grid that is built in one go and never edited, so each row of cells is a run of memory.
#pragma once

#include <string_view>
#include <vector>

#include "abut/pairs.h"
#include "hash_grid/cells.h"
#include "tree/bvh.h"

namespace abut {

struct SortedGrid {
  struct Level {
    double span = 0;  ///< the size of its largest body
    Cells cells;
    std::size_t begin = 0, end = 0;  ///< its sorted positions
    std::size_t first_place = 0;     ///< in `starts`
  };

  /// Errors call the geometry `name`.
  SortedGrid(const Geometry& geometry, double within, std::string_view name);

  GridShape shape_at(std::size_t position) const {
    GridShape shape{.grown = kind == Kind::kBalls ? numbers[dim][position] : 0};
    for (int k = 0; k < kGridAxes; ++k) {
      shape.low[k] = k < dim ? numbers[k][position] : 0;
      shape.high[k] = k < dim ? numbers[first_upper_field() + k][position] : 0;
    }
    return shape;
  }
  int first_upper_field() const { return kind == Kind::kBoxes ? dim : 0; }

  Kind kind;
  int dim;
  std::vector<Level> levels;
  Buffer<std::uint32_t> starts;  ///< of each place's bodies, with one past the last
  Buffer<std::int32_t> rows;     ///< by position, like those below
  Buffer<std::uint32_t> places;  ///< in `starts`
  Columns<double> numbers;       ///< lower corners, and then upper ones or radii
};

/// Replaces the contents of `out` with the pairs in `a`, or between `a` and `b` if that is given.
void grid_pairs(Buffer<Pair>& out, const Geometry& a, const Geometry* b, double within);

}  // namespace abut
