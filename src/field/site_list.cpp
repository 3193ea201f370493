#include "field/site_list.h"

#include "geometry/dispatch.h"
#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/site_list.cpp"
#include <hwy/foreach_target.h>

#include "geometry/quads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

using Floats = CappedTag<float, 16>;
using Ints = Rebind<std::int32_t, Floats>;
using V = VFromD<Floats>;
constexpr std::size_t kLanes = MaxLanes(Floats());
constexpr float kRounding = 0x1p-20F;  // several times what float32 can lose here

HWY_INLINE V all(float value) { return Set(Floats(), value); }

HWY_INLINE void pad(const SiteList& list) {
  for (std::size_t i = 0; i < 16; i += kLanes) {
    for (int k = 0; k < 3; ++k) StoreU(all(kFarSite), Floats(), list.column(k) + list.count + i);
    StoreU(all(0), Floats(), list.column(SiteList::kRadius) + list.count + i);
  }
}

// `(value - origin) * scale` for 16 rows of `dim` numbers, still interleaved.
template <class T>
HWY_INLINE void shift_rows(const T* from, int dim, const double* origins, double scale, float* to) {
  const CappedTag<double, 16> d;
  const Rebind<float, decltype(d)> df;
  for (int i = 0; i < 16 * dim; i += Lanes(d)) {
    const auto moved = (load_doubles(d, from + i) - LoadU(d, origins + i)) * Set(d, scale);
    StoreU(DemoteTo(df, Min(Max(moved, Set(d, -kFarSite)), Set(d, kFarSite))), df, to + i);
  }
}

template <class T>
HWY_INLINE void shift_any(const Numbers& numbers, std::size_t first, int dim, const double* origins,
                          double scale, float* to) {
  if (first + 16 * dim <= numbers.size())
    return shift_rows(numbers.data<T>() + first, dim, origins, scale, to);
  T last[48] = {};
  std::copy(numbers.data<T>() + first, numbers.data<T>() + numbers.size(), last);
  shift_rows(last, dim, origins, scale, to);
}

template <bool kBalls>
void convert(const Geometry& set, std::size_t begin, std::size_t end, const Samples& samples,
             SiteList& to) {
  const Floats d;
  const int dim = samples.dim;
  std::array<double, 48> origins{};
  std::array<float*, 3> columns{};
  for (int k = 0; k < 3; ++k) {
    columns[samples.grid_axis[k]] = to.column(k) + to.count;
    for (int i = samples.grid_axis[k]; samples.grid_axis[k] < dim && i < 48; i += dim)
      origins[i] = to.anchor[k];
  }
  const double scale = 1 / samples.unit;
  static constexpr std::array<double, 16> kZeros{};
  for (std::size_t i = 0; i < end - begin; i += 16) {
    float mixed[48];
    (set.lo().is_double() ? shift_any<double> : shift_any<float>)(set.lo(), (begin + i) * dim, dim,
                                                                  origins.data(), scale, mixed);
    for (std::size_t lane = 0; lane < 16; lane += kLanes) {
      V axes[3] = {LoadU(d, mixed + lane), Zero(d), Zero(d)};
      if (dim == 3) LoadInterleaved3(d, mixed + 3 * lane, axes[0], axes[1], axes[2]);
      if (dim == 2) LoadInterleaved2(d, mixed + 2 * lane, axes[0], axes[1]);
      for (int k = 0; k < 3; ++k) StoreU(axes[k], d, columns[k] + i + lane);
      const auto rows = Iota(Ints(), 0) + Set(Ints(), static_cast<std::int32_t>(begin + i + lane));
      StoreU(BitCast(d, rows), d, to.column(SiteList::kRow) + to.count + i + lane);
    }
    if (kBalls) {
      (set.radii().is_double() ? shift_any<double>
                               : shift_any<float>)(set.radii(), begin + i, 1, kZeros.data(), scale,
                                                   to.column(SiteList::kRadius) + to.count + i);
    }
  }
  to.count += end - begin;
  pad(to);
}

