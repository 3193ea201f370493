// The formulas that scalar code, SIMD lanes and CUDA share. Each is a branch-free template over its
// number type `V`, written with named operations.
//
// There is no guard and no namespace here: `scalar.h` and `lanes-inl.h` include this file inside
// theirs, after they define the operations and ABUT_FORMULA.

#include "geometry/cull-inl.h"
#include "geometry/gap-inl.h"
#include "geometry/morton-inl.h"
#include "geometry/triangle-inl.h"
