#include "field/facets.h"

#include <algorithm>

#include "parallel/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/facets.cpp"
#include <hwy/foreach_target.h>

#include "geometry/quads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

template <class D, class T>
HWY_INLINE Triple<VFromD<D>> spread(D d, const scalar::Triple<T>& one) {
  return {Set(d, one.x), Set(d, one.y), Set(d, one.z)};
}

// A triangle's distance is above the plane that touches it across the way to the box's centre, and
// the pivot's is below that of its nearest point. Both are convex, so the corners decide.
void cull_kernel(const scalar::Facet<float>* facets, std::span<const std::int32_t> rows,
                 const FacetBox& box, FacetPlanes& out, Buffer<std::int32_t>& kept) {
  const CappedTag<float, 16> d;
  const Rebind<std::int32_t, decltype(d)> di;
  using V = VFromD<decltype(d)>;
  const std::size_t stride = rows.size() / 16 * 16 + 16;
  out.numbers.assign_size(5 * stride);
  out.stride = stride;
  out.margin = box.margin;
  float* const planes = out.numbers.data();
  const Triple<V> centre = spread(d, box.centre);
  V nearest = Set(d, HUGE_VALF);
  for (std::size_t i = 0; i < rows.size(); i += Lanes(d)) {
    HWY_ALIGN float offsets[16];
    const auto some =
        IfThenElse(FirstN(di, rows.size() - i), LoadU(di, &rows[i]), Set(di, rows[0]));
    Store(BitCast(d, ShiftLeft<4>(some)), d, offsets);
    V n[16];
    for (int k = 0; k < 16; k += 4)
      gather_quads(d, reinterpret_cast<const float*>(facets) + k, offsets, n + k);
    const Facet<V> facet{{n[0], n[1], n[2]},   {n[3], n[4], n[5]},    {n[6], n[7], n[8]},
                         {n[9], n[10], n[11]}, {n[12], n[13], n[14]}, n[15]};
    const Triple<V> offset = offset_from(facet, centre);
    const V distance = Sqrt(dot(offset, offset));
    const Triple<V> slope = offset * (Set(d, 1) / (distance + Set(d, 1e-15F)));
    const V height = dot(slope, centre - facet.a) -
                     ZeroIfNegative(Max(dot(slope, facet.ab), dot(slope, facet.ac)));
    for (int k = 0; k < 3; ++k) Store(slope[k], d, planes + k * stride + i);
    Store(height, d, planes + 3 * stride + i);
    Store(distance, d, planes + 4 * stride + i);
    nearest = Min(nearest, distance);
  }
  const float least = GetLane(MinOfLanes(d, nearest));
  const std::size_t pivot =
      std::find(planes + 4 * stride, planes + 4 * stride + rows.size() - 1, least) -
      (planes + 4 * stride);
  const scalar::Triple<float> from_pivot =
      scalar::Triple<float>{planes[pivot], planes[stride + pivot], planes[2 * stride + pivot]} *
      least;
  std::array<float, 8> ceilings{};
  for (int c = 0; c < 8; ++c) {
    const scalar::Triple<float> to =
        from_pivot + scalar::Triple<float>{c % 2 != 0 ? box.half.x : -box.half.x,
                                           c / 2 % 2 != 0 ? box.half.y : -box.half.y,
                                           c / 4 != 0 ? box.half.z : -box.half.z};
    ceilings[c] = std::sqrt(dot(to, to)) + box.margin;
  }

  kept.assign_size(rows.size() + 16);
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); i += Lanes(d)) {
    const V x = Load(d, planes + i) * Set(d, box.half.x);
    const V y = Load(d, planes + stride + i) * Set(d, box.half.y);
    const V z = Load(d, planes + 2 * stride + i) * Set(d, box.half.z);
    const V height = Load(d, planes + 3 * stride + i);
    V lead = Set(d, HUGE_VALF);
    for (int c = 0; c < 8; ++c) {
      const V on_z = c / 4 != 0 ? height + z : height - z;
      const V on_y = c / 2 % 2 != 0 ? on_z + y : on_z - y;
      lead = Min(lead, (c % 2 != 0 ? on_y + x : on_y - x) - Set(d, ceilings[c]));
    }
    const auto culled =
        Or(lead > Zero(d), height - Abs(x) - Abs(y) - Abs(z) > Set(d, box.band + box.margin));
    const std::uint32_t bits =
        ~bits_of(d, culled) & ((1U << std::min(rows.size() - i, Lanes(d))) - 1);
    for (int k = 0; k < 5; ++k)
      store_selected(d, Load(d, planes + k * stride + i), bits, planes + k * stride + count);
    count += store_selected(di, LoadU(di, &rows[i]), bits, &kept[count]);
  }
  kept.resize(count);
}

