// For scripts/build-ptx: compiles CUDA on standard input to PTX on standard output.
// Its arguments are NVRTC's options.
#include <nvrtc.h>

#include <iostream>
#include <iterator>
#include <string>

template <class Size, class Get> std::string text_of(nvrtcProgram program, Size size, Get get) {
  size_t length = 0;
  size(program, &length);
  std::string text(length + 1, '\0');
  get(program, text.data());
  return text.c_str();
}

int main(int argc, char** argv) {
  const std::string source(std::istreambuf_iterator<char>(std::cin), {});
  nvrtcProgram program;
  if (nvrtcCreateProgram(&program, source.c_str(), "kernels.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS) return 1;
  const nvrtcResult result = nvrtcCompileProgram(program, argc - 1, argv + 1);
  std::cerr << text_of(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (result != NVRTC_SUCCESS) return 1;
  std::cout << text_of(program, nvrtcGetPTXSize, nvrtcGetPTX);
}
