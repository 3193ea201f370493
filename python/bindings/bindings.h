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

using Ids = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Numbers numbers_of(const Reals& array);
Rows rows_of(const Reals& array);
/// `radii` has no axis if it is one for all.
Balls balls_of(const Reals& centers, const Reals& radii);
inline std::span<const std::int64_t> span_of(const Ids& ids) { return {ids.data(), ids.size()}; }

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

/// An object that owns `value`.
template <class T>
nb::capsule keep_alive(T value) {
  auto held = std::make_unique<T>(std::move(value));
  nb::capsule owner(held.get(), [](void* p) noexcept { delete static_cast<T*>(p); });
  static_cast<void>(held.release());  // NOLINT(bugprone-unused-return-value): the capsule has it
  return owner;
}

/// A NumPy array over memory that `owner` keeps. It is read-only if `Number` is const.
template <class Number>
nb::object view_of(nb::handle owner, Number* data, std::initializer_list<std::size_t> shape) {
  static std::remove_const_t<Number> nothing;  // NumPy wants an address
  return nb::ndarray<nb::numpy, Number>(data != nullptr ? data : &nothing, shape, owner).cast();
}

/// A NumPy array of `Number` that owns the buffer. With `columns` it is two-dimensional.
template <class Number, class T>
nb::object to_array(Buffer<T> buffer, std::size_t columns = 0) {
  const std::size_t size = buffer.size() * (sizeof(T) / sizeof(Number));
  auto* const data = reinterpret_cast<Number*>(buffer.data());
  const nb::capsule owner = keep_alive(std::move(buffer));
  return columns != 0 ? view_of(owner, data, {size / columns, columns})
                      : view_of(owner, data, {size});
}

void bind_geometry(nb::module_& module);
void bind_tree(nb::module_& module);
void bind_pairs(nb::module_& module);
void bind_hash_grid(nb::module_& module);
void bind_field(nb::module_& module);
void bind_proximity(nb::module_& module);
void bind_ranks(nb::module_& module);
void bind_output(nb::module_& module);
void bind_world(nb::module_& module);

}  // namespace abut::python
