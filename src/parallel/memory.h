#pragma once

#include <cstdint>
#include <span>

#include "abut/buffer.h"

namespace abut {

/// Results below this many bytes are not worth asking `available_memory` about.
inline constexpr std::uint64_t kSmallResult = std::uint64_t{128} << 20;

/// The bytes that this process can still take without starving the machine, its container or its
/// address-space limit. Linux grants any allocation and kills later, so large results ask first.
std::uint64_t available_memory();

/// Throws `OutOfMemory` unless `bytes` are available for `what`, and suggests using `instead`.
void require_memory(std::uint64_t bytes, const char* what, const char* instead);

/// Appends to a result whose size is not known beforehand, with `require_memory` when it grows.
template <class T>
void append_checked(Buffer<T>& out, std::span<const T> items, const char* what,
                    const char* instead) {
  const std::size_t size = out.size() + items.size();
  if (size > out.capacity()) require_memory(size / 2 * sizeof(T), what, instead);
  out.resize(size);
  std::ranges::copy(items, out.end() - items.size());
}

}  // namespace abut
