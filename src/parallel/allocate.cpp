// The memory behind `Buffer`. malloc hands freed pages back to the system, and faulting them in
// again on the next call can take longer than the call's work, so a few freed blocks are kept.
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "abut/buffer.h"

namespace abut::detail {
namespace {

constexpr int kSmallestBits = 15;
constexpr int kLargestBits = 25;
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kMostKept = 0;
#else
constexpr std::size_t kMostKept = std::size_t{64} << 20;
#endif

// Blocks start on a cache line. The byte before one says how far that is from malloc's address.
// Unlike aligned_alloc, this keeps realloc, which grows a large block without copying it.
constexpr std::size_t kLine = 64;

unsigned char* base_of(void* block) {
  auto* const bytes = static_cast<unsigned char*>(block);
  return bytes != nullptr ? bytes - bytes[-1] : nullptr;
}

void free_block(void* block) { std::free(base_of(block)); }

void* resize_block(void* block, std::size_t bytes, std::size_t kept) {
  const std::size_t old_offset = static_cast<unsigned char*>(block) - base_of(block);
  auto* const base = static_cast<unsigned char*>(std::realloc(base_of(block), bytes + kLine));
  if (base == nullptr) throw std::bad_alloc();
  const std::size_t offset = kLine - reinterpret_cast<std::uintptr_t>(base) % kLine;
  if (offset != old_offset) std::memmove(base + offset, base + old_offset, kept);
  base[offset - 1] = static_cast<unsigned char>(offset);
  return base + offset;
}

// Four sizes for each power of two. It has no lock that a fork could leave held.
using Shelf = std::array<std::atomic<void*>, 4>;
std::array<Shelf, 4 * (kLargestBits - kSmallestBits) + 1> shelves;
std::atomic<std::size_t> kept_bytes{0};

bool has_shelf(std::size_t bytes) {
  return kMostKept != 0 && bytes >= 1U << kSmallestBits && bytes <= 1U << kLargestBits;
}

std::size_t shelf_for(std::size_t bytes) {
  const int bits = static_cast<int>(std::bit_width(bytes - 1)) - 1;
  return 4 * (bits - kSmallestBits) + ((bytes - 1) >> (bits - 2)) - 3;
}

std::size_t size_on(std::size_t shelf) {
  return (4 + shelf % 4) << (shelf / 4 + kSmallestBits - 2);
}

void* take(std::size_t shelf) {
  for (std::atomic<void*>& place : shelves[shelf]) {
    if (void* const block = place != nullptr ? place.exchange(nullptr) : nullptr) {
      kept_bytes -= size_on(shelf);
      return block;
    }
  }
  return nullptr;
}

// Returns the block that there is no place for.
void* put(std::size_t shelf, void* block) {
  for (std::size_t other = shelves.size(); other-- > 0;) {
    while (kept_bytes + size_on(shelf) > kMostKept) {
      void* const evicted = take(other);
      if (evicted == nullptr) break;
      free_block(evicted);
    }
  }
  kept_bytes += size_on(shelf);
  for (std::atomic<void*>& place : shelves[shelf]) {
    block = place.exchange(block);
    if (block == nullptr) return nullptr;
  }
  kept_bytes -= size_on(shelf);
  return block;
}

void prefer_huge_pages([[maybe_unused]] Allocation allocation) {
#ifdef MADV_HUGEPAGE
  if (allocation.bytes < (std::size_t{4} << 20)) return;
  const std::size_t into_page =
      reinterpret_cast<std::uintptr_t>(allocation.data) % static_cast<std::size_t>(getpagesize());
  madvise(static_cast<char*>(allocation.data) - into_page, allocation.bytes + into_page,
          MADV_HUGEPAGE);
#endif
}

}  // namespace

Allocation reallocate(Allocation old, std::size_t bytes, std::size_t kept) {
  Allocation fresh{nullptr, bytes};
  if (has_shelf(bytes)) {
    fresh.bytes = size_on(shelf_for(bytes));
    if (fresh.bytes == old.bytes) return old;
    fresh.data = take(shelf_for(bytes));
  }
  if (fresh.data != nullptr) {
    std::copy_n(static_cast<const char*>(old.data), kept, static_cast<char*>(fresh.data));
    release(old);
    return fresh;
  }
  fresh.data = resize_block(kept != 0 ? old.data : nullptr, fresh.bytes, kept);
  if (kept == 0) release(old);
  prefer_huge_pages(fresh);
  return fresh;
}

void release(Allocation allocation) noexcept {
  const auto [data, bytes] = allocation;
  free_block(has_shelf(bytes) ? put(shelf_for(bytes), data) : data);
}

}  // namespace abut::detail
