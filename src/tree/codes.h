// Sort keys: a 30-bit Morton code of the element's centre above its 32-bit row.
#pragma once

#include <span>
#include <string_view>

#include "abut/geometry.h"
#include "parallel/radix_sort.h"

namespace abut {

inline constexpr int kRowBits = 32;

inline std::int32_t row_of(Word word) { return static_cast<std::int32_t>(word); }

/// Writes a word for each row, and refuses bad rows. The lattice spans a sample of the centres, so
/// that a stray element does not coarsen it.
void encode(const Geometry& geometry, std::string_view name, Word* words);

/// Gives `words` new codes on a lattice that spans just their own centres.
void encode_again(const Geometry& geometry, std::span<Word> words);

}  // namespace abut
