#pragma once

#include <chrono>
#include <cstdint>

/// What a timed call reports to the driver.
struct Timing {
  double seconds;
  std::uint64_t answer;
};

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A sum over the pairs, which is the same for equal sets.
template <class Pairs>
std::uint64_t answer_of(const Pairs& pairs) {
  std::uint64_t answer = 0;
  for (const auto& [i, j] : pairs) {
    std::uint64_t hash = (static_cast<std::uint64_t>(i) << 32 | j) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
    answer += hash * hash + 1;
  }
  return answer;
}

/// Times `work`, which returns a reference to pairs.
template <class Work>
Timing time_pairs(const Work& work) {
  decltype(&work()) found = nullptr;
  const double seconds = seconds_of([&] { found = &work(); });
  return {seconds, answer_of(*found)};
}
