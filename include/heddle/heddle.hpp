// The whole public API.
#pragma once

#include "heddle/array.hpp"
#include "heddle/copy.hpp"
#include "heddle/device.hpp"
#include "heddle/dtype.hpp"
#include "heddle/error.hpp"
#include "heddle/event.hpp"
#include "heddle/filter.hpp"
#include "heddle/gemm.hpp"
#include "heddle/pipeline.hpp"
#include "heddle/queue.hpp"
#include "heddle/shape.hpp"
#include "heddle/vector.hpp"
#include "heddle/verification.hpp"
#include "heddle/version.hpp"
#include "heddle/view.hpp"
