// Compiles only if device code can call the shared formulas.
#include "geometry/contact.h"
#include "geometry/element.h"

namespace {

struct DeviceBall {
  const double* numbers;

  __device__ double lo(int axis) const { return numbers[axis]; }
  __device__ double hi(int axis) const { return numbers[axis]; }
  __device__ double radius() const { return numbers[3]; }
};

}  // namespace

__global__ void use_formulas(const double* balls, double* out, std::uint32_t* codes) {
  using namespace abut;
  const DeviceBall a{balls};
  const DeviceBall b{balls + 4 * threadIdx.x};
  if (boxes_overlap(a, b, 3) || within_reach(a, b, 3, 0.5)) {
    out[0] = signed_distance(a, b, 3, out + 1);
    nearest_points(a, b, 3, out + 1, out + 4, out + 7);
  }
  const Interval bounds = bounds_on_axis(b, 0, true);
  const auto cell = static_cast<std::uint32_t>(
      scalar::clamp_to_lattice(scalar::half_centre(bounds.lo, bounds.hi), 1023.0));
  codes[threadIdx.x] = scalar::morton_code(cell, cell) ^ scalar::morton_code(cell, cell, cell);
}
