// The SIMD kernels for triangles: culling in float32 across them, and sampling in float64.
#pragma once

#include <span>

#include "abut/buffer.h"
#include "geometry/vec3.h"

namespace abut {

struct FacetBox {
  scalar::Triple<float> centre, half;
  float band, margin;
};

/// For each triangle that was kept, a plane below its distance: the slope, the height at the box's
/// centre, and the true distance there.
struct FacetPlanes {
  Buffer<float> numbers;
  std::size_t stride = 0;
  float margin = 0;
};

/// Replaces `kept` with those of `rows` that can be nearest in the box.
void cull_facets(const scalar::Facet<float>* facets, std::span<const std::int32_t> rows,
                 const FacetBox& box, FacetPlanes& planes, Buffer<std::int32_t>& kept);

struct FacetTile {
  static constexpr std::size_t kSamples = 16;
  std::array<std::array<double, kSamples>, 3> points;
  std::array<std::array<float, kSamples>, 3> from_centre;  ///< of the planes' box, in their frame
  std::array<double, kSamples> squared, rows;
};

/// Only the triangles whose planes leave them a chance at some sample get the exact test.
void sample_facets(const scalar::Facet<double>* facets, std::span<const std::int32_t> rows,
                   const FacetPlanes& planes, FacetTile& tile);

}  // namespace abut
