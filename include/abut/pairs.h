// All pairs of elements whose distance is at most `within`, in one set or between two.
//
// The answer is that of the plain formula in float64, in the same order on every thread count and
// instruction set. Bad input throws `std::invalid_argument`, and too large a result `OutOfMemory`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "abut/buffer.h"
#include "abut/cell.h"
#include "abut/tree.h"

namespace abut {

/// Two rows: the smaller first in one set, and (row of a, row of b) between two.
using Pair = std::array<std::int32_t, 2>;

inline constexpr std::size_t kMaxChunk = std::size_t{1} << 28;

/// All give the same set of pairs.
enum class Method : std::uint8_t {
  kAuto,
  kTree,
  kGrid,  ///< up to 3D; a `Tree`, solids or a cell still get the tree
};

struct PairOptions {
  double within = 0;
  bool sort = false;              ///< lexicographic order, for `pairs` and `contacts`
  Method method = Method::kAuto;  ///< for `pairs`
  const Cell* cell = nullptr;     ///< then two rows are one pair, but each image is a contact
};

Buffer<Pair> pairs(const Operand& a, const PairOptions& options = {});
Buffer<Pair> pairs(const Operand& a, const Operand& b, const PairOptions& options = {});

/// Replaces the contents of `out`, and reuses its memory.
void pairs(Buffer<Pair>& out, const Operand& a, const PairOptions& options = {});
void pairs(Buffer<Pair>& out, const Operand& a, const Operand& b, const PairOptions& options = {});

/// Stores no pairs.
std::uint64_t count_pairs(const Operand& a, const PairOptions& options = {});
std::uint64_t count_pairs(const Operand& a, const Operand& b, const PairOptions& options = {});

/// The result of `pairs`, a piece at a time. It keeps its own copy of the geometry.
class PairStream {
 public:
  struct State;
  explicit PairStream(std::unique_ptr<State> state);
  PairStream(PairStream&& other) noexcept;
  PairStream& operator=(PairStream&& other) noexcept;
  ~PairStream();

  /// Replaces the contents of `out` with the next `chunk` pairs, or all that remain. Returns
  /// whether there were any.
  bool next(Buffer<Pair>& out, std::size_t chunk = std::size_t{1} << 20);

 private:
  std::unique_ptr<State> state_;
};

PairStream iter_pairs(const Operand& a, const PairOptions& options = {});
PairStream iter_pairs(const Operand& a, const Operand& b, const PairOptions& options = {});

}  // namespace abut
