#include <cstring>
#include <map>
#include <mutex>
#include <stdexcept>

#include "cuda/system.h"
#include "parallel/memory.h"

namespace abut::cuda {
namespace {

[[noreturn]] void refuse_memory(double bytes) {
  throw OutOfMemory("the GPU has no room for another " +
                    std::to_string(static_cast<std::uint64_t>(bytes / 1e6)) +
                    " MB: free some of its memory, or ask for a smaller result");
}

std::size_t bytes_of(std::size_t count, std::size_t item_bytes) {
  const double bytes = static_cast<double>(count) * static_cast<double>(item_bytes);
  if (bytes > 0x1p40) refuse_memory(bytes);
  return std::max<std::size_t>(count * item_bytes, 1);
}

}  // namespace

#ifdef __CUDACC__

namespace {

// The share of a device's memory that stays in the pool between calls.
constexpr std::uint64_t kKeptFraction = 16;

// A pool of our own leaves the settings of the device's default one to the program.
cudaMemPool_t pool_of(int device) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::lock_guard lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool == nullptr) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    require_success(cudaMemPoolCreate(&pool, &properties));
    std::size_t free = 0;
    std::size_t total = 0;
    require_success(cudaMemGetInfo(&free, &total));
    std::uint64_t kept = total / kKeptFraction;
    require_success(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  }
  return pool;
}

}  // namespace

void require_success(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory("the GPU is out of memory");
  throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

std::string why_unavailable() {
  int number = 0;
  if (cudaDriverGetVersion(&number) != cudaSuccess || number == 0)
    return "no NVIDIA driver is installed";
  const cudaError_t status = cudaGetDeviceCount(&number);
  return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

OnDevice::OnDevice(Stream& stream) {
  require_success(cudaGetDevice(&previous_));
  if (stream.device < 0) stream.device = previous_;
  if (stream.device != previous_) require_success(cudaSetDevice(stream.device));
}

OnDevice::~OnDevice() {
  int current = previous_;
  cudaGetDevice(&current);
  if (current != previous_) cudaSetDevice(previous_);
}

void require_on_device(const void* memory, const char* name, Stream stream) {
  cudaPointerAttributes attributes{};
  require_success(cudaPointerGetAttributes(&attributes, memory));
  if (attributes.type == cudaMemoryTypeManaged ||
      (attributes.type == cudaMemoryTypeDevice && attributes.device == stream.device))
    return;
  throw std::invalid_argument(std::string(name) + " is not in the memory of GPU " +
                              std::to_string(stream.device));
}

std::size_t peak_memory(Stream stream) {
  const OnDevice scope(stream);
  const cudaMemPool_t pool = pool_of(stream.device);
  std::uint64_t peak = 0;
  std::uint64_t zero = 0;
  require_success(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak));
  require_success(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
  return peak;
}

void synchronize(Stream stream) {
  const OnDevice scope(stream);
  require_success(cudaStreamSynchronize(stream.handle));
}

std::shared_ptr<void> detail::allocate(std::size_t count, std::size_t item_bytes, Stream stream) {
  const std::size_t bytes = bytes_of(count, item_bytes);
  const OnDevice scope(stream);
  void* memory = nullptr;
  const cudaError_t status =
      cudaMallocFromPoolAsync(&memory, bytes, pool_of(stream.device), stream.handle);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    refuse_memory(static_cast<double>(bytes));
  }
  require_success(status);
  return {memory, [stream](void* unused) mutable {
            try {
              const OnDevice owner(stream);
              cudaFreeAsync(unused, stream.handle);
            } catch (const std::runtime_error&) {  // CUDA has shut down, and the memory with it
            }
          }};
}

void detail::copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  const OnDevice scope(stream);
  require_success(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.handle));
  require_success(cudaStreamSynchronize(stream.handle));
}

#else

namespace {

std::atomic<std::size_t> used_bytes, peak_bytes;

}  // namespace

std::string why_unavailable() { return {}; }
OnDevice::OnDevice(Stream& stream) { stream.device = previous_; }
OnDevice::~OnDevice() = default;
void require_on_device(const void* /*memory*/, const char* /*name*/, Stream /*stream*/) {}
std::size_t peak_memory(Stream /*stream*/) { return peak_bytes.exchange(0); }
void synchronize(Stream /*stream*/) {}

std::shared_ptr<void> detail::allocate(std::size_t count, std::size_t item_bytes,
                                       Stream /*stream*/) {
  const std::size_t bytes = bytes_of(count, item_bytes);
  require_memory(bytes, "the result", "a smaller one");
  const auto memory = abut::detail::reallocate({}, bytes, 0);
  peak_bytes = std::max(peak_bytes.load(), used_bytes += bytes);
  return {memory.data, [memory, bytes](void* /*unused*/) {
            used_bytes -= bytes;
            abut::detail::release(memory);
          }};
}

void detail::copy(void* to, const void* from, std::size_t bytes, Stream /*stream*/) {
  if (bytes != 0) std::memcpy(to, from, bytes);
}

#endif

}  // namespace abut::cuda
