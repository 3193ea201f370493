#include "abut/runtime.h"

#include <stdexcept>

#include "parallel/loops.h"
#include "parallel/targets.h"

namespace abut {
namespace {

const std::vector<std::int64_t>& usable_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::string name_of(std::int64_t target) {
  if (target == HWY_AVX3) return "AVX-512";
  if (target == HWY_SCALAR || target == HWY_EMU128) return "portable";
  return hwy::TargetName(target);
}

}  // namespace

Info info() {
  Info result{ABUT_VERSION, {}, {}, thread_count(), {"cpu"}};
  for (const std::int64_t target : usable_targets()) {
    result.instruction_sets.push_back(name_of(target));
  }
  result.instruction_set = name_of(hwy::SupportedAndGeneratedTargets().front());
  return result;
}

void set_instruction_set(const std::string& name) {
  for (const std::int64_t target : usable_targets()) {
    if (name_of(target) == name) return hwy::SetSupportedTargetsForTest(target);
  }
  throw std::invalid_argument("the instruction set '" + name + "' is not available on this CPU");
}

}  // namespace abut
