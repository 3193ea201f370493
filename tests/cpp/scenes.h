// Seeded scenes that are hard on a search, and their pairs by brute force.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "abut/abut.h"

namespace abut::test {

enum class Layout : std::uint8_t {
  kUniform,
  kLattice,  // full of exact ties
  kTenths,   // ties that rounding decides
  kDuplicates,
  kClusters,  // at many scales
  kFarAway,   // map coordinates
  kGiants,    // a few huge or unbounded elements, and strays
  kCount
};

struct Scene {
  Kind kind;
  int dim;
  bool is_double;
  std::vector<double> lo{}, hi{}, radii{};
  std::vector<float> lo32{}, hi32{}, radii32{};

  std::size_t size() const { return radii.size(); }

  void scale(double factor) {
    for (auto* values : {&lo, &hi, &radii}) {
      for (double& value : *values) value *= factor;
    }
    round();
  }

  void round() {
    if (is_double) return;
    for (auto [wide, narrow] : {std::pair{&lo, &lo32}, {&hi, &hi32}, {&radii, &radii32}}) {
      narrow->assign(wide->begin(), wide->end());
      wide->assign(narrow->begin(), narrow->end());
    }
  }

  Geometry view() const {
    const Rows low(is_double ? Numbers(lo) : Numbers(lo32), dim);
    if (kind == Kind::kPoints) return Points(low);
    if (kind == Kind::kBalls) return Balls(low, is_double ? Numbers(radii) : Numbers(radii32));
    return Boxes(low, {is_double ? Numbers(hi) : Numbers(hi32), dim});
  }
};

/// Elements about 1 apart and up to 1 across.
inline Scene make_scene(Kind kind, int dim, bool is_double, Layout layout, int count,
                        std::mt19937& random) {
  Scene scene{kind, dim, is_double};
  std::uniform_real_distribution<double> unit;
  const double side = std::pow(count, 1.0 / dim);
  const double step = layout == Layout::kLattice ? 0.5 : layout == Layout::kTenths ? 0.1 : 0;
  const auto draw = [&](double most) {
    return step != 0 ? std::round(unit(random) * most / step) * step : unit(random) * most;
  };
  for (int row = 0; row < count; ++row) {
    const bool odd_one = layout == Layout::kGiants && random() % 60 == 0;
    const double spread = layout == Layout::kClusters ? std::pow(1e-3, random() % 4) : 1;
    scene.radii.push_back(kind == Kind::kBalls ? draw(odd_one ? side : 0.5) * spread : 0);
    for (int k = 0; k < dim; ++k) {
      double lo = (draw(side) - std::floor(side / 2)) * spread;
      if (layout == Layout::kDuplicates) lo = std::floor(lo / side * 2.5);
      if (layout == Layout::kFarAway) lo += is_double ? 5.4e11 : 5.4e5;
      if (odd_one && random() % 4 == 0) lo *= 1e12;
      double hi = kind == Kind::kBoxes ? lo + draw(1) * spread : lo;
      if (odd_one && kind == Kind::kBoxes && random() % 2 == 0) lo = -HUGE_VAL;
      if (odd_one && kind == Kind::kBoxes && random() % 2 == 0) hi = HUGE_VAL;
      scene.lo.push_back(lo);
      scene.hi.push_back(hi);
    }
  }
  scene.round();
  return scene;
}

inline bool is_pair(const Scene& a, std::size_t i, const Scene& b, std::size_t j, double within) {
  const double* const a_lo = &a.lo[i * a.dim];
  const double* const a_hi = &a.hi[i * a.dim];
  const double* const b_lo = &b.lo[j * a.dim];
  const double* const b_hi = &b.hi[j * a.dim];
  double squared = 0;
  bool overlap = true;
  for (int k = 0; k < a.dim; ++k) {
    const double gap = std::max(std::max(a_lo[k] - b_hi[k], b_lo[k] - a_hi[k]), 0.0);
    squared += gap * gap;
    overlap &= gap == 0;
  }
  if (a.kind == Kind::kBoxes && b.kind == Kind::kBoxes && within == 0) return overlap;
  const double reach = a.radii[i] + b.radii[j] + within;
  return squared <= reach * reach;
}

/// In lexicographic order. `b` may be null.
inline Buffer<Pair> brute_force(const Scene& a, const Scene* b, double within) {
  const Scene& second = b != nullptr ? *b : a;
  Buffer<Pair> found;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = b != nullptr ? 0 : i + 1; j < second.size(); ++j) {
      if (is_pair(a, i, second, j, within)) {
        found.push_back({static_cast<int>(i), static_cast<int>(j)});
      }
    }
  }
  return found;
}

/// Runs `body` on each instruction set that the CPU has.
template <class Body>
void on_each_instruction_set(const Body& body) {
  const std::vector<std::string> names = info().instruction_sets;
  for (const std::string& name : names) {
    SCOPED_TRACE(name);
    set_instruction_set(name);
    ASSERT_EQ(info().instruction_set, name);
    body();
  }
  set_instruction_set(names.front());
}

}  // namespace abut::test
