// From a row of a block to a row of the field.
#pragma once

#include <cmath>

#include "field/sites.h"

namespace abut {

inline constexpr int kLongestRow = 64;

/// Applies the band and the sign. `labels` and `gradients` may be null.
template <class T>
void write_row(const Sites& sites, const Samples& samples, const Block3& block, const Index3& first,
               bool is_signed, T* __restrict values, std::int32_t* labels, T* gradients) {
  const int count = block.box.size(2);
  const float* __restrict const rough = &block.values[block.offset(first)];
  const std::int32_t* const found = &block.labels[block.offset(first)];
  const bool labels_suffice = labels == nullptr || samples.band == kInfinity;
  if (sizeof(T) == sizeof(float) && block.values_suffice && labels_suffice &&
      gradients == nullptr) {
    const auto band = static_cast<float>(samples.band);
    for (int i = 0; i < count; ++i)
      values[i] = scalar::Min(scalar::Max(is_signed ? rough[i] : std::abs(rough[i]), -band), band);
    if (labels != nullptr) std::copy_n(found, count, labels);
    return;
  }
  std::array<double, kLongestRow> exact;
  std::array<Point3, kLongestRow> slopes;
  for (int i = 0; i < count; ++i) exact[i] = rough[i];
  sites.measure(block, first, exact.data(), gradients != nullptr ? slopes.data() : nullptr);
  for (int i = 0; i < count; ++i) {
    const double value = is_signed ? exact[i] : std::abs(exact[i]);
    values[i] = static_cast<T>(scalar::Min(scalar::Max(value, -samples.band), samples.band));
  }
  for (int i = 0; (labels != nullptr || gradients != nullptr) && i < count; ++i) {
    const bool in_band = found[i] >= 0 && std::abs(exact[i]) <= samples.band;
    if (labels != nullptr) labels[i] = in_band ? found[i] : -1;
    for (int k = 0; gradients != nullptr && k < samples.dim; ++k) {
      gradients[i * samples.dim + k] =
          in_band ? static_cast<T>(!is_signed && exact[i] < 0 ? -slopes[i][k] : slopes[i][k]) : 0;
    }
  }
}

}  // namespace abut
