#pragma once

#include "field/sites.h"

namespace abut {

/// Points or balls. They are culled and compared in float32, and near ties are settled in float64.
std::unique_ptr<Sites> make_round_sites(const OwnedGeometry& set, const Samples& samples);

}  // namespace abut
