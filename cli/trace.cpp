#include "trace.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/fail.hpp"
#include "heddle/files.hpp"
#include "json.hpp"

namespace heddle::cli {

Trace::Trace(std::optional<std::filesystem::path> path) : path_(std::move(path)) {
  // Such a file may be a kernel, or another input that no check knows of.
  if (path_ && is_known_format(*path_))
    fail_input("{}: a trace is JSON, and would overwrite what is named like an image or array",
               path_->string());
}

void Trace::add(std::string_view name, std::string_view lane, const std::filesystem::path& file,
                Clock::time_point start, double seconds) {
  if (!path_) return;
  const std::scoped_lock lock{mutex_};
  const auto thread = threads_.emplace(std::this_thread::get_id(), threads_.size()).first->second;
  spans_.push_back({std::string{name}, fmt::format("thread {}: {}", thread, lane), file.string(),
                    std::chrono::duration<double>(start - origin_).count(), seconds});
}

void Trace::write() const {
  if (path_) write_text(*path_, to_json(spans_));
}

}  // namespace heddle::cli
