// The exceptions that Heddle throws. A message names the op, stage, file or device, then the cause.
#pragma once

#include <stdexcept>

namespace heddle {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller can mend this: a bad argument, pipeline or file, or an output that cannot be written.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A device is missing, out of memory, or has failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace heddle
