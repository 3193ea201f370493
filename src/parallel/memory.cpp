#include "parallel/memory.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#ifndef _WIN32
#include <sys/resource.h>
#include <unistd.h>
#endif

#include "abut/buffer.h"

namespace abut {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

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

}  // namespace abut
