#pragma once

#include <array>
#include <vector>

namespace abut {

/// A periodic cell for points and balls, in up to 3D. Positions may lie outside it.
struct Cell {
  std::vector<double> vectors;  ///< D × D, row by row. That of an open axis is ignored.
  std::array<bool, 3> periodic{true, true, true};
};

/// Throws `std::invalid_argument` if it is singular. Every verb does this by itself.
void check(const Cell& cell, int dim);

}  // namespace abut
