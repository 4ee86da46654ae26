// Child processes, the calls of the real nvcc, and the table of architectures.
#include <csignal>
#include <synclab/harness/architectures.hpp>

#include "driver/compiler.hpp"
#include "driver/kernel_name.hpp"
#include "findings/resource_usage.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/support.hpp"
#include "support/text.hpp"

namespace synclab::test {

namespace fs = std::filesystem;

namespace {

synclab::ProcessResult shell(const std::string& script, synclab::ProcessLimits limits = {}) {
  return synclab::run_process({.arguments = {"sh", "-c", script}, .limits = limits});
}

bool is_running(const std::string& printed_id) {
  return kill(synclab::parse_integer(synclab::trim(printed_id)).value(), 0) == 0;
}

}  // namespace

TEST_CASE("a process gives its output and how it ended") {
  const auto result = shell("echo out; echo err >&2; exit 7");
  CHECK(result.output == "out\nerr\n");
  CHECK(synclab::describe_ending(result, {}) == "exited with status 7");
  CHECK(shell("kill -SEGV $$").ending == synclab::Ending::signalled);
  CHECK(shell("yes", {.output_bytes = 1000}).ending == synclab::Ending::too_much_output);
  CHECK_THROWS_WITH(synclab::run_process({{"/no/such/program"}}), contains("No such file"));
}

TEST_CASE("nothing that a process started outlives it") {
  CHECK_FALSE(is_running(shell("setsid sh -c 'sleep 1000 & echo $!'").output));
  const auto stopped = shell("trap '' TERM; setsid sleep 1000 & echo $!; wait", {.seconds = 2});
  CHECK(stopped.ending == synclab::Ending::out_of_time);
  CHECK_FALSE(is_running(stopped.output));
}

TEST_CASE("awkward names and macros reach nvcc as text and their headers are tracked") {
  const ScratchFolder folder;
  const fs::path odd = folder / "it's $(echo x), `odd` #1";
  synclab::write_file(odd / "my file.CU",
                      "\xEF\xBB\xBF#include \"value.h\"\r\nextern \"C\" int puts(const char*);\r\n"
                      "int main() { puts(TEXT VALUE); }\r\n");
  const synclab::Compiler compiler{synclab::find_toolkit(), synclab::BuildCache(odd / "cache")};
  const synclab::Sources sources{{odd / "my file.CU"}, {}, {"TEXT=\"$(echo a), \""}};
  const auto compile = [&] { return synclab::compile_for_gpu(compiler, sources, 90).executable; };

  synclab::write_file(odd / "value.h", "#define VALUE \"one\"\n");
  const fs::path first = compile();
  CHECK(synclab::run_process({{first}}).output == "$(echo a), one\n");
  CHECK(compile() == first);
  synclab::write_file(odd / "value.h", "#error changed\n");
  CHECK_THROWS_WITH(compile(), contains("#error changed"));
}

TEST_CASE("the device linker's register count replaces the compiler's") {
  const auto kernels = synclab::parse_resource_usage(
      "ptxas info    : Compiling entry function '_ZN1n4stepILi4EEEvPi' for 'sm_90'\n"
      "ptxas info    : Used 24 registers, used 0 barriers\n"
      "nvlink info    : Function properties for '_ZN1n4stepILi4EEEvPi':\n"
      "nvlink info    : used 110 registers, used 1 barriers, 8 stack, 1152 bytes smem, 0 bytes "
      "lmem\n",
      90);
  REQUIRE(kernels.size() == 1);
  CHECK(kernels[0].registers == 110);
  CHECK(kernels[0].static_shared_bytes == 128);
  CHECK(synclab::is_kernel_named(kernels[0].symbol, "step"));
  CHECK(synclab::is_kernel_named(kernels[0].symbol, "step<4>"));
  CHECK_FALSE(synclab::is_kernel_named(kernels[0].symbol, "tep"));
}

TEST_CASE("an installation finds its files from where it now is") {
  const ScratchFolder prefix;
  fs::create_directories(prefix / "share/synclab/labs");
  const synclab::Paths paths = synclab::find_paths(prefix / "bin/synclab");
  CHECK(fs::equivalent(paths.course, prefix / "share/synclab"));
  CHECK(paths.include == fs::canonical(prefix.path()) / "include");
  CHECK(paths.work == fs::current_path() / "work");
}

TEST_CASE("the table of architectures agrees with the toolkit") {
  const synclab::SmLimits sm = GENERATE(from_range(synclab::architectures)).sm;
  const synclab::Toolkit toolkit = synclab::find_toolkit();
  if (synclab::best_architecture(toolkit, sm.compute_capability) != sm.compute_capability) return;
  const std::string name = "sm_" + std::to_string(sm.compute_capability);
  INFO(name);

  // cuda_occupancy.h knows the carve-outs, and refuses an SM with more than the largest.
  CHECK(synclab::compute_occupancy(sm, {32}, 32, sm.shared_bytes_per_block).blocks_per_sm == 1);
  synclab::SmLimits larger = sm;
  larger.shared_bytes += 1024;
  CHECK_THROWS(synclab::compute_occupancy(larger, {32}, 32, 0));

  // ptxas warns of launch bounds that ask for more threads than an SM holds.
  const ScratchFolder folder;
  const auto accepts = [&](int blocks) {
    synclab::write_file(folder / "k.ptx",
                        ".version 8.0\n.target sm_75\n.address_size 64\n"
                        ".visible .entry k() .maxntid 128,1,1 .minnctapersm " +
                            std::to_string(blocks) + " { ret; }\n");
    const auto result = synclab::run_process(
        {{toolkit.nvcc, "-cubin", "-arch=" + name, "k.ptx"}, {}, folder.path()});
    return result.succeeded() && result.output.empty();
  };
  CHECK(accepts(sm.threads / 128));
  CHECK_FALSE(accepts(sm.threads / 128 + 1));
}

}  // namespace synclab::test
