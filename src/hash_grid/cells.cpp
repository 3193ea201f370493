#include "hash_grid/cells.h"

namespace abut {

Cells::Cells(int dim, double span, std::size_t places)
    : dim_(dim), per_span_(1 / span), limit_(span * 0x1p50) {
  mask_ = std::bit_ceil(std::max<std::size_t>(places, 256)) - 1;
  const auto share = [&](double part) {
    return static_cast<std::uint64_t>(part * static_cast<double>(mask_)) | 1;
  };
  const auto neighbours_collide = [&] {
    for (std::int64_t z = 0; z <= 2; ++z) {
      for (std::int64_t y = z == 0 ? 1 : -2; y <= 2; ++y) {
        if (place_of({2, y, z}) <= 4) return true;
      }
    }
    return false;
  };
  y_stride_ = share(dim == 3 ? 0.7548776662466927 : 0.6180339887498949);
  z_stride_ = share(0.5698402909980532);
  while (neighbours_collide()) z_stride_ += 2;
}

double fitting_span(std::span<double> sizes) {
  std::ranges::sort(sizes);
  if (sizes.empty() || sizes[sizes.size() / 2] == kInfinity) return 1;
  return std::ranges::upper_bound(sizes, 1.5 * sizes[sizes.size() / 2])[-1] * 1.01;
}

}  // namespace abut
