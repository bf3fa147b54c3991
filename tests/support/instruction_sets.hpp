// Tests of the CPU's kernels as each kind of processor would run them.
#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace heddle::test {

template <class Test>
void with_each_instruction_set(const Test& test) {
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    SCOPED_TRACE(hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets & -targets);
    test();
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace heddle::test
