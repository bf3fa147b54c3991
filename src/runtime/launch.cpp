// A user's kernel: which device runs it, and how its arrays get there and back.
#include <algorithm>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/strided.hpp"
#include "gpu/user_kernel.hpp"
#include "heddle/copy.hpp"
#include "runtime/queue_state.hpp"
#include "runtime/registry.hpp"

namespace heddle {
namespace {

std::span<const std::string_view> apis_for(Dialect dialect) {
  return std::span{gpu_apis}.subspan(dialect == Dialect::opencl,
                                     dialect == Dialect::portable ? 2 : 1);
}

/// The first card, else the first device.
detail::Backend& any_for(Dialect dialect) {
  detail::Backend* first = nullptr;
  for (const std::string_view api : apis_for(dialect)) {
    for (const Platform& platform : platforms(api)) {
      for (const Device& device : platform.devices) {
        if (device.info().kind == "gpu") return device.backend();
        if (!first) first = &device.backend();
      }
    }
  }
  // Asking for one by name throws the reason for its absence.
  return first ? *first : Device{apis_for(dialect).back()}.backend();
}

gpu::Backend& device_for(const Queue& queue, Dialect dialect, std::span<const Argument> arguments) {
  detail::Backend* backend = queue.state().pinned();
  for (const Argument& argument : arguments) {
    detail::Backend* const holder = detail::holder_of(argument.array);
    if (holder && backend && holder != backend) {
      fail_input("launch: it runs on {}, but an array is on {}; copy that first",
                 backend->info().id, holder->info().id);
    }
    if (holder) backend = holder;
  }
  if (!backend) backend = &any_for(dialect);
  const std::string& id = backend->info().id;
  if (std::ranges::none_of(apis_for(dialect), [&](auto api) { return id.starts_with(api); })) {
    fail_input("launch: this dialect needs a {} device, but the call runs on {}",
               fmt::join(apis_for(dialect), " or "), id);
  }
  return static_cast<gpu::Backend&>(*backend);
}

/// An array that the kernel cannot be given, and what it gets instead.
struct StandIn {
  ConstView given;
  View dense;
  bool is_written;
};

std::vector<StandIn> replace_unfit_arrays(KernelOp& op, gpu::Backend& backend) {
  std::vector<StandIn> stand_ins;
  const std::vector<Argument> given = op.arguments;
  for (std::size_t i = 0; i < given.size(); ++i) {
    Argument& argument = op.arguments[i];
    const ConstView& array = argument.array;
    if (!argument.is_array || gpu::is_passable(array, op.alignments[i], backend)) continue;
    if (argument.is_writable) require_writable("launch", as_writable(array));
    for (const Argument& other : given) {
      if (argument.is_writable && other.is_writable && !is_same_view(array, other.array) &&
          may_share_elements(array, other.array))
        fail_input("launch: two arrays that it may write overlap, and one has to be copied");
    }
    auto known = std::ranges::find_if(stand_ins, [&](const StandIn& other) {
      return is_same_view(other.given, array) && other.given.dtype() == array.dtype();
    });
    if (known == stand_ins.end())
      known =
          stand_ins.insert(known, {array, backend.allocate(array.dtype(), array.shape()), false});
    known->is_written = known->is_written || argument.is_writable;
    argument.array = known->dense;
  }
  return stand_ins;
}

}  // namespace

Program::Program(std::string source, Dialect dialect, std::string name)
    : state_(new detail::ProgramState{std::move(source), dialect, std::move(name)}) {
  if (state_->source.contains('\0'))
    fail_input("{}: it holds a zero byte; save it as UTF-8, not UTF-16", state_->name);
  if (state_->source.starts_with("\xef\xbb\xbf")) state_->source.erase(0, 3);
}

Event launch(Queue& queue, const Program& program, const std::string& kernel, const Grid& grid,
             std::span<const Argument> arguments) {
  gpu::Backend& backend = device_for(queue, program.state().dialect, arguments);
  KernelOp op = gpu::make_launch(backend, program.state(), kernel, grid, arguments);
  const std::vector<StandIn> stand_ins = replace_unfit_arrays(op, backend);
  for (const StandIn& array : stand_ins) copy(queue, array.given, array.dense);
  Event last = queue.state().submit(std::move(op));
  for (const StandIn& array : stand_ins) {
    if (array.is_written) last = copy(queue, array.dense, as_writable(array.given));
  }
  return last;
}

}  // namespace heddle
