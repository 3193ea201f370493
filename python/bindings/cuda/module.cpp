// The module `_cuda`, which is loaded only when an array on a GPU is met.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "abut/cuda.h"

namespace nb = nanobind;

namespace abut::python {
namespace {

#ifdef ABUT_CUDA_ON_TBB
using Memory = nb::device::cpu;
#else
using Memory = nb::device::cuda;
#endif

using Reals = nb::ndarray<nb::ro, nb::c_contig>;
using Shape = std::vector<std::size_t>;
/// The kind, two arrays or one, and the radius of all.
using Set = std::tuple<int, Reals, std::optional<Reals>, double>;
/// The device, the stream's handle, and the object that must outlive memory of that stream.
using Queue = std::tuple<int, std::uintptr_t, nb::object>;

cuda::Stream stream_of(const Queue& queue) {
  return {std::bit_cast<CUstream_st*>(std::get<1>(queue)), std::get<0>(queue)};
}

Numbers numbers_of(const Reals& array) {
  if (array.dtype() == nb::dtype<double>())
    return {static_cast<const double*>(array.data()), array.size()};
  if (array.dtype() == nb::dtype<float>())
    return {static_cast<const float*>(array.data()), array.size()};
  throw std::invalid_argument("arrays on a GPU must be float32 or float64");
}

Geometry geometry_of(const Set& set) {
  const auto& [kind, first, second, radius] = set;
  const auto rows_of = [](const Reals& array) {
    return Rows(numbers_of(array), static_cast<int>(array.shape(1)));
  };
  if (static_cast<Kind>(kind) == Kind::kPoints) return Points(rows_of(first));
  if (!second) return Balls(rows_of(first), radius);
  if (static_cast<Kind>(kind) == Kind::kBoxes) return Boxes(rows_of(first), rows_of(*second));
  return Balls(rows_of(first), numbers_of(*second));
}

template <class Number, class Item>
nb::object to_dlpack(const cuda::Array<Item>& array, const Shape& shape, const Queue& queue) {
  struct Owned {
    nb::object stream;
    cuda::Array<Item> array;
  };
  const nb::capsule owner(new Owned{std::get<2>(queue), array},
                          [](void* owned) noexcept { delete static_cast<Owned*>(owned); });
  return nb::cast(nb::ndarray<nb::array_api>(array.data(), shape.size(), shape.data(), owner,
                                             nullptr, nb::dtype<Number>(), Memory::value,
                                             std::get<0>(queue)));
}

// Calls `verb` with one set or two, without the interpreter's lock.
template <class Verb>
auto search(const Verb& verb, const Queue& queue, const Set& a, const std::optional<Set>& b,
            const PairOptions& options) {
  const nb::gil_scoped_release release;
  return b ? verb(geometry_of(a), geometry_of(*b), options, stream_of(queue))
           : verb(geometry_of(a), options, stream_of(queue));
}

nb::object find_pairs(const Queue& queue, const Set& a, const std::optional<Set>& b, double within,
                      bool sort, const Cell* cell) {
  const auto found = search([](const auto&... all) { return cuda::pairs(all...); }, queue, a, b,
                            {.within = within, .sort = sort, .cell = cell});
  return to_dlpack<std::int32_t>(found, {found.size(), 2}, queue);
}

std::uint64_t count_pairs(const Queue& queue, const Set& a, const std::optional<Set>& b,
                          double within, const Cell* cell) {
  return search([](const auto&... all) { return cuda::count_pairs(all...); }, queue, a, b,
                {.within = within, .cell = cell});
}

nb::tuple find_contacts(const Queue& queue, const Set& a, const std::optional<Set>& b,
                        double within, bool sort, const Cell* cell) {
  const auto found = search([](const auto&... all) { return cuda::contacts(all...); }, queue, a, b,
                            {.within = within, .sort = sort, .cell = cell});
  const std::size_t count = found.pairs.size();
  const Shape rows{count, static_cast<std::size_t>(found.dim)};
  return nb::make_tuple(to_dlpack<std::int32_t>(found.pairs, {count, 2}, queue),
                        to_dlpack<double>(found.distance, {count}, queue),
                        to_dlpack<double>(found.normal, rows, queue),
                        to_dlpack<std::int32_t>(found.shifts, rows, queue),
                        to_dlpack<double>(found.point_a, rows, queue),
                        to_dlpack<double>(found.point_b, rows, queue));
}

template <class T>
nb::tuple field_of(const Queue& queue, const Set& sites, const Grid& grid,
                   const FieldOptions& options, Shape shape,
                   const std::optional<nb::ndarray<nb::c_contig>>& out) {
  const cuda::Field<T> field = [&] {
    const nb::gil_scoped_release release;
    if (!out) return cuda::distance_field<T>(geometry_of(sites), grid, options, stream_of(queue));
    return cuda::distance_field(std::span(static_cast<T*>(out->data()), out->size()),
                                geometry_of(sites), grid, options, stream_of(queue));
  }();
  const nb::object values = out ? nb::none() : to_dlpack<T>(field.distance, shape, queue);
  const nb::object labels =
      options.nearest ? to_dlpack<std::int32_t>(field.nearest, shape, queue) : nb::none();
  shape.push_back(shape.size());
  return nb::make_tuple(values, labels,
                        options.gradient ? to_dlpack<T>(field.gradient, shape, queue) : nb::none());
}

}  // namespace
}  // namespace abut::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's signature
NB_MODULE(ABUT_MODULE, module) {
  using namespace abut::python;
  const auto plain = nb::arg();
  const auto set = nb::arg().noconvert();
  const auto maybe = nb::arg().noconvert().none();
  module.def("why_unavailable", abut::cuda::why_unavailable);
  module.def("peak_memory", [] { return abut::cuda::peak_memory(); });
  module.def("synchronize", [](const Queue& queue) {
    const nb::gil_scoped_release release;
    abut::cuda::synchronize(stream_of(queue));
  });
  module.def("pairs", find_pairs, plain, set, maybe, plain, plain, maybe);
  module.def("count_pairs", count_pairs, plain, set, maybe, plain, maybe);
  module.def("contacts", find_contacts, plain, set, maybe, plain, plain, maybe);
  module.def("field32", field_of<float>, plain, set, plain, plain, plain, maybe);
  module.def("field64", field_of<double>, plain, set, plain, plain, plain, maybe);
}
