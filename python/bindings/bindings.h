// What the binding files share. The package around them converts and documents the arguments.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>

#include "abut/abut.h"

namespace abut::python {

namespace nb = nanobind;

/// Contiguous float32 or float64.
using Reals = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

/// A `Geometry` with the arrays that it views.
struct View {
  Geometry geometry;
  Reals first, second;
};

/// Takes a `View` or a `Tree`.
Operand operand_of(nb::handle object);

/// Runs `work` without the GIL, and lets Ctrl-C stop it.
void run_unlocked(const std::function<void()>& work);

template <class Work>
auto unlocked(const Work& work) {
  std::optional<decltype(work())> result;
  run_unlocked([&] { result.emplace(work()); });
  return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access): or else it threw
}

/// Calls `verb` unlocked with one operand, or with two unless `b` is None.
template <class Verb>
auto with_operands(nb::handle a, nb::handle b, const Verb& verb) {
  const Operand first = operand_of(a);
  if (b.is_none()) return unlocked([&] { return verb(first); });
  const Operand second = operand_of(b);
  return unlocked([&] { return verb(first, second); });
}

/// A NumPy array of `Number` that owns the buffer. With `columns` it is two-dimensional.
template <class Number, class T>
nb::object to_array(Buffer<T> buffer, std::size_t columns = 0) {
  const std::size_t size = buffer.size() * (sizeof(T) / sizeof(Number));
  buffer.reserve(1);  // NumPy wants an address
  auto held = std::make_unique<Buffer<T>>(std::move(buffer));
  const nb::capsule owner(held.get(), [](void* p) noexcept { delete static_cast<Buffer<T>*>(p); });
  void* const data = held.release()->data();
  using Array = nb::ndarray<nb::numpy, Number>;
  return (columns != 0 ? Array(data, {size / columns, columns}, owner) : Array(data, {size}, owner))
      .cast();
}

void bind_geometry(nb::module_& module);
void bind_tree(nb::module_& module);
void bind_pairs(nb::module_& module);

}  // namespace abut::python
