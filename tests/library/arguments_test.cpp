// Bad arguments are refused at once, with a message that names the cause.
#include <gmock/gmock.h>

#include <limits>

#include "heddle/heddle.hpp"

namespace heddle::test {
namespace {

template <class Failure = InputError>
void expect_error(const std::string& part, const std::function<void()>& action) {
  EXPECT_THAT(action, testing::ThrowsMessage<Failure>(testing::HasSubstr(part)));
}

TEST(Arguments, OfShapesAndViews) {
  std::vector<float> values(12);
  expect_error("negative", [] { Shape{3, -1}; });
  expect_error("too many", [] { Shape{1LL << 40, 1LL << 40}; });
  expect_error("at most 4 axes", [] { Shape{1, 1, 1, 1, 1}; });
  expect_error("needs 15 elements", [&] { view(values, {3, 5}); });
  expect_error("null", [] { view(static_cast<float*>(nullptr), {1}); });
  expect_error("do not fit", [&] { (void)view(values, {3, 4}).slice(1, 2, 3); });
  expect_error("gaps", [&] { (void)view(values, {3, 4}).slice(1, 0, 2).reshape({6}); });
}

TEST(Arguments, OfStages) {
  const Pipeline none;
  constexpr float infinity = std::numeric_limits<float>::infinity();
  expect_error("gaussian: sigma", [&] { (void)none.gaussian(0); });
  expect_error("gaussian: sigma", [&] { (void)none.gaussian(1e9); });
  expect_error("odd", [&] { (void)none.gaussian(1, 4); });
  expect_error("box: size", [&] { (void)none.box(max_kernel_side + 1); });
  expect_error("correlate: each weight", [&] { (void)none.correlate({{1, infinity}}); });
  expect_error("one row has 2", [&] { (void)none.convolve({{1, 2}, {3}}); });
  expect_error("separable: the length of y", [&] { (void)none.separable({1}, {}); });
  expect_error("scale: factor", [&] { (void)none.scale(infinity); });
  expect_error("mix: it has 2 weights", [&] { (void)none.mix({1, 2}).output_shape({2, 2, 3}); });
  expect_error("gray: it needs 1 or 3", [&] { (void)none.gray().output_shape({2, 2, 4}); });
  expect_error("2x2x5", [&] { (void)none.output_shape({2, 2, 5}); });
}

TEST(Arguments, OfCalls) {
  Queue queue{"cpu"};
  std::vector<float> floats(12);
  std::vector<double> doubles(12);
  const View image = view(floats, {3, 4});
  expect_error("4x3, but this pipeline turns 3x4 into 3x4",
               [&] { filter(queue, {}, image, view(floats, {4, 3})); });
  expect_error("not f64", [&] { filter(queue, {}, view(doubles, {3, 4}), image); });
  expect_error("overlap", [&] { filter(queue, {}, image, view(floats.data(), {3, 4}, 0)); });
  expect_error("3x4 f64", [&] { copy(queue, view(doubles, {3, 4}), image); });
  expect_error("the value is i32", [&] { fill(queue, image, 1); });
}

TEST(Arguments, OfDevices) {
  for (const char* id : {"gpu", "cuda:", "cuda:x", "opencl:-1", ""})
    expect_error("unknown device", [&] { Queue{id}; });
  expect_error<DeviceError>("cuda:99: no such device", [] { Queue{"cuda:99"}; });
  expect_error<DeviceError>("opencl:99: no such device", [] { Queue{"opencl:99"}; });
}

TEST(Platforms, HaveDevicesOrSayWhyNot) {
  for (const Platform& platform : platforms())
    EXPECT_NE(platform.devices.empty(), platform.problem.empty()) << platform.name;
  for (const Device& device : devices()) EXPECT_EQ(Device{device.id()}, device);
  EXPECT_EQ(devices().front().id(), "cpu");
  EXPECT_EQ(devices().back().id(), "reference");
}

TEST(Pipelines, KnowTheirShapeAndHalo) {
  const Pipeline edges = Pipeline{}.mix({1, 2, 3}).gaussian(1.5).correlate({{1, 2, 3, 4}}).sobel();
  EXPECT_EQ(edges.output_shape({5, 7, 3}), (Shape{5, 7}));
  EXPECT_EQ(edges.halo().x, 6 + 2 + 1);
  EXPECT_EQ(edges.halo().y, 6 + 0 + 1);
}

}  // namespace
}  // namespace heddle::test
