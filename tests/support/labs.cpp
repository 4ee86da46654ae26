#include "support/labs.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "support/support.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Lab read_lab(const fs::path& folder) {
  const auto description = nlohmann::json::parse(read_file(folder / "lab.json"));
  Lab lab;
  lab.name = folder.filename();
  lab.id = lab.name.substr(0, 2);
  lab.is_project = description.value("kind", "fix") == "build";
  lab.compute_capability = description.at("needs").at("compute_capability");
  lab.devices = description.at("needs").value("devices", 1);
  const std::string toolkit = description.at("needs").at("toolkit");
  lab.toolkit_is_recent_enough = strverscmp(SYNCLAB_TOOLKIT_VERSION, toolkit.c_str()) >= 0;
  lab.kinds = description.at("finding").at("kinds").get<Words>();
  lab.rules = description.at("finding").value("rules", Words{});
  lab.gpu_shows = description.at("gpu").at("shows");
  lab.gpu_verdicts = description.at("gpu").value("verdicts", Words{});
  for (const auto& prelude : description.value("preludes", nlohmann::json::array())) {
    lab.preludes.push_back(prelude.at("arguments").get<Words>());
  }
  lab.solutions = files_in(source_dir() / "solutions" / lab.name, ".cu");
  lab.near_misses = files_in(source_dir() / "tests/course" / lab.name, ".cu");
  return lab;
}

}  // namespace

std::vector<Lab> all_labs() {
  std::vector<Lab> labs;
  for (const fs::path& folder : files_in(source_dir() / "labs", "")) {
    if (fs::exists(folder / "lab.json")) labs.push_back(read_lab(folder));
  }
  return labs;
}

Lab find_lab(const std::string& id) {
  for (const fs::path& folder : files_in(source_dir() / "labs", "")) {
    if (folder.filename().string().starts_with(id + "-")) return read_lab(folder);
  }
  throw std::invalid_argument("there is no lab " + id);
}

bool is_handout() { return !fs::exists(source_dir() / "solutions"); }

std::vector<fs::path> files_in(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Words split_lines(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line);
  }
  return lines;
}

Words split_words(const std::string& text) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

bool is_one_of(const std::string& word, const Words& words) {
  return std::ranges::find(words, word) != words.end();
}

std::string without_source_dir(std::string text) {
  const std::string folder = source_dir().string() + "/";
  for (auto at = text.find(folder); at != std::string::npos; at = text.find(folder, at)) {
    text.erase(at, folder.size());
  }
  return text;
}

}  // namespace synclab::test
