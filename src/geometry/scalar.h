// The formulas on single numbers, in plain C++ and in CUDA.
#pragma once

#include <cmath>
#include <cstdint>

#undef ABUT_FORMULA
#ifdef __CUDACC__
#define ABUT_SCALAR __host__ __device__ inline
#else
#define ABUT_SCALAR inline
#endif
#define ABUT_FORMULA ABUT_SCALAR

namespace abut::scalar {

// Highway's names and meanings.
// clang-format off
template <class T> ABUT_SCALAR T Add(T a, T b) { return a + b; }
template <class T> ABUT_SCALAR T Sub(T a, T b) { return a - b; }
template <class T> ABUT_SCALAR T Mul(T a, T b) { return a * b; }
template <class T> ABUT_SCALAR T MulAdd(T a, T b, T c) { return a * b + c; }
template <class T> ABUT_SCALAR T Min(T a, T b) { return a < b ? a : b; }
template <class T> ABUT_SCALAR T Max(T a, T b) { return a > b ? a : b; }
template <class T> ABUT_SCALAR T Sqrt(T a) { return std::sqrt(a); }
template <class T> ABUT_SCALAR T And(T a, T b) { return a & b; }
template <class T> ABUT_SCALAR T Or(T a, T b) { return a | b; }
template <class T> ABUT_SCALAR bool Le(T a, T b) { return a <= b; }
template <class T> ABUT_SCALAR bool Gt(T a, T b) { return a > b; }
template <class T> ABUT_SCALAR T IfThenElse(bool mask, T yes, T no) { return mask ? yes : no; }
template <int kBits, class T> ABUT_SCALAR T ShiftLeft(T a) { return a << kBits; }
/// A constant of the same type as the first argument.
template <class T, class U> ABUT_SCALAR T Like(T /*model*/, U value) { return static_cast<T>(value); }
// clang-format on

#include "geometry/formulas-inl.h"

}  // namespace abut::scalar
