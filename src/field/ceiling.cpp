#include "field/ceiling.h"

#include <vector>

#include "field/block_frame.h"
#include "geometry/scalar.h"

namespace abut {
namespace {

constexpr std::size_t kFewSites = 8192;
constexpr double kSitesInCell = 3;

}  // namespace

void Ceiling::build(const SiteList& sites, bool has_radii, const Samples& samples) {
  if (sites.count < kFewSites || samples.count() == 0) return;
  cells_ = samples.all.hi;
  while (IndexBox{{}, cells_}.volume() * kSitesInCell > static_cast<double>(sites.count)) {
    const auto width = [&](int k) {
      return cells_[k] > 1 ? std::ldexp(samples.spacing[k], shifts_[k]) : HUGE_VAL;
    };
    const int axis = std::ranges::min({0, 1, 2}, {}, width);
    ++shifts_[axis];
    cells_[axis] = (cells_[axis] + 1) / 2;
  }

  std::array<std::vector<float>, 3> centres;
  std::array<float, 3> first{};
  std::array<float, 3> per_cell{};
  float squared = 0;
  for (int k = 0; k < 3; ++k) {
    first[k] = in_frame(samples, sites.anchor, k, 0);
    per_cell[k] =
        cells_[k] > 1
            ? static_cast<float>(samples.unit / std::ldexp(samples.spacing[k], shifts_[k]))
            : 0;
    float half = 0;
    for (std::int64_t cell = 0; cell < cells_[k]; ++cell) {
      const std::int64_t end = std::min<std::int64_t>((cell + 1) << shifts_[k], samples.all.hi[k]);
      const float lo = in_frame(samples, sites.anchor, k, cell << shifts_[k]);
      const float hi = in_frame(samples, sites.anchor, k, end - 1);
      centres[k].push_back((lo + hi) / 2);
      half = std::max(half, (hi - lo) / 2);
    }
    squared += half * half;
  }
  slack_ = std::sqrt(squared) + sites.span * 1e-5F;

  bounds_.assign_size(static_cast<std::size_t>(IndexBox{{}, cells_}.volume()));
  std::ranges::fill(bounds_, HUGE_VALF);
  for (std::size_t i = 0; i < sites.count; ++i) {
    Index3 cell{};
    float length = 0;
    for (int k = 0; k < 3; ++k) {
      const float place = (sites.column(k)[i] - first[k]) * per_cell[k];
      cell[k] = std::min(static_cast<std::int32_t>(scalar::Min(scalar::Max(place, 0.0F), 1e9F)),
                         cells_[k] - 1);
      length = scalar::add_square(length, sites.column(k)[i] - centres[k][cell[k]]);
    }
    const float radius = has_radii ? sites.column(SiteList::kRadius)[i] : 0;
    if (length < 1e30F)
      at(cell) = scalar::Min(at(cell), std::sqrt(length) * 1.0001F - radius * 0.9999F);
  }

  // A distance changes no faster than its point moves.
  std::size_t stride = bounds_.size();
  for (int k = 0; k < 3; ++k) {
    stride /= cells_[k];
    for (float* slab = bounds_.begin(); slab != bounds_.end(); slab += stride * cells_[k]) {
      const auto spread = [&](std::size_t from, std::size_t to) {
        const float step = std::abs(centres[k][to] - centres[k][from]);
        for (std::size_t i = 0; i < stride; ++i) {
          const float bound = slab[from * stride + i];
          slab[to * stride + i] =
              scalar::Min(slab[to * stride + i], bound + (step + std::abs(bound) * 1e-6F));
        }
      };
      for (std::int32_t cell = 1; cell < cells_[k]; ++cell) spread(cell - 1, cell);
      for (std::int32_t cell = cells_[k] - 1; cell > 0; --cell) spread(cell, cell - 1);
    }
  }
}

float Ceiling::over(const IndexBox& box) const {
  IndexBox covered{};
  for (int k = 0; k < 3; ++k) {
    covered.lo[k] = box.lo[k] >> shifts_[k];
    covered.hi[k] = ((box.hi[k] - 1) >> shifts_[k]) + 1;
  }
  if (bounds_.empty() || covered.volume() < 4) return HUGE_VALF;
  float most = -HUGE_VALF;
  for_each_row(covered, [&](const Index3& cell) {
    const float* const row =
        &bounds_[(cell[0] * std::size_t{1} * cells_[1] + cell[1]) * cells_[2] + cell[2]];
    for (int i = 0; i < covered.size(2); ++i) most = scalar::Max(most, row[i]);
  });
  return most + std::abs(most) * 1e-5F + slack_;
}

}  // namespace abut
