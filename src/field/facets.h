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

/// Replaces `kept` with those of `rows` that can be nearest in the box. `scratch` is overwritten.
void cull_facets(const scalar::Facet<float>* facets, std::span<const std::int32_t> rows,
                 const FacetBox& box, Buffer<float>& scratch, Buffer<std::int32_t>& kept);

struct FacetTile {
  static constexpr std::size_t kSamples = 16;
  std::array<std::array<double, kSamples>, 3> points;
  std::array<double, kSamples> squared, rows;
};

void sample_facets(const scalar::Facet<double>* facets, std::span<const std::int32_t> rows,
                   FacetTile& tile);

}  // namespace abut
