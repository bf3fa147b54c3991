#include "gpu/readiness.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/cache.hpp"
#include "core/hash.hpp"
#include "gpu/pass.hpp"
#include "heddle/version.hpp"

namespace heddle::gpu {
namespace {

std::string mark_of(const std::string& device, std::uint64_t key) {
  return fmt::format("Heddle {} has compiled {:016x} for {}\n", version(), key, device);
}

}  // namespace

void Readiness::note(std::uint64_t key) {
  std::unique_lock lock{mutex_};
  if (!loaded_.insert(key).second) return;
  lock.unlock();
  // Among the kernels, so that it goes when they are deleted.
  if (!is_cached(device_, key)) cache::write("kernels", mark_of(device_, key), "");
}

bool Readiness::is_loaded(std::uint64_t key) {
  const std::scoped_lock lock{mutex_};
  return loaded_.contains(key);
}

bool Readiness::is_cached(const std::string& device, std::uint64_t key) {
  return cache::read("kernels", mark_of(device, key)).has_value();
}

std::uint64_t kernel_key(const Op& op) {
  Hash hash;
  hash << op.index();
  for (const ConstView* view : views_of(op).all()) {
    if (view) hash << view->dtype();
  }
  const auto magnitude = [](std::int64_t count) {
    return std::bit_width(static_cast<std::uint64_t>(count)) / 2;
  };
  if (const auto* filter = std::get_if<FilterOp>(&op)) {
    hash << filter->plan().structure
         << size_class_of(filter->input.shape()[0], filter->input.shape()[1]);
  } else if (const auto* gemm = std::get_if<GemmOp>(&op)) {
    // Each has kernels of its own up to a point.
    for (const std::int64_t side : {gemm->m(), gemm->n()})
      hash << magnitude(std::min<std::int64_t>(side, 2048));
  } else if (const auto* reduce = std::get_if<ReduceOp>(&op)) {
    hash << reduce->kind;
  }
  return hash.value;
}

}  // namespace heddle::gpu
