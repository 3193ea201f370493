// Views of the caller's arrays. They copy nothing, so the arrays must outlive them. Shapes are
// checked when a view is made, and values at each call that takes it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>

#include "abut/buffer.h"

namespace abut {

inline constexpr std::size_t kMaxElements = 2'000'000'000;
inline constexpr int kMaxDim = 4096;
/// Keeps the square of a sum of radii finite.
inline constexpr double kMaxRadius = 1e150;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// Contiguous floats or doubles.
class Numbers {
 public:
  Numbers() = default;
  template <Real T>
  Numbers(const T* data, std::size_t size)
      : data_(data), size_(size), is_double_(std::same_as<T, double>) {}
  template <std::ranges::contiguous_range Range>
    requires Real<std::ranges::range_value_t<Range>>
  Numbers(const Range& range) : Numbers(std::ranges::data(range), std::ranges::size(range)) {}

  std::size_t size() const { return size_; }
  bool is_double() const { return is_double_; }
  template <Real T>
  const T* data() const {
    return static_cast<const T*>(data_);
  }
  double operator[](std::size_t index) const {
    return is_double_ ? data<double>()[index] : data<float>()[index];
  }

 private:
  const void* data_ = nullptr;
  std::size_t size_ = 0;
  bool is_double_ = false;
};

/// An (N, D) array, row by row: flat numbers with their `dim`, or a range of `std::array<T, D>`.
struct Rows {
  Rows(Numbers flat, int columns) : numbers(flat), dim(columns) {}
  template <std::ranges::contiguous_range Range, class Row = std::ranges::range_value_t<Range>,
            std::size_t D = std::tuple_size<Row>::value>
  Rows(const Range& rows)
      : numbers(reinterpret_cast<const typename Row::value_type*>(std::ranges::data(rows)),
                std::ranges::size(rows) * D),
        dim(static_cast<int>(D)) {}

  Numbers numbers;
  int dim;
};

enum class Kind : std::uint8_t { kPoints, kBalls, kBoxes };

/// What `Points`, `Balls` and `Boxes` have in common: each element is a box grown by a radius.
class Geometry {
 public:
  Kind kind() const { return kind_; }
  int dim() const { return dim_; }
  std::size_t size() const { return lo_.size() / static_cast<std::size_t>(dim_); }
  /// The corners of boxes. For points and balls both are the centres.
  const Numbers& lo() const { return lo_; }
  const Numbers& hi() const { return hi_; }
  /// Empty when all elements have one radius.
  const Numbers& radii() const { return radii_; }
  double radius(std::size_t row) const { return radii_.size() != 0 ? radii_[row] : radius_; }

 protected:
  Geometry(Kind kind, Rows lo, Rows hi, double radius);
  Geometry(Rows centers, Numbers radii);

 private:
  Kind kind_;
  int dim_;
  Numbers lo_, hi_, radii_;
  double radius_;
};

struct Points : Geometry {
  explicit Points(Rows coordinates) : Geometry(Kind::kPoints, coordinates, coordinates, 0) {}
};

struct Balls : Geometry {
  Balls(Rows centers, Numbers radii) : Geometry(centers, radii) {}
  Balls(Rows centers, double radius) : Geometry(Kind::kBalls, centers, centers, radius) {}
};

/// Axis-aligned, and bounds may be infinite. `lo` and `hi` have one number type.
struct Boxes : Geometry {
  Boxes(Rows lo, Rows hi) : Geometry(Kind::kBoxes, lo, hi, 0) {}
};

/// Throws `std::invalid_argument` about the first bad row, if there is one, calling the geometry
/// `name`. Every verb does this by itself.
void check(const Geometry& geometry, std::string_view name);

/// Boxes that own their (N, D) corners.
struct BoundingBoxes {
  Buffer<double> lo, hi;
  int dim = 0;

  Boxes view() const { return {{lo, dim}, {hi, dim}}; }
};

/// Each element's box, rounded outward: if two elements touch, so do their boxes.
BoundingBoxes boxes(const Geometry& geometry);

}  // namespace abut
