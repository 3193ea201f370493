// All threading is behind these loops. Results stay repeatable as long as the pieces of work
// depend on the input alone and are joined in order.
#pragma once

#include <algorithm>
#include <cstddef>

#include "parallel/function_ref.h"

namespace abut {

/// How many threads a loop would use now.
int thread_count();

/// Calls `body(i)` for each i below `count`, and can be interrupted between any two. With
/// `threaded` false they run inline, which suits work that takes less than waking a thread.
void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> body, bool threaded = true);

constexpr std::size_t chunk_count(std::size_t size, std::size_t chunk) {
  return (size + chunk - 1) / chunk;
}

/// Calls `body(begin, end)` on consecutive ranges of `chunk` indices below `size`.
template <class Body>
void parallel_chunks(std::size_t size, std::size_t chunk, const Body& body) {
  parallel_for(chunk_count(size, chunk),
               [&](std::size_t i) { body(i * chunk, std::min(size, (i + 1) * chunk)); });
}

}  // namespace abut
