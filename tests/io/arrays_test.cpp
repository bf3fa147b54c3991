// .npy files, tables as text, and conversion between element types.
#include <cmath>
#include <limits>

#include "io/support.hpp"

namespace heddle::io_test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran = false, char version = 1) {
  const std::string header = "{'descr': " + type +
                             ", 'fortran_order': " + (fortran ? "True" : "False") +
                             ", 'shape': " + shape + "}\n";
  return "\x93NUMPY"s + version + '\0' + little(header.size(), version == 1 ? 2 : 4) + header +
         data;
}

TEST_F(Files, NpyKeepsEveryTypeAndShape) {
  for (int type = 0; type <= static_cast<int>(DType::f64); ++type) {
    const auto dtype = static_cast<DType>(type);
    const View column = noise(dtype, {7, 1});
    for (const View& array :
         {noise(dtype, {between(1, 9), between(1, 9)}), noise(dtype, {2, 3, 1, 5}),
          View{column.location(), dtype, {7}, column.strides()},
          View{column.location(), dtype, Shape{}, {}}, allocate(dtype, {0, 3})}) {
      EXPECT_TRUE(same(round_trip("a.npy", page_of(array)).samples, array)) << layout(array);
    }
  }
}

TEST_F(Files, NpyIsReadInEveryVersionByteOrderAndLayout) {
  for (const char version : {1, 2, 3}) {
    const std::string columns = "\0\1\0\4\0\2\0\5\0\3\xff\xfa"s;
    const View array = decoded("a.npy", npy("'>i2'", "(2L, 3L)", columns, true, version)).samples;
    EXPECT_EQ(layout(array), "i16 2x3");
    EXPECT_EQ(values(array), (Values{1, 2, 3, 4, 5, -6}));
  }
  EXPECT_EQ(values(decoded("a.npy", npy("'|b1'", "(2,)", "\1\0"s)).samples), (Values{1, 0}));
  const std::string halves = "\x3c\0\xc1\0\0\1\x7b\xff\xfc\0"s;
  EXPECT_EQ(values(decoded("a.npy", npy("'>f2'", "(5,)", halves)).samples),
            (Values{1, -2.5, 0x1p-24, 65504, -infinity}));
}

TEST_F(Files, NpyThatCannotBeReadSaysWhy) {
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {npy("'<c32'", "(1,)", "12345678"), "long doubles"},
           {npy("'|O'", "(1,)", ""), "Python objects"},
           {npy("[('a', '<i4')]", "(1,)", "1234"), "records"},
           {npy("'<U1'", "(1,)", "1234"), "not numbers"},
           {npy("'|u1'", "(-1,)", ""), "negative"},
           {npy("'|u1'", "(1, 1, 1, 1, 1)", "1"), "axes"},
           {npy("'|u1'", "(x,)", "1"), "shape"},
           {npy("'<f8'", "(100000000, 100000000)", ""), "truncated"},
           {npy("'|u1'", "(1,)", "123"), "2 bytes follow"},
           {npy("'|u1'", "(1,)", "1", false, 4), "version 4"}}) {
    EXPECT_THAT(read_error("a.npy", bytes), testing::AllOf(HasSubstr("a.npy: "), HasSubstr(cause)));
  }
}

TEST_F(Files, NpyTakesAlphaAsLastChannelAndPagesAsFirstAxis) {
  const Page page =
      page_of(array_of<std::uint8_t>({1, 2}, {1, 2}), array_of<std::uint8_t>({1, 2}, {8, 9}));
  const View array = decoded("a.npy", encoded("a.npy", {page, page})).samples;
  EXPECT_EQ(layout(array), "u8 2x1x2x2");
  EXPECT_EQ(values(array), (Values{1, 8, 2, 9, 1, 8, 2, 9}));
  EXPECT_THAT(write_error("a.npy", {page, page_of(page.samples)}), HasSubstr("write .tif"));
}

TEST_F(Files, TablesAreReadAsPeopleSaveThem) {
  std::string utf16 = "\xff\xfe";
  for (const char c : "a\tb\r\n1.5\t-2\r\n3\t40\r\n"s) utf16 += little(c, 2);
  for (const std::string& text :
       std::vector<std::string>{"1.5,-2\n3,40",
                                "\xef\xbb\xbf"
                                "1.5,-2\r\n3,40\r\n",
                                "1.5,-2\r3,40\r",
                                "1.5;-2\n3;40\n",
                                "1,5;-2\n3;40\n",
                                "1,5\t-2\n3\t40\n",
                                "  1.5   -2\n\t3 \t 4e1\n",
                                "1.5, -2,\n,,\n\n+3,\t40,\n",
                                "\"1,5\",\"-2\"\n\"3\",\"40\"\n",
                                "Kernel; 2 x 2, by hand\n\nleft,right\n1.5,-2\n3,40\n",
                                "Kernel 2 x 2\n1.5 -2\n3 40\n",
                                ",1.5,-2,\n,3,40,\n",
                                ";;x;y\n;;1,5;-2\n;;3;40\n",
                                "\t1.5\t-2\n\t3\t40\n",
                                ", 1.5, -2\n, 3, 40\n",
                                "sep=;\nx;y\n1,5;\xe2\x88\x92"
                                "2\n3;40\n",
                                "# 1,2,3\n1.5,-2 # first\n% 7\n3,40\n",
                                "P1 P2\n1.5 -2\n3 40\n",
                                "BMI,age of the person\n1.5,-2\n3,40\n",
                                utf16}) {
    SCOPED_TRACE(text);
    const View table = decoded("a.csv", text).samples;
    EXPECT_EQ(layout(table), "f64 2x2");
    EXPECT_EQ(values(table), (Values{1.5, -2, 3, 40}));
  }
  EXPECT_EQ(layout(decoded("a.txt", "1 2 3\n").samples), "f64 1x3");
  EXPECT_EQ(layout(decoded("a.txt", "x\n1\n2\n3\n").samples), "f64 3x1");
  EXPECT_EQ(layout(decoded("a.txt", "nan\ninf\n").samples), "f64 2x1");
  EXPECT_EQ(values(decoded("a.csv", "1,5;2,5\n3,5;4,5\n").samples), (Values{1.5, 2.5, 3.5, 4.5}));
}