// Each triangle's point nearest to the centre bounds every sample's distance from above.
HWY_INLINE void pick_hopefuls(std::span<const std::int32_t> rows, const FacetPlanes& planes,
                              const FacetTile& tile, Buffer<std::int32_t>& out) {
  const CappedTag<float, FacetTile::kSamples> d;
  using V = VFromD<decltype(d)>;
  constexpr std::size_t kVectors = FacetTile::kSamples / MaxLanes(decltype(d)());
  const float* const numbers = planes.numbers.data();
  const std::size_t stride = planes.stride;
  const auto slope_of = [&](std::size_t i) HWY_ATTR {
    return spread(d,
                  scalar::Triple<float>{numbers[i], numbers[stride + i], numbers[2 * stride + i]});
  };
  Triple<V> points[kVectors];
  V ceilings[kVectors];
  for (std::size_t v = 0; v < kVectors; ++v) {
    const auto axis = [&](int k) HWY_ATTR { return LoadU(d, &tile.from_centre[k][v * Lanes(d)]); };
    points[v] = {axis(0), axis(1), axis(2)};
    V least = Set(d, HUGE_VALF);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Triple<V> offset = slope_of(i) * Set(d, numbers[4 * stride + i]) + points[v];
      least = Min(least, dot(offset, offset));
    }
    ceilings[v] = Sqrt(least) + Set(d, planes.margin);
  }
  out.assign_size(rows.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::uint32_t hopes = 0;
    for (std::size_t v = 0; v < kVectors; ++v)
      hopes |=
          bits_of(d, dot(slope_of(i), points[v]) + Set(d, numbers[3 * stride + i]) <= ceilings[v]);
    out[count] = rows[i];
    count += hopes != 0 ? 1 : 0;
  }
  out.resize(count);
}

void sample_kernel(const scalar::Facet<double>* facets, std::span<const std::int32_t> rows,
                   const FacetPlanes& planes, FacetTile& tile) {
  thread_local Buffer<std::int32_t> kept;
  Buffer<std::int32_t>& hopefuls = kept;
  pick_hopefuls(rows, planes, tile, hopefuls);
  const CappedTag<double, 8> d;
  using V = VFromD<decltype(d)>;
  for (std::size_t i = 0; i < FacetTile::kSamples; i += Lanes(d)) {
    const Triple<V> point{LoadU(d, &tile.points[0][i]), LoadU(d, &tile.points[1][i]),
                          LoadU(d, &tile.points[2][i])};
    V best = Set(d, HUGE_VAL);
    V label = Set(d, rows[0]);
    for (const std::int32_t row : hopefuls) {
      const scalar::Facet<double>& one = facets[row];
      const Facet<V> facet{spread(d, one.a),       spread(d, one.ab),     spread(d, one.ac),
                           spread(d, one.inverse), spread(d, one.normal), Set(d, one.area)};
      const Triple<V> offset = offset_from(facet, point);
      const V squared = dot(offset, offset);
      // Triangles that share the nearest point differ only by rounding, and the first keeps it.
      label = IfThenElse(squared < best * Set(d, 1 - 1e-13), Set(d, row), label);
      best = Min(best, squared);
    }
    StoreU(best, d, &tile.squared[i]);
    StoreU(label, d, &tile.rows[i]);
  }
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {

HWY_EXPORT(cull_kernel);
HWY_EXPORT(sample_kernel);

void cull_facets(const scalar::Facet<float>* facets, std::span<const std::int32_t> rows,
                 const FacetBox& box, FacetPlanes& out, Buffer<std::int32_t>& kept) {
  HWY_DYNAMIC_DISPATCH(cull_kernel)(facets, rows, box, out, kept);
}

void sample_facets(const scalar::Facet<double>* facets, std::span<const std::int32_t> rows,
                   const FacetPlanes& planes, FacetTile& tile) {
  HWY_DYNAMIC_DISPATCH(sample_kernel)(facets, rows, planes, tile);
}

}  // namespace abut
#endif
