// Gathers and scatters of four consecutive floats for each lane. Loading each lane's four at once
// and transposing is several times as fast as the CPU's own gather.
#if defined(ABUT_GEOMETRY_QUADS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_GEOMETRY_QUADS_INL_H
#undef ABUT_GEOMETRY_QUADS_INL_H
#else
#define ABUT_GEOMETRY_QUADS_INL_H
#endif

#include <cstring>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {

/// Offsets are unsigned integers that are kept among floats.
HWY_INLINE std::uint32_t offset_in(const float* place) {
  std::uint32_t offset = 0;
  std::memcpy(&offset, place, sizeof(offset));
  return offset;
}

/// Stores each four lanes `stride` after the four before.
template <class D>
HWY_INLINE void store_quads(D d, VFromD<D> lanes, float* out, [[maybe_unused]] std::size_t stride) {
  if constexpr (MaxLanes(D()) <= 4) {
    StoreU(lanes, d, out);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const Half<D> half;
    store_quads(half, LowerHalf(half, lanes), out, stride);
    store_quads(half, UpperHalf(half, lanes), out + Lanes(half) / 4 * stride, stride);
#endif
  }
}

#if HWY_TARGET == HWY_SCALAR

template <class D>
HWY_INLINE void gather_quads(D d, const float* base, const float* offsets, VFromD<D>* out) {
  for (int k = 0; k < 4; ++k) out[k] = Set(d, base[offset_in(offsets) + k]);
}

template <class D>
HWY_INLINE void scatter_quads(D /*d*/, const VFromD<D>* in, float* base, const float* offsets) {
  for (int k = 0; k < 4; ++k) base[offset_in(offsets) + k] = GetLane(in[k]);
}

#else

/// The quads at every fourth offset.
template <class D>
HWY_INLINE VFromD<D> load_blocks(D d, const float* base, const float* offsets) {
  if constexpr (MaxLanes(D()) == 4) {
    return LoadU(d, base + offset_in(offsets));
  } else {
    const Half<D> half;
    return Combine(d, load_blocks(half, base, offsets + Lanes(half)),
                   load_blocks(half, base, offsets));
  }
}

template <class D>
HWY_INLINE void store_blocks(D d, VFromD<D> blocks, float* base, const float* offsets) {
  if constexpr (MaxLanes(D()) == 4) {
    StoreU(blocks, d, base + offset_in(offsets));
  } else {
    const Half<D> half;
    store_blocks(half, LowerHalf(half, blocks), base, offsets);
    store_blocks(half, UpperHalf(half, blocks), base, offsets + Lanes(half));
  }
}

template <class D>
HWY_INLINE void transpose_blocks(D d, const VFromD<D>* in, VFromD<D>* out) {
  const auto low_even = InterleaveLower(d, in[0], in[2]);
  const auto low_odd = InterleaveLower(d, in[1], in[3]);
  const auto high_even = InterleaveUpper(d, in[0], in[2]);
  const auto high_odd = InterleaveUpper(d, in[1], in[3]);
  out[0] = InterleaveLower(d, low_even, low_odd);
  out[1] = InterleaveUpper(d, low_even, low_odd);
  out[2] = InterleaveLower(d, high_even, high_odd);
  out[3] = InterleaveUpper(d, high_even, high_odd);
}

/// Lane i of `out[k]` is `base[offsets[i] + k]`.
template <class D>
HWY_INLINE void gather_quads(D d, const float* base, const float* offsets, VFromD<D>* out) {
  VFromD<D> rows[4];
  for (int j = 0; j < 4; ++j) rows[j] = load_blocks(d, base, offsets + j);
  transpose_blocks(d, rows, out);
}

template <class D>
HWY_INLINE void scatter_quads(D d, const VFromD<D>* in, float* base, const float* offsets) {
  VFromD<D> rows[4];
  transpose_blocks(d, in, rows);
  for (int j = 0; j < 4; ++j) store_blocks(d, rows[j], base, offsets + j);
}

#endif

}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
