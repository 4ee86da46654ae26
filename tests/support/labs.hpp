// What each lab says of itself in its lab.json, read apart from the command line under test.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace synclab::test {

struct Lab {
  std::string id;    // 01
  std::string name;  // 01-global-barrier
  bool is_project = false;
  int compute_capability = 0;
  int devices = 1;
  bool toolkit_is_recent_enough = true;
  std::vector<std::string> kinds;  // the checker's verdict is one of these
  std::vector<std::string> rules;  // with a finding of one of these; any, if there are none
  std::string gpu_shows;           // fails, hides, untried or checker-only
  std::vector<std::string> gpu_verdicts;
  std::vector<std::vector<std::string>> preludes;  // the arguments of each
  std::vector<std::filesystem::path> solutions;
  std::vector<std::filesystem::path> near_misses;
};

std::vector<Lab> all_labs();
// Throws if no lab has that id.
Lab find_lab(const std::string& id);

// Whether this tree is one that `synclab handout` wrote, with no answers in it.
bool is_handout();

// The files directly in `folder` that end in `extension`, sorted. None if there is no such folder.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            const std::string& extension);

std::vector<std::string> split_lines(const std::string& text);
// Double quotes keep words together.
std::vector<std::string> split_words(const std::string& text);

bool is_one_of(const std::string& word, const std::vector<std::string>& words);

// Makes the paths in a program's output relative to the checkout.
std::string without_source_dir(std::string text);

}  // namespace synclab::test
