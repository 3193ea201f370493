// Copies of the test scenes in device memory.
#pragma once

#include "abut/cuda.h"
#include "scenes.h"

namespace abut::test {

class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string why = cuda::why_unavailable(); !why.empty()) GTEST_SKIP() << why;
  }

  std::mt19937 random{8};
};

class OnDevice {
 public:
  explicit OnDevice(const Geometry& geometry) : view(upload(geometry)) {}

 private:
  Numbers upload(const Numbers& numbers) {
    const cuda::Array<char>& copy = memory_.emplace_back(
        std::span(reinterpret_cast<const char*>(numbers.data<float>()),
                  numbers.size() * (numbers.is_double() ? sizeof(double) : sizeof(float))));
    const void* const data = copy.data();
    return numbers.is_double() ? Numbers(static_cast<const double*>(data), numbers.size())
                               : Numbers(static_cast<const float*>(data), numbers.size());
  }

  Geometry upload(const Geometry& geometry) {
    const Rows lo(upload(geometry.lo()), geometry.dim());
    if (geometry.kind() == Kind::kPoints) return Points(lo);
    if (geometry.kind() == Kind::kBoxes) return Boxes(lo, {upload(geometry.hi()), geometry.dim()});
    if (geometry.radii().size() == 0) return Balls(lo, geometry.radius(0));
    return Balls(lo, upload(geometry.radii()));
  }

  std::vector<cuda::Array<char>> memory_;

 public:
  const Geometry view;
};

/// Calls `body(kind, dim, is_double, layout)` for each combination.
template <class Body>
void for_each_kind_of_scene(const Body& body) {
  for (const Kind kind : {Kind::kPoints, Kind::kBalls, Kind::kBoxes}) {
    for (int dim = 1; dim <= 3; ++dim) {
      for (int variant = 0; variant < 2 * static_cast<int>(Layout::kCount); ++variant) {
        SCOPED_TRACE(testing::Message() << "kind " << static_cast<int>(kind) << ", dim " << dim
                                        << ", variant " << variant);
        body(kind, dim, variant % 2 == 0, static_cast<Layout>(variant / 2));
        if (testing::Test::HasFailure()) return;
      }
    }
  }
}

/// Skewed, with edges of about `side`, and now and then an open axis.
inline Cell make_cell(int dim, double side, bool is_skewed, std::mt19937& random) {
  Cell cell;
  std::uniform_real_distribution<double> skew(-0.4, 0.4);
  for (int i = 0; i < dim * dim; ++i)
    cell.vectors.push_back(side * (i % (dim + 1) == 0 ? 1 : is_skewed ? skew(random) : 0));
  for (bool& is_periodic : cell.periodic) is_periodic = random() % 5 != 0;
  return cell;
}

}  // namespace abut::test
