// Kinds of image file that Heddle reads but never writes, built here byte by byte.
#include <zlib.h>

#include <map>

#include "io/support.hpp"

namespace heddle::io_test {
namespace {

using Tags = std::map<int, std::vector<int>>;
constexpr int width = 256, height = 257, bits = 258, photometric = 262, orientation = 274,
              samples_per_pixel = 277, colour_map = 320, extra_samples = 338, sample_format = 339;

/// One page in one strip, every tag a list of 16-bit numbers. EXIF has this layout too.
std::string tiff(Tags tags, std::string data) {
  tags.insert({{height, {1}}, {bits, {8}}, {photometric, {1}}, {273, {8}}});
  tags[279] = {static_cast<int>(data.size())};
  data.resize((data.size() + 1) / 2 * 2);
  std::string directory = little(tags.size(), 2);
  for (const auto& [id, numbers] : tags) {
    std::string value;
    for (const int number : numbers) value += little(number, 2);
    if (value.size() > 4) data += std::exchange(value, little(8 + data.size(), 4));
    value.resize(4);
    directory += little(id, 2) + little(3, 2) + little(numbers.size(), 4) + value;
  }
  return "II*\0"s + little(8 + data.size(), 4) + data + directory + little(0, 4);
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  const auto sum = crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big(data.size(), 4) + body + big(sum, 4);
}

std::string riff_chunk(const std::string& type, const std::string& data) {
  return type + little(data.size(), 4) + data + std::string(data.size() % 2, '\0');
}

/// `tables` is the palette or the masks.
std::string bmp(int columns, int rows, int depth, int compression, const std::string& tables,
                const std::string& data) {
  return "BM" + little(0, 8) + little(54 + tables.size(), 4) + little(40, 4) + little(columns, 4) +
         little(rows, 4) + little(1, 2) + little(depth, 2) + little(compression, 4) +
         std::string(20, '\0') + tables + data;
}

constexpr std::size_t after_png_header = 33;

TEST_F(Files, EveryOrientationIsApplied) {
  const std::vector<Values> upright{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                    {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                    {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  const std::string png = encoded("a.png", {decoded("a.pgm", "P2 3 2 255 1 2 3 4 5 6 ")});
  for (int turn = 1; turn <= 8; ++turn) {
    const std::string exif =
        tiff({{width, {3}}, {height, {2}}, {orientation, {turn}}}, "\1\2\3\4\5\6");
    for (const std::string& file :
         {exif, std::string{png}.insert(after_png_header, png_chunk("eXIf", exif))}) {
      const View samples = decoded("a", file).samples;
      EXPECT_EQ(layout(samples), turn < 5 ? "u8 2x3" : "u8 3x2");
      EXPECT_EQ(values(samples), upright[turn - 1]) << turn;
    }
  }
}

TEST_F(Files, ASidewaysJpegIsTurnedAcrossTiles) {
  std::string jpeg = encoded("a.jpg", {page_of(noise(DType::u8, {70, 150, 3}))});
  const View stored = decoded("a.jpg", jpeg).samples;
  const std::string exif = "Exif\0\0"s + tiff({{orientation, {5}}}, "");
  const View turned =
      decoded("a.jpg", jpeg.insert(2, "\xff\xe1" + big(exif.size() + 2, 2) + exif)).samples;
  EXPECT_TRUE(same(turned, {stored.data(), DType::u8, {150, 70, 3}, {3, 450, 1, 1}}));
}

TEST_F(Files, StoredSamplesBecomeGreyOrRgb) {
  const std::string black_red = little(0, 4) + little(0xff0000, 4);
  const std::string greys = little(0x0a0a0a, 4) + little(0x141414, 4);
  const std::string masks_565 = little(0xf800, 4) + little(0x7e0, 4) + little(0x1f, 4);
  for (const auto& [file, shape, expected] :
       std::vector<std::tuple<std::string, std::string, Values>>{
           {"P1 # note\n3 1\n01 0", "u8 1x3", {255, 0, 255}},
           {"P2 3 1 15 0 1 15\n", "u8 1x3", {0, 17, 255}},
           {"P5\r\n2 1\r\n255\r\n\7\10", "u8 1x2", {7, 8}},
           {"P5 2 1 1023\n\0\1\3\xff"s, "u16 1x2", {64, 65535}},
           {"Pf 1 2 2.5\n" + big(0x3f800000, 4) + big(0x40000000, 4), "f32 2x1", {2, 1}},
           {tiff({{width, {4}}, {bits, {2}}}, "\x1b"), "u8 1x4", {0, 85, 170, 255}},
           {tiff({{width, {2}}, {bits, {4}}, {photometric, {0}}}, "\x1f"), "u8 1x2", {238, 0}},
           {tiff({{width, {2}}, {bits, {12}}}, "\x12\x3f\xff"), "u16 1x2", {0x123, 0xfff}},
           {tiff({{width, {1}}, {bits, {16}}, {photometric, {0}}}, "\1\0"s), "u16 1x1", {65534}},
           {tiff({{width, {1}}, {bits, {16}}, {sample_format, {3}}}, "\0\xc1"s), "f32 1x1", {-2.5}},
           {tiff({{width, {1}},
                  {bits, {1}},
                  {photometric, {3}},
                  {colour_map, {0, 257, 0, 514, 0, 65535}}},
                 "\x80"),
            "u8 1x1x3",
            {1, 2, 255}},
           {tiff({{width, {1}}, {samples_per_pixel, {4}}, {photometric, {5}}}, "\0\xff\x33\x33"s),
            "u8 1x1x3",
            {204, 0, 163}},
           {tiff({{width, {1}}, {samples_per_pixel, {2}}, {extra_samples, {1}}}, "\x0a\x33"),
            "u8 1x1",
            {50}},
           {bmp(2, 1, 1, 0, black_red, "\x40\0\0\0"s), "u8 1x2x3", {0, 0, 0, 255, 0, 0}},
           {bmp(1, 2, 8, 0, greys, "\0\0\0\0\1\0\0\0"s), "u8 2x1", {20, 10}},
           {bmp(1, -2, 8, 0, greys, "\0\0\0\0\1\0\0\0"s), "u8 2x1", {10, 20}},
           {bmp(3, 2, 4, 2, greys, "\0\3\x10\x10\0\0\0\2\1\0\1\x10\0\1"s),
            "u8 2x3",
            {10, 20, 10, 20, 10, 20}},
           {bmp(1, 1, 16, 3, masks_565, little(0xf801, 4)), "u8 1x1x3", {255, 0, 8}}}) {
    SCOPED_TRACE(testing::PrintToString(file));
    const View samples = decoded("a", file).samples;
    EXPECT_EQ(layout(samples), shape);
    EXPECT_EQ(values(samples), expected);
    EXPECT_NE(read_error("a", file.substr(0, file.size() - 4)), "no error");
  }
}

TEST_F(Files, ACmykProfileIsNotAttachedToRgb) {
  for (const std::string space : {"RGB ", "CMYK"}) {
    std::string jpeg = encoded("a.jpg", {page_of(noise(DType::u8, {2, 2, 3}))});
    const std::string segment = "ICC_PROFILE\0\1\1"s + std::string(128, ' ').replace(16, 4, space);
    jpeg.insert(2, "\xff\xe2" + big(segment.size() + 2, 2) + segment);
    EXPECT_EQ(decoded("a.jpg", jpeg).profile.empty(), space == "CMYK");
  }
}

TEST_F(Files, ATransparentColourBecomesAlpha) {
  std::string png = encoded("a.png", {decoded("a.pgm", "P2 2 1 255 7 8 ")});
  png.insert(after_png_header, png_chunk("tRNS", big(8, 2)));
  EXPECT_EQ(values(decoded("a.png", png).alpha.value()), (Values{255, 0}));
}

TEST_F(Files, NoFrameIsLost) {
  const std::vector frames{page_of(noise(DType::u8, {3, 4, 3})),
                           page_of(noise(DType::u8, {3, 4, 3}))};
  const std::string sides = little(4 - 1, 3) + little(3 - 1, 3);
  std::string chunks = riff_chunk("VP8X", little(2, 4) + sides) + riff_chunk("ANIM", little(0, 6));
  for (const Page& frame : frames) {
    const std::string image = encoded("a.webp", {frame}).substr(12);
    chunks += riff_chunk("ANMF", little(0, 6) + sides + little(100, 4) + image);
  }
  const std::vector<Page> read = read_file(put("a.webp", riff_chunk("RIFF", "WEBP" + chunks)));
  ASSERT_EQ(read.size(), 2u);
  for (const int i : {0, 1}) EXPECT_TRUE(same(read[i].samples, frames[i].samples));

  EXPECT_EQ(read_file(put("a.pgm", "P5 1 1 255\naP5 1 1 255\nb\n")).size(), 2u);
  std::string png = encoded("a.png", {frames[0]});
  EXPECT_THAT(read_error("a.png", png.insert(png.size() - 12, png_chunk("fdAT", "1234"))),
              HasSubstr("animated"));
}

TEST_F(Files, AStackBehindOneTiffPageIsRefused) {
  const std::string description = "ImageJ=1.54\nimages=2\n\0"s;
  std::string file = tiff({{width, {200}}, {270, std::vector(11, 0x6161)}}, std::string(400, 'b'));
  file.replace(file.find("aa"), description.size(), description);
  file.replace(file.find(little(270, 2) + little(3, 2)) + 2, 6, little(2, 2) + little(22, 4));
  EXPECT_THAT(read_error("a.tif", file), HasSubstr("a stack"));
}

TEST_F(Files, AHeaderPastThePixelLimitIsRefused) {
  const Page page = page_of(noise(DType::u8, {8, 8}));
  std::string jpeg = encoded("a.jpg", {page});
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, big(60000, 2) + big(60000, 2));
  std::string png = encoded("a.png", {page});
  png.replace(8, 25, png_chunk("IHDR", big(60000, 4) + big(60000, 4) + "\10\0\0\0\0"s));
  for (const std::string& file :
       {jpeg, png, "P5 60000 60000 255\n"s, "P5 9000000000000 9000000000000 255\n"s,
        bmp(60000, 60000, 8, 1, "", "\0\1"s), tiff({{width, {60000}}, {height, {60000}}}, "a")}) {
    EXPECT_THAT(read_error("a", file), HasSubstr("limit of 2000 megapixels"));
  }
}

}  // namespace
}  // namespace heddle::io_test
