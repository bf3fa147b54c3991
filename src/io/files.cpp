#include "heddle/files.hpp"

#include <deque>
#include <utility>

#include "io/bytes.hpp"
#include "io/disk.hpp"
#include "io/formats.hpp"
#include "io/picture.hpp"

namespace heddle {

using io::naming_the_file;

std::vector<Page> read_file(const std::filesystem::path& path) {
  return naming_the_file(path, [&] {
    const View file = io::read_bytes(path);
    const io::Format& format = io::format_to_read(path, io::bytes_of(file));
    const bool is_image = format.kind == io::Format::Kind::image;
    std::vector<Page> pages;
    for (io::Picture& picture : format.codec().decode(file)) {
      pages.push_back(is_image ? io::to_page(std::move(picture)) : Page{picture.pixels, {}, {}});
    }
    return pages;
  });
}

void write_files(const std::vector<std::pair<std::filesystem::path, std::vector<Page>>>& files) {
  std::deque<io::Output> outputs;
  for (const auto& file : files) {
    naming_the_file(file.first, [&] {
      const io::Format& format = io::format_to_write(file.first, file.second);
      std::vector<io::Picture> pictures;
      for (const Page& page : file.second) pictures.push_back(io::to_picture(page));
      format.codec().encode(pictures, outputs.emplace_back(file.first));
      outputs.back().close();
    });
  }
  for (std::size_t i = 0; i < files.size(); ++i)
    naming_the_file(files[i].first, [&] { outputs[i].commit(); });
}

void write_file(const std::filesystem::path& path, const std::vector<Page>& pages) {
  write_files({{path, pages}});
}

void require_writable(const std::filesystem::path& path, const std::vector<Page>& pages) {
  naming_the_file(path, [&] { io::format_to_write(path, pages); });
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  naming_the_file(path, [&] {
    io::Output output{path};
    output.write(text);
    output.commit();
  });
}

bool is_known_format(const std::filesystem::path& path) { return io::format_named_by(path); }

bool is_table(const std::filesystem::path& path) {
  const io::Format* format = io::format_named_by(path);
  return format && format->kind == io::Format::Kind::text;
}

}  // namespace heddle
