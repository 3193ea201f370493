#include "world/narrow.h"

#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "world/narrow.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

constexpr std::size_t kAtOnce = 128;

// The second ball as the first sees it, in mean radii and steps.
template <int kDim>
struct Relative {
  HWY_ALIGN float offset[kAxes<kDim>][kAtOnce], move[kAxes<kDim>][kAtOnce];
  HWY_ALIGN float radii[kAtOnce], resting_move[kAtOnce];
};

template <int kDim>
void load_pairs(const Step& step, std::span<const Pair> pairs, std::size_t count, Dim<kDim> dim,
                Relative<kDim>& out) {
  const double scale = 1 / step.mean_radius;
  const double dt = step.dt;
  const auto move_for_load = static_cast<float>(resting_speed(step, 1) * dt * scale);
  const Support* const supports = step.scene->loads.size() != 0 ? step.supports.data() : nullptr;
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::int32_t place : pairs[std::min(i + 2 * kAhead, pairs.size() - 1)]) {
      step.flight_at(place, dim).prefetch();
      if (supports != nullptr) prefetch(supports + step.neighbours.row_at(place));
    }
    const std::size_t row_a = step.neighbours.row_at(pairs[i][0]);
    const std::size_t row_b = step.neighbours.row_at(pairs[i][1]);
    const Flight<kDim> a(step.flights, row_a, dim);
    const Flight<kDim> b(step.flights, row_b, dim);
    const Vec<kDim> offset = (b.position() - a.position()) * scale;
    const Vec<kDim> move =
        (b.velocity() - a.velocity() + (b.acceleration() - a.acceleration()) * (dt / 2)) *
        (dt * scale);
    for (int k = 0; k < dim; ++k) {
      out.offset[k][i] = static_cast<float>(offset[k]);
      out.move[k][i] = static_cast<float>(move[k]);
    }
    out.radii[i] = static_cast<float>((a.radius() + b.radius()) * scale);
    const float load_a = supports != nullptr ? supports[row_a].largest : 0;
    const float load_b = supports != nullptr ? supports[row_b].largest : 0;
    out.resting_move[i] =
        std::min(load_a, load_b) > 0 ? std::max(load_a, load_b) * move_for_load : 0;
  }
}

template <int kDim>
void select_as(const Step& step, std::span<const Pair> pairs, Dim<kDim> dim,
               Buffer<std::int32_t>& indices) {
  const CappedTag<float, 16> d;
  indices.assign_size(pairs.size() + 16);
  std::size_t count = 0;
  Relative<kDim> relative{};
  for (std::size_t first = 0; first < pairs.size(); first += kAtOnce) {
    const std::size_t size = std::min(kAtOnce, pairs.size() - first);
    load_pairs(step, pairs.subspan(first), size, dim, relative);
    for (std::size_t i = 0; i < size; i += Lanes(d)) {
      auto apart = Zero(d);
      auto along = Zero(d);
      auto moved = Zero(d);
      for (int k = 0; k < dim; ++k) {
        const auto offset = Load(d, relative.offset[k] + i);
        const auto move = Load(d, relative.move[k] + i);
        apart = apart + offset * offset;
        along = along - offset * move;
        moved = moved + move * move;
      }
      const auto share = Min(Max(along, Zero(d)) / (moved + Set(d, 1e-30F)), Set(d, 1));
      const auto nearest = apart * Set(d, 1 - 1e-5F) + share * (share * moved - along - along);
      const auto radii = Load(d, relative.radii + i);
      const auto resting = Load(d, relative.resting_move + i);
      const auto idle = Or(Gt(nearest, radii * radii), Lt(moved, resting * resting));
      const std::uint32_t filled = (1U << std::min(size - i, Lanes(d))) - 1;
      count += store_indices(~bits_of(d, idle) & filled, static_cast<std::int32_t>(first + i),
                             &indices[count]);
    }
  }
  indices.resize(count);
}

void select_pairs(const Step& step, std::span<const Pair> pairs, Buffer<std::int32_t>& indices) {
  with_dim(step.scene->dim, [&](auto dim) HWY_ATTR { select_as(step, pairs, dim, indices); });
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(select_pairs);

void select_meeting(const Step& step, std::span<const Pair> pairs, Buffer<std::int32_t>& indices) {
  HWY_DYNAMIC_DISPATCH(select_pairs)(step, pairs, indices);
}

}  // namespace abut
#endif
