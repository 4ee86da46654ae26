#include "driver/virtual_build.hpp"

#include <cuda.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "driver/virtual_flags.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* rdc_flag = "-rdc=true";
// <cuda/atomic> compiles a sixth faster with it, and few answers to a lab use the half types.
constexpr const char* no_half_types = "-DCCCL_DISABLE_FP16_SUPPORT";

Strings compile_flags() {
  Strings flags = virtual_compile_flags();
  flags.insert(flags.begin(), {"-std=c++17", virtual_target});
  return flags;
}

std::string wrapping_flag() { return "-Xlinker=--wrap=" + join(wrapped_calls(), ",--wrap="); }

// Adds a flag that nvcc's messages ask for. Returns false if they ask for nothing new.
bool take_advice(Sources& sources, const std::string& log) {
  for (const char* sign :
       {"separate compilation", "relocatable", "Unresolved extern function", "-rdc"}) {
    if (!sources.rdc && contains(log, sign)) return sources.rdc = true;
  }
  for (const char* flag : {"--extended-lambda", "--expt-relaxed-constexpr"}) {
    if (!contains(log, flag) || std::ranges::count(sources.flags, flag) != 0) continue;
    sources.flags.emplace_back(flag);
    return true;
  }
  return false;
}

std::string ptx_name(std::size_t index) { return fmt::format("unit{}.ptx.txt", index); }

class VirtualBuild {
 public:
  VirtualBuild(const Paths& paths, const Compiler& compiler, const Sources& sources,
               const fs::path& folder)
      : runtime_(paths.libraries / runtime_library),
        sources_(sources),
        folder_(folder),
        steps_(compiler, sources_, folder) {}

  BuildInputs run() {
    const std::size_t given_flags = sources_.flags.size();
    for (const fs::path& file : sources_.files)
      sources_.rdc |= seems_to_launch_from_device(read_text(file));
    while (!try_compile()) continue;
    link();

    Strings learned(sources_.flags.begin() + given_flags, sources_.flags.end());
    if (sources_.rdc) learned.emplace_back(rdc_flag);
    write_file(folder_ / "learned-flags", join(learned, "\n"));
    write_file(folder_ / "log", log_);

    Strings keep{"program", "learned-flags", "log"};
    for (std::size_t index = 0; index < sources_.files.size(); ++index)
      keep.push_back(ptx_name(index));
    BuildInputs inputs = steps_.finish(keep);
    note_toolkit_headers(inputs);
    return inputs;
  }

 private:
  // Returns false if it has to be tried again, with other flags.
  bool try_compile() {
    log_.clear();
    Strings flags = compile_flags();
    if (sources_.rdc) flags.emplace_back(rdc_flag);
    if (is_instrumented_) flags.emplace_back(instrumentation);
    if (lacks_half_types_) flags.emplace_back(no_half_types);
    for (std::size_t index = 0; index < sources_.files.size(); ++index) {
      try {
        log_ += steps_.compile(index, flags);
      } catch (const CompileError& error) {
        if (take_advice(sources_, error.log())) return false;
        if (blames_instrumentation(error.log()) && std::exchange(is_instrumented_, false))
          return false;
        if (std::exchange(lacks_half_types_, false)) return false;
        throw;
      }
      // A host compiler that does not know these flags would take volatile accesses for plain ones.
      if (contains(log_, "-Wno-tsan") && std::exchange(is_instrumented_, false)) return false;
      // Without -rdc, each file would quietly get its own copy of an `extern __device__` variable.
      if (sources_.files.size() > 1 && !sources_.rdc &&
          contains(log_, "treated as a static definition")) {
        sources_.rdc = true;
        return false;
      }
      for (const fs::path& file : list_folder(folder_)) {
        if (file.extension() == ".ptx") fs::rename(file, folder_ / ptx_name(index));
      }
    }
    return true;
  }

  void link() {
    Strings objects;
    for (std::size_t index = 0; index < sources_.files.size(); ++index)
      objects.push_back(BuildSteps::object_name(index));
    const auto with_objects = [&](Strings arguments) {
      arguments.insert(arguments.begin(), objects.begin(), objects.end());
      return arguments;
    };
    if (sources_.rdc) {
      log_ += steps_.nvcc(
          with_objects({virtual_target, "-dlink", "--resource-usage", "-o", "device-link.o"}));
      objects.insert(objects.end(), {"device-link.o", "-lcudadevrt"});
    }

    // The link keeps an awkward installation path off nvcc's command line. With `-z now`, symbols
    // are bound once for all schedules.
    fs::create_symlink(runtime_, folder_ / runtime_library);
    Strings command =
        with_objects({virtual_target, "--no-device-link", "-cudart=none", "-Xcompiler=-no-pie",
                      "-Xlinker=--no-as-needed,-z,now", wrapping_flag(), "-L.", "-lsynclab_runtime",
                      "-lpthread", "-o", "program"});
    for (const std::string& flag : link_flags(sources_.flags)) {
      if (!flag.starts_with("-l") || !is_gpu_library(flag.substr(2))) command.push_back(flag);
    }
    ProcessResult result = steps_.link(command, {runtime_});
    if (result.succeeded()) return;
    if (!fs::exists(runtime_))
      throw Error("the checker's runtime is missing: " + display_path(runtime_), exit_no_answer);

    const Strings missing = missing_cuda_functions(result.output);
    if (missing.empty()) throw CompileError(result.output);
    write_file(folder_ / "missing.c", stubs_for(missing));
    command.insert(command.begin(), "missing.c");
    result = steps_.link(command, {runtime_});
    if (!result.succeeded()) throw CompileError(result.output);
  }

