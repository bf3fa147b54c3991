// Other libraries' arrays as views.
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <opencv2/core.hpp>

#include "heddle/eigen.hpp"
#include "heddle/heddle.hpp"
#include "heddle/opencv.hpp"

namespace {

template <class T>
concept Viewable = requires(T&& array) { heddle::view(std::forward<T>(array)); };
static_assert(!Viewable<std::vector<float>> && !Viewable<Eigen::MatrixXf> &&
              !Viewable<Eigen::VectorXf>);
static_assert(Viewable<std::span<float>> && Viewable<Eigen::Map<Eigen::VectorXf>>);
static_assert(
    std::is_same_v<decltype(heddle::view(std::declval<const cv::Mat&>())), heddle::ConstView>);
static_assert(std::is_same_v<decltype(heddle::view(std::declval<const Eigen::MatrixXf&>())),
                             heddle::ConstView>);

TEST(Views, OfARegionOfAMat) {
  heddle::Queue queue{"cpu", {.blocking = true}};
  cv::Mat photo{40, 50, CV_16UC3, cv::Scalar{90, 900, 9000}};
  const cv::Rect face{10, 5, 20, 30};
  const auto blur = heddle::Pipeline{}.box(3, heddle::Border::zero);
  heddle::filter(queue, blur, heddle::view(photo(face)), heddle::view(photo(face)));
  EXPECT_EQ(photo.at<cv::Vec3w>(5, 10), (cv::Vec3w{40, 400, 4000}));
  EXPECT_EQ(photo.at<cv::Vec3w>(34, 20), (cv::Vec3w{60, 600, 6000}));
  EXPECT_EQ(photo.at<cv::Vec3w>(5, 9), (cv::Vec3w{90, 900, 9000}));

  EXPECT_EQ(heddle::sum(queue, heddle::view(cv::Mat_<double>{cv::Size{2, 3}, 0.5}.col(1))), 1.5);
  EXPECT_EQ(heddle::view(cv::Mat{}).shape().size(), 0);
  EXPECT_THROW(heddle::view(cv::Mat(2, 2, CV_16F)), heddle::InputError);
  EXPECT_THROW(heddle::view(cv::Mat(std::vector{2, 2, 2}, CV_8U)), heddle::InputError);
}

TEST(Views, OfEigensMatricesBlocksAndVectors) {
  heddle::Queue queue{"cpu", {.blocking = true}};
  const Eigen::MatrixXd a = Eigen::MatrixXd::Random(9, 7);
  const Eigen::Matrix<double, 5, 4, Eigen::RowMajor> b = Eigen::MatrixXd::Random(5, 4);
  Eigen::MatrixXd c(5, 3);
  heddle::gemm(queue, heddle::view(a.block(1, 2, 3, 4)), heddle::view(b.transpose()),
               heddle::view(c.transpose()));
  EXPECT_TRUE(c.transpose().isApprox(a.block(1, 2, 3, 4) * b.transpose()));

  Eigen::VectorXd y(9);
  heddle::gemv(queue, heddle::view(a), heddle::view(a.row(2)), heddle::view(y));
  EXPECT_TRUE(y.isApprox(a * a.row(2).transpose()));
  EXPECT_DOUBLE_EQ(heddle::max(queue, heddle::view(a.diagonal())), a.diagonal().maxCoeff());
}

}  // namespace
