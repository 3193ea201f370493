// Refuses values that no verb can take.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "abut/geometry.h"

namespace abut {

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

/// Whether rows `begin` to `end` are good. It is quick enough to run in any pass over the input.
bool rows_are_valid(const Geometry& geometry, std::size_t begin, std::size_t end);

/// Throws `std::invalid_argument` about the first bad row, calling the argument `name`. Its rows
/// count from `first_row`.
[[noreturn]] void refuse(const Geometry& geometry, std::string_view name,
                         std::size_t first_row = 0);

[[noreturn]] void refuse_boxes_in_cell(std::string_view name);
void check_same_dim(std::string_view name, int dim, std::string_view other_name, int other_dim);
void check_within(double within);

}  // namespace abut
