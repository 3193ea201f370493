#include "parallel/memory.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <new>
#include <string>

#ifndef _WIN32
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include "abut/buffer.h"

namespace abut {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

// Faulting in small pages can cost as much as the search that fills them.
void prefer_huge_pages([[maybe_unused]] detail::Allocation allocation) {
#ifdef MADV_HUGEPAGE
  if (allocation.bytes < (std::size_t{4} << 20)) return;
  const std::size_t into_page =
      reinterpret_cast<std::uintptr_t>(allocation.data) % static_cast<std::size_t>(getpagesize());
  madvise(static_cast<char*>(allocation.data) - into_page, allocation.bytes + into_page,
          MADV_HUGEPAGE);
#endif
}

#ifdef __linux__
// The number that follows `key` in a file, or its first word if there is no key.
std::uint64_t read_number(const char* path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::uint64_t number = 0;
  return file >> number ? number : kUnlimited;
}

std::uint64_t read_kilobytes(const char* path, const std::string& key) {
  const std::uint64_t number = read_number(path, key);
  return number == kUnlimited ? number : number * 1024;
}

std::uint64_t headroom(std::uint64_t limit, std::uint64_t used) {
  return used == kUnlimited ? limit : limit - std::min(limit, used);
}
#endif

}  // namespace

std::uint64_t available_memory() {
#if defined(__linux__)
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const std::uint64_t container =
      std::min(read_number("/sys/fs/cgroup/memory.max"),
               read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes"));
  const std::uint64_t free =
      std::min({read_kilobytes("/proc/meminfo", "MemAvailable:"),
                headroom(container, read_kilobytes("/proc/self/status", "VmRSS:")),
                headroom(address_space.rlim_cur, read_kilobytes("/proc/self/status", "VmSize:"))});
  return free / 10 * 9;
#elif defined(_WIN32)
  return kUnlimited;  // an allocation that cannot be backed fails by itself
#else
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize() / 4 * 3;
#endif
}

void require_memory(std::uint64_t bytes, const char* what, const char* instead) {
  if (bytes <= kSmallResult || bytes <= available_memory()) return;
  throw OutOfMemory(std::string(what) + " would take " + std::to_string(bytes >> 20) +
                    " MiB, which is more than is available: use " + instead);
}

namespace detail {

Allocation reallocate(Allocation old, std::size_t bytes, std::size_t kept) {
  const Allocation fresh{kept != 0 ? std::realloc(old.data, bytes) : std::malloc(bytes), bytes};
  if (fresh.data == nullptr) throw std::bad_alloc();
  if (kept == 0) release(old);
  prefer_huge_pages(fresh);
  return fresh;
}

void release(Allocation allocation) noexcept { std::free(allocation.data); }

}  // namespace detail
}  // namespace abut