TEST_F(Files, BadOrAmbiguousTablesNameThePlace) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"a,b\n\n1,2\n3,x\n", "line 4, column 2: 'x'"},
           {"1,2,3\n4,,6\n", "line 2, column 2: ''"},
           {"1\t\t3\n4\t5\t\n", "line 1, column 2"},
           {"1,,2\n3,,4\n", "line 1, column 2: ''"},
           {"1, ,2\n3, ,4\n", "line 1, column 2: ''"},
           {"1\t \t2\n3\t \t4\n", "line 1, column 2: ''"},
           {" 1\t\t 2\n 3\t\t 4\n", "line 1, column 2: ''"},
           {",1,2\n3,4,5\n", "line 1, column 1: ''"},
           {"a,b,c\n,1,2\n,3,4\n", "line 2, column 1: ''"},
           {"1,2\n3\n", "line 2 has 1 columns, but line 1 has 2"},
           {"1,x\n3,4\n", "line 1, column 2"},
           {"x,2\n3,4\n", "line 1, column 1"},
           {"1O\n2\n", "line 1, column 1"},
           {"NA\n2\n", "line 1, column 1"},
           {"1,2\n#N/A,4\n", "line 2, column 1"},
           {"1,234\t5\n6\t7\n", "'1,234' is ambiguous"},
           {"1,5;1.234\n6;7\n", "'1,5' is ambiguous"},
           {"weight\n1,5\n2,25\n", "one number or two"},
           {"1,2;3,4\n", "one row or several"},
           {",a,b\n0,1,2\n1,3,4\n", "row index"},
           {"9007199254740993\n", "would be rounded"},
           {"a,b,c\n1,2,\n4,5,\n", "line 2, column 3"},
           {"%%MatrixMarket matrix array real general\n1 1\n", "calls for 1 entries"},
           {"a,b\n", "no row of numbers"},
           {"", "empty"},
           {"1\0002"s, "not text"}}) {
    EXPECT_THAT(read_error("a.csv", text), HasSubstr(message));
  }
}

TEST_F(Files, TablesKeepEveryValue) {
  for (const char* name : {"a.csv", "a.tsv", "a.txt"}) {
    for (const DType dtype : {DType::u8, DType::i32, DType::f32, DType::f64}) {
      const View table = noise(dtype, {between(1, 20), between(1, 20)});
      const View read = convert(round_trip(name, page_of(table)).samples, dtype);
      EXPECT_EQ(layout(read), layout(table));
      EXPECT_THAT(values(read),
                  testing::Pointwise(testing::NanSensitiveDoubleNear(0), values(table)));
    }
  }
  EXPECT_EQ(encoded("a.csv", {page_of(array_of<float>({2, 2}, {0.1f, -2, 3, 4}))}),
            "0.1,-2\n3,4\n");
  EXPECT_THAT(write_error("a.csv", {page_of(noise(DType::u8, {2, 2, 3}))}), HasSubstr(".npy"));
}

TEST_F(Files, ConvertRoundsToEvenAndSaturates) {
  const View source =
      array_of<double>({8}, {0.5, 1.5, 2.5, -1.5, 254.5, 1e30, -infinity, std::nan("")});
  EXPECT_EQ(values(convert(source, DType::u8)), (Values{0, 2, 2, 0, 254, 255, 0, 0}));
  EXPECT_EQ(values(convert(convert(source, DType::f32), DType::i32)),
            (Values{0, 2, 2, -2, 254, 2147483647, -2147483648.0, 0}));
  const View integers = array_of<std::int64_t>({2}, {-1, (1ll << 62) + 1});
  EXPECT_TRUE(
      same(convert(integers, DType::u64), array_of<std::uint64_t>({2}, {0, (1ull << 62) + 1})));
  EXPECT_EQ(convert(source, DType::f64).data(), source.data());
  const View large = noise(DType::u16, {1100, 1000});
  EXPECT_TRUE(values(convert(large, DType::f32)) == values(large));
}

}  // namespace
}  // namespace heddle::io_test
