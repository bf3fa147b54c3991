#include "gpu/vector.hpp"

#include "core/arithmetic.hpp"

namespace heddle::gpu {
namespace {

/// These mirror Arguments in kernels/map.cl and kernels/reduce.cl.
struct MapArguments {
  std::int64_t count;
  Line x, y, out;
  std::int64_t multiplies;
  Scalars scalars;
};
struct ReduceArguments {
  std::int64_t count;
  Line x, y;
  std::int64_t out_offset, groups, joins;
  Scalars scalars;
};

bool is_line(const ConstView& view) {
  return is_aligned(view) && (view.shape().rank() == 1 || view.is_dense());
}

View dense_copy(const ConstView& view, const Stager& stager) {
  View copy = stager.allocate(view.dtype(), view.shape());
  stager.transfer(view, copy);
  return copy;
}

}  // namespace

void run(const MapOp& op, const Launcher& launcher) {
  const DType dtype = op.x.dtype();
  const auto usable = [&](const ConstView& input) {
    return is_line(input) && !is_spoilt_by(input, op.output) ? input
                                                             : dense_copy(input, launcher.stager);
  };
  ConstView x = usable(op.x);
  ConstView y = usable(op.y);
  const View out = is_line(op.output) ? op.output : launcher.stager.allocate(dtype, op.x.shape());
  if (op.kind == Elementwise::sub) std::swap(x, y);
  const double factor =
      op.kind == Elementwise::axpy ? op.alpha : (op.kind == Elementwise::sub ? -1 : 1);
  const int run = 16 / static_cast<int>(size_of(dtype));
  const KernelForm form{{"numbers", "map"},
                        launcher.threads(256),
                        0,
                        1,
                        {{{"DOUBLE", is_double(dtype)},
                          {"PARTS", 1},
                          {"RUN", run},
                          {"DENSE", x.is_dense() && y.is_dense() && out.is_dense()}}}};
  const std::int64_t count = op.x.shape().size();
  launcher.launch(form, ceil_div(count, std::int64_t{run} * form.threads),
                  {&buffer_of(x), &buffer_of(y), &buffer_of(out)},
                  MapArguments{count,
                               line_of(x),
                               line_of(y),
                               line_of(out),
                               op.kind == Elementwise::mul,
                               {dtype, factor, 0}});
  if (!is_line(op.output)) launcher.stager.transfer(out, op.output);
}

void run(const ReduceOp& op, const Launcher& launcher) {
  const DType dtype = op.x.dtype();
  const auto usable = [&](const ConstView& input) {
    return is_line(input) ? input : dense_copy(input, launcher.stager);
  };
  const ConstView x = usable(op.x);
  const ConstView y = op.kind == Reduction::dot ? usable(op.y) : x;
  const AlignedOutput result{op.output, launcher.stager};
  const View& out = result.view;

  const int run =
      std::min<int>(64 / size_of(dtype) / (op.kind == Reduction::dot ? 2 : 1), longest_plain_sum);
  const std::int64_t total_bytes = 2 * size_of(dtype) * (op.kind == Reduction::norm ? 3 : 1);
  const int threads = launcher.threads(256);
  const KernelForm form{{"numbers", "reduce"},
                        threads,
                        round_up(threads * total_bytes, 16),
                        1,
                        {{{"DOUBLE", is_double(dtype)},
                          {"PARTS", 1},
                          {"RUN", run},
                          {"DENSE", x.is_dense() && y.is_dense()},
                          {"KIND", static_cast<int>(op.kind)}}}};
  const std::int64_t count = x.shape().size();
  const std::int64_t runs = ceil_div(count, std::int64_t{run} * threads);
  // One group takes a few rounds sooner than a second launch starts.
  const std::int64_t groups =
      runs <= 4 ? 1 : ceil_div(runs, ceil_div(runs, 16 * launcher.device.info.units));
  const Scalars range = visit_floating(
      dtype, [&]<class T>(T) { return Scalars{dtype, NormRange<T>::scale, NormRange<T>::least}; });
  const ReduceArguments first{count,  line_of(x), line_of(y), out.location().offset,
                              groups, false,      range};
  if (groups == 1) {
    launcher.launch(form, 1, {&buffer_of(x), &buffer_of(y), &buffer_of(out)}, first);
  } else {
    const auto totals = launcher.scratch(groups * total_bytes);
    launcher.launch(form, groups, {&buffer_of(x), &buffer_of(y), totals.get()}, first);
    launcher.launch(form, 1, {totals.get(), totals.get(), &buffer_of(out)},
                    ReduceArguments{groups, {}, {}, first.out_offset, 1, true, range});
  }
  result.deliver();
}

}  // namespace heddle::gpu
