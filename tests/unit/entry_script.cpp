// The entry script on machines that lack something. Every installer here is a stand-in that only
// writes down how it was called.
#include <cstdlib>

#include "support/catch.hpp"
#include "support/support.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;

class Machine {
 public:
  Machine() {
    write_file(folder_ / "calls", "");
    for (const std::string installer : {"apt-get", "micromamba"}) {
      add_program(installer, "echo " + installer + R"( "$@" >> "$CALLS")");
    }
    add_program("sudo", "exit 1");
    add_program("id", "echo 1000");
    add_program("nvcc", "echo release 13.0");
    environment = {{"PATH", (folder_ / "bin").string() + ":" + std::getenv("PATH")},
                   {"CALLS", folder_ / "calls"},
                   {"CUDACXX", ""},
                   {"SYNCLAB_CUDA_VERSION", ""},
                   {"SYNCLAB_INSTALL", "auto"},
                   {"SYNCLAB_BUILD_DIR", folder_ / "build"},
                   {"SYNCLAB_PREFIX", folder_ / "prefix"}};
  }

  void add_program(const std::string& name, const std::string& commands) const {
    write_file(folder_ / "bin" / name, "#!/bin/sh\n" + commands + "\n");
    fs::permissions(folder_ / "bin" / name, fs::perms::owner_all);
  }

  void hide_library(const std::string& name) {
    write_file(folder_ / "hide.cmake", "set(CMAKE_DISABLE_FIND_PACKAGE_" + name + " ON)\n");
    environment["CMAKE_TOOLCHAIN_FILE"] = folder_ / "hide.cmake";
  }

  // Returns what the script said, once it has refused.
  [[nodiscard]] std::string refusal(std::vector<std::string> words) const {
    words.insert(words.begin(), source_dir() / "synclab");
    const RunResult result = run_program(words, {folder_.path(), environment});
    INFO(result.err);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    return result.err;
  }

  [[nodiscard]] std::string calls() const { return read_file(folder_ / "calls"); }

  std::map<std::string, std::string> environment;

 private:
  ScratchFolder folder_;
};

}  // namespace

TEST_CASE("As root, the script says what it lacks and asks apt for only that") {
  Machine machine;
  machine.add_program("id", "echo 0");
  machine.hide_library("fmt");
  CHECK_THAT(machine.refusal({"list"}), contains("installing with apt: libfmt-dev\n"));
  CHECK_THAT(machine.calls(), contains("--no-install-recommends libfmt-dev\n"));
}

TEST_CASE("Without root, the script asks conda-forge and then names the command that would help") {
  Machine machine;
  machine.hide_library("Catch2");
  CHECK_THAT(machine.refusal({"test"}), contains("\n  sudo apt-get install catch2\n"));
  CHECK_THAT(machine.calls(), contains("prefix --override-channels -c conda-forge catch2="));
  CHECK_THAT(machine.calls(), !contains("apt-get"));
}

TEST_CASE("An old nvcc is replaced from conda-forge, even for root") {
  Machine machine;
  machine.add_program("id", "echo 0");
  machine.add_program("nvcc", "echo release 11.8");
  CHECK_THAT(machine.refusal({"list"}), contains("missing or too old: nvcc\n"));
  CHECK_THAT(machine.calls(), contains(" cuda-nvcc "));
  CHECK_THAT(machine.calls(), !contains("apt-get"));
}

TEST_CASE("A g++ that is too old or too new gets g++ 12 beside it, and not itself again") {
  Machine machine;
  machine.add_program("micromamba", "exit 1");
  for (const char* name : {"g++-12", "g++-13", "g++-14", "g++-15"})
    machine.add_program(name, "exit 127");
  machine.add_program("g++", "echo 11.4.0");
  CHECK_THAT(machine.refusal({"list"}), contains("\n  sudo apt-get install g++-12\n"));

  machine.add_program("g++", "echo 16.1.0");
  machine.add_program("nvcc", "echo release 12.4: unsupported GNU version");
  const std::string refusal = machine.refusal({"list"});
  CHECK_THAT(refusal, contains("refuses this machine's g++ as too new"));
  CHECK_THAT(refusal, contains("\n  sudo apt-get install g++-12\n"));
}

TEST_CASE("An nvcc whose headers clash with glibc's is replaced by a later one") {
  Machine machine;
  machine.add_program("getconf", "echo glibc 2.41");
  machine.add_program("nvcc", "echo release 12.9: exception specification is incompatible");
  CHECK_THAT(machine.refusal({"list"}), contains("glibc 2.41 is too new"));
  CHECK_THAT(machine.calls(), contains(" cuda-version=13.0 "));
}

TEST_CASE("The script installs nothing when told not to, or when that could not help") {
  Machine machine;
  machine.add_program("nvcc", "echo release 11.8");
  machine.environment["SYNCLAB_INSTALL"] = "none";
  CHECK_THAT(machine.refusal({"list"}), contains("\n  micromamba create "));

  machine.environment["SYNCLAB_INSTALL"] = "auto";
  machine.environment["CUDACXX"] = "nvcc";
  CHECK_THAT(machine.refusal({"list"}), contains("CUDACXX is 'nvcc'"));
  CHECK(machine.calls().empty());
}

TEST_CASE("The script refuses a wrong call before it builds") {
  Machine machine;
  CHECK_THAT(machine.refusal({"test", "99"}), contains("there is no lab '99'"));
  CHECK_THAT(machine.refusal({"test", "--solution"}), contains("no option --solution;"));
  machine.environment["SYNCLAB_JOBS"] = "many";
  CHECK_THAT(machine.refusal({"list"}), contains("SYNCLAB_JOBS is 'many'"));
  machine.environment["SYNCLAB_JOBS"] = "1";
  machine.environment["SYNCLAB_INSTALL"] = "yes";
  CHECK_THAT(machine.refusal({"list"}), contains("SYNCLAB_INSTALL is 'yes'"));
}

}  // namespace synclab::test
