heddle_layer(io
  SOURCES bmp.cpp convert.cpp disk.cpp files.cpp formats.cpp matrix_market.cpp npy.cpp
    picture.cpp pnm.cpp samples.cpp text.cpp text_cells.cpp
  USES core)

# Each codec library has a plug-in of its own, so that a file pays only for the one that it needs.
find_package(PkgConfig)
function(heddle_codec name)
  cmake_parse_arguments(PARSE_ARGV 1 codec "" "" "SOURCES;PACKAGES")
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(heddle_${name} QUIET IMPORTED_TARGET ${codec_PACKAGES})
  endif()
  if(heddle_${name}_FOUND)
    heddle_plugin(${name} SOURCES ${codec_SOURCES}
      LIBRARIES heddle_io_headers PkgConfig::heddle_${name})
  else()
    list(JOIN codec_PACKAGES " and " packages)
    message(STATUS "Not building the ${name} plug-in, which needs ${packages}")
  endif()
endfunction()

heddle_codec(jpeg SOURCES plugins/jpeg.cpp PACKAGES libjpeg libexif)
heddle_codec(png SOURCES plugins/png.cpp PACKAGES libpng libexif)
heddle_codec(tiff
  SOURCES plugins/tiff.cpp plugins/tiff_colour.cpp plugins/tiff_file.cpp plugins/tiff_samples.cpp
  PACKAGES libtiff-4>=4.5)
heddle_codec(webp SOURCES plugins/webp.cpp PACKAGES libwebp libwebpdemux libwebpmux libexif)
