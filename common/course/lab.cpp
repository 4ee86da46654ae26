#include "course/lab.hpp"

#include <fmt/core.h>

#include "course/lab_limits.hpp"
#include "driver/toolkit.hpp"
#include "findings/protocol.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

using Strings = std::vector<std::string>;

constexpr int lab_format = 1;

std::string id_of(const fs::path& folder) { return folder.filename().string().substr(0, 2); }

std::vector<fs::path> lab_folders(const Paths& paths) {
  std::vector<fs::path> folders = list_folder(paths.course / "labs");
  std::erase_if(folders, [](const fs::path& folder) {
    return !parse_integer(id_of(folder)) || !fs::exists(folder / "lab.json");
  });
  if (folders.empty()) {
    throw Error("there are no labs in " + display_path(paths.course / "labs"), exit_no_answer);
  }
  return folders;
}

GpuShows parse_gpu_shows(const std::string& word) {
  if (word == "fails") return GpuShows::fails;
  if (word == "hides") return GpuShows::hides;
  if (word == "untried") return GpuShows::untried;
  if (word == "checker-only") return GpuShows::checker_only;
  throw Error("gpu.shows must be fails, hides, untried or checker-only, not " + word);
}

LabNeeds parse_needs(const Json& json) {
  const int devices = json.get("devices", 1).integer();
  if (devices < 1 || devices > checker::max_devices)
    json["devices"].refuse(fmt::format("must be from 1 to {}", checker::max_devices));
  return {{json["compute_capability"].integer(), devices},
          parse_cuda_version(json["toolkit"].text()),
          json.get("rdc", false).flag(),
          json.get("concurrency", false).flag()};
}

Lab parse_lab(const Json& json) {
  if (json["format"].number() != lab_format) {
    throw Error(fmt::format("it has format {}, and this synclab reads format {}",
                            json["format"].dump(), lab_format));
  }
  const Json none = Json::array();
  Lab lab;
  lab.kind = json.get("kind", "fix").text();
  if (lab.kind != "fix" && lab.kind != "build") json["kind"].refuse("must be fix or build");
  lab.title = json["title"].text();
  lab.summary = json["summary"].text();
  lab.why = json["why"].text();
  lab.minutes = json["minutes"].integer();
  lab.points = json["points"].number();
  lab.needs = parse_needs(json["needs"]);
  lab.finding_kinds = json["finding"]["kinds"].texts();
  lab.finding_rules = json["finding"].get("rules", none).texts();
  lab.gpu_shows = parse_gpu_shows(json["gpu"]["shows"].text());
  lab.gpu_verdicts = json["gpu"].get("verdicts", none).texts();
  lab.fault_title = json.get("fault_title", "The faulty program").text();
  lab.shown_solution = json.get("solution", "").text();
  for (const Json& prelude : json.get("preludes", none).items())
    lab.preludes.push_back({prelude["title"].text(), prelude["arguments"].texts()});
  for (const Json& kernel : json["kernels"].items()) {
    lab.kernels.push_back(
        {kernel["name"].text(), kernel["threads"].integer(),
         static_cast<std::size_t>(kernel.get("dynamic_shared_bytes", 0).integer())});
  }
  lab.rules = parse_rules(json.get("rules", none));
  lab.goals = parse_goals(json.get("goals", none));
  lab.sizes = parse_sizes(json.get("sizes", none), lab.rules);
  if (json.has("tiny")) lab.tiny = parse_tiny(json["tiny"]);
  return lab;
}

Lab load_lab(const Paths& paths, const fs::path& folder) {
  const std::string text = read_text(folder / "lab.json");
  Lab lab;
  try {
    lab = parse_lab(Json::parse(text));
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot use {}: {}", display_path(folder / "lab.json"), error.what()));
  }
  lab.id = id_of(folder);
  lab.name = folder.filename();
  lab.folder = folder;
  lab.source = folder / "lab.cu";
  lab.lesson = paths.course / "docs/course" / (lab.name + ".md");
  lab.work_copy = paths.work / lab.name / "lab.cu";

  const fs::path solutions = paths.course / "solutions" / lab.name;
  lab.shown_solution = solutions / lab.shown_solution;
  lab.debrief = solutions / "debrief.md";
  lab.solutions = list_folder(solutions);
  std::erase_if(lab.solutions, [](const fs::path& path) { return path.extension() != ".cu"; });
  return lab;
}

bool names_lab(const Paths& paths, const std::string& spelling, const fs::path& folder) {
  if (const auto number = parse_integer(spelling)) return number == parse_integer(id_of(folder));
  if (spelling == folder.filename()) return true;
  const fs::path copy = paths.work / folder.filename();
  std::error_code ignored;
  return fs::equivalent(spelling, folder, ignored) || fs::equivalent(spelling, copy, ignored) ||
         fs::equivalent(spelling, folder / "lab.cu", ignored) ||
         fs::equivalent(spelling, copy / "lab.cu", ignored);
}

}  // namespace

const TinySize& tiny_size(const Lab& lab) {
  if (lab.tiny) return *lab.tiny;
  throw Error(fmt::format("lab {} has no size that is small enough for this: {} has no `tiny`",
                          lab.id, display_path(lab.folder / "lab.json")));
}

std::vector<Lab> load_course(const Paths& paths) {
  std::vector<Lab> labs;
  for (const fs::path& folder : lab_folders(paths)) labs.push_back(load_lab(paths, folder));
  return labs;
}

std::optional<Lab> try_find_lab(const Paths& paths, const std::string& spelling) {
  for (const fs::path& folder : lab_folders(paths)) {
    if (names_lab(paths, spelling, folder)) return load_lab(paths, folder);
  }
  return std::nullopt;
}

Lab find_lab(const Paths& paths, const std::string& spelling) {
  if (std::optional<Lab> lab = try_find_lab(paths, spelling)) return *lab;
  Strings ids;
  for (const fs::path& folder : lab_folders(paths)) ids.push_back(id_of(folder));
  throw Error(fmt::format("there is no lab '{}'. The labs are {}; see `{} list`.", spelling,
                          join(ids, " "), paths.command));
}

}  // namespace synclab
