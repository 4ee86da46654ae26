// The mock course with a class to grade.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/mock_course.hpp"

namespace synclab::test {

// Such as "wrong-result unverified", for the one lab that was graded.
inline std::string outcome_in(const std::filesystem::path& out, const std::string& student) {
  const auto grades = nlohmann::json::parse(read_file(out / "grades.json"));
  for (const auto& entry : grades.at("students")) {
    if (entry.at("student") != student) continue;
    const auto& mark = entry.at("labs").front();
    const std::string rule = mark.at("rule");
    return mark.at("verdict").get<std::string>() + (rule.empty() ? "" : " " + rule);
  }
  return "absent";
}

struct Classroom : MockCourse {
  using Strings = std::vector<std::string>;

  void hand_in(const std::string& student, const std::string& script) const {
    write("class/" + student + "/lab7.cu", script);
  }

  [[nodiscard]] RunResult grade(Strings words = {"--no-sandbox"},
                                const std::string& out = "out") const {
    words.insert(words.begin(), {"grade", "class", "--out", out});
    return synclab(words);
  }

  void succeed(const Strings& words = {"--no-sandbox"}, const std::string& out = "out") const {
    const RunResult result = grade(words, out);
    INFO(result.out << result.err);
    REQUIRE(result.status == 0);
  }

  [[nodiscard]] std::string outcome(const std::string& student) const {
    return outcome_in(folder / "out", student);
  }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(folder / name); }

  // In the sandbox the mock's prelude cannot reach its prepared result, so an answer brings one.
  static std::string reporting(const checker::ScheduleResult& result) {
    return fmt::format("cat > \"$SYNCLAB_RESULT\" << 'END'\n{}\nEND\n", checker::serialize(result));
  }
  const std::string right = reporting({}) + "trial ok\n";
};

}  // namespace synclab::test
