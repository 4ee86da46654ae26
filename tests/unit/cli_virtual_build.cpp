// Building for the checker with the real nvcc and the real runtime.
#include "driver/virtual_build.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

struct Project {
  [[nodiscard]] RunResult check(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"check", "--schedules", "2"});
    return run_synclab(arguments, {folder.path(), {{"SYNCLAB_CACHE", folder / "cache"}}});
  }

  ScratchFolder folder;
};

}  // namespace

TEST_CASE("a launch in device code is told from one in host code") {
  using synclab::seems_to_launch_from_device;
  CHECK(seems_to_launch_from_device("__global__ void parent() { if (x) { } child<<<1, 1>>>(); }"));
  CHECK_FALSE(seems_to_launch_from_device("__global__ void k() {} int main() { k<<<1, 1>>>(); }"));
  CHECK_FALSE(seems_to_launch_from_device("__device__ int x; int main() { k<<<1, 1>>>(); }"));
  CHECK_FALSE(seems_to_launch_from_device("__global__ void k() { // k<<<1, 1>>>();\n }"));
}

TEST_CASE_METHOD(Project, "device code in several files is linked without being asked") {
  write_file(folder / "a/part.cu", "__device__ int answer() { return 42; }\n");
  write_file(folder / "part.cu", R"(__device__ int answer();
      __device__ int result;
      __global__ void ask() { result = answer(); }
      int main() {
        int value = 0;
        ask<<<1, 1>>>();
        cudaMemcpyFromSymbol(&value, result, sizeof value);
        return value != 42;
      })");
  CHECK(check({"part.cu", "a/part.cu"}).out == "ok: no finding in 2 schedules\n");
}

TEST_CASE_METHOD(Project, "C and C++ files are compiled as what they are") {
  // CUDA has a umin of its own, and C++ would refuse the word `class`.
  write_file(folder / "host.cpp", R"(static unsigned umin(unsigned a, unsigned b) { return a % b; }
      int seven() { return umin(7, 8); })");
  write_file(folder / "old.c", "int three(void) { int class = 3; return class; }\n");
  write_file(folder / "kernel.h", R"(__device__ int result;
      __global__ void store(int value) { result = value + threadIdx.x; }
      inline void launch(int value) { store<<<1, 1>>>(value); })");
  write_file(folder / "main.cpp", R"(#include "kernel.h"
      extern "C" int three();
      int seven();
      int main() {
        int value = 0;
        launch(three() + seven());
        cudaMemcpyFromSymbol(&value, result, sizeof value);
        return value != 10;
      })");
  CHECK(check({"host.cpp", "old.c", "main.cpp"}).out == "ok: no finding in 2 schedules\n");
}

TEST_CASE_METHOD(Project, "a time limit says where the program was, and keeps what it printed") {
  write_file(folder / "x.cu", R"(#include <cstdio>
      __global__ void grind(volatile int* word) {
        for (long long lap = 0; lap < 1LL << 50; ++lap) *word = lap;
      }
      int main(int argc, char**) {
        int* word = nullptr;
        cudaMallocHost(&word, sizeof(int));
        *word = 0;
        std::puts("launching");
        grind<<<1, 1>>>(word);
        static volatile bool is_called_back = false;
        cudaLaunchHostFunc(nullptr, [](void*) { is_called_back = true; }, nullptr);
        while (argc > 1 && !is_called_back) continue;
        return cudaDeviceSynchronize();
      })");
  CHECK_THAT(check({"x.cu", "--timeout", "3"}).out,
             contains("launching\n") && contains("running grind") && contains("time-limit"));
  CHECK_THAT(check({"x.cu", "--timeout", "3", "--", "polls"}).out,
             contains("with work queued on the device") && contains("cudaStreamQuery"));
}

