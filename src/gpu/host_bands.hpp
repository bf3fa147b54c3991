// Running an op whose input or output is in host memory. Its rows pass through the device in bands,
// so that copying, uploading, computing and downloading overlap, and little device memory is used.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "gpu/region.hpp"

namespace heddle::gpu {

struct BandJob {
  /// They have the same rows, and do not overlap.
  const ConstView& input;
  const View& output;
  /// Those to make.
  Rows rows;
  std::int64_t halo;
  /// The most device memory that `compute` takes for each row.
  std::int64_t scratch_row_bytes;
  std::function<Rows(Rows)> rows_read;
  std::function<void(const Region& input, const Region& output, Rows, Workspace&)> compute;
};

class HostBands {
 public:
  HostBands(Backend& backend, std::shared_ptr<driver::Stream> queue_stream);

  /// Starts after the commands on the queue's stream, and has ended when it returns.
  void run(const BandJob& job, Trace* trace);

  /// Set once a device may have written to the host's output.
  bool has_delivered = false;

 private:
  class Staging {
   public:
    View view(driver::Context& context, DType dtype, const Shape& shape);

   private:
    std::unique_ptr<driver::PageLocked> memory_;
    std::int64_t bytes_ = 0;
  };

  /// Holds one band at a time.
  struct Slot {
    Workspace workspace;
    Staging upload = {};
    Staging download = {};
    bool busy = false;
    /// A staged result, and the host's rows that it belongs in.
    std::optional<std::pair<View, View>> delivery = {};
  };

  /// One of the job's two views.
  struct Side {
    /// Set if the device can reach all of it where it is.
    std::optional<Region> whole;
    std::unique_ptr<driver::Buffer> wrapped;
    bool page_locked = false;
  };

  struct Cut {
    std::int64_t band_rows;
    std::int64_t slots;
  };

  Side side_of(const ConstView& view, Rows rows, bool writable);
  [[nodiscard]] Cut cut_for(const BandJob& job, const Side& input, const Side& output) const;
  Slot& slot(std::size_t index);
  Region upload(const ConstView& input, bool page_locked, Rows rows, Slot& slot, Trace* trace);
  void download(const Region& result, const View& output, bool page_locked, Slot& slot,
                Trace* trace);
  void run_bands(const BandJob& job, const Side& input, const Side& output, Trace* trace);
  static void complete(Slot& slot);

  Backend& backend_;
  Resources& device_;
  /// The first uses the queue's stream.
  std::vector<std::unique_ptr<Slot>> slots_;
};

}  // namespace heddle::gpu
