#include "cuda/probe.h"
#include "cuda/search.h"
#include "geometry/check.h"
#include "geometry/dispatch.h"

namespace abut::cuda {
namespace {

// While it counts, a leaf notes this many pairs. Only one that has more walks a second time.
template <class T>
constexpr std::uint32_t kNoted = sizeof(T) == sizeof(float) ? 16 : 6;

struct Set {
  Set(const Geometry& geometry, const char* name, const MaybeCell& cell, double within,
      Stream stream)
      : placed{{geometry, name, stream}, cell}, facts(survey(placed, within, stream)) {}

  std::size_t size() const { return placed.elements.size; }

  Placed placed;
  Survey facts;
};

// For each class, the node from which on all leaves are of that class plus `lead`, or wider.
template <class T>
Array<std::uint32_t> first_nodes_of(const Elements& elements, Nodes<T> tree, WidthClasses classes,
                                    std::uint32_t lead, Stream stream) {
  const Array<std::uint32_t> firsts(WidthClasses::kCount, stream);
  for_each(firsts.size(), stream, [=, first = firsts.data()] ABUT_DEVICE(std::size_t wanted) {
    std::uint32_t begin = 0;
    for (std::uint32_t end = tree.leaves; begin < end;) {
      const std::uint32_t middle = begin + (end - begin) / 2;
      const bool is_narrower = classes(elements[tree.nodes[middle].first]) < wanted + lead;
      begin = is_narrower ? middle + 1 : begin;
      end = is_narrower ? end : middle;
    }
    first[wanted] = begin == 0 ? tree.root() : tree.nodes[begin - 1].next;
  });
  return firsts;
}

template <class Probe>
void count_leaves(const Probe& probe, std::uint64_t* counts, std::int32_t* notes,
                  std::uint32_t most_notes, Stream stream) {
  const std::size_t leaves = probe.own_tree.leaves;
  for_each(leaves, stream, [=] ABUT_DEVICE(std::size_t leaf) {
    std::uint32_t count = 0;
    probe(leaf, [&](std::int32_t found, const Shift& /*shift*/) {
      if (count < most_notes) notes[count * leaves + leaf] = found;
      ++count;
    });
    counts[leaf] = count;
  });
}

template <class Probe>
void write_leaves(const Probe& probe, const std::uint64_t* starts, const std::int32_t* notes,
                  std::uint32_t most_notes, Pair* pairs, Shift* shifts, Stream stream) {
  const std::size_t leaves = probe.own_tree.leaves;
  for_each(leaves, stream, [=] ABUT_DEVICE(std::size_t leaf) {
    std::uint64_t at = starts[leaf];
    const std::uint64_t count = starts[leaf + 1] - at;
    if (count == 0) return;
    const std::int32_t row = probe.row_at(leaf);
    const auto write = [&](std::int32_t found, const Shift& shift) {
      if (shifts != nullptr) shifts[at] = shift;
      pairs[at++] = probe.pair_of(row, found);
    };
    if (count > most_notes) return probe(leaf, write);
    for (std::uint32_t i = 0; i < count; ++i) write(notes[i * leaves + leaf], Shift{});
  });
}

template <class T, bool kIsPeriodic>
Found run(const Set& a, const Set& b, const Rules& rules, Wanted wanted, Stream stream) {
  const Set& larger = a.size() >= b.size() ? a : b;
  const Set& smaller = a.size() >= b.size() ? b : a;
  const double typical = larger.facts.typical_width;
  const WidthClasses classes{typical != 0 ? typical : smaller.facts.typical_width, rules.within};

  // Within a class, the larger set looks for the smaller.
  const DeviceTree<T> larger_tree(larger.placed, larger.facts, classes, stream);
  const DeviceTree<T> smaller_tree =
      rules.one_set ? larger_tree : DeviceTree<T>(smaller.placed, smaller.facts, classes, stream);
  std::vector<Probe<T, kIsPeriodic>> probes;
  std::array<Array<std::uint32_t>, 2> firsts;
  const auto add_probe = [&](const Set& own, Nodes<T> own_tree, const Set& other, Nodes<T> tree) {
    const std::size_t lead = probes.size();
    if (!rules.one_set)
      firsts[lead] = first_nodes_of(other.placed.elements, tree, classes, lead, stream);
    probes.push_back({rules, own.placed, other.placed.elements, own_tree, tree,
                      other.facts.largest_radius, &own != &a, classes, firsts[lead].data()});
  };
  add_probe(larger, larger_tree.nodes, smaller, smaller_tree.nodes);
  if (!rules.one_set) add_probe(smaller, smaller_tree.nodes, larger, larger_tree.nodes);

  const bool has_shifts = kIsPeriodic && wanted == Wanted::kEveryImage;
  const std::uint32_t most_notes = wanted == Wanted::kCount || has_shifts ? 0 : kNoted<T>;
  const std::size_t leaves = a.size() + (rules.one_set ? 0 : b.size());
  const Array<std::uint64_t> starts(leaves + 1, stream);
  const Array<std::int32_t> notes(leaves * most_notes, stream);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const std::size_t first = i * larger.size();
    count_leaves(probes[i], starts.data() + first, notes.data() + first * most_notes, most_notes,
                 stream);
  }
  Found found{counts_to_starts(starts, stream), {}, {}};
  if (wanted == Wanted::kCount) return found;
  found.pairs = {found.count, stream};
  if (has_shifts) found.shifts = {found.count, stream};
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const std::size_t first = i * larger.size();
    write_leaves(probes[i], starts.data() + first, notes.data() + first * most_notes, most_notes,
                 found.pairs.data(), found.shifts.data(), stream);
  }
  return found;
}

