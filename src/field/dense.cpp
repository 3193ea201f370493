#include <stdexcept>
#include <string>

#include "field/cascade.h"
#include "field/periodic_sites.h"
#include "field/rows.h"
#include "parallel/interrupt.h"
#include "parallel/memory.h"

namespace abut {
namespace {

template <class T>
class DenseSink : public FieldSink {
 public:
  DenseSink(const Sites& sites, const Samples& samples, bool is_signed, T* values, Field<T>& rest)
      : sites_(sites), samples_(samples), is_signed_(is_signed), values_(values), rest_(rest) {}

  void fill(const IndexBox& box, Side side) override {
    const auto value =
        static_cast<T>(is_signed_ && side == Side::kInside ? -samples_.band : samples_.band);
    for_each_row(box, [&](const Index3& first) {
      if (first[1] == box.lo[1]) poll_interrupt();
      const std::size_t at = samples_.offset(first);
      std::fill_n(values_ + at, box.size(2), value);
      if (!rest_.nearest.empty()) std::fill_n(&rest_.nearest[at], box.size(2), -1);
      if (!rest_.gradient.empty())
        std::fill_n(&rest_.gradient[at * samples_.dim], std::size_t{1} * box.size(2) * samples_.dim,
                    T{0});
    });
  }

  void take(const Block3& block) override {
    for_each_row(block.box, [&](const Index3& first) {
      const std::size_t at = samples_.offset(first);
      write_row(sites_, samples_, block, first, is_signed_, values_ + at,
                rest_.nearest.empty() ? nullptr : &rest_.nearest[at],
                rest_.gradient.empty() ? nullptr : &rest_.gradient[at * samples_.dim]);
    });
  }

 private:
  const Sites& sites_;
  const Samples& samples_;
  bool is_signed_;
  T* values_;
  Field<T>& rest_;
};

template <class T>
Field<T> compute(const std::span<T>* out, const Operand& operand, const Grid& grid,
                 const FieldOptions& options) {
  const Samples samples(grid, options);
  const std::size_t count = samples.count();
  if (out != nullptr) samples.check_out(out->size());
  const std::size_t values = out == nullptr ? count : 0;
  const std::size_t labels = options.nearest ? count : 0;
  const std::size_t slopes = options.gradient ? count * samples.dim : 0;
  require_memory((values + slopes) * sizeof(T) + labels * sizeof(std::int32_t), "the field",
                 "a band with sparse_distance_field, or a memory map as out");
  std::optional<PeriodicSites> images;
  if (options.cell != nullptr) images.emplace(operand, *options.cell, samples);
  const std::unique_ptr<Sites> sites =
      make_sites(images ? images->view() : operand, samples, options.is_signed);
  Field<T> field{Buffer<T>(values), Buffer<std::int32_t>(labels), Buffer<T>(slopes)};
  DenseSink<T> sink(*sites, samples, options.is_signed,
                    out != nullptr ? out->data() : field.distance.data(), field);
  run_cascade(*sites, samples, options.nearest || options.gradient || sizeof(T) > sizeof(float),
              sink, options.progress);
  if (images) {
    for (std::int32_t& label : field.nearest) label = label >= 0 ? images->rows[label] : -1;
  }
  return field;
}

}  // namespace

template <Real T>
Field<T> distance_field(const Operand& sites, const Grid& grid, const FieldOptions& options) {
  return compute<T>(nullptr, sites, grid, options);
}

template <Real T>
Field<T> distance_field(std::span<T> out, const Operand& sites, const Grid& grid,
                        const FieldOptions& options) {
  return compute<T>(&out, sites, grid, options);
}

template Field<float> distance_field(const Operand&, const Grid&, const FieldOptions&);
template Field<double> distance_field(const Operand&, const Grid&, const FieldOptions&);
template Field<float> distance_field(std::span<float>, const Operand&, const Grid&,
                                     const FieldOptions&);
template Field<double> distance_field(std::span<double>, const Operand&, const Grid&,
                                      const FieldOptions&);

}  // namespace abut
