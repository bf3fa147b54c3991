#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "heddle/files.hpp"
#include "heddle/heddle.hpp"

namespace heddle {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// A pipeline is known by what it does to an image that has no symmetry.
std::vector<float> effect_of(const Pipeline& pipeline) {
  const Shape shape{7, 9, 3};
  std::vector<float> input(shape.size());
  std::mt19937 random{1};
  for (float& value : input) value = static_cast<float>(random() % 256) - 40;
  const Shape output_shape = pipeline.output_shape(shape);
  std::vector<float> output(output_shape.size());
  Queue queue{"cpu", {.blocking = true}};
  filter(queue, pipeline, view(input, shape), view(output, output_shape));
  return output;
}

void expect_parses(const std::vector<std::pair<std::string, Pipeline>>& cases) {
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(effect_of(Pipeline::parse(text)), effect_of(expected)) << text;
  }
}

void expect_refuses(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& refusal : cases) {
    EXPECT_THAT([&] { Pipeline::parse(refusal.first); },
                ThrowsMessage<InputError>(HasSubstr(refusal.second)))
        << refusal.first;
  }
}

TEST(Parse, EveryStageAndParameter) {
  const Pipeline p;
  expect_parses({
      {"correlate kernel=1,2,3;4,5,6", p.correlate({{1, 2, 3}, {4, 5, 6}})},
      {"correlate kernel=1;2 border=wrap", p.correlate({{1}, {2}}, Border::wrap)},
      {"convolve kernel=1,2;3,4 border=zero", p.convolve({{1, 2}, {3, 4}}, Border::zero)},
      {"separable y=1,0,-1 x=1,2 border=nearest", p.separable({1, 2}, {1, 0, -1}, Border::nearest)},
      {"gaussian sigma=1.5", p.gaussian(1.5)},
      {"gaussian sigma=1.5 border=reflect", p.gaussian(1.5, Border::reflect)},
      {"gaussian sigma=2 size=3 border=zero", p.gaussian(2, 3, Border::zero)},
      {"box size=4 border=mirror", p.box(4)},
      {"box size=3 border=wrap", p.box(3, Border::wrap)},
      {"sobel border=zero", p.sobel(Border::zero)},
      {"sobel axis=x", p.sobel(Axis::x)},
      {"sobel axis=y border=wrap", p.sobel(Axis::y, Border::wrap)},
      {"mix weights=0.3,0.55,0.15", p.mix({0.3F, 0.55F, 0.15F})},
      {"threshold value=80", p.threshold(80)},
      {"threshold value=80 high=0", p.threshold(80, 0)},
      {"scale factor=2", p.scale(2)},
      {"gray | scale factor=-2 offset=7 | abs", p.gray().scale(-2, 7).abs()},
  });
}

TEST(Parse, TextAsPeopleTypeIt) {
  const Pipeline blur = Pipeline{}.gray().gaussian(1.5, 5);
  const Pipeline dense = Pipeline{}.correlate({{1, -2}, {0.001F, 0.5F}}, Border::zero);
  expect_parses({
      {"gray|gaussian sigma=1.5 size=5", blur},
      {"\n  gray\r\n\t| gaussian\n    sigma = 1.5\n    size =5\n", blur},
      {"gray | gaussian sigma=+1.5, size=5.0;", blur},
      {"gray; | gaussian size=5,sigma=15e-1", blur},
      {"gray | gaussian sigma=\"1.5\" size=' 5 '", blur},
      {"correlate kernel=1, -2; 1e-3, .5; border=zero", dense},
      {"correlate kernel =\n +1 ,-2 ;\n 0.001 , 0.5 \n border = 'zero'", dense},
      {"correlate kernel=\"1,-2;1E-3,0.5;\" border=zero", dense},
  });
}

TEST(Parse, KernelFromAFile) {
  const auto folder = std::filesystem::path{testing::TempDir()} /
                      ("heddle kernels " + std::to_string(std::random_device{}()));
  std::filesystem::create_directory(folder);
  std::vector<double> weights{1, 2, 3, 4, 5, 6};
  const auto file = [&](const char* name, const Shape& shape) {
    write_file(folder / name, {Page{view(weights, shape), {}, {}}});
    return (folder / name).string();
  };
  const Pipeline dense = Pipeline{}.convolve({{1, 2, 3}, {4, 5, 6}}, Border::wrap).abs();
  expect_parses({
      {"convolve kernel=@" + file("a.npy", {2, 3}) + " border=wrap | abs", dense},
      {"convolve kernel=@\"" + file("b=|.npy", {2, 3}) + "\" border=wrap | abs", dense},
      {"convolve border=wrap kernel='@" + file("c=|.npy", {2, 3}) + "'|abs", dense},
      {"correlate kernel=@" + file("row.npy", {6}), Pipeline{}.correlate({{1, 2, 3, 4, 5, 6}})},
  });
  expect_refuses({
      {"correlate kernel=@" + file("cube.npy", {1, 2, 3}), "cube.npy is 1x2x3"},
      {"correlate kernel=@absent.npy", "correlate: kernel: absent.npy"},
  });
  std::filesystem::remove_all(folder);
}

