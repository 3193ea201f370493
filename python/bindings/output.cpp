// The loops over elements that writing pictures and text files needs.
#include <nanobind/stl/string.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "bindings.h"

namespace abut::python {
namespace {

using Image = nb::ndarray<std::uint8_t, nb::ndim<2>, nb::c_contig>;
using Table = nb::ndarray<const double, nb::ndim<2>, nb::c_contig>;

// The pixels whose centres lie from `lo` to `hi`, and at least one.
std::pair<std::size_t, std::size_t> pixels_between(double lo, double hi, std::size_t size) {
  const auto clamp = [&](double at) {
    return static_cast<std::size_t>(std::clamp(at, 0.0, 1.0 * size));
  };
  const double first = std::min(std::round(lo), std::floor(lo / 2 + hi / 2));
  return {clamp(std::isnan(first) ? lo : first), clamp(std::max(std::round(hi), first + 1))};
}

// Each row is left, top, right, bottom and radius in pixels, then depth and colour. A pixel gets
// the colour plus a shade below `shades`, which rises towards the middle of a round shape.
void paint(const Image& image, const Table& shapes, int shades) {
  if (shapes.shape(1) != 7) throw nb::value_error("expected 7 columns");
  const std::size_t width = image.shape(1);
  std::vector<float> depths(image.size(), HUGE_VALF);
  for (std::size_t i = 0; i < shapes.shape(0); ++i) {
    const double* const row = shapes.data() + 7 * i;
    const double radius = std::max(row[4], 0.71);
    const auto [left, right] = pixels_between(row[0] - row[4], row[2] + row[4], width);
    const auto [top, bottom] = pixels_between(row[1] - row[4], row[3] + row[4], image.shape(0));
    for (std::size_t y = top; y < bottom; ++y) {
      const double dy = std::max({row[1] - (y + 0.5), (y + 0.5) - row[3], 0.0});
      for (std::size_t x = left; x < right; ++x) {
        const double dx = std::max({row[0] - (x + 0.5), (x + 0.5) - row[2], 0.0});
        const double inside = 1 - (dx * dx + dy * dy) / (radius * radius);
        if (!(inside >= 0) || !(row[5] - inside * radius < depths[y * width + x])) continue;
        depths[y * width + x] = static_cast<float>(row[5] - inside * radius);
        image.data()[y * width + x] = static_cast<std::uint8_t>(row[6] + inside * (shades - 0.01));
      }
    }
  }
}

// Each row on its own lines, with `digits` significant digits, or with 0 as few as read back
// exactly.
nb::bytes format_rows(const Table& rows, const std::string& prefix, int digits,
                      std::size_t per_line) {
  std::string text;
  for (std::size_t i = 0; i < rows.shape(0); ++i) {
    text += prefix;
    for (std::size_t k = 0; k < rows.shape(1); ++k) {
      const double value = rows.data()[i * rows.shape(1) + k];
      char number[64];
      char* const end = number + sizeof(number);
      const bool is_whole = value == std::trunc(value);
      const auto written = digits == 0 && !is_whole
                               ? std::to_chars(number, end, value)
                               : std::to_chars(number, end, value, std::chars_format::general,
                                               digits != 0 ? digits : 17);
      text.append(number, written.ptr) +=
          k + 1 < rows.shape(1) && (k + 1) % per_line != 0 ? ' ' : '\n';
    }
  }
  return nb::bytes(text.data(), text.size());
}

}  // namespace

void bind_output(nb::module_& module) {
  module.def("paint", paint, nb::arg().noconvert(), nb::arg(), nb::arg());
  module.def("format_rows", format_rows);
}

}  // namespace abut::python
