// A most-significant-digit radix sort of 64-bit words. It is offered a pass at a time because the
// tree builder sorts each range only as far as its splits need.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace abut {

using Word = std::uint64_t;

/// Copies `from` to `to`, stably sorted by the highest digit in which the words differ, and returns
/// that digit's lowest bit. Bits below `lowest_bit` are ignored. If no other bit differs, it copies
/// nothing and returns nothing. Digits are sized so that the last pass leaves about `run` words
/// equal.
std::optional<int> radix_pass(std::span<const Word> from, Word* to, int lowest_bit, int run);

/// For a handful of words.
void insertion_sort(std::span<Word> words);

/// Sorts `words`, overwriting as many in `scratch`.
void radix_sort(std::span<Word> words, Word* scratch);

}  // namespace abut
