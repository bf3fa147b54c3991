#include "gpu/executor.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/hash.hpp"
#include "core/overloaded.hpp"
#include "core/strided.hpp"
#include "gpu/device_copy.hpp"
#include "gpu/filter_program.hpp"
#include "gpu/gemm.hpp"
#include "gpu/host_bands.hpp"
#include "gpu/primitives.hpp"
#include "gpu/residence.hpp"
#include "gpu/user_kernel.hpp"
#include "gpu/vector.hpp"
#include "ops/parts.hpp"

namespace heddle::gpu {
namespace {

/// Ops that agree in this need the same kernels, nearly always.
std::uint64_t signature_of(const Op& op) {
  Hash hash;
  hash << std::hash<std::string_view>{}(name_of(op));
  if (const auto* gemm = std::get_if<GemmOp>(&op)) hash << gemm->engine;
  for (const ConstView* view : views_of(op).all()) {
    for (std::size_t axis = 0; view && axis < view->shape().rank(); ++axis)
      hash << view->shape()[axis] << view->strides()[axis] + static_cast<int>(view->dtype());
  }
  return hash.value;
}

DeviceCopy whole_copy(const ConstView& source, const View& target) {
  return {
      source.shape(), source.dtype(), region_of(source), region_of(target), {0, source.shape()[0]}};
}

class GraphReplay final : public Replay {
 public:
  GraphReplay(Resources& device, driver::Stream& queue_stream)
      : workspace(device.buffers, device.context->make_stream()), queue_stream_(queue_stream) {
    workspace.capturing = true;
  }

  void start(Trace* trace) override {
    time_on_device(trace, Phase::kernel, queue_stream_, [&] { queue_stream_.launch(*graph); });
  }

  Workspace workspace;
  std::unique_ptr<driver::Graph> graph;

 private:
  driver::Stream& queue_stream_;
};

class GpuExecutor final : public Executor {
 public:
  GpuExecutor(Backend& backend, std::shared_ptr<driver::Stream> stream)
      : backend_(backend),
        device_(backend.resources()),
        stream_(std::move(stream)),
        workspace_(device_.buffers, stream_),
        bands_(backend, stream_) {
    device_.buffers.watch(stream_);
  }

  bool is_quick(const Op& op) override {
    if (!is_resident(op)) return false;
    return std::visit(
        Overloaded{[&](const FilterOp& filter) {
                     return programs_.contains(
                         {filter.plan().id,
                          situation_of(filter, region_of(filter.input), region_of(filter.output))});
                   },
                   [&](const CopyOp& copy) {
                     return whole_copy(copy.input, copy.output).is_compiled(copy_kernels_);
                   },
                   [&](const FillOp& fill) { return DeviceCopy{fill}.is_compiled(copy_kernels_); },
                   [](const KernelOp&) { return true; },
                   [&](const auto&) { return seen_.contains(signature_of(op)); }},
        op);
  }

  void run(const Op& op, Trace* trace) override {
    bands_.has_delivered = workspace_.writes_to_host = false;
    run_in(op, workspace_, trace);
    stream_->flush();
  }

  [[nodiscard]] bool may_have_written() const override {
    return bands_.has_delivered || workspace_.writes_to_host;
  }

  [[nodiscard]] std::shared_ptr<driver::Stream> stream() const override { return stream_; }

  std::unique_ptr<Replay> prepare(std::span<const Op> ops) override {
    if (!std::ranges::all_of(ops, is_resident)) return nullptr;
    auto replay = std::make_unique<GraphReplay>(device_, *stream_);
    replay->graph = replay->workspace.stream().capture([&] {
      for (const Op& op : ops) run_in(op, replay->workspace, nullptr);
    });
    return replay->graph ? std::move(replay) : nullptr;
  }

 private:
  void run_in(const Op& op, Workspace& workspace, Trace* trace) {
    if (is_empty(op)) return;
    workspace.has_launched = false;
    try {
      std::visit([&](const auto& alternative) { run_op(alternative, workspace, trace); }, op);
    } catch (const GroupTooLarge&) {
      if (workspace.has_launched && !is_repeatable(op)) throw;
      return run_in(op, workspace, trace);
    }
    if (const std::uint64_t key = kernel_key(op); key != std::exchange(last_key_, key))
      backend_.readiness.note(key);
    if (std::holds_alternative<FilterOp>(op)) return;
    constexpr std::size_t max_signatures = 4096;
    if (seen_.size() == max_signatures) seen_.clear();
    seen_.insert(signature_of(op));
  }

