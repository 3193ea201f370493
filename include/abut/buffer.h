// The array that results come in.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace abut {

/// A result that cannot fit in memory, refused before the machine runs out.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message) : message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // unlike a string, it is copied without throwing
};

namespace detail {

struct Allocation {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// At least `bytes` bytes that start with the first `kept` of `old`, which is given up.
Allocation reallocate(Allocation old, std::size_t bytes, std::size_t kept);
void release(Allocation allocation) noexcept;

}  // namespace detail

/// A contiguous range like `std::vector`, except that new items are left uninitialised: clearing
/// them would cost a good share of a search. It starts on a cache line, and keeps its memory when
/// it shrinks.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;
  using const_iterator = const T*;

  Buffer() = default;
  explicit Buffer(std::size_t size) { resize(size); }
  Buffer(const Buffer& other) { *this = other; }
  Buffer(Buffer&& other) noexcept { swap(other); }
  ~Buffer() { detail::release(memory_); }

  Buffer& operator=(const Buffer& other) {
    if (this != &other) {
      assign_size(other.size());
      std::copy(other.begin(), other.end(), begin());
    }
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  friend bool operator==(const Buffer& a, const Buffer& b) { return std::ranges::equal(a, b); }

  T* data() { return static_cast<T*>(memory_.data); }
  const T* data() const { return static_cast<const T*>(memory_.data); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size_; }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return memory_.bytes / sizeof(T); }
  bool empty() const { return size_ == 0; }

  void clear() { size_ = 0; }
  void reserve(std::size_t count) {
    if (count > capacity()) {
      memory_ = detail::reallocate(memory_, count * sizeof(T), size_ * sizeof(T));
    }
  }
  void resize(std::size_t size) {
    if (size > capacity()) reserve(std::max(size, capacity() + capacity() / 2));
    size_ = size;
  }
  void shrink_to_fit() {
    const std::size_t bytes = std::max<std::size_t>(size_, 1) * sizeof(T);
    if (bytes < memory_.bytes) memory_ = detail::reallocate(memory_, bytes, bytes);
  }
  /// `resize` that does not keep the contents.
  void assign_size(std::size_t size) {
    clear();
    resize(size);
  }
  void push_back(T item) {
    resize(size_ + 1);
    data()[size_ - 1] = item;
  }
  void swap(Buffer& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
  }

 private:
  detail::Allocation memory_;
  std::size_t size_ = 0;
};

}  // namespace abut
