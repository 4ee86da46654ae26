// The ways to spell a command's arguments.
#include "cli/arguments.hpp"
#include "support/catch.hpp"

namespace synclab::test {
namespace {

struct Parsed {
  explicit Parsed(std::vector<std::string> words) {
    cli::Arguments arguments;
    arguments.list("FILES", files, "");
    arguments.list("-D", defines, "");
    arguments.text("--nvcc", flag, "");
    arguments.flag("--json", json, "");
    arguments.number("--sms", sms, {1, 100}, "");
    arguments.rest(rest);

    std::string command = "check";
    std::vector<char*> pointers{command.data()};
    for (std::string& word : words) pointers.push_back(word.data());
    wants_help = !arguments.parse(pointers);
  }

  std::vector<std::string> files;
  std::vector<std::string> defines;
  std::vector<std::string> rest;
  std::string flag;
  bool json = false;
  int sms = 4;
  bool wants_help = false;
};

}  // namespace

TEST_CASE("A value follows its option as the next word or in the same one") {
  const Parsed parsed({"-DA=[1,2]", "a.cu", "-D", "B", "--sms=010", "b.cu", "--nvcc", "-h"});
  CHECK(parsed.files == std::vector<std::string>{"a.cu", "b.cu"});
  CHECK(parsed.defines == std::vector<std::string>{"A=[1,2]", "B"});
  CHECK(parsed.sms == 10);
  CHECK(parsed.flag == "-h");
  CHECK(!parsed.wants_help);
}

TEST_CASE("A flag takes a value only after an equals sign") {
  CHECK(Parsed({"--json", "false"}).json);
  CHECK(Parsed({"--json", "--json=1"}).json);
  CHECK(!Parsed({"--json", "--json=False"}).json);
  for (const std::string on : {"", "Y", "enable", "7"}) CHECK(Parsed({"--json=" + on}).json);
  for (const std::string off : {"n", "disable", "0", "-1"}) CHECK(!Parsed({"--json=" + off}).json);
}

TEST_CASE("The words after two dashes are left as they are") {
  const Parsed parsed({"a.cu", "--", "--help", "--", "", "--sms", "0"});
  CHECK(parsed.rest == std::vector<std::string>{"--help", "--", "", "--sms", "0"});
  CHECK(parsed.sms == 4);
  CHECK(!parsed.wants_help);
}

}  // namespace synclab::test
