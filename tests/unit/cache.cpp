// The cache never answers for a program that nvcc would now build differently.
#include <fmt/core.h>

#include "driver/compiler.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/support.hpp"

namespace synclab::test {

namespace fs = std::filesystem;

namespace {

struct CacheFixture {
  CacheFixture() {
    synclab::write_file(header, "one");
    fs::create_directory(folder / "first");
  }

  std::string get(const std::string& recipe, const std::function<void()>& meanwhile = [] {}) {
    const auto build = [&](const fs::path& output) {
      ++builds;
      synclab::write_file(output / "copy", synclab::read_file(header));
      meanwhile();
      return synclab::BuildInputs{.sources = {header},
                                  .search_folders = {folder / "first", folder / "absent"}};
    };
    return synclab::read_file(cache.get(recipe, build) / "copy");
  }

  ScratchFolder folder;
  fs::path header = folder / "second/lib/a header.h";
  synclab::BuildCache cache{folder / "cache"};
  int builds = 0;
};

struct Project {
  [[nodiscard]] std::string verdict(std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"check", "main.cu", "-I", "inc", "--seed", "1"});
    const RunResult result =
        run_synclab(words, {folder.path(), {{"SYNCLAB_CACHE", folder / "cache"}}});
    return result.status == 0 ? "ok" : result.out + result.err;
  }

  ScratchFolder folder;
};

}  // namespace

TEST_CASE("a digest is SHA-256") {
  CHECK(synclab::digest("abc") ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE_METHOD(CacheFixture,
                 "the cache builds again only when the recipe or a file's content changes") {
  CHECK(get("a") == "one");
  synclab::write_file(header, "one");
  CHECK(get("a") == "one");
  CHECK(builds == 1);
  CHECK(get("b") == "one");
  CHECK(builds == 2);
  synclab::write_file(header, "two");
  CHECK(get("a") == "two");
}

TEST_CASE_METHOD(CacheFixture, "a file saved during a build is built again") {
  CHECK(get("a", [&] {
          synclab::run_process({{"sleep", "0.05"}});
          synclab::write_file(header, "two");
        }) == "one");
  CHECK(get("a") == "two");
}

TEST_CASE_METHOD(CacheFixture, "a failed build leaves nothing in the cache") {
  CHECK_THROWS(get("a", [] { throw synclab::Error("full disk"); }));
  CHECK(fs::is_empty(cache.scratch()));
  CHECK(get("a") == "one");
  CHECK(builds == 2);
}

TEST_CASE_METHOD(CacheFixture, "a new file that could hide a header is a change, and no other is") {
  get("a");
  for (const char* name : {"first/notes.txt", "second/lib/.a header.h.swp", "second/lib/b.h"})
    synclab::write_file(folder / name, "");
  get("a");
  CHECK(builds == 1);
  synclab::write_file(folder / GENERATE("first/a header.h", "first/lib/a header.h",
                                        "absent/a header.h", "second/lib/a header.h.gch"),
                      "");
  get("a");
  CHECK(builds == 2);
}

TEST_CASE_METHOD(CacheFixture, "a header that was asked for and now exists is a change") {
  const auto [text, name] = GENERATE(table<std::string, std::string>({
      {"#if __has_include(<tuning/fast.h>)", "first/tuning/fast.h"},
      {"#if __has_include ( \"local.h\" )", "second/lib/local.h"},
      {"#include \"../up.h\"", "second/up.h"},
  }));
  synclab::write_file(header, text);
  get("a");
  get("a");
  CHECK(builds == 1);
  synclab::write_file(folder / name, "");
  get("a");
  CHECK(builds == 2);
}

TEST_CASE_METHOD(CacheFixture, "a source whose inputs cannot be known is built every time") {
  synclab::write_file(header, GENERATE("puts(__TIME__);", "#if __has_include(CONFIG)",
                                       "asm(\".incbin \\\"table\\\"\");"));
  get("a");
  get("a");
  CHECK(builds == 2);
}

TEST_CASE_METHOD(CacheFixture, "a damaged entry is built again") {
  get("a");
  const fs::path entry = cache.get("a", {});
  const fs::path file = entry / GENERATE("copy", "inputs", "checksums");
  if (GENERATE(true, false)) {
    fs::resize_file(file, fs::file_size(file) - 1);
  } else {
    fs::remove(file);
  }
  CHECK(get("a") == "one");
  CHECK(builds == 2);
}

TEST_CASE_METHOD(Project, "with the real nvcc, a hidden header and a cut program are built again") {
  synclab::write_file(folder / "main.cu", R"(#include "add.cuh"
      __device__ int count;
      __global__ void kernel() { add(&count); }
      int main() { kernel<<<2, 1>>>(); })");
  synclab::write_file(folder / "inc/add.cuh", "__device__ void add(int* n) { atomicAdd(n, 1); }");
  CHECK(verdict() == "ok");

  for (const auto& entry : fs::recursive_directory_iterator(folder / "cache")) {
    if (entry.path().filename() == "program") fs::resize_file(entry, 5000);
  }
  CHECK(verdict() == "ok");

  synclab::write_file(folder / "add.cuh", "__device__ void add(int* n) { ++*n; }");
  CHECK_THAT(verdict(), contains("verdict: race"));
}

TEST_CASE_METHOD(Project, "a file of options, and a folder that only a flag names, are watched") {
  // nvcc cannot take the scratch folder's own awkward name in a flag.
  const synclab::TemporaryFolder plain;
  const std::string options = plain.path() / "options";
  const std::vector<std::string> flag{"--nvcc=--options-file=" + options};
  synclab::write_file(folder / "main.cu",
                      "#include <status.h>\nint main() { return STATUS + MORE; }");
  synclab::write_file(plain.path() / "late/status.h", "#define STATUS 0");
  const std::string folders = fmt::format("-I{0}/early -I{0}/late ", plain.path().string());
  synclab::write_file(options, folders + "-DMORE=0");
  CHECK(verdict(flag) == "ok");
  synclab::write_file(plain.path() / "early/status.h", "#define STATUS 1");
  CHECK_THAT(verdict(flag), contains("status 1"));
  synclab::write_file(options, folders + "-DMORE=2");
  CHECK_THAT(verdict(flag), contains("status 3"));
}

}  // namespace synclab::test
