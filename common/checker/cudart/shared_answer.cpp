#include "checker/cudart/shared_answer.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

namespace synclab::checker {

std::string shared_answer(const std::string& scratch, const std::string& question,
                          const std::function<std::string()>& ask) {
  if (scratch.empty()) return ask();
  const fs::path kept = scratch + "/answer-" + std::to_string(std::hash<std::string>{}(question));
  std::error_code ignored;
  if (fs::exists(kept, ignored)) return read_file(kept);
  std::string answer = ask();
  try {
    write_file(kept, answer);
  } catch (const Error&) {
    return answer;  // a sandbox lets nothing be kept
  }
  return answer;
}

}  // namespace synclab::checker