// A site that is about the nearest to the centre: its place replaces the low bits of its distance.
template <bool kBalls>
HWY_INLINE std::size_t find_pivot(const SiteList& list, const FloatBox& box) {
  constexpr std::int32_t kPlaces = 1023;
  const Floats d;
  std::size_t pivot = 0;
  float least = HUGE_VALF;
  for (std::size_t first = 0; first < list.count; first += kPlaces + 1) {
    const std::size_t count = std::min<std::size_t>(list.count - first, kPlaces + 1);
    V best = all(HUGE_VALF);
    auto places = Iota(Ints(), 0);
    for (std::size_t i = first; i < first + count; i += kLanes) {
      V measure = Zero(d);
      for (int k = 0; k < 3; ++k) {
        const V offset = LoadU(d, list.column(k) + i) - all(box.centre[k]);
        measure = k == 0 ? offset * offset : measure + offset * offset;
      }
      if (kBalls) measure = Sqrt(measure) - LoadU(d, list.column(SiteList::kRadius) + i);
      best =
          Min(best, BitCast(d, Or(And(BitCast(Ints(), measure), Set(Ints(), ~kPlaces)), places)));
      places = places + Set(Ints(), kLanes);
    }
    const float key = GetLane(MinOfLanes(d, best));
    pivot = key < least ? first + (std::bit_cast<std::int32_t>(key) & kPlaces) : pivot;
    least = std::min(least, key);
  }
  return std::min(pivot, list.count - 1);
}

// In each lane, the pivot and its distances from the box.
struct Pivot {
  HWY_INLINE Pivot(const SiteList& list, std::size_t index, const FloatBox& box, bool has_radii) {
    squared = least = most = reach = all(0);
    for (int k = 0; k < 3; ++k) {
      const V half = all(box.half[k]);
      at[k] = all(list.column(k)[index] - box.centre[k]);
      squared = add_square(squared, at[k]);
      least = add_square(least, ZeroIfNegative(Abs(at[k]) - half));
      most = add_square(most, Abs(at[k]) + half);
      reach = add_square(reach, half);
    }
    radius = all(has_radii ? list.column(SiteList::kRadius)[index] : 0);
    if (!has_radii) return;
    least = Sqrt(least);
    most = Sqrt(most);
    reach = Sqrt(reach);
    distance = Sqrt(squared) - radius;
  }

  V at[3], squared, radius, least, most, reach, distance{};
};

template <bool kBalls>
Culled cull(const SiteList& source, const FloatBox& source_box, SiteList& out) {
  const Floats d;
  const SiteList from = source;
  const FloatBox box = source_box;
  SiteList to = out;
  const std::size_t index = find_pivot<kBalls>(from, box);
  const Pivot pivot(from, index, box, kBalls);
  const V size = add_square(add_square(pivot.squared, pivot.radius), all(2 * from.span));
  // A pivot that may have been clamped culls nothing.
  const V margin = IfThenElse(size < all(1e30F), size * all(kRounding), all(HUGE_VALF));
  const bool has_cutoff = box.cutoff < 1e15F;
  for (std::size_t i = 0; i < from.count; i += kLanes) {
    V at[3];
    V squared = Zero(d);
    V support = Zero(d);
    for (int k = 0; k < 3; ++k) {
      at[k] = Load(d, from.column(k) + i);
      const V offset = at[k] - all(box.centre[k]);
      const V along = Abs(offset - pivot.at[k]) * all(box.half[k]);
      squared = k == 0 ? offset * offset : squared + offset * offset;
      support = k == 0 ? along : support + along;
    }
    const V radius = kBalls ? Load(d, from.column(SiteList::kRadius) + i) : Zero(d);
    const V slack = margin + (kBalls ? add_square(squared, radius) : squared) * all(kRounding);
    auto culled = beyond_bisector(squared, pivot.squared, support, slack);
    if constexpr (kBalls) {
      const V length = Sqrt(squared);
      const V rounding =
          (length + radius + pivot.most + pivot.radius + all(from.span)) * all(kRounding);
      culled = Or(beyond_ball_bisector(squared, pivot.squared, support, radius - pivot.radius,
                                       pivot.least, pivot.most, slack),
                  And(size < all(1e30F),
                      beyond_outer_circle(length - radius, pivot.distance, pivot.reach, rounding)));
    }
    if (has_cutoff) {
      V apart = Zero(d);
      for (int k = 0; k < 3; ++k)
        apart =
            add_square(apart, ZeroIfNegative(Abs(at[k] - all(box.centre[k])) - all(box.half[k])));
      const V reach = (all(box.cutoff + from.span * kRounding) + radius * all(1 + kRounding)) *
                      all(1 + kRounding);
      culled = Or(culled, apart > reach * reach);
    }
    if constexpr (kBalls) culled = And(culled, radius < all(kFarSite));
    const std::uint32_t kept = ~bits_of(d, culled) & ((1U << std::min(from.count - i, kLanes)) - 1);
    for (int k = 0; k < 3; ++k) store_selected(d, at[k], kept, to.column(k) + to.count);
    if (kBalls) store_selected(d, radius, kept, to.column(SiteList::kRadius) + to.count);
    to.count += store_selected(d, Load(d, from.column(SiteList::kRow) + i), kept,
                               to.column(SiteList::kRow) + to.count);
  }
  pad(to);
  out.count = to.count;
  if (!kBalls) return {false, index};
  const float depth = GetLane(pivot.radius * all(1 - kRounding) -
                              (pivot.most + all(from.span * kRounding)) * all(1 + kRounding));
  return {depth > box.band && GetLane(size) < 1e30F, index};
}

