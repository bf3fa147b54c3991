#include "gpu/user_kernel.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "gpu/kernel_source.hpp"

namespace heddle::gpu {
namespace {

std::string prelude_for(const detail::ProgramState& program, driver::Dialect dialect, int threads) {
  std::string name = program.name;
  // It goes between quotes, where "??" would begin a trigraph.
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\' || c == '?'; }, '_');
  return fmt::format(
      "{}#line 1 \"{}\"\n",
      program.dialect == Dialect::portable ? KernelSource{dialect, threads, 1}.text() : "", name);
}

/// NVIDIA's OpenCL compiler ignores #line, and writes `<kernel>:32:3: error`.
std::string with_own_lines(std::string log, const std::string& name, std::int64_t skipped_lines) {
  constexpr std::string_view place = "<kernel>:";
  for (std::size_t at = 0; (at = log.find(place, at)) != std::string::npos; at += name.size() + 1) {
    std::int64_t line = 0;
    const char* const end =
        std::from_chars(&log[at + place.size()], log.data() + log.size(), line).ptr;
    if (line > skipped_lines)
      log.replace(at, end - &log[at], fmt::format("{}:{}", name, line - skipped_lines));
  }
  return log;
}

const KernelCache::Loaded& load(Resources& device, const detail::ProgramState& program,
                                const std::string& kernel, int threads) {
  const std::string prelude = prelude_for(program, device.context->traits().dialect, threads);
  try {
    return device.kernels.get(prelude + program.source + '\n', kernel,
                              program.dialect != Dialect::portable);
  } catch (const InputError& error) {
    throw InputError(with_own_lines(error.what(), program.name, std::ranges::count(prelude, '\n')));
  }
}

const UserKernel& compiled(Backend& backend, detail::ProgramState& program,
                           const std::string& kernel, int threads) {
  Resources& device = backend.resources();
  const std::scoped_lock lock{program.mutex};
  const std::tuple key{&backend, kernel, program.dialect == Dialect::portable ? threads : 0};
  if (const auto known = program.kernels.find(key); known != program.kernels.end())
    return known->second;
  const driver::Dialect dialect = device.context->traits().dialect;
  const auto& [loaded, types] = load(device, program, kernel, threads);
  UserKernel made{loaded.get(), {}};
  for (const std::string& type : types) made.parameters.emplace_back(type, dialect);
  return program.kernels.emplace(key, std::move(made)).first->second;
}

void validate(const Grid& grid, Dialect dialect, const DeviceInfo& device) {
  const std::size_t axes = dialect == Dialect::portable ? 1 : 3;
  if (grid.groups.rank() > axes || grid.threads.rank() > axes)
    fail_input("the grid has more axes than the {} of its dialect", axes);
  if (std::ranges::max({grid.groups[0], grid.groups[1], grid.groups[2]}) >= std::int64_t{1} << 31)
    fail_input("{} groups are too many", to_string(grid.groups));
  if (grid.threads.size() < 1 || grid.threads.size() > device.max_group_size)
    fail_input("a group on {} has 1 to {} threads, not {}", device.id, device.max_group_size,
               grid.threads.size());
  const std::int64_t most_bytes = dialect == Dialect::cuda ? device.local_memory_bytes : 0;
  if (grid.shared_bytes < 0 || grid.shared_bytes > most_bytes)
    fail_input("shared_bytes is for the CUDA dialect, and at most {} here", most_bytes);
}

}  // namespace

KernelOp make_launch(Backend& backend, detail::ProgramState& program, const std::string& kernel,
                     const Grid& grid, std::span<const Argument> arguments) try {
  validate(grid, program.dialect, backend.info());
  const auto& [loaded, parameters] =
      compiled(backend, program, kernel, static_cast<int>(grid.threads.size()));
  if (grid.threads.size() > loaded->max_threads())
    fail_input("a group of it has at most {} threads on {}", loaded->max_threads(),
               backend.info().id);
  if (arguments.size() != parameters.size())
    fail_input("it takes {} arguments, not {}", parameters.size(), arguments.size());
  KernelOp op{&backend, loaded, grid, {}, {}};
  op.arguments.reserve(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    op.arguments.push_back(parameters[i].fit(arguments[i], i + 1));
    op.alignments.push_back(parameters[i].alignment());
  }
  return op;
} catch (const InputError& error) {
  fail_input("launch: {} of {}: {}", kernel, program.name, error.what());
}

bool is_passable(const ConstView& view, std::int64_t alignment, const Backend& backend) {
  return detail::holder_of(view) == &backend && view.is_dense() &&
         detail::address_of(view).start % alignment == 0 &&
         (view.location().offset == 0 || buffer_of(view).is_pointer());
}

void start(const KernelOp& op, driver::Stream& stream) {
  std::vector<driver::UserArgument> arguments;
  arguments.reserve(op.arguments.size());
  for (const Argument& given : op.arguments) {
    arguments.push_back(
        given.is_array
            ? driver::UserArgument{{&buffer_of(given.array), given.array.location().offset}, {}}
            : driver::UserArgument{{}, std::span{given.number}.first(size_of(given.dtype))});
  }
  const auto& [groups, threads, shared_bytes] = op.grid;
  stream.launch(driver::UserLaunch{op.kernel,
                                   {groups[0], groups[1], groups[2]},
                                   {threads[0], threads[1], threads[2]},
                                   shared_bytes,
                                   arguments});
}

}  // namespace heddle::gpu
