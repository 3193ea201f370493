// Splits ranges of sorted codes at their highest differing bit, as in Karras, "Maximizing
// Parallelism in the Construction of BVHs, Octrees, and k-d Trees" (2012). Unlike there, it works
// from the top down, sorts a range only when its split needs it, and gives new codes to a range
// whose codes are all equal, so no outlier or cluster can exhaust the code's width.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "parallel/loops.h"
#include "parallel/radix_sort.h"
#include "tree/bvh.h"
#include "tree/codes.h"

namespace abut {
namespace {

constexpr int kUnsorted = 63;
constexpr int kCoincident = -1;
constexpr std::size_t kLargeBuild = 1 << 21;  // frees its words, for the columns to have the memory

struct Range {
  std::int32_t begin, end;
  int copy;        // which of the two arrays has its words
  int sorted_bit;  // they are in order from this bit up, or else one of the constants above

  std::int32_t size() const { return end - begin; }
};

// A subtree that one thread builds.
struct Piece {
  Range range;
  std::size_t first_node = 0, first_packet = 0;
  Buffer<Node> nodes{};
  Buffer<std::int32_t> packet_start{};
  Buffer<Range> waiting{};
};

}  // namespace

struct BuildMemory::Parts {
  Buffer<Word> words;
  Buffer<Node> top;  // in order, with each piece as one leaf
  Buffer<std::size_t> top_places;
  Buffer<Range> waiting;
  std::vector<Piece> pieces;
  std::size_t piece_count = 0;
};

BuildMemory::BuildMemory() : parts(std::make_unique<Parts>()) {}
BuildMemory::~BuildMemory() = default;

namespace {

// The first word that has `bit`, which some lack and the last one has.
std::int32_t first_with(const Word* words, std::int32_t count, Word bit) {
  std::int32_t last_without = 0;
  while (count > 1) {
    const std::int32_t half = count / 2;
    last_without += (words[last_without + half] & bit) == 0 ? half : 0;
    count -= half;
  }
  return last_without + 1;
}

void set_extent(Node* node, bool is_leaf) {
  node->extent = is_leaf ? 1 : 1 + node[1].extent + node[1 + node[1].extent].extent;
}

// The last of `nodes` is a packet. Splits it down to single words, without a branch on the shape:
// the split between two neighbours reaches, on each side, to the first split at a higher bit.
void append_descendants(std::span<Word> words, Buffer<Node>& nodes) {
  insertion_sort(words);
  const int count = static_cast<int>(words.size());
  const std::size_t root = nodes.size() - 1;
  const std::int32_t base = nodes[root].begin;
  nodes.resize(root + 2 * words.size() - 1);

  // Each split is a byte of these, to be compared with all others at once.
  constexpr Word kOnes = 0x0101010101010101;
  std::array<Word, 2> heights{};
  std::array<int, kPacketSize> height{};
  for (int i = 0; i + 1 < count; ++i) {
    height[i] = static_cast<int>(std::bit_width(words[i] ^ words[i + 1]));
    heights[i / 8] |= static_cast<Word>(height[i]) << (i % 8 * 8);
  }
  const auto bits_above = [](Word bytes, int least) {
    return static_cast<unsigned>(
        ((bytes + (127 - least) * kOnes) >> 7 & kOnes) * 0x0102040810204080 >> 56);
  };
  std::array<int, kPacketSize> first{}, end{}, place{};
  for (int i = 0; i + 1 < count; ++i) {
    const unsigned higher = bits_above(heights[0], height[i]) | bits_above(heights[1], height[i])
                                                                    << 8;
    first[i] = static_cast<int>(std::bit_width(higher & ((1U << i) - 1)));
    end[i] = i + 1 + std::countr_zero((higher | 1U << (count - 1)) >> i);
    ++place[first[i]];
  }
  // In depth-first order, the nodes that start at a word come right before its leaf, largest first.
  for (int i = 0, next = 0; i < count; ++i, ++next) {
    place[i] = next += place[i];
    nodes[root + next] = {base + i, base + i + 1, 0, 0};
  }
  for (int i = 0; i + 1 < count; ++i) {
    nodes[root + --place[first[i]]] = {base + first[i], base + end[i], 0, 0};
  }
}

class Splitter {
 public:
  Splitter(const Geometry& geometry, std::string_view name, int leaf_size, Buffer<Word>& words)
      : geometry_(geometry),
        leaf_size_(leaf_size),
        smallest_(std::min(leaf_size, kPacketSize)),
        words_(words) {
    words_.assign_size(2 * geometry.size());
    encode(geometry, name, words_.data());
  }

