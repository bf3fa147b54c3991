// An OpenCL driver that hangs or crashes as soon as the loader asks it anything.
#include <unistd.h>

#include <cstdlib>

extern "C" void* clGetExtensionFunctionAddress(const char* /*name*/) {
  while (HANGS) pause();
  std::abort();
}