std::size_t count_copies(const SiteList& list, const SiteList& of, std::size_t index) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < list.count; i += kLanes) {
    const auto equal = [&](int k) HWY_ATTR {
      return Load(Floats(), list.column(k) + i) == all(of.column(k)[index]);
    };
    count += hwy::PopCount(bits_of(Floats(), And(And(equal(0), equal(1)), equal(2))) &
                           ((1U << std::min(list.count - i, kLanes)) - 1));
  }
  return count;
}

// Points are compared by their squares, which are a sum of one term for each axis.
template <bool kBalls, bool kLabels>
HWY_INLINE bool sample_as(const SiteList& source, const TileJob& tile) {
  const Floats d;
  const SiteList list = source;
  bool has_ties = false;
  for (std::size_t lane = 0; lane < 16; lane += kLanes) {
    const V y = LoadU(d, tile.y + lane);
    const V z = LoadU(d, tile.z + lane);
    V best[4];
    V second[4];
    V labels[4];
    for (int j = 0; j < 4; ++j) best[j] = second[j] = labels[j] = all(HUGE_VALF);
    for (std::size_t first = 0; first < list.count; first += 16) {
      HWY_ALIGN float across[4][16];
      for (std::size_t i = 0; i < 16; i += kLanes) {
        for (int j = 0; j < 4; ++j) {
          const V offset = Load(d, list.column(0) + first + i) - all(tile.x[j]);
          Store(offset * offset, d, across[j] + i);
        }
      }
      for (std::size_t i = 0; i < std::min<std::size_t>(16, list.count - first); ++i) {
        const V dy = y - all(list.column(1)[first + i]);
        const V dz = z - all(list.column(2)[first + i]);
        const V partial = dy * dy + dz * dz;
        for (int j = 0; j < 4; ++j) {
          V measure = partial + all(across[j][i]);
          if (kBalls) measure = Sqrt(measure) - all(list.column(SiteList::kRadius)[first + i]);
          if (kLabels) {
            labels[j] = IfThenElse(measure < best[j], all(list.column(SiteList::kRow)[first + i]),
                                   labels[j]);
            second[j] = Min(second[j], Max(best[j], measure));
          }
          best[j] = Min(best[j], measure);
        }
      }
    }
    for (int j = 0; j < 4; ++j) {
      const std::size_t at = j * tile.x_stride + lane / 4 * tile.quad_stride + lane % 4;
      const V value = kBalls ? best[j] : Sqrt(best[j]) - all(tile.radius);
      store_quads(d, value * all(tile.unit), tile.values + at, tile.quad_stride);
      if constexpr (kLabels) {
        const V size = kBalls ? Abs(best[j]) + all(2 * (tile.radius + list.span))
                              : best[j] + best[j] + all(list.span * list.span);
        const auto is_tie =
            Or(second[j] - best[j] <= size * all(kRounding), size > all(kBalls ? 1e15F : 1e30F));
        has_ties |= !AllFalse(d, is_tie);
        store_quads(d, IfThenElse(is_tie, BitCast(d, Set(Ints(), -2)), labels[j]),
                    reinterpret_cast<float*>(tile.labels) + at, tile.quad_stride);
      }
    }
  }
  return has_ties;
}

template <bool kBalls>
bool sample(const SiteList& list, const TileJob& tile) {
  return tile.labels != nullptr ? sample_as<kBalls, true>(list, tile)
                                : sample_as<kBalls, false>(list, tile);
}

const SiteKernels* kernel_table(bool has_radii) {
  static constexpr SiteKernels kPoints{convert<false>, cull<false>, count_copies, sample<false>};
  static constexpr SiteKernels kBalls{convert<true>, cull<true>, count_copies, sample<true>};
  return has_radii ? &kBalls : &kPoints;
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(kernel_table);

const SiteKernels& site_kernels(bool has_radii) {
  return *HWY_DYNAMIC_DISPATCH(kernel_table)(has_radii);
}

}  // namespace abut
#endif
