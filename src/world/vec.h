// Small vectors whose length is a `Dim`.
#pragma once

#include <algorithm>
#include <array>

#include "abut/world.h"
#include "geometry/dispatch.h"

namespace abut {

template <int kDim>
inline constexpr int kAxes = kDim != 0 ? kDim : kMaxWorldDim;

template <int kDim>
struct Vec {
  Dim<kDim> dim;
  std::array<double, kAxes<kDim>> at;

  /// Each number is `of(axis)`.
  template <class Of>
  [[gnu::always_inline]] Vec(Dim<kDim> size, const Of& of) : dim(size) {
    if (kDim == 0) at = {};
    for (int k = 0; k < dim; ++k) at[k] = of(k);
  }
  static Vec load(Dim<kDim> size, const double* from) {
    return {size, [&](int k) { return from[k]; }};
  }
  static Vec zero(Dim<kDim> size) {
    return {size, [](int) { return 0.0; }};
  }
  void store(double* to) const {
    for (int k = 0; k < dim; ++k) to[k] = at[k];
  }

  double operator[](int axis) const { return at[axis]; }
  friend Vec operator+(const Vec& a, const Vec& b) {
    return {a.dim, [&](int k) { return a[k] + b[k]; }};
  }
  friend Vec operator-(const Vec& a, const Vec& b) {
    return {a.dim, [&](int k) { return a[k] - b[k]; }};
  }
  friend Vec operator*(const Vec& a, double factor) {
    return {a.dim, [&](int k) { return a[k] * factor; }};
  }
  friend double dot(const Vec& a, const Vec& b) {
    double sum = a[0] * b[0];
    for (int k = 1; k < a.dim; ++k) sum += a[k] * b[k];
    return sum;
  }
};

}  // namespace abut
