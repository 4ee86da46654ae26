#include <cuda_runtime_api.h>

#include <cstddef>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/labs.hpp"
#include "support/support.hpp"

namespace synclab::test {

TEST_CASE("bad calls return in the checker what they returned on a GPU") {
  if constexpr (CUDART_VERSION < 13000) skip("the GPU's codes were recorded with CUDA 13");
  const RunResult result = run_synclab({"check", "--json", "tests/agreement/bad_calls.cu"});
  const auto checker = split_lines(nlohmann::json::parse(result.out).at("output"));
  const auto gpu = split_lines(read_file(source_dir() / "tests/agreement/bad_calls.h100.txt"));

  REQUIRE_FALSE(gpu.empty());
  REQUIRE(checker.size() == gpu.size());
  for (std::size_t line = 0; line < gpu.size(); ++line) CHECK(checker[line] == gpu[line]);
}

}  // namespace synclab::test