TEST(Parse, SuggestsTheRightWord) {
  expect_refuses({
      {"gausian sigma=1", "unknown stage 'gausian'; did you mean 'gaussian'?"},
      {"gauss sigma=1", "did you mean 'gaussian'?"},
      {"abs | grey", "did you mean 'gray'?"},
      {"SOBEL", "did you mean 'sobel'?"},
      {"bxo size=3", "did you mean 'box'?"},
      {"median size=3", "unknown stage 'median'; use one of correlate, convolve,"},
      {"gaussian simga=1", "gaussian: unknown parameter 'simga'; did you mean 'sigma'?"},
      {"box size=3 border=miror", "box: border: 'miror' is unknown; did you mean 'mirror'?"},
      {"sobel axis=z", "sobel: axis: 'z' is unknown; use one of x, y"},
  });
}

TEST(Parse, ErrorsNameTheStageAndTheCause) {
  expect_refuses({
      {" ", "the pipeline is empty"},
      {"gray |", "stage 2 of the pipeline has no name"},
      {"gray || abs", "stage 2 of the pipeline has no name"},
      {"gray sobel", "gray: expected NAME=VALUE, or '|' before another stage, but found 'sobel'"},
      {"gray border=zero", "gray: unknown parameter 'border'; this stage takes none"},
      {"box\xc2\xa0size=3", "'box<no-break space>size'"},
      {"gaussian", "gaussian: sigma= is missing"},
      {"gaussian 2", "gaussian: expected NAME=VALUE"},
      {"gaussian sigma= size=3", "gaussian: sigma= has no value"},
      {"gaussian sigma=1 sigma=1", "gaussian: sigma= is given twice"},
      {"gaussian sigma=1,5", "gaussian: sigma: '1,5' is not a number; the decimal mark is a point"},
      {"gaussian sigma=1 sobel", "'|' between stages"},
      {"gaussian sigma=+-1", "is not a number"},
      {"gaussian sigma=1e999", "gaussian: sigma: '1e999' is out of range"},
      {"gaussian sigma=nan", "gaussian: "},
      {"gaussian sigma=@a.npy", "gaussian: sigma= cannot come from a file"},
      {"gaussian sigma='1", "gaussian: the quote"},
      {"box size=2.5", "box: size: '2.5' is not a whole number"},
      {"box size=1e30", "box: size: '1e30' is out of range"},
      {"scale factor=1e39", "scale: "},
      {"separable x=1,2", "separable: y= is missing"},
      {"mix weights=1,,2", "mix: weights: a number is missing"},
      {"convolve kernel=1,2;3", "convolve: kernel: row 2 has 1 weights, but row 1 has 2"},
      {"convolve kernel=1,2;;3,4", "convolve: kernel: a number is missing"},
      {"convolve kernel=1,2\n3,4", "convolve: kernel: '2 3' is not a number"},
  });
}

TEST(Parse, DamagedTextParsesOrGivesOneLine) {
  const std::string whole = "gray | convolve kernel='1,2;3,4' border=zero | box size=3 | abs";
  const std::string marks = " \n|=,;'\"@-+.e0x\xff";
  std::mt19937 random{2};
  int refused = 0;
  constexpr int rounds = 5000;
  for (int round = 0; round < rounds; ++round) {
    std::string text = whole;
    for (int edit = 0; edit <= round % 3; ++edit) {
      const std::size_t place = random() % text.size();
      const std::size_t removed = random() % 3;
      text.replace(place, removed, 1, marks[random() % marks.size()]);
    }
    try {
      Pipeline::parse(text);
    } catch (const InputError& error) {
      ++refused;
      const bool names_a_file = text.contains('@');
      EXPECT_TRUE(names_a_file || !std::string{error.what()}.contains('\n')) << text;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

}  // namespace
}  // namespace heddle
