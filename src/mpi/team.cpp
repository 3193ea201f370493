#include "mpi/team.h"

#include <exception>
#include <numeric>
#include <stdexcept>
#include <string>

namespace abut::mpi {
namespace {

enum class Failure : std::uint8_t { kNone, kInput, kMemory, kOther };

}  // namespace

void accumulate(Starts& counts) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), std::size_t{0});
}

void Team::together(FunctionRef<void()> work) {
  Failure failure = Failure::kNone;
  std::array<char, 256> text{};
  std::exception_ptr thrown;
  const auto note = [&](Failure kind, std::string_view what) {
    failure = kind;
    thrown = std::current_exception();
    what.copy(text.data(), text.size() - 1);
  };
  try {
    work();
  } catch (const std::invalid_argument& error) {
    note(Failure::kInput, error.what());
  } catch (const std::bad_alloc& error) {
    note(Failure::kMemory, error.what());
  } catch (...) {
    note(Failure::kOther, "the search was stopped");
  }
  const std::vector<Failure> failures = gather_one(failure);
  const auto first =
      std::ranges::find_if(failures, [](Failure one) { return one != Failure::kNone; });
  if (first == failures.end()) return;
  const auto culprit = first - failures.begin();
  const std::string message =
      "rank " + std::to_string(culprit) + ": " + gather_one(text)[culprit].data();
  if (failure == Failure::kOther) std::rethrow_exception(thrown);
  if (*first == Failure::kInput) throw std::invalid_argument(message);
  if (*first == Failure::kMemory) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

Starts Team::announce(const Starts& outgoing) {
  Starts counts(size);
  for (int other = 0; other < size; ++other) counts[other] = outgoing[other + 1] - outgoing[other];
  Starts incoming(size + 1);
  transport_.all_to_all(std::as_bytes(std::span(counts)),
                        std::as_writable_bytes(std::span(incoming).first(size)));
  bytes_sent += sizeof(std::size_t) * (size - 1);
  accumulate(incoming);
  return incoming;
}

void Team::share_out(void* items, const Starts& starts, std::size_t item_bytes) {
  const auto part = [&](int owner) {
    return std::span(static_cast<std::byte*>(items) + starts[owner] * item_bytes,
                     (starts[owner + 1] - starts[owner]) * item_bytes);
  };
  std::vector<Transport::Message> messages;
  for (int step = 1; step < size; ++step) {
    const int other = (rank + step) % size;
    messages.push_back({other, false, part(other)});
    messages.push_back({other, true, part(rank)});
  }
  bytes_sent += part(rank).size() * (size - 1);
  transport_.transfer(messages);
}

void Team::exchange(void* from, const Starts& outgoing, void* to, const Starts& incoming,
                    std::size_t item_bytes) {
  std::vector<Transport::Message> messages;
  for (const bool is_outgoing : {false, true}) {
    const Starts& starts = is_outgoing ? outgoing : incoming;
    auto* const base = static_cast<std::byte*>(is_outgoing ? from : to);
    for (int step = 1; step < size; ++step) {  // so that not all start with rank 0
      const int other = (rank + step) % size;
      const std::size_t end = starts[other + 1] * item_bytes;
      for (std::size_t at = starts[other] * item_bytes; at < end;
           at += transport_.largest_message) {
        messages.push_back(
            {other, is_outgoing, {base + at, std::min(end - at, transport_.largest_message)}});
        bytes_sent += is_outgoing ? messages.back().bytes.size() : 0;
      }
    }
  }
  transport_.transfer(messages);
}

}  // namespace abut::mpi