struct Lexicographic {
  ABUT_SCALAR bool operator()(const Pair& a, const Pair& b) const {
    return a[0] != b[0] ? a[0] < b[0] : a[1] < b[1];
  }
  ABUT_SCALAR bool operator()(const Shift& a, const Shift& b) const { return is_forward(b - a); }
};

void sort(const Found& found, Stream stream) {
  Pair* const pairs = found.pairs.data();
  Shift* const shifts = found.shifts.data();
  if (shifts == nullptr)
    return thrust::sort(on({stream}), pairs, pairs + found.count, Lexicographic{});
  thrust::sort_by_key(on({stream}), shifts, shifts + found.count, pairs, Lexicographic{});
  thrust::stable_sort_by_key(on({stream}), pairs, pairs + found.count, shifts, Lexicographic{});
}

Rules rules_for(const Set& a, const Set& b, double within, Wanted wanted) {
  Rules rules{.within = within,
              .one_set = &a == &b,
              .boxes_suffice = within == 0 && a.placed.elements.kind == Kind::kBoxes &&
                               b.placed.elements.kind == Kind::kBoxes,
              .has_rivals = false,
              .most_steps = wanted == Wanted::kEveryImage ? kInfinity : 2,
              .magnitude = a.facts.magnitude + b.facts.magnitude};
  if (const MaybeCell& cell = a.placed.cell) {
    const double radii = a.facts.largest_radius + b.facts.largest_radius;
    rules.has_rivals = wanted != Wanted::kEveryImage && cell->has_rivals(within + radii);
    const double least = scalar::Max(a.facts.largest_radius + b.facts.smallest_radius,
                                     a.facts.smallest_radius + b.facts.largest_radius);
    check_image_count(scalar::Max(Translations::count_of(rules.steps(*cell, {}, radii)),
                                  Translations::count_of(rules.steps(*cell, {}, least)) *
                                      static_cast<double>(std::min(a.size(), b.size()))));
  }
  return rules;
}

}  // namespace

Found search(const Geometry& a, const Geometry* b, const PairOptions& options, Wanted wanted,
             Stream stream) {
  check_within(options.within);
  if (b != nullptr) check_same_dim("a", a.dim(), "b", b->dim());
  const MaybeCell cell = cell_of(options.cell, a.dim());
  const Set first(a, "a", cell, options.within, stream);
  std::optional<Set> other;
  const Set& second = b != nullptr ? other.emplace(*b, "b", cell, options.within, stream) : first;
  if (first.size() == 0 || second.size() == 0) return {0, {0, stream}, {}};

  const Rules rules = rules_for(first, second, options.within, wanted);
  const bool is_double = first.placed.elements.is_double() || second.placed.elements.is_double();
  Found found = with_precision(is_double, [&]<class T>(T) {
    return cell ? run<T, true>(first, second, rules, wanted, stream)
                : run<T, false>(first, second, rules, wanted, stream);
  });
  if (options.sort && wanted != Wanted::kCount) sort(found, stream);
  return found;
}

}  // namespace abut::cuda
