#include "tree/lattice.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry/dispatch.h"
#include "geometry/element.h"
#include "tree/codes.h"

namespace abut {
namespace {

constexpr int kCodeBits = 30;
constexpr int kMaxAxisBits = 22;

template <class T>
double half_centre_of(const Geometry& geometry, Word word, int axis) {
  const std::size_t i = static_cast<std::size_t>(row_of(word)) * geometry.dim() + axis;
  return scalar::half_centre<double>(geometry.lo().data<T>()[i], geometry.hi().data<T>()[i]);
}

template <class T, class D>
void span_centres(const Geometry& geometry, std::span<const Word> words, D dim,
                  Interval* __restrict spans) {
  std::fill_n(spans, static_cast<int>(dim), Interval{kInfinity, -kInfinity});
  for (const Word word : words) {
    for (int k = 0; k < dim; ++k) {
      const double centre = half_centre_of<T>(geometry, word, k);
      if (!std::isfinite(centre)) continue;
      spans[k] = {scalar::Min(spans[k].lo, centre), scalar::Max(spans[k].hi, centre)};
    }
  }
  for (int k = 0; k < dim; ++k) {
    if (spans[k].lo > spans[k].hi) spans[k] = {0, 0};
  }
}

// For 4 to 15 axes, the bits of a cell moved that far apart.
constexpr auto kSpread = [] {
  std::array<std::array<std::uint32_t, 128>, Lattice::kMaxAxes + 1> table{};
  for (int axes = 4; axes <= Lattice::kMaxAxes; ++axes) {
    for (std::uint32_t cell = 1; cell < 1U << kCodeBits / axes; ++cell) {
      table[axes][cell] = table[axes][cell / 2] << axes | cell % 2;
    }
  }
  return table;
}();

template <class Cell>
std::uint32_t code_of(int axes, const Cell& cell) {
  if (axes == 3) return scalar::morton_code(cell(0), cell(1), cell(2));
  if (axes == 2) return scalar::morton_code(cell(0), cell(1));
  if (axes == 1) return cell(0);
  std::uint32_t code = 0;
  for (int k = 0; k < axes; ++k) code = code << 1 | kSpread[axes][cell(k)];
  return code;
}

}  // namespace

Lattice::Lattice(const Geometry& geometry, std::span<const Word> words)
    : axis_count(std::min(geometry.dim(), kMaxAxes)),
      bits(std::min(kCodeBits / axis_count, kMaxAxisBits)) {
  thread_local Buffer<Interval> spans;
  spans.assign_size(geometry.dim());
  with_precision(geometry.lo().is_double(), [&]<class T>(T) {
    with_dim(geometry.dim(),
             [&](auto dim) { span_centres<T>(geometry, words, dim, spans.data()); });
  });
  const auto width = [&](int axis) { return spans[axis].hi - spans[axis].lo; };

  std::iota(axes.begin(), axes.end(), 0);
  if (geometry.dim() > 3) {
    std::array<int, kMaxDim> all_axes;
    const std::span<int> by_width(all_axes.data(), geometry.dim());
    std::iota(by_width.begin(), by_width.end(), 0);
    std::ranges::sort(by_width, {}, [&](int axis) { return std::pair(-width(axis), axis); });
    std::copy_n(by_width.begin(), axis_count, axes.begin());
  }
  double widest = 0;
  for (int k = 0; k < axis_count; ++k) {
    origin[k] = spans[axes[k]].lo;
    widest = std::max(widest, width(axes[k]));
  }
  scale = widest > 0 ? (1 << bits) / widest : kInfinity;
}

void Lattice::encode(const Geometry& geometry, std::span<Word> words) const {
  const double last = last_cell();
  with_precision(geometry.lo().is_double(), [&]<class T>(T) {
    for (Word& word : words) {
      const Word code = code_of(axis_count, [&](int k) {
        const double offset = half_centre_of<T>(geometry, word, axes[k]) - origin[k];
        return static_cast<std::uint32_t>(scalar::clamp_to_lattice(offset * scale, last));
      });
      word = code << kRowBits | static_cast<Word>(row_of(word));
    }
  });
}

}  // namespace abut
