#pragma once

#include <hwy/cache_control.h>

#include <cstddef>
#include <span>

namespace abut {

/// How many turns ahead a loop of random reads should ask for its memory.
inline constexpr std::size_t kAhead = 24;

/// Asks for numbers that will soon be read in no order.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T* first, std::size_t count = 1) {
  for (std::size_t i = 0; i < count; i += 64 / sizeof(T)) hwy::Prefetch(first + i);
}

}  // namespace abut