TEST_CASE_METHOD(Project, "a CUDA function that the runtime lacks is unsupported at its line") {
  write_file(folder / "x.cu",
             "#include <cuda.h>\nint main() {\n  return cuDevicePrimaryCtxReset(0);\n}\n");
  const RunResult result = check({"x.cu"});
  CHECK(result.status == 3);
  CHECK_THAT(
      result.out,
      contains(
          "unsupported: the checker does not support cuDevicePrimaryCtxReset\n  --> x.cu:3\n"));
}

TEST_CASE_METHOD(Project, "OpenMP links, and so does a CUDA function that is never reached") {
  write_file(folder / "x.cu", R"(#include <cuda.h>
      #include <omp.h>
      int main(int argc, char**) {
        int sum = 0;
        #pragma omp parallel for reduction(+ : sum) num_threads(2)
        for (int i = 0; i < 100; ++i) sum += omp_get_num_threads();
        return argc > 1 ? cuDevicePrimaryCtxReset(0) : sum != 200;
      })");
  CHECK(check({"x.cu", "--nvcc=-Xcompiler=-fopenmp"}).out == "ok: no finding in 2 schedules\n");
}

TEST_CASE("a missing function of the program's own is not blamed on the checker") {
  CHECK(synclab::missing_cuda_functions("x.cu:3: undefined reference to `cudaFoo'\n"
                                        "x.cu:4: undefined reference to `cudaHelper(int)'\n")
            .empty());
}

TEST_CASE_METHOD(Project, "a lab saved on Windows under an odd name is reported at its own lines") {
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : read_file(source_dir() / "labs/01-global-barrier/lab.cu")) {
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  write_file(folder / "Zoë's $lab (2).CU", text);
  write_file(folder / "problem.cuh", "#error not the course's\n");
  const RunResult result = check({"1", "Zoë's $lab (2).CU"});
  CHECK(result.status == 1);
  CHECK_THAT(result.out,
             contains("--> Zoë's $lab (2).CU:") && contains("|     synclab::spin_until("));
}

TEST_CASE_METHOD(Project, "an answer that needs libcu++'s half types gets them") {
  write_file(folder / "x.cu", R"(#ifdef CCCL_DISABLE_FP16_SUPPORT
      #error no half types
      #endif
      int main() { return 7; })");
  const RunResult result = run_synclab(
      {"check", "1", "x.cu"},
      {folder.path(), {{"SYNCLAB_CACHE", folder / "cache"}, {"NVCC_APPEND_FLAGS", ""}}});
  CHECK(result.status == 1);
  CHECK_THAT(result.out, contains("status 7"));
}

TEST_CASE_METHOD(Project, "a program linked to a smaller runtime is not reused with the whole") {
  write_file(folder / "x.cu",
             "int main() { cudaGraph_t graph; return cudaGraphCreate(&graph, 0); }");
  const Compiler compiler{.toolkit = find_toolkit(), .cache = BuildCache(folder / "cache")};
  const Sources sources{.files = {folder / "x.cu"}};
  const auto has_stub = [&](const std::filesystem::path& libraries) {
    const VirtualProgram program = compile_for_checker({.libraries = libraries}, compiler, sources);
    const RunResult defined = run_program({"nm", "--defined-only", program.executable});
    return defined.out.find(" cudaGraphCreate\n") != std::string::npos;
  };
  if (!std::filesystem::exists(build_dir() / "lib/starter"))
    skip("only a unity build has a starter");
  CHECK(has_stub(build_dir() / "lib/starter"));
  CHECK_FALSE(has_stub(build_dir() / "lib"));
}

TEST_CASE_METHOD(Project, "a compiler that is short of memory is not a compile error") {
  write_file(folder / "x.cu", "int main() {}\n");
  const RunResult result = run_program(
      {"sh", "-c", "ulimit -v 60000; exec \"$0\" check x.cu", build_dir() / "bin/synclab"},
      {folder.path(), {{"SYNCLAB_CACHE", folder / "cache"}}});
  CHECK(result.status == 3);
  CHECK_THAT(result.out + result.err, contains("ulimit -v"));
}

}  // namespace synclab::test
