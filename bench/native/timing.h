#pragma once

#include <chrono>
#include <cstdint>
#include <span>

#include "abut/pairs.h"

/// What a timed call reports to the driver.
struct Timing {
  double seconds;
  std::uint64_t answer;  ///< the same for equal sets of pairs
};

/// Times `work`, which returns pairs.
template <class Work>
Timing time_pairs(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  const auto& found = work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::uint64_t answer = 0;
  for (const auto& [i, j] : found) {
    std::uint64_t hash = (static_cast<std::uint64_t>(i) << 32 | j) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
    answer += hash * hash + 1;
  }
  return {taken.count(), answer};
}