  /// An op that takes its arrays whole.
  template <class Whole>
  void run_op(const Whole& op, Workspace& workspace, Trace* trace) {
    const Stager stager{
        [&](DType dtype, const Shape& shape) { return temporary(dtype, shape, workspace); },
        [&](const ConstView& source, const View& target) {
          run_op(CopyOp{source, target}, workspace, trace);
        }};
    const Launcher launcher{device_, workspace, shelf_, stager, trace};
    const auto run_whole = [&](const Whole& whole) {
      Op resident = whole;
      run_resident(backend_, launcher, resident,
                   [&] { gpu::run(std::get<Whole>(resident), launcher); });
    };
    if constexpr (std::is_same_v<Whole, GemmOp>) {
      // The engines and the transfers need room too.
      const std::int64_t room =
          std::min(device_.info.memory_bytes / 5, device_.context->traits().max_buffer_bytes);
      if (host_bytes(op) > room)
        return for_each_panel(std::get<GemmOp>(with_safe_inputs(op, stager)), room, run_whole);
    }
    run_whole(op);
  }

  View temporary(DType dtype, const Shape& shape, Workspace& workspace) {
    View view = backend_.allocate(dtype, shape);
    if (workspace.capturing) workspace.kept.push_back(view.location().memory);
    return view;
  }

  static void run_op(const KernelOp& op, Workspace& workspace, Trace* trace) {
    time_on_device(trace, Phase::kernel, workspace.stream(),
                   [&] { start(op, workspace.stream()); });
  }

  void run_op(const FillOp& op, Workspace& workspace, Trace* trace) {
    DeviceCopy{op}.run(device_, copy_kernels_, workspace.stream(), trace);
  }

  void run_op(const CopyOp& op, Workspace& workspace, Trace* trace) {
    // Bands are cut along the first axis, so give them the longest one possible.
    const bool flat = op.input.is_dense() && op.output.is_dense();
    const Shape shape = flat ? Shape{op.input.shape().size()} : op.input.shape();
    run_rows(
        flat ? op.input.reshape(shape) : op.input, flat ? op.output.reshape(shape) : op.output,
        {0, shape[0]}, 0, 0, [](Rows rows) { return rows; },
        [&](const Region& input, const Region& output, Rows rows, Workspace& place) {
          DeviceCopy{shape, op.input.dtype(), input, output, rows}.run(device_, copy_kernels_,
                                                                       place.stream(), trace);
        },
        workspace, trace);
  }

  void run_op(const FilterOp& op, Workspace& workspace, Trace* trace) {
    const Shape& shape = op.input.shape();
    const FilterPlan& plan = op.plan();
    const std::int64_t between_passes = 2 * round_up(shape[1], 4) * shape[2] * size_of(DType::f32);
    run_rows(
        op.input, op.output, op.rows(), total_halo(plan.stencils).y, between_passes,
        [&](Rows rows) { return rows_read(plan, rows, shape[0]); },
        [&](const Region& input, const Region& output, Rows rows, Workspace& place) {
          const auto& program = program_for(plan, situation_of(op, input, output), trace);
          if (place.capturing) place.kept.push_back(program);
          program->run(shape, input, output, rows, place, trace);
        },
        workspace, trace);
  }

  /// Brings input and output within the device's reach, and calls `compute` on `rows`.
  template <class RowsRead, class Compute>
  void run_rows(const ConstView& input, const View& output, Rows rows, std::int64_t halo,
                std::int64_t scratch_row_bytes, const RowsRead& rows_read, const Compute& compute,
                Workspace& workspace, Trace* trace) {
    std::optional<ConstView> copy;
    if (may_overlap(input, output)) {
      copy =
          input.on_host() ? dense_copy(input) : temporary(input.dtype(), input.shape(), workspace);
      if (!input.on_host())
        whole_copy(input, as_writable(*copy))
            .run(device_, copy_kernels_, workspace.stream(), trace);
    }
    const ConstView& source = copy ? *copy : input;
    if (!input.on_host() && !output.on_host())
      return compute(region_of(source), region_of(output), rows, workspace);
    bands_.run(
        {source, output, rows, halo, scratch_row_bytes, std::cref(rows_read), std::cref(compute)},
        trace);
  }

  const std::shared_ptr<const FilterProgram>& program_for(const FilterPlan& plan,
                                                          const Situation& situation,
                                                          Trace* trace) {
    const std::pair key{plan.id, situation};
    if (const auto known = programs_.find(key); known != programs_.end()) return known->second;
    // A program that makes a new pipeline for each call must not grow. The oldest plan goes first.
    constexpr std::size_t max_programs = 128;
    if (programs_.size() == max_programs) programs_.erase(programs_.begin());
    auto program = std::make_shared<const FilterProgram>(
        plan, device_.filter_kernels(plan, situation, trace), device_.buffers, *stream_);
    return programs_.emplace(key, std::move(program)).first->second;
  }

  Backend& backend_;
  Resources& device_;
  std::shared_ptr<driver::Stream> stream_;
  Workspace workspace_;
  HostBands bands_;
  std::map<std::pair<std::uint64_t, Situation>, std::shared_ptr<const FilterProgram>> programs_;
  DeviceCopy::Kernels copy_kernels_;
  KernelShelf shelf_;
  std::unordered_set<std::uint64_t> seen_;
  std::uint64_t last_key_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_executor(Backend& backend, std::shared_ptr<driver::Stream> stream) {
  return std::make_unique<GpuExecutor>(backend, std::move(stream));
}

}  // namespace heddle::gpu
