// Which samples are inside a mesh (see `solid/surface.h`).
#pragma once

#include "field/sites.h"
#include "solid/surface.h"

namespace abut {

/// For a box that no triangle comes near. Beside a hole it may be unknown.
Side side_of(const Surface& surface, const Samples& samples, const IndexBox& box);

/// Negates the values inside. `counts` is overwritten.
void sign_block(const Surface& surface, const Samples& samples, Block3& block,
                Buffer<std::int32_t>& counts);

}  // namespace abut
