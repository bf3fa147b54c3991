// The host's side of kernels/sort_*.cl.
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "gpu/primitives.hpp"

namespace heddle::gpu {
namespace {

constexpr std::int64_t digits = 256;
constexpr std::int64_t bunch = 32;

/// Mirrors Arguments in kernels/sort_common.cl.
struct SortArguments {
  KeyOrder order;
  Line keys, values, sorted_keys, sorted_values, spare_keys = {}, spare_values = {};
  std::int64_t count, share = 0, groups = 0, shares_at = 0, tiles_at = 0;
  std::uint64_t padding = 0;
  std::int32_t passes = 0, pass = 0, in_place, numbers;
};

/// Every view is aligned, and the values' stand for the keys' where there are none.
class Sort {
 public:
  Sort(const SortOp& op, const std::array<ConstView, 4>& views, const Launcher& launcher)
      : op_(op),
        views_(views),
        launcher_(launcher),
        arguments_{
            .order = {op.keys.dtype(), op.options},
            .keys = line_of(views[0]),
            .values = line_of(views[1]),
            .sorted_keys = line_of(views[2]),
            .sorted_values = line_of(views[3]),
            .count = op.count(),
            .in_place = is_same_view(views[0], views[2]) +
                        (is_same_view(views[1], views[3]) && (op.values || !op.sorted_values)),
            .numbers = op.sorted_values && !op.values} {}

  void by_comparing() {
    constexpr int run = 512;
    claim_scratch(0);
    const int threads = launcher_.threads(256);
    const int lanes = std::min(threads, 16);
    for (const int merges : {0, 1}) {
      launch(form({"", "", "", "sort_small"}, {threads, run, 1}, run * key_bytes_ + 4 * threads,
                  {{{"LANES", lanes}, {"MERGES", merges}}}),
             ceil_div(op_.count(), threads / lanes));
    }
  }

  void by_digits() {
    const std::int64_t count = op_.count();
    const Tile tile = choose_tile();
    const std::int64_t tiles = ceil_div(count, tile.length());
    // A bunch's counts must fit 32 bits.
    const std::int64_t even_share = ceil_div(count, (looks_back_ ? 1 : 8) * units_);
    arguments_.share =
        round_up(std::min<std::int64_t>(even_share, 1 << 26), looks_back_ ? 4096 : tile.length());
    const std::int64_t shares = arguments_.groups = ceil_div(count, arguments_.share);
    const std::int64_t bunches = ceil_div(shares, bunch);
    arguments_.passes = passes();
    arguments_.tiles_at = 4 * digits * (1 + key_bytes_ * bunches);
    arguments_.shares_at = arguments_.tiles_at + tiles * digits * offset_bytes_;
    claim_scratch(arguments_.shares_at + (looks_back_ ? 0 : shares * digits * offset_bytes_));

    const KernelForm counts = counting_form(tile);
    const KernelForm places = radix_form("sort_places", tile, 2 * digits * offset_bytes_, {});
    const KernelForm deal = radix_form("sort_deal", tile, local_bytes(tile),
                                       {"AHEAD", tile.groups == 1 ? ceil_div(units_, 6) : 0});
    // Compiling may fail, and must do so before anything has been moved.
    launcher_.shelf.get(deal, launcher_.device, launcher_.trace);
    launcher_.clear(*scratch_, looks_back_ ? arguments_.shares_at : arguments_.tiles_at);
    bool counted = false;
    for (int& pass = arguments_.pass; pass < key_bytes_; ++pass) {
      if (!(arguments_.passes >> pass & 1)) continue;
      if (!std::exchange(counted, looks_back_)) launch(counts, shares);
      if (!looks_back_) launch(places, bunches);
      arguments_.padding = padding();
      launch(deal, tiles);
    }
  }

 private:
  using Definition = std::pair<std::string_view, int>;

  struct Tile {
    int threads;
    std::int64_t run;
    /// How many should fit a unit.
    int groups;

    [[nodiscard]] std::int64_t length() const { return threads * run; }
  };

  /// Enough for Shared in kernels/sort_deal.cl.
  [[nodiscard]] std::int64_t local_bytes(Tile tile) const {
    const std::int64_t keys = std::max<std::int64_t>(tile.run, 8) * key_bytes_;
    return offset_bytes_ * (digits + 16) + 16 +
           tile.threads * (16 + keys + tile.run * op_.value_bytes());
  }

  /// Longer tiles write longer runs, as long as every unit has some.
  [[nodiscard]] Tile choose_tile() const {
    const DeviceInfo& device = launcher_.device.info;
    const auto fits = [&](Tile tile) { return local_bytes(tile) <= device.local_memory_bytes; };
    const std::int64_t record_bytes = key_bytes_ + op_.value_bytes();
    const Tile whole_unit{512, (key_bytes_ == 4 ? 344 : 312) / record_bytes | 1, 1};
    if (looks_back_ && record_bytes > 4 && fits(whole_unit) &&
        op_.count() >= 2 * units_ * whole_unit.length())
      return whole_unit;
    Tile tile{std::min(looks_back_ ? 512 : 256, launcher_.device.most_threads / 32 * 32),
              key_bytes_ == 4 && record_bytes <= 8 ? 19 : 9, looks_back_ ? 2 : 3};
    while (tile.run > 5 && (!fits(tile) || op_.count() < tile.length() * units_))
      tile.run = tile.run / 2 | 1;
    while (tile.threads > 32 && !fits(tile)) tile.threads = tile.threads / 64 * 32;
    if (tile.threads == 0 || !fits(tile))
      fail_device("sort: {} has too small groups or too little local memory", device.id);
    return tile;
  }

