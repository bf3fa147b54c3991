#include "core/arithmetic.hpp"
#include "core/strided.hpp"
#include "gpu/primitives.hpp"

namespace heddle::gpu {
namespace {

/// Mirrors Arguments in kernels/scan.cl.
struct ScanArguments {
  Line in, out;
  std::int64_t count, share, total_at;
  std::int32_t inclusive, only_sums;
};

}  // namespace

void run(const ScanOp& op, const Launcher& launcher) {
  const Stager& stager = launcher.stager;
  const DeviceInfo& device = launcher.device.info;
  const ConstView in = stager.usable(op.input, is_spoilt_by(op.input, op.output) ||
                                                   (op.total && may_overlap(op.input, *op.total)));
  const AlignedOutput out{op.output, stager};
  const auto total = op.total ? std::optional<AlignedOutput>{{*op.total, stager}} : std::nullopt;
  const DType dtype = in.dtype();
  const std::int64_t count = in.shape()[0];
  const std::int64_t number_bytes = std::max<std::int64_t>(size_of(dtype), 4);
  const std::int64_t carry_bytes = number_bytes * (is_floating(dtype) ? 2 : 1);

  const bool cuda = launcher.is_cuda();
  const int threads = launcher.threads(256);
  const std::int64_t room = device.local_memory_bytes / threads - carry_bytes - 2;
  const std::int64_t run = (std::min<std::int64_t>(cuda ? 188 : 124, room) / number_bytes - 1) | 1;
  const std::int64_t tile = threads * run;
  const std::int64_t tiles = ceil_div(count, tile);
  // One group takes two tiles sooner than a second launch starts.
  const bool alone = tiles <= 2;
  const bool looks_back = cuda && !alone;
  const std::int64_t share =
      tile * (alone ? 2 : (looks_back ? 1 : ceil_div(tiles, std::int64_t{6} * device.units)));
  const std::int64_t groups = std::max<std::int64_t>(ceil_div(count, share), 1);
  const KernelForm form{{"keys", "scan", looks_back ? "scan_look_back" : ""},
                        threads,
                        round_up(threads * (carry_bytes + run * number_bytes) +
                                     std::max(threads / 16, 16) * number_bytes,
                                 16),
                        1,
                        {{{"KEY_BYTES", 4},
                          {"BYTES", size_of(dtype)},
                          {"FLOATING", is_floating(dtype)},
                          {"DENSE", in.is_dense() && out.view.is_dense()},
                          {"RUN", run},
                          {"AHEAD", looks_back ? device.units : 0},
                          {"LOOKS_BACK", looks_back}}}};

  const auto scratch = launcher.scratch(2 * groups * carry_bytes);
  ScanArguments arguments{line_of(in),
                          line_of(out.view),
                          count,
                          share,
                          total ? total->view.location().offset : -1,
                          op.inclusive,
                          true};
  const auto launch = [&](std::int64_t launched) {
    launcher.launch(form, launched,
                    {&buffer_of(in), &buffer_of(out.view),
                     &buffer_of(total ? total->view : out.view), scratch.get()},
                    arguments);
  };
  if (looks_back) launcher.clear(*scratch, 2 * groups * carry_bytes);
  if (!looks_back && groups > 1) launch(groups - 1);
  arguments.only_sums = false;
  launch(groups);
  out.deliver();
  if (total) total->deliver();
}

}  // namespace heddle::gpu
