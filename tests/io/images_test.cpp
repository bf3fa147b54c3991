// What writing an image keeps, and what it refuses.
#include <future>

#include "io/support.hpp"

namespace heddle::io_test {
namespace {

using enum DType;

/// The least that passes for an ICC profile, padded so that JPEG needs several segments for it.
std::vector<std::byte> profile_for(const std::string& space) {
  constexpr std::size_t size = 70'000;
  std::string bytes = big(size, 4) + "none" + big(0x02100000, 4) + "mntr" + space + "XYZ ";
  bytes += std::string(12, '\0') + "acsp" + std::string(28, '\0');
  bytes += big(0xf6d6, 4) + big(0x10000, 4) + big(0xd32d, 4);
  bytes.resize(size);
  const auto span = std::as_bytes(std::span{bytes});
  return {span.begin(), span.end()};
}

TEST_F(Files, LosslessFormatsKeepEveryBit) {
  struct Case {
    std::string name;
    std::vector<DType> dtypes;
    std::vector<int> channels;
    bool alpha;
  };
  for (const Case& format : std::vector<Case>{
           {"a.png", {u8, u16}, {1, 3}, true},
           {"a.tif", {u8, u16, u32, u64, i8, i16, i32, i64, f32, f64}, {1, 2, 3, 4, 7}, true},
           {"a.webp", {u8}, {3}, true},
           {"a.pnm", {u8, u16}, {1, 3}, false},
           {"a.pfm", {f32}, {1, 3}, false}}) {
    for (int round = 0; round < 60; ++round) {
      const DType dtype = format.dtypes[random() % format.dtypes.size()];
      const int channels = format.channels[random() % format.channels.size()];
      const Shape grey{between(1, 40), between(2, 40)};
      Page page = page_of(noise(dtype, channels == 1 ? grey : Shape{grey[0], grey[1], channels}));
      if (format.alpha && round % 2) page.alpha = noise(dtype, grey);
      SCOPED_TRACE(format.name + " " + layout(page.samples));
      const Page read = round_trip(format.name, page);
      ASSERT_TRUE(same(read.samples, page.samples));
      ASSERT_EQ(read.alpha.has_value(), page.alpha.has_value());
      ASSERT_TRUE(!page.alpha || same(*read.alpha, *page.alpha));
    }
  }
  const View bitmap = array_of<std::uint8_t>({2, 3}, {0, 255, 0, 255, 255, 0});
  EXPECT_TRUE(same(round_trip("a.pbm", page_of(bitmap)).samples, bitmap));
}

TEST_F(Files, JpegStaysCloseToASmoothPicture) {
  std::vector<std::uint8_t> ramp;
  for (int i = 0; i < 33 * 47 * 3; ++i) ramp.push_back(i / 141 + i % 141 / 3 + i % 3 * 70);
  const View picture = array_of({33, 47, 3}, ramp);
  EXPECT_THAT(values(round_trip("a.jpg", page_of(picture)).samples),
              testing::Pointwise(testing::DoubleNear(3), values(picture)));
}

TEST_F(Files, TiffPagesMayDifferInSizeAndType) {
  const std::vector pages{page_of(noise(u8, {5, 7, 3})), page_of(noise(f32, {700, 900}))};
  write_file(folder / "a.tif", pages);
  const std::vector<Page> read = read_file(folder / "a.tif");
  ASSERT_EQ(read.size(), 2u);
  for (const int i : {0, 1}) EXPECT_TRUE(same(read[i].samples, pages[i].samples));
}

TEST_F(Files, OpaqueStaysOpaqueInAnotherType) {
  const View alpha = array_of<std::uint8_t>({1, 3}, {0, 51, 255});
  EXPECT_EQ(values(*round_trip("a.png", page_of(noise(u16, {1, 3}), alpha)).alpha),
            (Values{0, 13107, 65535}));
  const View floats = *round_trip("a.tif", page_of(noise(f32, {1, 3}), alpha)).alpha;
  EXPECT_EQ(values(floats), (Values{0, 0.2f, 1}));
  EXPECT_TRUE(same(*round_trip("a.png", page_of(noise(u8, {1, 3}), floats)).alpha, alpha));
}

TEST_F(Files, AFourthChannelBecomesAlphaInPng) {
  const View array = noise(u8, {3, 4, 4});
  EXPECT_EQ(raw(round_trip("a.png", page_of(array)).alpha.value()), raw(array.slice(2, 3, 1)));
}

TEST_F(Files, AProfileGoesOnlyOnPixelsThatItDescribes) {
  const Page colour{noise(u8, {4, 4, 3}), {}, profile_for("RGB ")};
  const Page grey{noise(u8, {4, 4}), {}, profile_for("GRAY")};
  for (const std::string name : {"a.png", "a.jpg", "a.tif", "a.webp"}) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(round_trip(name, colour).profile == colour.profile);
    EXPECT_EQ(round_trip(name, grey).profile == grey.profile, name != "a.webp");
    EXPECT_EQ(encoded(name, {{grey.samples, {}, colour.profile}}),
              encoded(name, {page_of(grey.samples)}));
  }
}

TEST_F(Files, AFormatThatCannotHoldThePagesNamesOneThatCan) {
  const Page grey = page_of(noise(u8, {2, 2}));
  const Page with_alpha = page_of(grey.samples, grey.samples);
  for (const auto& [name, pages, advice] :
       std::vector<std::tuple<std::string, std::vector<Page>, std::string>>{
           {"a.png", {page_of(noise(f32, {2, 2}))}, "make them u8"},
           {"a.jpg", {page_of(noise(u16, {2, 2}))}, "make them u8"},
           {"a.pfm", {page_of(noise(f64, {2, 2}))}, "make them f32"},
           {"a.png", {grey, grey}, "2 pages; write .tif"},
           {"a.jpg", {with_alpha}, "alpha channel; write .png"},
           {"a.ppm", {with_alpha}, "alpha channel; write .png"},
           {"a.png", {page_of(noise(u8, {2, 2, 2}))}, "2 channels; write .tif"},
           {"a.png", {page_of(noise(u8, {2, 2, 4}), grey.samples)}, "4 channels and alpha"},
           {"a.pgm", {page_of(noise(u8, {2, 2, 3}))}, "3 channels"},
           {"a.jpg", {page_of(noise(u8, {1, 65501}))}, "65500; write .tif"},
           {"a.webp", {page_of(noise(u8, {16384, 1}))}, "16383; write .tif"},
           {"a.tif", {page_of(allocate(u8, {0, 2}))}, "write .npy"},
           {"a.png", {page_of(noise(u8, {2, 3}), grey.samples)}, "does not fit"},
           {"a.tif", {}, "no page"},
           {"a.bmp", {grey}, "write .png"}}) {
    EXPECT_THAT(write_error(name, pages), HasSubstr(advice));
  }
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(Files, ATruncatedFileIsAnErrorAtEveryLength) {
  const Page page = page_of(noise(u8, {9, 10, 3}));
  for (const std::string name : {"a.png", "a.jpg", "a.tif", "a.webp", "a.ppm", "a.pfm", "a.npy"}) {
    const std::string whole = encoded(name, std::vector(name == "a.tif" ? 2 : 1, page));
    for (std::size_t length = 0; length < whole.size(); ++length) {
      ASSERT_THAT(read_error(name, whole.substr(0, length)), HasSubstr(name)) << length;
    }
    EXPECT_THAT(read_error(name, whole.substr(0, whole.size() * 3 / 4)), HasSubstr("truncated"));
  }
}

TEST_F(Files, DamagedPixelsAreAnError) {
  const Page page = page_of(noise(u8, {64, 64, 3}));
  for (const std::string name : {"a.png", "a.jpg"}) {
    std::string bytes = encoded(name, {page});
    EXPECT_THAT(read_error(name, bytes.replace(bytes.size() / 2, 2, "\xff\xd9")), HasSubstr(name));
  }
}

TEST_F(Files, ContentDecidesTheFormatAndNamesAreOnlyNames) {
  const Page page = page_of(noise(u8, {4, 5, 3}));
  EXPECT_EQ(layout(decoded("a.png", encoded("a.jpg", {page})).samples), "u8 4x5x3");
  EXPECT_TRUE(same(decoded("plain", encoded("a.png", {page})).samples, page.samples));
  for (const std::string& stem : {"a[Q=1]"s, "100%s {} "s, "größe 写真"s, std::string(250, 'n')}) {
    for (const char* extension : {".PNG", ".tif", ".webp"}) {
      EXPECT_TRUE(same(round_trip(stem + extension, page).samples, page.samples));
    }
  }
}

TEST_F(Files, ThreadsDoNotDisturbEachOther) {
  std::vector<std::future<bool>> results;
  for (int thread = 0; thread < 8; ++thread) {
    results.push_back(
        std::async(std::launch::async, [=, this, page = page_of(noise(u8, {60, 70, 3}))] {
          const std::string stem = std::to_string(thread);
          bool right = encoded(stem + ".jpg", {page}) == encoded(stem + ".jpeg", {page});
          for (const char* extension : {".png", ".tif", ".webp"}) {
            right = right && same(round_trip(stem + extension, page).samples, page.samples);
          }
          return right;
        }));
  }
  for (auto& result : results) EXPECT_TRUE(result.get());
}

}  // namespace
}  // namespace heddle::io_test
