// The record starts with its version and its sizes. Those decide the rest of the .npy header, so
// loading needs no parser: it writes the header again and compares.
#include "world/archive.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

#include "world/pieces.h"

namespace abut {
namespace {

namespace fs = std::filesystem;
static_assert(std::endian::native == std::endian::little);

constexpr std::int64_t kVersion = 1;
constexpr std::size_t kHeaderSize = 2048;
constexpr std::string_view kHeaderStart{"\x93NUMPY\x01\x00\xF6\x07{'descr': [('abut_world', ", 36};

struct Lead {
  std::int64_t version, dim;
  std::array<std::int64_t, 5> rows;  // of each table
};

// Calls `visit(table)` in the order of `Lead::rows`.
template <class AnyScene, class Visit>
void for_each_table(AnyScene& scene, const Visit& visit) {
  visit(*scene.balls);
  visit(scene.obstacles);
  visit(scene.pieces);
  visit(scene.loads);
  visit(scene.touches);
}

// Calls `visit(name, span, shape)` for the fields between the lead and the checksum.
template <class AnyScene, class Visit>
void for_each_field(AnyScene& scene, const Visit& visit) {
  visit("time", std::span(&scene.time, 1), "");
  visit("next_ball_id", std::span(&scene.next_ball_id, 1), "");
  visit("next_obstacle_id", std::span(&scene.next_obstacle_id, 1), "");
  visit("load_unit", std::span(&scene.load_unit, 1), "");
  visit("gravity", std::span(scene.gravity), std::to_string(scene.dim) + ",");
  for_each_table(scene, [&](auto& table) {
    table.for_each_column(scene.dim, [&](const char* name, auto& column, int width) {
      visit(name, std::span(column),
            std::to_string(table.size()) + "," + (width != 1 ? std::to_string(width) : ""));
    });
  });
}

std::string header_of(const Scene& scene) {
  std::ostringstream text;
  text << kHeaderStart << "'<i8'), ('dim', '<i8'), ('table_rows', '<i8', (5,)), ";
  for_each_field(scene, [&]<class T, std::size_t kSize>(const char* name, std::span<T, kSize>,
                                                        const std::string& shape) {
    text << "('" << name << "', '<" << (std::is_floating_point_v<T> ? 'f' : 'i')
         << std::to_string(sizeof(T)) << "', (" << shape << ")), ";
  });
  text << "('checksum', '<u8')], 'fortran_order': False, 'shape': ()}";
  std::string header = text.str();
  header.resize(kHeaderSize - 1, ' ');
  return header + '\n';
}

std::uint64_t checksum_of(const Scene& scene) {
  std::uint64_t sum = 0;
  for_each_field(scene, [&](const char*, auto values, const std::string&) {
    for (const auto& value : values) {
      std::uint64_t word = 0;
      std::memcpy(&word, &value, sizeof(value));
      sum = std::rotl((sum ^ word) * 0x9E3779B97F4A7C15, 29) + 1;
    }
  });
  return sum;
}

[[noreturn]] void fail_on(const fs::path& path) {
  throw fs::filesystem_error("", path,
                             std::error_code(errno != 0 ? errno : EIO, std::generic_category()));
}

void write(const Scene& scene, const fs::path& draft, const fs::path& path) {
  Lead lead{kVersion, scene.dim, {}};
  auto rows = lead.rows.begin();
  for_each_table(scene, [&](const auto& table) { *rows++ = table.size(); });
  const std::uint64_t checksum = checksum_of(scene);
  std::ofstream file(draft, std::ios::binary);
  const auto put = [&](auto values) {
    file.write(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  };
  file << header_of(scene);
  put(std::span(&lead, 1));
  for_each_field(scene, [&](const char*, auto values, const std::string&) { put(values); });
  put(std::span(&checksum, 1));
  file.close();
  if (!file) fail_on(path);
}

// A file that passes the checksum may still have been made up.
bool is_sound(const Scene& scene) {
  const auto all = [](const auto& column, double least, double most) {
    return std::ranges::all_of(column, [&](auto value) {
      return static_cast<double>(value) >= least && static_cast<double>(value) <= most;
    });
  };
  const auto rises = [](const Buffer<std::int64_t>& ids, std::int64_t next) {
    return std::ranges::adjacent_find(ids, std::greater()) == ids.end() && next >= 0 &&
           next < std::int64_t{1} << 62 && (ids.empty() || ids.end()[-1] < next);
  };
  const BallTable& balls = *scene.balls;
  const ObstacleTable& obstacles = scene.obstacles;
  const double last_ball = static_cast<double>(balls.size()) - 1;
  const auto walls = static_cast<std::size_t>(scene.wall_count());
  bool sound = obstacles.size() >= walls && rises(balls.ids, scene.next_ball_id) &&
               rises(obstacles.ids, scene.next_obstacle_id) && std::isfinite(scene.time) &&
               scene.load_unit > 0 && std::isfinite(scene.load_unit) &&
               all(scene.gravity, -1e100, 1e100) && all(balls.radii, 1e-100, 1e100) &&
               all(balls.masses, 1e-100, 1e100) && all(balls.restitution, 0, 1) &&
               all(balls.friction, 0, 1e6) && all(obstacles.radii, 0, kMaxRadius) &&
               all(obstacles.friction, 0, 1e6) && all(scene.loads.owners, 0, last_ball) &&
               all(scene.loads.forces, -1e30, 1e30) &&
               all(scene.loads.partners, -static_cast<double>(obstacles.size()), last_ball) &&
               all(scene.touches.kinds, 0, static_cast<double>(Touched::kWall));
  for (std::size_t row = 0; sound && row < obstacles.size(); ++row) {
    const Touched kind = obstacles.kinds[row];
    sound = row < walls ? kind == Touched::kWall && obstacles.ids[row] + walls == row
                        : kind > Touched::kBall && kind < Touched::kWall;
    for (std::size_t i = row * scene.dim; i < (row + 1) * scene.dim; ++i)
      sound &= obstacles.lo[i] <= obstacles.hi[i];
  }
  for (std::size_t row = 0; sound && row < scene.touches.size(); ++row) {
    const std::int64_t id = scene.touches.ids[2 * row + 1];
    sound = scene.touches.kinds[row] != Touched::kWall || (id < 0 && id >= -scene.wall_count());
  }
  const auto pieces =
      static_cast<std::size_t>(std::ranges::count(obstacles.kinds, Touched::kOther));
  return sound && std::ranges::is_sorted(scene.pieces.ids) &&
         std::ranges::all_of(
             scene.pieces.ids,
             [&](std::int64_t id) { return std::ranges::binary_search(obstacles.ids, id); }) &&
         (pieces == 0 || scene.dim == 2 || scene.dim == 3) &&
         decode_pieces(scene.pieces.numbers).solids.size() == pieces;
}

}  // namespace

void save_scene(const Scene& scene, const fs::path& path) {
  const fs::path target = fs::weakly_canonical(path);
  const fs::path draft = target.parent_path() / (".abut-" + std::to_string(std::random_device()()));
  try {
    write(scene, draft, path);
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    fs::rename(draft, target);
  } catch (const fs::filesystem_error& error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw fs::filesystem_error("", path, error.code());
  }
}

Scene load_scene(const fs::path& path) {
  const auto require = [&](bool holds, const std::string& otherwise) {
    if (!holds) throw std::invalid_argument(path.string() + ": " + otherwise);
  };
  const std::uintmax_t file_size = fs::file_size(path);
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_on(path);
  const auto get = [&](auto values) {
    file.read(reinterpret_cast<char*>(values.data()), values.size_bytes());
  };
  std::string header(kHeaderSize, ' ');
  Lead lead{};
  get(std::span(header));
  get(std::span(&lead, 1));
  require(header.starts_with(kHeaderStart), "not a saved abut world");
  const std::string damaged = "the saved world is damaged or cut short";
  require(file.good(), damaged);
  require(lead.version <= kVersion, "the world has format version " + std::to_string(lead.version) +
                                        ", which needs a newer abut");
  require(lead.version == kVersion && lead.dim >= 1 && lead.dim <= kMaxWorldDim, damaged);

  Scene scene;
  scene.dim = static_cast<int>(lead.dim);
  scene.gravity.resize(scene.dim);
  auto rows = lead.rows.begin();
  for_each_table(scene, [&](auto& table) {
    require(static_cast<std::uintmax_t>(*rows) <= file_size / 12, damaged);
    resize(table, scene.dim, *rows++);
  });
  require(header == header_of(scene), damaged);
  for_each_field(scene, [&](const char*, auto values, const std::string&) { get(values); });
  std::uint64_t checksum = 0;
  get(std::span(&checksum, 1));
  require(file.good() && file.peek() == EOF && checksum == checksum_of(scene) && is_sound(scene),
          damaged);
  return scene;
}

}  // namespace abut
