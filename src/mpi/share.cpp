#include "mpi/share.h"

#include <stdexcept>

#include "geometry/dispatch.h"
#include "parallel/memory.h"

namespace abut::mpi {
namespace {

class Shipment {
 public:
  Shipment(Team& team, const Parcels& parcels)
      : incoming(team.announce(parcels.starts)), team_(team), parcels_(parcels) {}

  // Sends `width` numbers for each row, from `number(row, k)`.
  template <class T, class Width, class Number>
  std::span<const T> column(Width width, const Number& number) {
    Buffer<T> packed;
    T* received = nullptr;
    team_.together([&] {
      if (incoming.back() > kMaxElements) throw OutOfMemory("one rank would get over 2e9 elements");
      const std::size_t bytes = sizeof(T) * width;
      require_memory((incoming.back() + parcels_.rows.size()) * bytes, "the exchange",
                     "more ranks");
      packed.resize(parcels_.rows.size() * width);
      received = reinterpret_cast<T*>(memory.emplace_back(incoming.back() * bytes).data());
      for (int other = 0; other < team_.size; ++other) {
        T* to = other == team_.rank ? received + incoming[other] * width
                                    : packed.data() + parcels_.starts[other] * width;
        for (std::size_t i = parcels_.starts[other]; i < parcels_.starts[other + 1]; ++i) {
          for (int k = 0; k < width; ++k) *to++ = static_cast<T>(number(parcels_.rows[i], k));
        }
      }
    });
    team_.exchange(packed.data(), parcels_.starts, received, incoming, sizeof(T) * width);
    return {received, incoming.back() * width};
  }

  Starts incoming;
  std::vector<Buffer<std::byte>> memory;

 private:
  Team& team_;
  const Parcels& parcels_;
};

}  // namespace

Share ship(Team& team, const Layout& layout, const Share& share, const Parcels& parcels) {
  Shipment shipment(team, parcels);
  const auto rows_of = [&](const Numbers& numbers) {
    return with_precision(layout.is_double, [&]<class T>(T) {
      return with_dim(layout.dim, [&](auto dim) {
        return Rows(
            shipment.column<T>(
                dim, [numbers, dim](std::size_t row, int k) { return numbers[row * dim + k]; }),
            dim);
      });
    });
  };
  const Rows lo = rows_of(share.geometry.lo());
  const auto geometry = [&]() -> Geometry {
    if (layout.kind == Kind::kPoints) return Points(lo);
    if (layout.kind == Kind::kBoxes) return Boxes(lo, rows_of(share.geometry.hi()));
    if (!layout.has_radii) return Balls(lo, layout.radius);
    return with_precision(layout.radii_are_double, [&]<class T>(T) {
      return Balls(lo, shipment.column<T>(Dim<1>{}, [&](std::size_t row, int) {
        return share.geometry.radius(row);
      }));
    });
  }();
  const auto ids =
      shipment.column<std::int64_t>(Dim<1>{}, [&](std::size_t row, int) { return share.ids[row]; });

  std::span<const std::int32_t> homes;
  if (!share.senders.empty()) {
    homes = shipment.column<std::int32_t>(Dim<1>{},
                                          [&](std::size_t row, int) { return share.homes[row]; });
  } else {
    team.together([&] {
      const std::size_t count = shipment.incoming.back();
      auto* const senders = reinterpret_cast<std::int32_t*>(
          shipment.memory.emplace_back(count * sizeof(std::int32_t)).data());
      for (int other = 0; other < team.size; ++other)
        std::fill(senders + shipment.incoming[other], senders + shipment.incoming[other + 1],
                  other);
      homes = {senders, count};
    });
  }
  return {geometry, ids, homes, std::move(shipment.incoming), std::move(shipment.memory)};
}

}  // namespace abut::mpi
