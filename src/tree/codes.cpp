#include "tree/codes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "geometry/check.h"
#include "geometry/dispatch.h"
#include "geometry/element.h"
#include "parallel/loops.h"
#include "parallel/targets.h"
#include "tree/lattice.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/codes.cpp"
#include <hwy/foreach_target.h>

#include "geometry/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace abut::HWY_NAMESPACE {
namespace {

// A multiple of every lane count, and of both 2 and 3 numbers a row.
constexpr std::size_t kPeriod = 48;
constexpr std::size_t kRowsAtOnce = 16 * kPeriod;

// The cells of `count` numbers, treated as one flat array whose axes repeat.
template <class T>
void quantise(const T* lo, const T* hi, std::size_t count, const T* origins, const Lattice& lattice,
              std::int32_t* cells) {
  const CappedTag<T, 16> d;
  const Rebind<std::int32_t, decltype(d)> di;
  const auto scale = Set(d, static_cast<T>(lattice.scale));
  const auto last = Set(d, static_cast<T>(lattice.last_cell()));
  for (std::size_t start = 0; start < count; start += kPeriod) {
    for (std::size_t i = 0; i < kPeriod; i += Lanes(d)) {
      const auto centre = half_centre(LoadU(d, lo + start + i), LoadU(d, hi + start + i));
      const auto cell = clamp_to_lattice(Mul(Sub(centre, LoadU(d, origins + i)), scale), last);
      if constexpr (sizeof(T) == sizeof(float)) {
        StoreU(ConvertTo(di, cell), di, cells + start + i);
      } else {
        StoreU(DemoteTo(di, cell), di, cells + start + i);
      }
    }
  }
}

void interleave_bits(const std::uint32_t* cells, int dim, std::size_t first_row, std::size_t rows,
                     Word* words) {
  const CappedTag<std::uint32_t, 16> d;
  for (std::size_t i = 0; i < rows; i += Lanes(d)) {
    VFromD<decltype(d)> x;
    VFromD<decltype(d)> y;
    VFromD<decltype(d)> z;
    if (dim == 3) {
      LoadInterleaved3(d, cells + 3 * i, x, y, z);
    } else {
      LoadInterleaved2(d, cells + 2 * i, x, y);
    }
    const auto row = Add(Iota(d, 0), Set(d, static_cast<std::uint32_t>(first_row + i)));
    StoreInterleaved2(row, dim == 3 ? morton_code(x, y, z) : morton_code(x, y), d,
                      reinterpret_cast<std::uint32_t*>(words + first_row + i));
  }
}

template <class T>
std::size_t encode_as(const Geometry& geometry, const Lattice& lattice, std::size_t begin,
                      std::size_t end, Word* words) {
  const std::size_t dim = geometry.dim();
  std::array<T, kPeriod> origins;
  for (std::size_t i = 0; i < kPeriod; ++i) origins[i] = static_cast<T>(lattice.origin[i % dim]);
  HWY_ALIGN std::uint32_t cells[3 * kRowsAtOnce];
  while (end - begin >= kPeriod) {
    const std::size_t rows = std::min(kRowsAtOnce, (end - begin) / kPeriod * kPeriod);
    quantise(geometry.lo().data<T>() + begin * dim, geometry.hi().data<T>() + begin * dim,
             rows * dim, origins.data(), lattice, reinterpret_cast<std::int32_t*>(cells));
    interleave_bits(cells, geometry.dim(), begin, rows, words);
    begin += rows;
  }
  return begin;
}

// For 2D and 3D. Returns the first row that it left, as they did not fill a period.
std::size_t encode_lanes(const Geometry& geometry, const Lattice& lattice, std::size_t begin,
                         std::size_t end, Word* words) {
  return geometry.lo().is_double() ? encode_as<double>(geometry, lattice, begin, end, words)
                                   : encode_as<float>(geometry, lattice, begin, end, words);
}

}  // namespace
}  // namespace abut::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut {
namespace {

constexpr std::size_t kChunk = 3072;  // checked and then encoded while it is in the cache
constexpr std::size_t kSample = 256;

}  // namespace

HWY_EXPORT(encode_lanes);

void encode(const Geometry& geometry, std::string_view name, Word* words) {
  const std::size_t size = geometry.size();
  const std::size_t sampled = std::min(size, std::max(kSample, size / 128));
  for (std::size_t i = 0; i < sampled; ++i) words[i] = i * size / sampled;
  const Lattice lattice(geometry, {words, sampled});

  const bool on_lanes = geometry.dim() == 2 || geometry.dim() == 3;
  parallel_chunks(size, kChunk, [&](std::size_t begin, std::size_t end) {
    if (!rows_are_valid(geometry, begin, end)) refuse(geometry, name);
    if (on_lanes) begin = HWY_DYNAMIC_DISPATCH(encode_lanes)(geometry, lattice, begin, end, words);
    std::iota(words + begin, words + end, begin);
    lattice.encode(geometry, {words + begin, words + end});
  });
}

void encode_again(const Geometry& geometry, std::span<Word> words) {
  const Lattice lattice(geometry, words);
  parallel_chunks(words.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    lattice.encode(geometry, words.subspan(begin, end - begin));
  });
}

}  // namespace abut
#endif
