// The formulas on SIMD lanes. Highway includes this file once for each instruction set.
#if defined(ABUT_GEOMETRY_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_GEOMETRY_LANES_INL_H
#undef ABUT_GEOMETRY_LANES_INL_H
#else
#define ABUT_GEOMETRY_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstdint>

#include "geometry/set_bits.h"

#undef ABUT_FORMULA
#define ABUT_FORMULA HWY_INLINE

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {

using namespace hwy::HWY_NAMESPACE;  // the formulas' names

/// A constant of the same type as the first argument.
template <class V, class U>
HWY_INLINE V Like(V /*model*/, U value) {
  return Set(DFromV<V>(), static_cast<TFromV<V>>(value));
}

/// Bit i is lane i of the mask.
template <class D, class M>
HWY_INLINE std::uint32_t bits_of(D d, M mask) {
  static_assert(MaxLanes(D()) <= 16);
#if HWY_TARGET == HWY_AVX2  // Highway's way goes through a byte, at two more instructions
  if constexpr (sizeof(M) == 32 && sizeof(TFromD<D>) == 4) {
    return _mm256_movemask_ps(BitCast(Rebind<float, D>(), VecFromMask(d, mask)).raw);
  }
#elif HWY_TARGET == HWY_AVX3
  if constexpr (MaxLanes(D()) >= 8) return mask.raw;
#endif
  std::uint8_t bytes[8];
  StoreMaskBits(d, mask, bytes);
  return Lanes(d) > 8 ? bytes[0] | std::uint32_t{bytes[1]} << 8 : bytes[0];
}

/// Moves the lanes whose bit is set to the front.
template <class D>
HWY_INLINE VFromD<D> selected(D d, VFromD<D> values, std::uint32_t bits) {
#if HWY_TARGET == HWY_AVX3
  // Highway zeroes the other lanes, which on AMD waits for the register's last use.
  if constexpr (sizeof(values) == 64 && sizeof(TFromD<D>) == 4) {
    const __m512i raw = BitCast(Rebind<std::int32_t, D>(), values).raw;
    return BitCast(d, Vec512<std::int32_t>{_mm512_mask_compress_epi32(raw, bits, raw)});
  }
#endif
  bits &= (1U << Lanes(d)) - 1;
  const std::uint8_t bytes[8] = {static_cast<std::uint8_t>(bits),
                                 static_cast<std::uint8_t>(bits >> 8)};
  return CompressBits(values, bytes);
}

/// Stores the lanes whose bit is set, and returns how many. It overwrites a whole vector.
template <class D>
HWY_INLINE std::size_t store_selected(D d, VFromD<D> values, std::uint32_t bits, TFromD<D>* out) {
  StoreU(selected(d, values, bits), d, out);
  return hwy::PopCount(bits & ((1U << Lanes(d)) - 1));
}

/// Stores `first + i` for each set bit i, and returns how many. It overwrites `kBits` numbers.
template <std::size_t kBits = 16>
HWY_INLINE std::uint32_t store_indices(std::uint32_t bits, std::int32_t first, std::int32_t* out) {
  const CappedTag<std::int32_t, kBits> d;
  if constexpr (HWY_TARGET == HWY_AVX3 && kBits == 16) {
    return store_selected(d, Add(Iota(d, 0), Set(d, first)), bits, out);
  } else {  // where compressing is a shuffle by a table, the table's row is the answer
    const CappedTag<std::int32_t, 8> d8;
    std::uint32_t count = 0;
    for (std::size_t byte = 0; byte < kBits; byte += 8) {
      const std::uint32_t set = bits >> byte & 0xFF;
      const auto start = Add(Set(d8, first), Set(d8, static_cast<std::int32_t>(byte)));
      for (std::size_t i = 0; i < 8; i += Lanes(d8)) {
        const auto lanes = LoadU(Rebind<std::uint8_t, decltype(d8)>(), &kSetBits[set][i]);
        StoreU(Add(PromoteTo(d8, lanes), start), d8, out + count + i);
      }
      count += hwy::PopCount(set);
    }
    return count;
  }
}

/// Stores `first[0], second[0], first[1]` and so on. Only `count` lanes of each are wanted.
template <class D>
HWY_INLINE void store_zipped(D d, VFromD<D> first, VFromD<D> second,
                             [[maybe_unused]] std::size_t count, TFromD<D>* out) {
#if HWY_TARGET == HWY_AVX3  // one shuffle for each half, where Highway takes three
  if constexpr (sizeof(first) == 64) {
    const auto low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    _mm512_storeu_si512(out, _mm512_permutex2var_epi32(first.raw, low, second.raw));
    if (HWY_LIKELY(count <= 8)) return;
    const auto high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    return _mm512_storeu_si512(out + 16, _mm512_permutex2var_epi32(first.raw, high, second.raw));
  }
#endif
  StoreInterleaved2(first, second, d, out);
}

/// Loads floats or doubles as lanes of doubles.
template <class D, class T>
HWY_INLINE VFromD<D> load_doubles(D d, const T* from) {
  if constexpr (sizeof(T) == sizeof(double)) {
    return LoadU(d, from);
  } else {
    return PromoteTo(d, LoadU(Rebind<T, D>(), from));
  }
}

#include "geometry/formulas-inl.h"

}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