  [[nodiscard]] KernelForm counting_form(Tile tile) const {
    if (!looks_back_) return radix_form("sort_count", tile, 4 * digits + 16, {"COPIES", 1});
    const std::int64_t table_bytes = 4 * digits * key_bytes_;
    const std::int64_t room = (launcher_.device.info.local_memory_bytes - 16) / table_bytes;
    const std::int64_t copies =
        arguments_.share > 16384 ? std::bit_floor<std::uint64_t>(std::min<std::int64_t>(room, 32))
                                 : 1;
    return radix_form("sort_count", {1024, 64 / key_bytes_, 1}, copies * table_bytes + 16,
                      {"COPIES", copies});
  }

  [[nodiscard]] KernelForm radix_form(std::string_view name, Tile tile, std::int64_t local_bytes,
                                      Definition own) const {
    return form({"sort_passes", "sort_tables", looks_back_ ? "sort_look_back" : "", name}, tile,
                local_bytes,
                {{{"LONG_OFFSETS", offset_bytes_ == 8}, {"LOOKS_BACK", looks_back_}, own}});
  }

  [[nodiscard]] KernelForm form(const std::array<std::string_view, 4>& files, Tile tile,
                                std::int64_t local_bytes,
                                const std::array<Definition, 3>& more) const {
    const bool dense =
        std::ranges::all_of(views_, [](const ConstView& view) { return view.is_dense(); });
    return {{"keys", "sort_common", files[0], files[1], files[2], files[3]},
            tile.threads,
            round_up(local_bytes, 16),
            tile.groups,
            {{{"KEY_BYTES", key_bytes_},
              {"VALUE_BYTES", op_.value_bytes()},
              {"FLOATING", is_floating(op_.keys.dtype())},
              {"DENSE", dense},
              {"RUN", tile.run},
              more[0],
              more[1],
              more[2]}}};
  }

  /// One for each byte that counts, and an even number, so that there is one to spare for a copy.
  [[nodiscard]] int passes() const {
    unsigned wanted = 0;
    for (int byte = 0; byte < key_bytes_; ++byte)
      wanted |= (arguments_.order.counted >> 8 * byte & 255) != 0 ? 1U << byte : 0;
    while (wanted == 0 || std::popcount(wanted) % 2 == 1) wanted |= wanted + 1;
    return static_cast<int>(wanted);
  }

  /// A key than which none has a later digit in this pass.
  [[nodiscard]] std::uint64_t padding() const {
    if (!is_floating(op_.keys.dtype())) return ~arguments_.order.flipped;
    constexpr std::uint64_t nan = ~std::uint64_t{0};
    const std::uint64_t minus_infinity = key_bytes_ == 4 ? 0xff80'0000 : 0xfff0'0000'0000'0000;
    if (!op_.options.descending) return nan;
    return arguments_.pass + 1 < key_bytes_ ? 0 : minus_infinity;
  }

  void claim_scratch(std::int64_t table_bytes) {
    const std::int64_t values_at = round_up(table_bytes + op_.keys.bytes(), 256);
    arguments_.spare_keys = {table_bytes, key_bytes_};
    arguments_.spare_values = {values_at, op_.value_bytes()};
    scratch_ = launcher_.scratch(values_at + op_.count() * op_.value_bytes());
  }

  void launch(const KernelForm& kernel, std::int64_t groups) const {
    launcher_.launch(kernel, groups,
                     {&buffer_of(views_[0]), &buffer_of(views_[1]), &buffer_of(views_[2]),
                      &buffer_of(views_[3]), scratch_.get()},
                     arguments_);
  }

  const SortOp& op_;
  const std::array<ConstView, 4>& views_;
  const Launcher& launcher_;
  SortArguments arguments_;
  std::int64_t key_bytes_ = size_of(op_.keys.dtype());
  std::int64_t units_ = launcher_.device.info.units;
  bool looks_back_ = launcher_.is_cuda();
  /// A note of the look-back needs two bits for its state.
  std::int64_t offset_bytes_ = op_.count() < 1 << 30 ? 4 : 8;
  BufferPool::Lease scratch_;
};

}  // namespace

void run(const SortOp& op, const Launcher& launcher) {
  const Stager& stager = launcher.stager;
  const ConstView keys = stager.usable(op.keys, op.is_spoilt(op.keys));
  const AlignedOutput sorted_keys{
      op.sorted_keys ? *op.sorted_keys : stager.allocate(keys.dtype(), keys.shape()), stager};
  const auto sorted_values =
      op.sorted_values ? std::optional<AlignedOutput>{{*op.sorted_values, stager}} : std::nullopt;
  const std::array<ConstView, 4> views{
      keys, op.values ? stager.usable(*op.values, op.is_spoilt(*op.values)) : keys,
      sorted_keys.view, sorted_values ? sorted_values->view : sorted_keys.view};
  Sort sort{op, views, launcher};
  // Comparing takes time as the square of the count, shared among the units.
  const bool few = static_cast<double>(op.count()) <=
                   (launcher.is_cuda() ? 2200 : 4000) * std::sqrt(launcher.device.info.units);
  few ? sort.by_comparing() : sort.by_digits();
  sorted_keys.deliver();
  if (sorted_values) sorted_values->deliver();
}

}  // namespace heddle::gpu