  void split_top(BuildMemory::Parts& parts) {
    const auto size = static_cast<std::int32_t>(geometry_.size());
    const std::int32_t piece_size = std::max(2 * kGroupSize, size / 32);
    descend({0, size, 0, kUnsorted}, parts.waiting, [&](const Range& range) {
      const bool is_piece = range.size() <= piece_size;
      parts.top.push_back({range.begin, range.end, is_piece ? 1U : 0U, 0});
      if (is_piece) {
        parts.pieces.resize(std::max(parts.pieces.size(), parts.piece_count + 1));
        parts.pieces[parts.piece_count++].range = range;
      }
      return !is_piece;
    });
  }

  void split_piece(Piece& piece, std::int32_t* order) {
    const std::size_t room = std::max<std::size_t>(piece.range.size(), 256);
    piece.nodes.assign_size(4 * room / (leaf_size_ + 1));
    piece.packet_start.assign_size(room / 8);
    piece.nodes.clear();
    piece.packet_start.clear();
    std::int32_t leaves_end = 0;
    std::int32_t packets_end = 0;
    descend(piece.range, piece.waiting, [&](const Range& range) {
      if (range.begin >= leaves_end) {
        piece.nodes.push_back({range.begin, range.end, 0, 0});
        if (range.size() <= leaf_size_) leaves_end = range.end;
      }
      if (range.size() <= kPacketSize && range.begin >= packets_end) {
        piece.packet_start.push_back(range.begin);
        packets_end = range.end;
      }
      if (leaf_size_ == 1 && range.size() <= kPacketSize) {
        append_descendants(words_of(range, range.copy), piece.nodes);
      } else if (range.size() > smallest_) {
        return true;
      }
      copy_rows(range, piece.range.end, order);
      return false;
    });
    for (std::size_t i = piece.nodes.size(); i-- > 0;) {
      Node& node = piece.nodes[i];
      if (leaf_size_ == 1) {
        node.extent = 2 * static_cast<std::uint32_t>(node.size()) - 1;
      } else {
        set_extent(&node, node.size() <= leaf_size_);
      }
    }
  }

 private:
  std::span<Word> words_of(const Range& range, int copy) {
    return {&words_[copy * geometry_.size() + range.begin], static_cast<std::size_t>(range.size())};
  }

  void copy_rows(const Range& range, std::int32_t piece_end, std::int32_t* order) {
    const Word* const words = words_of(range, range.copy).data();
    // A fixed count needs no branch, and the ranges that follow overwrite the surplus.
    if (range.size() > 1 && piece_end - range.begin >= kPacketSize) {
      std::transform(words, words + kPacketSize, order + range.begin, row_of);
    } else {
      std::transform(words, words + range.size(), order + range.begin, row_of);
    }
  }

  // Visits ranges depth first, and splits those for which `visit` returns true.
  template <class Visit>
  void descend(Range range, Buffer<Range>& waiting, const Visit& visit) {
    waiting.clear();
    waiting.reserve(64);
    for (;;) {
      if (visit(range)) {
        const std::int32_t middle = split(range);
        waiting.push_back({middle, range.end, range.copy, range.sorted_bit});
        range.end = middle;
      } else if (waiting.empty()) {
        return;
      } else {
        range = waiting[waiting.size() - 1];
        waiting.resize(waiting.size() - 1);
      }
    }
  }

  std::int32_t split(Range& range) {
    while (range.sorted_bit != kCoincident) {
      const std::span<Word> words = words_of(range, range.copy);
      const Word differing = words.front() ^ words.back();
      if (differing >> range.sorted_bit != 0) {
        return range.begin + first_with(words.data(), range.size(), std::bit_floor(differing));
      }
      if (sort_further(range)) continue;
      encode_again(geometry_, words);
      if (!sort_further(range)) range.sorted_bit = kCoincident;
    }
    // No split separates these, so fill the packets.
    const std::int32_t unit = range.size() > kPacketSize ? kPacketSize : 1;
    return range.begin + (range.size() + unit - 1) / unit / 2 * unit;
  }

  // Returns false if all codes are equal.
  bool sort_further(Range& range) {
    const std::span<Word> words = words_of(range, range.copy);
    if (range.size() <= kPacketSize) {
      insertion_sort(words);
      range.sorted_bit = kRowBits;
      return (words.front() ^ words.back()) >> kRowBits != 0;
    }
    const std::optional<int> bit =
        radix_pass(words, words_of(range, 1 - range.copy).data(), kRowBits, smallest_ / 3 + 1);
    if (bit) range = {range.begin, range.end, 1 - range.copy, *bit};
    return bit.has_value();
  }

