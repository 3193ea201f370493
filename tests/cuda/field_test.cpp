#include "on_device.h"

namespace abut::test {
namespace {

Grid make_grid(int dim, double from, double to, std::mt19937& random) {
  Grid grid;
  for (int k = 0; k < dim; ++k) {
    grid.shape.push_back((dim == 3 ? 17 : dim == 2 ? 50 : 600) + static_cast<int>(random() % 9));
    grid.origin.push_back(from);
    // A power of two puts samples on the bisectors of a lattice.
    grid.spacing.push_back(
        std::exp2(std::ceil(std::log2((to - from) / static_cast<double>(grid.shape[k])))));
  }
  return grid;
}

void expect_the_cpus(const Geometry& sites, const Grid& grid, FieldOptions options) {
  const OnDevice copy(sites);
  const Buffer<double> plain =
      cuda::distance_field<double>(copy.view, grid, options).distance.to_host();
  options.nearest = options.gradient = true;
  const Field<double> expected = distance_field<double>(sites, grid, options);
  const cuda::Field<double> ours = cuda::distance_field<double>(copy.view, grid, options);
  EXPECT_TRUE(plain == expected.distance);
  EXPECT_TRUE(ours.distance.to_host() == expected.distance);
  EXPECT_TRUE(ours.nearest.to_host() == expected.nearest);
  EXPECT_TRUE(ours.gradient.to_host() == expected.gradient);
}

TEST_F(Cuda, FieldsAreTheCpus) {
  for_each_kind_of_scene([&](Kind kind, int dim, bool is_double, Layout layout) {
    for (const int count : {20, 600}) {
      const Scene scene = make_scene(kind, dim, is_double, layout, count, random);
      const double side = std::pow(count, 1.0 / dim);
      const double middle = layout != Layout::kFarAway ? 0 : is_double ? 5.4e11 : 5.4e5;
      const Grid grid = make_grid(dim, middle - std::ceil(side), middle + side, random);
      expect_the_cpus(scene.view(), grid, {});
      expect_the_cpus(scene.view(), grid, {.band = 0.25, .is_signed = count == 20});
      if (kind == Kind::kBalls) expect_the_cpus(Balls({scene.lo, dim}, 0.5), grid, {.band = 1});
    }
  });
}

TEST_F(Cuda, PeriodicFieldsAreTheCpus) {
  for_each_kind_of_scene([&](Kind kind, int dim, bool is_double, Layout layout) {
    if (kind == Kind::kBoxes || layout >= Layout::kFarAway) return;
    const Scene scene = make_scene(kind, dim, is_double, layout, is_double ? 3 : 100, random);
    const Cell cell = make_cell(dim, 4, layout != Layout::kLattice, random);
    expect_the_cpus(scene.view(), make_grid(dim, -3, 5, random),
                    {.band = dim == 2 ? 0.5 : HUGE_VAL, .cell = &cell});
  });
}

TEST_F(Cuda, WindowsAndEmptyFields) {
  const Scene scene = make_scene(Kind::kPoints, 3, false, Layout::kUniform, 50, random);
  const Grid grid{{-2, -2, -2}, {0.1, 0.2, 0.05}, {40, 20, 300}};
  for (int thin = 0; thin < 8; ++thin) {
    FieldOptions options{.start = {3, 5, 7}, .stop = grid.shape};
    for (int k = 0; k < 3; ++k) {
      if ((thin >> k & 1) != 0) options.stop[k] = options.start[k] + 1;
    }
    expect_the_cpus(scene.view(), grid, options);
  }
  expect_the_cpus(scene.view(), grid, {.start = {1, 1, 1}, .stop = {4, 1, 4}});
  expect_the_cpus(Points({{}, 3}), grid, {});
}

TEST_F(Cuda, FloatValuesGoToOut) {
  const Scene scene = make_scene(Kind::kPoints, 2, false, Layout::kUniform, 50, random);
  const Grid grid{{-4, -4}, {0.1, 0.1}, {80, 70}};
  const OnDevice sites(scene.view());
  const cuda::Array<float> out(std::size_t{80} * 70, {});
  cuda::distance_field(std::span(out.data(), out.size()), sites.view, grid);
  const Field<double> expected = distance_field<double>(scene.view(), grid);
  EXPECT_TRUE(std::ranges::equal(out.to_host(), expected.distance, {}, {},
                                 [](double value) { return static_cast<float>(value); }));
  EXPECT_THROW(cuda::distance_field(std::span(out.data(), 7), sites.view, grid),
               std::invalid_argument);
}

}  // namespace
}  // namespace abut::test
