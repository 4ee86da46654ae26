#include "support/all_answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>
#include <stdexcept>

#include "support/support.hpp"
#include "support/text.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* answer_variable = "SYNCLAB_TEST_ANSWER";

// Each answer's own includes do nothing inside its namespace, since they have all been made before.
// The macro makes the lab's solve an overload. Reports leave out the frames of a .stub.c file.
constexpr const char* header_text = R"(#ifdef __CUDACC__
#include <cstdlib>
#include <string>

#include "problem.cuh"
{includes}

{answers}
struct TheLab {{}};
{result} solve(const Problem& problem, TheLab);

#line 1 "answers.stub.c"
{result} solve(const Problem& problem) {{
  const char* const chosen = std::getenv("{variable}");
  const std::string answer = chosen != nullptr ? chosen : "";
{calls}  if (!answer.empty()) std::abort();
  return solve(problem, TheLab());
}}

#define solve(parameter) solve(parameter, TheLab)
#endif
)";

std::vector<fs::path> answers_to(const Lab& lab) {
  std::vector<fs::path> files;
  for (const char* parent :
       {"solutions", "tests/course", "tests/course/answers", "tests/course/dodges"}) {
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
      fmt::format(header_text, fmt::arg("includes", fmt::to_string(fmt::join(includes, "\n"))),
                  fmt::arg("answers", answers), fmt::arg("result", result_type_of_solve(lab)),
                  fmt::arg("variable", answer_variable), fmt::arg("calls", calls));

  fs::path header = build_dir() / "tests/answers" / lab.name / "answers.cuh";
  if (fs::exists(header) && read_file(header) == text) return header;
  const fs::path draft = fmt::format("{}.{}", header.string(), getpid());
  write_file(draft, text);
  fs::rename(draft, header);
  return header;
}

// nvcc would trip over a space in the header's path, so CPATH leads to it.
std::map<std::string, std::string> environment_for(const Lab& lab, const std::string& answer) {
  const fs::path header = all_answers_to(lab);
  std::string folders = header.parent_path();
  if (!environment("CPATH").empty()) folders += ":" + environment("CPATH");
  return {{"CPATH", folders},
          {"NVCC_APPEND_FLAGS",
           environment("NVCC_APPEND_FLAGS") + " -include " + header.filename().string()},
          {answer_variable, answer == "labs/" + lab.name + "/lab.cu" ? "" : answer}};
}

}  // namespace synclab::test
