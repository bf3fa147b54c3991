// A visitor made of lambdas.
#pragma once

namespace heddle {

template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

}  // namespace heddle
