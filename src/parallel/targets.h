// Which instruction sets get kernels. Include this before any Highway header.
#pragma once

// Further x86 targets would lengthen the build without speeding up these kernels. Highway gives
// x86 the lowest 15 bits.
#define ABUT_KEPT_X86_TARGETS (HWY_AVX3 | HWY_AVX2 | HWY_SSE4)
#define HWY_DISABLED_TARGETS (((1LL << 15) - 1) & ~ABUT_KEPT_X86_TARGETS)

#include <hwy/targets.h>
