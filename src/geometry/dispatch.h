// Turns run-time facts about the input into template arguments.
#pragma once

#include <type_traits>

namespace abut {

/// A dimension that is known at compile time, or 0 for any.
template <int kDim>
struct Dim {
  int runtime;

  constexpr operator int() const { return kDim != 0 ? kDim : runtime; }
};

/// Calls `body` with a `Dim`: 2 and 3 get code of their own.
template <class Body>
decltype(auto) with_dim(int dim, const Body& body) {
  if (dim == 3) return body(Dim<3>{dim});
  if (dim == 2) return body(Dim<2>{dim});
  return body(Dim<0>{dim});
}

/// Calls `body` with a double or a float, for its type.
template <class Body>
decltype(auto) with_precision(bool is_double, const Body& body) {
  return is_double ? body(double{}) : body(float{});
}

}  // namespace abut
