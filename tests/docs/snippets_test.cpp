// The code of the docs that no example holds.
#include <gmock/gmock.h>

#include <heddle/files.hpp>
#include <heddle/heddle.hpp>

namespace {

using testing::ElementsAre;

TEST(Snippets, Files) {
  const auto folder = std::filesystem::path{testing::TempDir()} / "heddle-snippets";
  std::filesystem::create_directories(folder);
  std::filesystem::current_path(folder);
  std::vector<std::uint8_t> grey(64, 128);
  heddle::write_file("photo.jpg", std::vector<heddle::Page>{{heddle::view(grey, {8, 8}), {}, {}}});

  std::vector<heddle::Page> pages = heddle::read_file("photo.jpg");
  heddle::write_file("photo.png", pages);

  EXPECT_EQ(*heddle::read_file("photo.png").at(0).samples.data(), std::byte{128});
  std::filesystem::remove_all(folder);
}

TEST(Snippets, LinearAlgebra) {
  std::array<float, 4> left{1, 2, 3, 4}, result{1, 1, 1, 1};
  std::array<float, 2> first{2, 4}, second{2, 2};
  const heddle::View a = heddle::view(left, {2, 2}), &b = a, c = heddle::view(result, {2, 2});
  const heddle::View x = heddle::view(first), y = heddle::view(second);
  heddle::Queue queue;

  heddle::gemm(queue, a, b, c,
               {.alpha = 2, .beta = 1, .transpose_a = heddle::Transpose::transpose});
  heddle::axpy(queue, 0.5, x, y, y);
  const double length = heddle::norm(queue, y);

  EXPECT_THAT(result, ElementsAre(21, 29, 29, 41));
  EXPECT_EQ(length, 5);
}

TEST(Snippets, Sorting) {
  std::array keys{1, 0, 1}, values{7, 8, 9};
  std::array<int, 2> starts{};
  std::array<int, 6> bounds{};
  int count = 0;
  const heddle::View cells = heddle::view(keys), particles = heddle::view(values);
  const heddle::View table = heddle::view(bounds, {3, 2}), sizes = heddle::view(&bounds[4], {2});
  const heddle::View offsets = heddle::view(starts), total = heddle::view(&count, {1});
  heddle::Queue queue;

  heddle::sort(queue, cells, particles, cells, particles);
  heddle::bounds(queue, cells, table);
  heddle::scan(queue, sizes, offsets, {.total = total});

  queue.wait();
  EXPECT_THAT(values, ElementsAre(8, 7, 9));
  EXPECT_THAT(starts, ElementsAre(0, 1));
  EXPECT_EQ(count, 3);
}

TEST(Snippets, Roaming) {
  const heddle::Shape shape{1, 2};
  std::array pixels{0.0F, 4.0F};
  const heddle::View host = heddle::view(pixels, shape);
  const auto blur = heddle::Pipeline{}.separable({0.25, 0.5, 0.25}, {1});

  heddle::Queue queue;
  heddle::Array<float> a{shape}, b{shape};
  heddle::upload(queue, host, a);
  for (int i = 0; i < 10'000; ++i) {
    heddle::filter(queue, blur, a, b);
    heddle::filter(queue, blur, b, a);
  }
  heddle::download(queue, a, host).wait();

  EXPECT_THAT(pixels, ElementsAre(2, 2));
}

}  // namespace