  void note_toolkit_headers(const BuildInputs& inputs) const {
    Strings folders;
    for (const fs::path input : inputs.sources) {
      if (input.filename() != "cuda_runtime.h") continue;
      const fs::path folder = input.parent_path();
      folders.insert(folders.end(),
                     {folder, folder.lexically_normal(), fs::weakly_canonical(folder)});
    }
    write_file(folder_ / "toolkit-headers", join(folders, "\n"));
  }

  fs::path runtime_;
  Sources sources_;
  fs::path folder_;
  BuildSteps steps_;
  std::string log_;
  bool is_instrumented_ = true;
  bool lacks_half_types_ = sources_.alone;
};

std::string without_comments(const std::string& source) {
  std::string code;
  for (std::size_t at = 0; at < source.size();) {
    if (source.compare(at, 2, "//") == 0) {
      at = source.find('\n', at);
    } else if (source.compare(at, 2, "/*") == 0) {
      at = source.find("*/", at + 2);
    } else {
      code += source[at++];
    }
  }
  return code;
}

}  // namespace

VirtualProgram compile_for_checker(const Paths& paths, const Compiler& compiler,
                                   const Sources& sources) {
  Strings flags = compile_flags();
  // A call that the runtime lacks is linked to a stub, so each runtime has entries of its own.
  flags.insert(flags.end(), {instrumentation, wrapping_flag(), join(link_flags(sources.flags), " "),
                             paths.libraries / runtime_library});
  const fs::path entry =
      compiler.cache.get(recipe_for(compiler, sources, flags), [&](const fs::path& folder) {
        require_matching_toolkit(compiler.toolkit);
        return VirtualBuild(paths, compiler, sources, folder).run();
      });

  VirtualProgram program{
      entry / "program", {},
      entry / "log",     library_folders(paths, split(read_file(entry / "toolkit-headers"))),
      sources,           sources.files.size()};
  for (std::size_t index = 0; index < sources.files.size(); ++index) {
    // Plain C and C++ files have none.
    if (fs::exists(entry / ptx_name(index))) program.ptx_files.push_back(entry / ptx_name(index));
  }
  for (const std::string& flag : split(read_file(entry / "learned-flags"))) {
    if (flag == rdc_flag) {
      program.sources.rdc = true;
    } else {
      program.sources.flags.push_back(flag);
    }
  }
  return program;
}

bool seems_to_launch_from_device(const std::string& source) {
  const std::string code = without_comments(source);
  bool device_declaration = false;
  int depth = 0;  // of braces inside a device function
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::string_view rest = std::string_view(code).substr(at);
    if (depth > 0 && rest.starts_with("<<<")) return true;
    if (depth == 0 && (rest.starts_with("__global__") || rest.starts_with("__device__")))
      device_declaration = true;
    if (rest[0] == '{' && (depth > 0 || device_declaration)) ++depth;
    if (rest[0] == '}' && depth > 0) --depth;
    if (rest[0] == '{' || rest[0] == ';') device_declaration = false;
  }
  return false;
}

Strings missing_cuda_functions(const std::string& linker_output) {
  const std::string marker = "undefined reference to `";
  std::set<std::string> names;
  for (const std::string& line : split(linker_output)) {
    const auto at = line.find(marker);
    if (at == std::string::npos) continue;
    const std::string name = line.substr(at + marker.size(), line.rfind('\'') - at - marker.size());
    if (!is_cuda_function(name)) return {};
    names.insert(name);
  }
  return {names.begin(), names.end()};
}

Strings library_folders(const Paths& paths, Strings toolkit_headers) {
  toolkit_headers.insert(toolkit_headers.end(),
                         {paths.include / "synclab", "/usr/include", "/usr/lib"});
  return toolkit_headers;
}

// The runtime was compiled against one toolkit's headers, whose types change between major
// versions.
void require_matching_toolkit(const Toolkit& toolkit) {
  const int version = toolkit_version(toolkit);
  if (version / 1000 == CUDA_VERSION / 1000) return;
  throw Error(fmt::format("this checker was built for CUDA {0}, and {1} is CUDA {2}. Set CUDACXX "
                          "to an nvcc of CUDA {0}, or build synclab with this one.",
                          CUDA_VERSION / 1000, toolkit.nvcc.string(), format_cuda_version(version)),
              exit_no_answer);
}

}  // namespace synclab