  const Geometry& geometry_;
  int leaf_size_;
  int smallest_;
  Buffer<Word>& words_;
};

void join(Bvh& bvh, BuildMemory::Parts& parts) {
  const std::span<Piece> pieces(parts.pieces.data(), parts.piece_count);
  std::size_t nodes = 0;
  std::size_t packets = 0;
  auto piece = pieces.begin();
  parts.top_places.clear();
  for (const Node& node : parts.top) {
    parts.top_places.push_back(nodes);
    if (node.extent == 0) {
      ++nodes;
      continue;
    }
    piece->first_node = std::exchange(nodes, nodes + piece->nodes.size());
    piece->first_packet = std::exchange(packets, packets + piece->packet_start.size());
    ++piece;
  }
  bvh.nodes.assign_size(nodes);
  bvh.packet_start.assign_size(packets + 1);
  bvh.packet_start[packets] = static_cast<std::int32_t>(bvh.size());
  parallel_for(
      pieces.size(),
      [&](std::size_t i) {
        std::ranges::copy(pieces[i].nodes, &bvh.nodes[pieces[i].first_node]);
        std::ranges::copy(pieces[i].packet_start, &bvh.packet_start[pieces[i].first_packet]);
      },
      nodes > 16384);
  for (std::size_t i = parts.top.size(); i-- > 0;) {
    if (parts.top[i].extent == 0)
      set_extent(&(bvh.nodes[parts.top_places[i]] = parts.top[i]), false);
  }
}

void find_blocks_and_groups(Bvh& bvh) {
  bvh.blocks.clear();
  bvh.groups.clear();
  std::int32_t groups_end = 0;
  std::int32_t packet = 0;
  for (std::uint32_t i = 0; i < bvh.nodes.size();) {
    Node& node = bvh.nodes[i];
    node.block = static_cast<std::int32_t>(bvh.blocks.size());
    if (node.size() <= kGroupSize && node.begin >= groups_end) {
      bvh.groups.push_back(i);
      groups_end = node.end;
    }
    if (node.size() > kBlockSize) {
      ++i;
      continue;
    }
    bvh.blocks.push_back({i, packet, 0});
    packet += (node.size() + kPacketSize - 1) / kPacketSize;
    while (bvh.packet_start[packet] < node.end) ++packet;
    i += node.extent;
  }
  bvh.blocks.push_back({static_cast<std::uint32_t>(bvh.nodes.size()), packet, 0});
}

void split_all(Bvh& bvh, const Geometry& geometry, std::string_view name,
               BuildMemory::Parts& parts) {
  parts.top.clear();
  parts.piece_count = 0;
  if (geometry.size() != 0) {
    Splitter splitter(geometry, name, bvh.leaf_size, parts.words);
    splitter.split_top(parts);
    parallel_for(parts.piece_count,
                 [&](std::size_t i) { splitter.split_piece(parts.pieces[i], bvh.order.data()); });
  }
  join(bvh, parts);
}

}  // namespace

void build(Bvh& bvh, const Geometry& geometry, int leaf_size, std::string_view name,
           const BuildMemory& memory) {
  bvh.leaf_size = leaf_size;
  bvh.keeps_order_of_equals = true;
  bvh.order.clear();
  bvh.order.reserve(geometry.size() + kPacketSize);  // a packet's rows are loaded as a whole
  bvh.order.resize(geometry.size());
  split_all(bvh, geometry, name, *memory.parts);
  if (geometry.size() > kLargeBuild) memory.parts->words = {};
  find_blocks_and_groups(bvh);
  fit(bvh, geometry);
}

void build_unsorted(Bvh& bvh, const Geometry& geometry, std::string_view name) {
  check(geometry, name);
  const auto size = static_cast<std::int32_t>(geometry.size());
  bvh.order.reserve(size + kPacketSize);
  bvh.order.resize(size);
  std::ranges::iota(bvh.order, 0);
  bvh.packet_start.resize(chunk_count(size, kPacketSize) + 1);
  for (std::int32_t start = 0; std::int32_t& one : bvh.packet_start)
    one = std::min(std::exchange(start, start + kPacketSize), size);
  const auto halve = [&](this const auto& self, std::int32_t begin, std::int32_t end) -> void {
    const std::size_t node = bvh.nodes.size();
    bvh.nodes.push_back({begin, end, 1, 0});
    if (end - begin <= kBlockSize) return;
    const std::int32_t middle = begin + chunk_count(end - begin, kBlockSize) / 2 * kBlockSize;
    self(begin, middle);
    self(middle, end);
    set_extent(&bvh.nodes[node], false);
  };
  if (size != 0) halve(0, size);
  bvh.is_sorted = false;
  bvh.blocks.reserve(2);
  find_blocks_and_groups(bvh);
  fit(bvh, geometry);
}

}  // namespace abut
