#include "core/fork.hpp"

#include <pthread.h>

namespace heddle {

int Origin::forks_ = (pthread_atfork(nullptr, nullptr, [] { ++forks_; }), 0);

}  // namespace heddle
