#include "runner/all_answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>
#include <stdexcept>

#include "support/support.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;

// Each answer's own includes do nothing inside its namespace, since they have all been made before.
constexpr const char* program_text = R"(#include <cstdlib>
#include <string>

#include "problem.cuh"
{includes}

{answers}
{result} solve(const Problem& problem) {{
  const std::string answer = std::getenv("{variable}");
{calls}  std::abort();
}}
)";

std::vector<fs::path> answers_to(const Lab& lab) {
  std::vector<fs::path> files;
  for (const char* parent :
       {"labs", "solutions", "tests/course", "tests/course/answers", "tests/course/dodges"}) {
    for (const fs::path& file : files_in(source_dir() / parent / lab.name, ".cu"))
      files.push_back(file);
  }
  return files;
}

std::string result_type_of_solve(const Lab& lab) {
  const std::string declaration = " solve(const Problem& problem);";
  for (const std::string& line :
       split_lines(read_file(source_dir() / "labs" / lab.name / "problem.cuh"))) {
    if (line.ends_with(declaration)) return line.substr(0, line.size() - declaration.size());
  }
  throw std::runtime_error(lab.name + " does not declare `solve(const Problem& problem);`");
}

}  // namespace

fs::path all_answers_to(const Lab& lab) {
  std::set<std::string> includes;
  std::string answers;
  std::string calls;
  int number = 0;
  for (const fs::path& file : answers_to(lab)) {
    for (const std::string& line : split_lines(read_file(file))) {
      if (line.starts_with("#include")) includes.insert(line);
    }
    answers +=
        fmt::format("namespace answer_{} {{\n#include \"{}\"\n}}\n", ++number, file.string());
    calls += fmt::format("  if (answer == \"{}\") return answer_{}::solve(problem);\n",
                         file.lexically_relative(source_dir()).string(), number);
  }
  const std::string text =
      fmt::format(program_text, fmt::arg("includes", fmt::to_string(fmt::join(includes, "\n"))),
                  fmt::arg("answers", answers), fmt::arg("result", result_type_of_solve(lab)),
                  fmt::arg("variable", answer_variable), fmt::arg("calls", calls));

  fs::path program = build_dir() / "tests/answers" / (lab.name + ".cu");
  if (fs::exists(program) && read_file(program) == text) return program;
  const fs::path draft = fmt::format("{}.{}", program.string(), getpid());
  write_file(draft, text);
  fs::rename(draft, program);
  return program;
}

}  // namespace synclab::test
