// Bodies and triangles as obstacles. The scene keeps each as a record of numbers, so that it can be
// saved.
#pragma once

#include <vector>

#include "solid/solid.h"

namespace abut {

/// Appends the record of a convex solid.
void encode_piece(const Solid& piece, Buffer<double>& out);

struct Pieces {
  std::vector<Solid> solids;
  std::vector<Shape> shapes;
};

/// Stops at the first record that is not sound.
Pieces decode_pieces(std::span<const double> numbers);

}  // namespace abut
