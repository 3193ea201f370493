// The distance from each sample of a grid to the nearest site. It is negative inside a solid.
//
// Labels and float64 values are those of float64 brute force, with ties going to the lower row. A
// float32 value errs by at most 1e-6 of the distance to the site's centre plus ten spacings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "abut/buffer.h"
#include "abut/cell.h"
#include "abut/geometry.h"
#include "abut/tree.h"

namespace abut {

inline constexpr std::int64_t kMaxGridEdge = std::int64_t{1} << 30;

/// Sample (i, j, k) lies at `origin + spacing * (i, j, k)`. It has up to three axes.
struct Grid {
  std::vector<double> origin, spacing;
  std::vector<std::int64_t> shape;

  /// Cubic cells, with `samples` on the longest axis. `padding` is a share of the longest edge.
  static Grid around(const Operand& geometry, std::int64_t samples = 128, double padding = 0.05);

  /// Throws `std::invalid_argument` if something is wrong with it.
  void check() const;
};

struct FieldOptions {
  /// Beyond it the value is `band` outside and `-band` inside, the label -1 and the gradient 0.
  double band = std::numeric_limits<double>::infinity();
  bool is_signed = true;  ///< or else the absolute value
  bool nearest = false;
  bool gradient = false;
  const Cell* cell = nullptr;
  /// The part of the grid to compute, as its first index and one past its last. Empty for all.
  std::vector<std::int64_t> start{}, stop{};
  /// Called now and then on the calling thread, with the share that is done.
  std::function<void(double)> progress{};
};

/// Indexed [x][y][z]. The last two are empty unless they were asked for.
template <Real T>
struct Field {
  Buffer<T> distance;
  Buffer<std::int32_t> nearest;  ///< the site's row
  Buffer<T> gradient;            ///< D numbers for each sample
};

template <Real T = float>
Field<T> distance_field(const Operand& sites, const Grid& grid, const FieldOptions& options = {});

/// The same, but the distances go to `out`.
template <Real T>
Field<T> distance_field(std::span<T> out, const Operand& sites, const Grid& grid,
                        const FieldOptions& options = {});

/// Only the tiles that have a sample inside the band.
struct SparseField {
  Grid grid;
  double band = 0;
  std::vector<std::int64_t> tile_shape;
  Buffer<std::int32_t> tile_starts;  ///< (K, D): each tile's first sample, in rising order
  Buffer<float> tiles;               ///< (K, tile_shape); samples past the grid's end hold `band`
  /// (M, 2, D): the start and stop of boxes that are `-band` throughout. All else is `band`.
  Buffer<std::int32_t> interior;

  Buffer<float> to_dense() const;
};

SparseField sparse_distance_field(const Operand& sites, const Grid& grid, double band);

}  // namespace abut
