// Which instruction sets get kernels. Include this before any Highway header.
#pragma once

// Further x86 targets would lengthen the build without speeding up these kernels. Highway gives
// x86 the lowest 15 bits.
#define ABUT_KEPT_X86_TARGETS (HWY_AVX3 | HWY_AVX2 | HWY_SSE4)
// Vectors of unknown size (SVE, RVV) can be neither members nor operands. Arm uses NEON.
#ifdef __riscv
#define HWY_COMPILE_ONLY_SCALAR
#elif defined(__aarch64__) && !defined(__ARM_FEATURE_SVE)
#define HWY_COMPILE_ONLY_STATIC
#elif defined(__aarch64__)
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#else
#define HWY_DISABLED_TARGETS (((1LL << 15) - 1) & ~ABUT_KEPT_X86_TARGETS)
#endif

#include <hwy/targets.h>
