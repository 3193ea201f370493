#include "hash_grid/sorted_grid.h"

#include <numeric>

#include "abut/hash_grid.h"
#include "parallel/loops.h"
#include "parallel/prefetch.h"

namespace abut {
namespace {

constexpr std::size_t kChunk = 8192;
constexpr std::size_t kPlacesForBody = 2;
constexpr std::uint32_t kUnbounded = 2047;

// Calls `body(read)`, where `read(row)` is a `GridShape` whose layout the compiler knows.
template <class Body>
void with_reader(const Geometry& geometry, const Body& body) {
  with_precision(geometry.lo().is_double(), [&]<class T>(T) {
    with_dim(geometry.dim(), [&](auto dim) {
      body([&geometry, dim, lo = geometry.lo().data<T>(),
            hi = geometry.hi().data<T>()](std::size_t row) {
        GridShape shape{.grown = geometry.radius(row)};
        for (int k = 0; k < kGridAxes; ++k) {
          shape.low[k] = k < dim ? lo[row * dim + k] : 0;
          shape.high[k] = k < dim ? hi[row * dim + k] : 0;
        }
        return shape;
      });
    });
  });
}

// Fills `levels`, and gives each row its level's octave in `keys`. Returns each octave's level.
template <class Read>
std::vector<std::uint16_t> find_levels(SortedGrid& grid, std::size_t count, double within,
                                       const Read& read, Buffer<std::uint32_t>& keys) {
  std::vector<double> sizes(std::min<std::size_t>(count, 128));
  for (std::size_t i = 0; i < sizes.size(); ++i)
    sizes[i] = read(i * count / sizes.size()).size(within);
  const bool is_active = count > HashGridOptions().activation_threshold;
  const double per_span = is_active ? 1 / fitting_span(sizes) : kInfinity;

  struct Octave {
    std::size_t bodies = 0;
    double largest = 0;
  };
  std::vector<Octave> octaves(kUnbounded + 1);
  for (std::size_t row = 0; row < count; ++row) {
    const double size = read(row).size(within);
    Octave& octave = octaves[keys[row] = std::bit_cast<std::uint64_t>(size * per_span) >> 52];
    ++octave.bodies;
    if (size > octave.largest) [[unlikely]]
      octave.largest = size;
  }
  std::vector<std::uint16_t> level_of(octaves.size());
  std::size_t position = 0;
  std::size_t place = 0;
  for (std::size_t key = 0; key < octaves.size(); ++key) {
    const auto [bodies, largest] = octaves[key];
    if (bodies == 0) continue;
    level_of[key] = static_cast<std::uint16_t>(grid.levels.size());
    const std::size_t wanted = std::min(bodies * kPlacesForBody, (bodies << 30) / count);
    const Cells cells =
        key == kUnbounded || bodies <= 8 ? Cells() : Cells(grid.dim, largest, wanted);
    grid.levels.push_back({largest, cells, position, position + bodies, place});
    position += bodies;
    place += cells.places();
  }
  grid.starts.assign_size(place + 2);
  return level_of;
}

}  // namespace

SortedGrid::SortedGrid(const Geometry& geometry, double within, std::string_view name)
    : kind(geometry.kind()),
      dim(geometry.dim()),
      rows(geometry.size() + kPacketSize),
      places(geometry.size()) {
  check(geometry, name);
  const std::size_t count = geometry.size();
  numbers.reshape(first_upper_field() + dim + (kind == Kind::kBalls ? 1 : 0), count);
  Buffer<std::uint32_t> keys(count);
  with_reader(geometry, [&](const auto& read) {
    const std::vector<std::uint16_t> level_of = find_levels(*this, count, within, read, keys);
    parallel_chunks(count, kChunk, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const Level& level = levels[level_of[keys[row]]];
        keys[row] = level.first_place + level.cells.place_of(level.cells.cell_of(read(row)));
      }
    });

    // A counting sort. Counts lie one ahead, so that placing the bodies turns them into the starts.
    std::ranges::fill(starts, 0);
    for (const std::uint32_t key : keys) ++starts[key + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::size_t row = 0; row < count; ++row) {
      const std::uint32_t position = starts[keys[row] + 1]++;
      rows[position] = static_cast<std::int32_t>(row);
      places[position] = keys[row];
    }
    std::fill(rows.begin() + count, rows.end(), 0);

    parallel_chunks(count, kChunk, [&](std::size_t begin, std::size_t end) {
      for (std::size_t position = begin; position < end; ++position) {
        const std::size_t later = rows[std::min(position + kAhead, end - 1)];
        for (const Numbers* corners : {&geometry.lo(), &geometry.hi()}) {
          prefetch(corners->data<float>() + later * dim * (corners->is_double() ? 2 : 1));
        }
        const GridShape shape = read(rows[position]);
        for (int k = 0; k < kGridAxes; ++k) {
          if (k < dim) numbers[k][position] = shape.low[k];
          if (k < dim && kind == Kind::kBoxes) numbers[dim + k][position] = shape.high[k];
        }
        if (kind == Kind::kBalls) numbers[dim][position] = shape.grown;
      }
    });
  });
}

}  // namespace abut
